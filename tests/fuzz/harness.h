/* Shared code of the fuzz targets. Each defines try_input(), which aborts if the code under test violates an
 * invariant. */
#pragma once

#include "engine/scene.h"

/* A NUL follows the bytes. */
void try_input(const char *bytes, size_t size);

typedef struct {
    const char *name;
    void (*try)(const char *bytes, size_t size);
} Reader;

/* For a target of several readers: the first line names one, and that gets the rest. The list ends with {NULL}. */
void try_named_reader(const Reader *readers, const char *bytes, size_t size);

/* In a directory that lasts as long as the process. The path is not to be freed. */
const char *get_scratch_path(const char *name);
const char *write_scratch_file(const char *name, const void *bytes, size_t size);

/* A call must succeed or give a cause, and not both. Clears the error, and returns `is_done`. */
bool succeeded(bool is_done, GError **error);

/* A few pixels in each band, with values from 0 to twice `magnitude`. */
BpScene *make_small_scene(const char *name, int bands, BpSample sample, double magnitude);

/* Called by libFuzzer or replay.c. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

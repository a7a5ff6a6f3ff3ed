/* Reads an image in the form that a filter asks for. Errors begin with the file's name. */
#pragma once

#include "engine/filter.h"
#include "engine/scene.h"
#include "io/encoding.h"

#include <babl/babl.h>

typedef struct BpDecoder BpDecoder;

/* All that a writer needs to store a result as its source was stored. */
typedef struct {
    BpScene *header; /* the georeference, metadata and warnings, and bands without pixels */
    BpEncoding encoding;
    BpValueKind values;      /* that the filter gets. For perceptual values, full scale is the encoding's white */
    const Babl *space;       /* if not null, the filter gets sRGB floats that were converted from this space */
    bool has_missing_pixels; /* or may have: the file has nodata, a mask or a fill value */
    bool has_band_names;     /* or may have: its own, or those of the files of a stack */
    BpImage *mask;           /* 0 where any band is missing; null if none is, and before the pixels are read */
} BpStorage;

typedef struct {
    BpValueKind values;
    bool accepts_ranks; /* the filter's result depends only on the order of the samples: see io/ranks.h */
    bool detects_fill;  /* an obvious fill value without a nodata tag, such as -9999, is missing too */
} BpReadOptions;

typedef struct {
    char *name;
    BpImage shape; /* of what bp_input_read() returns, although missing pixels can still turn it into floats */
    BpStorage storage;

    /* Private. */
    BpReadOptions options;
    BpDecoder *decoder; /* or else `stack` */
    BpImage *stack;
} BpInput;

/* Reads only the header of a single file. Several paths are the bands of one image, and are read at once. */
BpInput *bp_input_open(const char *const *paths, int path_count, BpReadOptions options, GError **error);

/* About how many bytes bp_input_read() will return. */
size_t bp_input_estimate_size(const BpInput *input);

/* Decodes the pixels, and completes `input->storage`. Call it once. */
BpImage *bp_input_read(BpInput *input, GError **error);

void bp_input_free(BpInput *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BpInput, bp_input_free)

/* How many threads libvips uses for one image. */
void bp_io_set_threads(int threads);

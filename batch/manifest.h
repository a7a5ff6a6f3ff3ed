/* The manifest of one item's outputs. It is stored in the output directory, for the next run and for the report. */
#pragma once

#include "batch/matching.h"

typedef enum { BP_READING, BP_COMPUTING, BP_WRITING, BP_PHASE_COUNT } BpPhase;

/* The arrays hold strings in any encoding, and are NULL-terminated. */
typedef struct {
    char *cache_key;         /* a digest of all that the result depends on */
    GPtrArray *files;        /* names in the output directory; the first is the main result */
    GPtrArray *titles;       /* one for each of `files` */
    GPtrArray *signatures;   /* of `files`, then of `output_files` and of previous outputs that still exist */
    GPtrArray *output_files; /* the paths of non-image outputs */
    GPtrArray *dependencies; /* the paths of additional inputs that the filter discovered */

    char *summary, *device_name;
    GPtrArray *warnings, *messages, *tables;
    double milliseconds[BP_PHASE_COUNT];

    char *ground_truth_digest; /* of the segmentations that the result was scored against */
    GArray *counts;            /* BpBoundaryCounts for each threshold, or empty */
} BpManifest;

BpManifest *bp_manifest_new(void);
void bp_manifest_free(BpManifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BpManifest, bp_manifest_free)

/* Returns an empty manifest if the file is missing or corrupt. */
BpManifest *bp_manifest_load(const char *path);

/* Not atomic: `path` is a temporary file. */
bool bp_manifest_save(const BpManifest *manifest, const char *path, GError **error);

void bp_digest_text(GChecksum *digest, const char *text);

/* Adds the name, size and times of an input, and of every file that is read with it. */
void bp_digest_file(GChecksum *digest, const char *path);

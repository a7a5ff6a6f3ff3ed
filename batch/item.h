/* One image or scene of a batch, and the functions that filters and analyses both use to process it. */
#pragma once

#include "batch/lock.h"
#include "batch/manifest.h"
#include "batch/options.h"
#include "engine/analysis.h"
#include "io/output.h"
#include "io/path-registry.h"

/* Relative to the output directory. */
#define BP_MANIFEST_DIRECTORY ".bipole"
#define BP_REPORT_FILE_NAME "index.html"
#define BP_PREVIEW_DIRECTORY "index-files"

/* The state that all items share. */
typedef struct {
    const BpBatchOptions *options;
    GStrv paths;
    GStrv names; /* of the results in an output directory, without a suffix */
    int item_count;
    char *cache_key;                /* a digest of the settings, and of the files that they name */
    BpScene *scenes[BP_MAX_PARAMS]; /* the images that the parameters name */
    BpPathRegistry guard;
    GMutex path_registry_mutex;
    BpDirectoryLock *lock; /* NULL for a single output */
} BpBatch;

typedef struct {
    BpBatch *batch;
    int index;
    const char *const *paths;
    int path_count;
    const char *name;
    char *key;                     /* a digest of `name` and of the inputs' real paths */
    BpManifest *previous_manifest; /* from the previous run */
    BpManifest *manifest;          /* for this run */
    GPtrArray *reserved_paths;     /* the output paths that it may write */
    char *temp_directory;          /* set from its first reservation on, while it has temporary files */
    size_t reserved_bytes;         /* of the memory budget */

    bool is_up_to_date; /* the previous result needs no update */
    const char *device; /* "cpu" or "cuda" */
    GError *error;
} BpItem;

BpItem *bp_item_new(BpBatch *batch, int index);
void bp_item_free(BpItem *item);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BpItem, bp_item_free)

/* Computes the manifest's cache key. A new item uses the `dependencies` that the previous run found. */
void bp_item_set_cache_key(BpItem *item, const GPtrArray *dependencies);

/* The path of `file`, an entry of a manifest's `files`. */
char *bp_item_get_output_path(const BpItem *item, const char *file);

/* The path of the item's manifest, with `suffix` appended. */
char *bp_item_get_manifest_path(const BpItem *item, const char *suffix);

/* The target of the item's main output. */
BpTarget bp_item_get_target(const BpItem *item, const BpFormat *format);

/* Blocks until `bytes` of the memory budget is free, and reserves it. Only an item's first call has an effect. */
void bp_item_reserve_memory(BpItem *item, size_t bytes);

/* Reserves an estimate based on the file sizes, for inputs whose decoded size is unknown before reading. */
void bp_item_reserve_memory_for_files(BpItem *item);

/* Adds the time since `start` to `phase`, and returns the current monotonic time. */
gint64 bp_item_add_phase_time(BpItem *item, BpPhase phase, gint64 start);

/* Copies the device, compute time, summary and warning from `stats`. */
void bp_item_set_run_stats(BpItem *item, const BpRunStats *stats);

/* Appends copies of `strings` to `list`. */
void bp_append_strings(GPtrArray *list, const GPtrArray *strings);

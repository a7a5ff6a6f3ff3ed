/* A shard is one process's part of a batch. The processes have the same options, and need to share only the output
 * directory. */
#pragma once

#include <glib.h>

typedef struct {
    int rank, count;      /* the shard has the items `rank`, `rank + count`, and so on */
    const char *run_id;   /* the same for all shards, and unique to the run */
    int *completed_count; /* an item counter in shared memory, or NULL */
} BpShard;

#define BP_SINGLE_SHARD ((BpShard){0, 1, ""})

/* Maps the index of each failed item to its error message. */
typedef GHashTable BpFailures;

BpFailures *bp_failures_new(void);

/* Writes `failures` to `directory`, which marks `shard` as finished. The last shard to finish gets `is_last` set,
 * and the failures of all shards in `failures`. */
bool bp_shard_finish(const BpShard *shard, const char *directory, BpFailures *failures, bool *is_last,
                     GError **error);

/* Exact rank filters on samples that floats cannot hold. A median only compares and copies samples, so it can run
 * on their ranks, which floats do hold. The writer then looks up the samples. */
#pragma once

#include "io/encoding.h"

typedef struct BpRankTable BpRankTable;

/* Replaces each element of `ranks` that is finite with the rank of the same element of `samples`, which are of type
 * I64, U64 or F64. The table takes over `samples`, which are from g_malloc(). Returns null if memory runs out. */
BpRankTable *bp_rank_table_new(void *samples, BpFileSample type, float *ranks, size_t count);

/* `table` may be null. */
void bp_rank_table_free(BpRankTable *table);

/* Stores the 64-bit sample of each finite rank in `samples`, and 0 for the others. */
void bp_rank_table_look_up(const BpRankTable *table, const float *ranks, size_t count, uint64_t *samples);

/* The 64-bit type that holds every sample of `type`. */
static inline BpFileSample bp_get_rank_table_type(BpFileSample type)
{
    return type == BP_FILE_F64 || type == BP_FILE_U64 ? type : BP_FILE_I64;
}

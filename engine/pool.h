/* A pool of host memory. Page faults on fresh memory, or pinning it, take longer than most filters do. */
#pragma once

#include "engine/backend.h"

/* The memory is pinned by `pinning_backend`, unless that is nullptr or fails, or the limit on pinned memory is
 * reached. Returns nullptr if out of memory. */
void *bp_pool_alloc(size_t size, const BpBackend *pinning_backend);
void bp_pool_free(void *memory);

/* Frees the idle blocks. */
void bp_pool_trim(void);

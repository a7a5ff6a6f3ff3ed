#include "batch/memory-budget.h"

#include "cpu/resource-limits.h"

#define MAX_BUDGET_BYTES ((size_t)3 << 30)

static GMutex queue_mutex; /* held while waiting, so that small requests cannot starve a large one */
static GMutex budget_mutex;
static GCond memory_released;
static size_t used_bytes;

size_t bp_memory_budget_reserve(size_t bytes)
{
    size_t budget_bytes = MIN(bp_get_resource_limits().memory_bytes / 8, MAX_BUDGET_BYTES);
    bytes = CLAMP(bytes, 1, budget_bytes);
    g_mutex_lock(&queue_mutex);
    g_mutex_lock(&budget_mutex);
    while (used_bytes + bytes > budget_bytes)
        g_cond_wait(&memory_released, &budget_mutex);
    used_bytes += bytes;
    g_mutex_unlock(&budget_mutex);
    g_mutex_unlock(&queue_mutex);
    return bytes;
}

void bp_memory_budget_release(size_t reserved_bytes)
{
    g_mutex_lock(&budget_mutex);
    used_bytes -= reserved_bytes;
    g_cond_signal(&memory_released);
    g_mutex_unlock(&budget_mutex);
}

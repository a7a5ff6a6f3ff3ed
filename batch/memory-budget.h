/* Limits the total memory of the images that are processed concurrently. */
#pragma once

#include <glib.h>

/* Blocks until `bytes` of the memory budget is free and reserves it. `bytes` is clamped to the budget. Returns the
 * reserved size. */
size_t bp_memory_budget_reserve(size_t bytes);
void bp_memory_budget_release(size_t reserved_bytes);

/* Order statistics without sorting. */
#pragma once

/* Returns the value that sorting would put at index `rank`. Reorders `values` so that none before that index is
 * higher. */
float bp_quickselect(float *values, int count, int rank);

/* Selection networks: fixed sequences of minima and maxima that find one rank in several windows, one below the
 * other. tools/print-networks.c prints the small ones as code, and the CPU interprets the rest. */
#pragma once

#include "filters/median/window.h"

#include <glib.h>

/* Values are indexed. The first are the samples: `row_count` + 2 * radius rows of 2 * radius + 1 each. */
typedef struct {
    int a, b;
    int low, high; /* BP_UNUSED_VALUE for a dead output */
} BpCompareExchange;

#define BP_UNUSED_VALUE (-1)
#define BP_MAX_NETWORK_ROWS 16

typedef struct {
    int row_count, sample_count, value_count;
    GArray *exchanges;
    int results[BP_MAX_NETWORK_ROWS];
} BpNetwork;

BpNetwork *bp_network_new(BpWindow window, int rank, int row_count);
void bp_network_free(BpNetwork *network);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BpNetwork, bp_network_free)

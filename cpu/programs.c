#include "cpu/programs.h"

#define DISCARD_SLOT BP_SLOTS_START /* the slot for unused results */

typedef struct {
    int *offsets;
    int free_slots[BP_MAX_SLOTS], free_count, slot_count;
} Layout;

/* Reuses the most recently freed slot, which is the likeliest to be in the cache. */
static int allocate_slot(Layout *layout, int value)
{
    if (value == BP_UNUSED_VALUE)
        return DISCARD_SLOT;
    g_assert(layout->slot_count < BP_MAX_SLOTS);
    return layout->offsets[value] = layout->free_count ? layout->free_slots[--layout->free_count]
                                                       : BP_SLOTS_START + layout->slot_count++ * BP_BLOCK_BYTES;
}

static void assign_offsets(BpNetwork *network, int side, int pixel_bytes)
{
    BpCompareExchange *exchanges = (BpCompareExchange *)network->exchanges->data;
    int count = (int)network->exchanges->len;
    g_autofree int *offsets = g_new0(int, network->value_count);
    g_autofree int *last_use = g_new0(int, network->value_count);
    for (int sample = 0; sample < network->sample_count; sample++)
        offsets[sample] = sample / side * BP_FRAME_STRIP_PITCH + sample % side * pixel_bytes;
    for (int i = 0; i < count; i++)
        last_use[exchanges[i].a] = last_use[exchanges[i].b] = i;
    for (int row = 0; row < network->row_count; row++)
        last_use[network->results[row]] = count;

    Layout layout = {offsets, .slot_count = 1};
    for (int i = 0; i < count; i++) {
        BpCompareExchange exchange = exchanges[i];
        if (exchange.a >= network->sample_count && last_use[exchange.a] == i)
            layout.free_slots[layout.free_count++] = offsets[exchange.a];
        if (exchange.b >= network->sample_count && last_use[exchange.b] == i)
            layout.free_slots[layout.free_count++] = offsets[exchange.b];
        exchanges[i] =
            (BpCompareExchange){offsets[exchange.a], offsets[exchange.b], allocate_slot(&layout, exchange.low)};
        exchanges[i].high = allocate_slot(&layout, exchange.high);
    }
    for (int row = 0; row < network->row_count; row++)
        network->results[row] = offsets[network->results[row]];
}

const BpNetwork *bp_get_selection_program(BpWindow window, int rank, int pixel_bytes)
{
    static GMutex mutex;
    static BpNetwork *program;
    static int cached_key[4];
    const int key[4] = {(int)window.shape, window.radius, rank, pixel_bytes};

    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    if (memcmp(cached_key, key, sizeof key) != 0) {
        g_clear_pointer(&program, bp_network_free);
        /* More windows at once share more comparisons, until their slots overflow the L1 cache. */
        program = bp_network_new(window, rank, window.radius < 12 ? 8 : BP_MAX_NETWORK_ROWS);
        assign_offsets(program, 2 * window.radius + 1, pixel_bytes);
        memcpy(cached_key, key, sizeof key);
    }
    return program;
}

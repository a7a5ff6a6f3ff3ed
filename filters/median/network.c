/* The samples common to all windows are sorted once. Values that are too low or too high to have the rank, whatever
 * the other samples are, are pruned. Then the windows are split into two halves, each of which merges in its other
 * common samples, recursively down to single windows. Identical exchanges are emitted only once. */
#include "filters/median/network.h"

typedef struct {
    int *values;
    int count;
} ValueList;

typedef struct {
    BpNetwork *network;
    BpWindowOutline outline;
    GHashTable *exchange_cache; /* maps two values to the lower output of their exchange; the higher one is next */
    GPtrArray *lists;
} Builder;

static ValueList new_list(Builder *builder, int capacity)
{
    ValueList list = {g_new(int, capacity)};
    g_ptr_array_add(builder->lists, list.values);
    return list;
}

static ValueList slice_list(ValueList list, int first, int end)
{
    return (ValueList){list.values + first, end - first};
}

static guint hash_pair(const void *pair)
{
    return (guint)bp_hash64(GPOINTER_TO_SIZE(pair));
}

static void append_exchange(Builder *builder, ValueList *list, int a, int b)
{
    BpNetwork *network = builder->network;
    void *pair = GSIZE_TO_POINTER((gsize)MIN(a, b) << 32 | (gsize)MAX(a, b));
    int low = GPOINTER_TO_INT(g_hash_table_lookup(builder->exchange_cache, pair));
    if (!low) {
        low = network->value_count;
        network->value_count += 2;
        g_array_append_val(network->exchanges, ((BpCompareExchange){a, b, low, low + 1}));
        g_hash_table_insert(builder->exchange_cache, pair, GINT_TO_POINTER(low));
    }
    list->values[list->count++] = low;
    list->values[list->count++] = low + 1;
}

static ValueList take_alternate(Builder *builder, ValueList list, int first)
{
    ValueList half = new_list(builder, list.count);
    for (int i = first; i < list.count; i += 2)
        half.values[half.count++] = list.values[i];
    return half;
}

/* Batcher's odd-even merge. */
static ValueList merge_lists(Builder *builder, ValueList a, ValueList b)
{
    if (!a.count || !b.count)
        return a.count ? a : b;
    ValueList merged = new_list(builder, a.count + b.count);
    if (a.count + b.count == 2) {
        append_exchange(builder, &merged, a.values[0], b.values[0]);
        return merged;
    }
    ValueList even = merge_lists(builder, take_alternate(builder, a, 0), take_alternate(builder, b, 0));
    ValueList odd = merge_lists(builder, take_alternate(builder, a, 1), take_alternate(builder, b, 1));
    merged.values[merged.count++] = even.values[0];
    for (int i = 0; merged.count < a.count + b.count; i++)
        if (i < odd.count && i + 1 < even.count)
            append_exchange(builder, &merged, odd.values[i], even.values[i + 1]);
        else
            merged.values[merged.count++] = i < odd.count ? odd.values[i] : even.values[i + 1];
    return merged;
}

/* Samples are grouped in bands that follow the window's upper or lower edge: rows, in a square. Neighbouring
 * windows differ by whole bands, so a band, once sorted, serves several. */
static int get_band(const Builder *builder, int sample)
{
    int radius = builder->outline.window.radius, side = 2 * radius + 1;
    int row = sample / side, inset = radius - builder->outline.half_height[sample % side];
    return 2 * (row - radius) < builder->network->row_count ? row - inset : row + inset;
}

static int compare_by_band(const void *a, const void *b, void *builder)
{
    int first = *(const int *)a, second = *(const int *)b;
    int difference = get_band(builder, first) - get_band(builder, second);
    return difference ? difference : first - second;
}

/* Merge sort. Splits at the band boundary nearest to the middle, if there is one. */
static ValueList sort_samples(Builder *builder, ValueList samples)
{
    if (samples.count <= 1)
        return samples;
    int split = 0;
    for (int i = 1; i < samples.count; i++)
        if (get_band(builder, samples.values[i]) != get_band(builder, samples.values[i - 1]) &&
            abs(2 * i - samples.count) < abs(2 * split - samples.count))
            split = i;
    split = split ? split : samples.count / 2;
    ValueList first = sort_samples(builder, slice_list(samples, 0, split));
    return merge_lists(builder, first, sort_samples(builder, slice_list(samples, split, samples.count)));
}

/* A range of windows, and the selection state for their common samples. */
typedef struct {
    int first, last;
    ValueList candidates; /* sorted */
    int rank;             /* among the candidates and the remaining samples */
    int remaining_count;
} WindowGroup;

static bool is_shared(const Builder *builder, const WindowGroup *group, int sample)
{
    BpWindow window = builder->outline.window;
    int side = 2 * window.radius + 1, x = sample % side - window.radius, y = sample / side - window.radius;
    return group && bp_window_contains(window, x, y - group->first) &&
           bp_window_contains(window, x, y - group->last);
}

/* Returns the part of the sorted `list` that can still have `rank` after `other_count` more values are merged in.
 */
static ValueList prune_list(ValueList list, int other_count, int *rank)
{
    int dropped_count = MAX(*rank - other_count, 0), end = MIN(*rank + 1, list.count);
    *rank -= dropped_count;
    return slice_list(list, dropped_count, end);
}

static void build_group(Builder *builder, WindowGroup group, const WindowGroup *parent)
{
    ValueList added = new_list(builder, builder->network->sample_count);
    for (int sample = 0; sample < builder->network->sample_count; sample++)
        if (is_shared(builder, &group, sample) && !is_shared(builder, parent, sample))
            added.values[added.count++] = sample;
    qsort_r(added.values, added.count, sizeof(int), compare_by_band, builder);
    group.remaining_count -= added.count;
    added = prune_list(sort_samples(builder, added), group.candidates.count + group.remaining_count, &group.rank);
    group.candidates =
        prune_list(merge_lists(builder, group.candidates, added), group.remaining_count, &group.rank);

    if (group.first == group.last) {
        builder->network->results[group.first] = group.candidates.values[0];
        return;
    }
    WindowGroup upper = group, lower = group;
    upper.last = (group.first + group.last) / 2;
    lower.first = upper.last + 1;
    build_group(builder, upper, &group);
    build_group(builder, lower, &group);
}

static void remove_dead_exchanges(BpNetwork *network)
{
    g_autofree bool *is_live = g_new0(bool, network->value_count);
    for (int row = 0; row < network->row_count; row++)
        is_live[network->results[row]] = true;
    BpCompareExchange *exchanges = (BpCompareExchange *)network->exchanges->data;
    guint first_live = network->exchanges->len;
    for (guint i = first_live; i-- > 0;) {
        BpCompareExchange e = exchanges[i];
        if (is_live[e.low] || is_live[e.high]) {
            is_live[e.a] = is_live[e.b] = true;
            exchanges[--first_live] = (BpCompareExchange){e.a, e.b, is_live[e.low] ? e.low : BP_UNUSED_VALUE,
                                                          is_live[e.high] ? e.high : BP_UNUSED_VALUE};
        }
    }
    g_array_remove_range(network->exchanges, 0, first_live);
}

BpNetwork *bp_network_new(BpWindow window, int rank, int row_count)
{
    int sample_count = (2 * window.radius + 1) * (2 * window.radius + row_count);
    BpNetwork network = {row_count, sample_count, sample_count,
                         g_array_new(false, false, sizeof(BpCompareExchange))};
    g_autoptr(GHashTable) exchange_cache = g_hash_table_new(hash_pair, nullptr);
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func(g_free);
    Builder builder = {&network, bp_window_get_outline(window), exchange_cache, lists};
    build_group(&builder, (WindowGroup){0, row_count - 1, .rank = rank, .remaining_count = builder.outline.area},
                nullptr);
    remove_dead_exchanges(&network);
    return g_memdup2(&network, sizeof network);
}

void bp_network_free(BpNetwork *network)
{
    g_array_unref(network->exchanges);
    g_free(network);
}

/* The 8-connected components of a plane of bits, by union-find: a fixed number of launches, however long a contour
 * is. A cell is a word of bits, and a node is a run of bits within a word. */
#pragma once

#include "engine/atomics.h"
#include "engine/strips.h"

#define BP_MAX_RUNS_PER_WORD 16

/* The root of every component that touches a seed. A node's parent always has a lower index. */
#define BP_SEED_ROOT 0

typedef struct {
    BpBitmap bits;
    BpBitmap seeds; /* disjoint from `bits`; `words` may be nullptr */
    int *parents;
    int *sizes; /* indexed by root; nullptr if sizes are not needed */
    int min_size;
    BpBitmap output_mask; /* other bits connect components and are then cleared; `words` may be nullptr */
} BpComponents;

BP_DEVICE uint32_t bp_bits_get_word(BpBitmap bits, int x, int y)
{
    return x >= 0 && x < bits.words_per_row && y >= 0 && y < bits.height
               ? bits.words[(size_t)y * bits.words_per_row + x]
               : 0;
}

/* Nodes are ordered by run index first, which keeps the few that exist close together in memory. */
BP_DEVICE int bp_get_run_node(BpBitmap bits, int x, int y, int run)
{
    return 1 + (run * bits.height + y) * bits.words_per_row + x;
}

BP_DEVICE uint32_t bp_get_run_starts(uint32_t word)
{
    return word & ~(word << 1);
}

BP_DEVICE uint32_t bp_get_lowest_run(uint32_t word)
{
    return word & ~(word + (word & -word));
}

/* Loops over the runs of the cell's word, as the mask `run` with its `node`. */
#define BP_FOR_EACH_BIT_RUN(bits, at)                                   \
    for (uint32_t remaining = bp_bits_get_word(bits, (at).x, (at).y),   \
                  node = bp_get_run_node(bits, (at).x, (at).y, 0), run; \
         (run = bp_get_lowest_run(remaining)); remaining ^= run, node += (bits).height * (bits).words_per_row)

/* Uses path halving. */
BP_DEVICE int bp_find_component_root(int *parents, int node)
{
    while (node != BP_SEED_ROOT) {
        int parent = bp_atomic_load(parents + node);
        if (parent == node || parent == BP_SEED_ROOT)
            return parent;
        int grandparent = bp_atomic_load(parents + parent);
        if (grandparent == parent)
            return parent;
        bp_atomic_store(parents + node, grandparent);
        node = grandparent;
    }
    return node;
}

BP_DEVICE void bp_union_components(int *parents, int a, int b)
{
    for (;;) {
        a = bp_find_component_root(parents, a);
        b = bp_find_component_root(parents, b);
        int high = bp_max(a, b);
        if (a == b || bp_atomic_cas(parents + high, high, bp_min(a, b)) == high)
            return;
    }
}

/* Most of hysteresis is resolved without union-find, by flood fills in blocks of one word by this many rows. */
#define BP_FLOOD_ROWS 16

/* Propagates `reached` along its runs in `word`: to the run's end towards higher bits, and by up to seven bits
 * towards lower ones. */
BP_DEVICE uint32_t bp_flood_word(uint32_t word, uint32_t reached)
{
    reached &= word;
    reached |= ((word + reached) ^ word) & word;
    BP_UNROLL
    for (int i = 0; i < 3; i++) {
        reached |= reached >> (1 << i) & word;
        word &= word >> (1 << i);
    }
    return reached;
}

/* Sweeps down, up and down again. Returns the bits that are still reachable: 0 if the flood fill is complete. */
BP_DEVICE uint32_t bp_flood_block(const uint32_t *words, uint32_t *reached)
{
    BP_UNROLL
    for (int i = 0; i < 3 * BP_FLOOD_ROWS; i++) {
        bool is_upward = i / BP_FLOOD_ROWS == 1;
        int row = is_upward ? BP_FLOOD_ROWS - 1 - i % BP_FLOOD_ROWS : i % BP_FLOOD_ROWS;
        uint32_t from = reached[bp_clamp(is_upward ? row + 1 : row - 1, 0, BP_FLOOD_ROWS - 1)];
        reached[row] = bp_flood_word(words[row], reached[row] | from | from << 1 | from >> 1);
    }
    uint32_t unreached = 0;
    BP_UNROLL
    for (int row = 0; row < BP_FLOOD_ROWS; row++) {
        uint32_t adjacent = reached[row] | reached[bp_min(row + 1, BP_FLOOD_ROWS - 1)];
        unreached |= (adjacent | adjacent << 1 | adjacent >> 1) & words[row] & ~reached[row];
    }
    return unreached;
}

/* Its grid has a cell for each whole block. */
struct bp_flood_blocks_args {
    BpBitmap bits, seeds;
};

/* Bits connected to a seed become seeds. Bits connected to neither a seed nor the block's border are cleared. */
BP_DEVICE void bp_flood_blocks_at(const struct bp_flood_blocks_args *args, BpKernelIndex at)
{
    ptrdiff_t words_per_row = args->bits.words_per_row, first = at.y * words_per_row * BP_FLOOD_ROWS + at.x;
    uint32_t words[BP_FLOOD_ROWS], seeded[BP_FLOOD_ROWS], candidates[BP_FLOOD_ROWS];
    BP_UNROLL
    for (int row = 0; row < BP_FLOOD_ROWS; row++) {
        seeded[row] = args->seeds.words[first + row * words_per_row];
        words[row] = args->bits.words[first + row * words_per_row] | seeded[row];
    }
    bp_flood_block(words, seeded);
    BP_UNROLL
    for (int row = 0; row < BP_FLOOD_ROWS; row++)
        candidates[row] =
            seeded[row] | (words[row] & (row == 0 || row == BP_FLOOD_ROWS - 1 ? UINT32_MAX : 0x80000001));
    bool is_complete = !bp_flood_block(words, candidates);
    BP_UNROLL
    for (int row = 0; row < BP_FLOOD_ROWS; row++) {
        args->seeds.words[first + row * words_per_row] = seeded[row];
        args->bits.words[first + row * words_per_row] = (is_complete ? candidates[row] : words[row]) & ~seeded[row];
    }
}

struct bp_init_runs_args {
    BpComponents components;
};

BP_DEVICE void bp_init_runs_at(const struct bp_init_runs_args *args, BpKernelIndex at)
{
    const BpComponents *c = &args->components;
    if (!bp_bits_get_word(c->bits, at.x, at.y))
        return;
    uint32_t columns[3] = {0, 0, 0};
    BP_UNROLL
    for (int i = 0; i < 9; i++)
        columns[i % 3] |= bp_bits_get_word(c->seeds, at.x + i % 3 - 1, at.y + i / 3 - 1);
    uint32_t seed_neighbours = columns[0] >> 31 | columns[1] >> 1 | columns[1] | columns[1] << 1 | columns[2] << 31;
    BP_FOR_EACH_BIT_RUN (c->bits, at) {
        c->parents[node] = run & seed_neighbours ? BP_SEED_ROOT : (int)node;
        if (c->sizes)
            c->sizes[node] = 0;
    }
}

struct bp_link_runs_args {
    BpComponents components;
};

/* Merges the set of `node` with that of the run that contains `bit` of the word at (x, y). */
BP_DEVICE void bp_link_to_run(const BpComponents *c, int node, int x, int y, uint32_t word, int bit)
{
    int run = bp_count_bits(bp_get_run_starts(word) << (31 - bit)) - 1;
    bp_union_components(c->parents, node, bp_get_run_node(c->bits, x, y, run));
}

BP_DEVICE void bp_link_runs_at(const struct bp_link_runs_args *args, BpKernelIndex at)
{
    const BpComponents *c = &args->components;
    uint32_t word = bp_bits_get_word(c->bits, at.x, at.y), above = bp_bits_get_word(c->bits, at.x, at.y - 1);
    BP_FOR_EACH_BIT_RUN (c->bits, at)
        for (uint32_t touched = bp_get_run_starts((run | run << 1 | run >> 1) & above); touched;
             touched &= touched - 1)
            bp_link_to_run(c, (int)node, at.x, at.y - 1, above, bp_find_lowest_bit(touched));

    /* Across the ends of the word: to the left, up to the left, and up to the right. */
    for (int side = word & 1 ? 0 : 2; side < (word >> 31 ? 3 : 2); side++) {
        int x = side == 2 ? at.x + 1 : at.x - 1, y = side == 0 ? at.y : at.y - 1, bit = side == 2 ? 0 : 31;
        uint32_t other = bp_bits_get_word(c->bits, x, y);
        int end_node =
            bp_get_run_node(c->bits, at.x, at.y, side == 2 ? bp_count_bits(bp_get_run_starts(word)) - 1 : 0);
        if (other >> bit & 1)
            bp_link_to_run(c, end_node, x, y, other, bit);
    }
}

struct bp_count_runs_args {
    BpComponents components;
};

/* Counting stops at `min_size`, which avoids contention on the counter of a large component. */
BP_DEVICE void bp_count_runs_at(const struct bp_count_runs_args *args, BpKernelIndex at)
{
    const BpComponents *c = &args->components;
    BP_FOR_EACH_BIT_RUN (c->bits, at) {
        int *size = c->sizes + bp_find_component_root(c->parents, (int)node);
        if (bp_atomic_load(size) < c->min_size)
            bp_atomic_add(size, bp_count_bits(run));
    }
}

struct bp_filter_runs_args {
    BpComponents components;
};

BP_DEVICE void bp_filter_runs_at(const struct bp_filter_runs_args *args, BpKernelIndex at)
{
    const BpComponents *c = &args->components;
    uint32_t retained = bp_bits_get_word(c->seeds, at.x, at.y);
    BP_FOR_EACH_BIT_RUN (c->bits, at) {
        int root = bp_find_component_root(c->parents, (int)node);
        retained |= (c->sizes ? c->sizes[root] >= c->min_size : root == BP_SEED_ROOT) ? run : 0;
    }
    size_t index = (size_t)at.y * c->bits.words_per_row + at.x;
    c->bits.words[index] = retained && c->output_mask.words ? retained & c->output_mask.words[index] : retained;
}

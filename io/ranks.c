#include "io/ranks.h"

#include "engine/maths.h"

enum { DIGIT_BITS = 11, DIGIT_VALUES = 1 << DIGIT_BITS };

static constexpr uint64_t SIGN_BIT = 1ULL << 63;

/* Floats hold every integer up to this. Each higher rank takes the next float. */
static constexpr int32_t MAX_INTEGER_RANK = 1 << 24;

struct BpRankTable {
    uint64_t *keys; /* sorted */
    BpFileSample type;
};

/* Keys are unsigned integers in the order of their samples. */
static uint64_t encode_key(uint64_t sample, BpFileSample type)
{
    return type == BP_FILE_U64 ? sample : type == BP_FILE_F64 && sample & SIGN_BIT ? ~sample : sample ^ SIGN_BIT;
}

static uint64_t decode_key(uint64_t key, BpFileSample type)
{
    return type == BP_FILE_U64 ? key : type == BP_FILE_F64 && !(key & SIGN_BIT) ? ~key : key ^ SIGN_BIT;
}

static float encode_rank(int32_t rank)
{
    return rank <= MAX_INTEGER_RANK
               ? (float)rank
               : bp_bits_to_float(bp_float_to_bits(MAX_INTEGER_RANK) + (rank - MAX_INTEGER_RANK));
}

static int32_t decode_rank(float rank)
{
    return rank <= MAX_INTEGER_RANK
               ? (int32_t)rank
               : bp_float_to_bits(rank) - bp_float_to_bits(MAX_INTEGER_RANK) + MAX_INTEGER_RANK;
}

typedef struct {
    uint64_t *keys;
    uint32_t *indices; /* of each key's pixel */
} Entries;

/* One pass of a radix sort. Returns false, and copies nothing, if all keys have the same digit at `shift`. */
static bool sort_by_digit(Entries from, Entries to, size_t count, int shift)
{
    size_t offsets[DIGIT_VALUES + 1] = {};
    for (size_t i = 0; i < count; i++)
        offsets[(from.keys[i] >> shift) % DIGIT_VALUES + 1]++;
    for (int digit = 1; digit <= DIGIT_VALUES; digit++) {
        if (offsets[digit] == count)
            return false;
        offsets[digit] += offsets[digit - 1];
    }
    for (size_t i = 0; i < count; i++) {
        size_t offset = offsets[(from.keys[i] >> shift) % DIGIT_VALUES]++;
        to.keys[offset] = from.keys[i];
        to.indices[offset] = from.indices[i];
    }
    return true;
}

BpRankTable *bp_rank_table_new(void *samples, BpFileSample type, float *ranks, size_t count)
{
    Entries entries = {samples, g_try_new(uint32_t, count)};
    Entries scratch = {g_try_new(uint64_t, count), g_try_new(uint32_t, count)};
    BpRankTable *table = nullptr;
    if (entries.indices && scratch.keys && scratch.indices) {
        for (size_t i = 0; i < count; i++) {
            entries.keys[i] = encode_key(entries.keys[i], type);
            entries.indices[i] = (uint32_t)i;
        }
        for (int shift = 0; shift < 64; shift += DIGIT_BITS)
            if (sort_by_digit(entries, scratch, count, shift)) {
                Entries sorted = scratch;
                scratch = entries;
                entries = sorted;
            }
        for (size_t rank = 0; rank < count; rank++)
            if (isfinite(ranks[entries.indices[rank]]))
                ranks[entries.indices[rank]] = encode_rank((int32_t)rank);
        table = g_memdup2(&(BpRankTable){g_steal_pointer(&entries.keys), type}, sizeof *table);
    }
    g_free(entries.keys);
    g_free(entries.indices);
    g_free(scratch.keys);
    g_free(scratch.indices);
    return table;
}

void bp_rank_table_free(BpRankTable *table)
{
    if (table)
        g_free(table->keys);
    g_free(table);
}

void bp_rank_table_look_up(const BpRankTable *table, const float *ranks, size_t count, uint64_t *samples)
{
    for (size_t i = 0; i < count; i++)
        samples[i] = isfinite(ranks[i]) ? decode_key(table->keys[decode_rank(ranks[i])], table->type) : 0;
}

/* Selection networks: compiled for the smallest medians, and interpreted for the rest. Interleaved channels are
 * just more samples side by side. */
#include "cpu/kernels/isa.h"
#include "cpu/programs.h"
#include "filters/median/kernels.h"
#include "filters/networks.h"

#define TILE_HEIGHT 64

/* A slot may be an operand and a result at once, but never overlaps another in part. */
#define DEFINE_INTERPRETER(Type)                                                                    \
    static void run_##Type(const BpNetwork *program, char *frame, G_GNUC_UNUSED ptrdiff_t channels) \
    {                                                                                               \
        const BpCompareExchange *step = (const BpCompareExchange *)program->exchanges->data,        \
                                *end = step + program->exchanges->len;                              \
        for (; step < end; step++) {                                                                \
            const Type *a = (Type *)(frame + step->a), *b = (Type *)(frame + step->b);              \
            Type *low = (Type *)(frame + step->low), *high = (Type *)(frame + step->high);          \
            BP_DISJOINT                                                                             \
            for (size_t i = 0; i < BP_BLOCK_BYTES / sizeof(Type); i++) {                            \
                Type first = a[i], second = b[i];                                                   \
                low[i] = MIN(first, second);                                                        \
                high[i] = MAX(first, second);                                                       \
            }                                                                                       \
        }                                                                                           \
    }

DEFINE_INTERPRETER(uint8_t)
DEFINE_INTERPRETER(uint16_t)
DEFINE_INTERPRETER(uint32_t)

/* A compiled network keeps its values in registers, and leaves its results in the first slots. */
#define MAX_COMPILED_RADIUS 3
#define COMPILED_ROWS 8
#ifdef __clang_analyzer__ /* the analyser takes many minutes on larger networks, which add no code path */
#define FOR_EACH_COMPILED_NETWORK(X) BP_NETWORKS_OF_RADIUS_1(X)
#else
#define FOR_EACH_COMPILED_NETWORK(X) \
    BP_NETWORKS_OF_RADIUS_1(X) BP_NETWORKS_OF_RADIUS_2(X) BP_NETWORKS_OF_RADIUS_3(X)
#endif

#define LOAD(x, y) samples[(y) * (BP_FRAME_STRIP_PITCH / sizeof *samples) + (x) * channels + i]
#define STORE(row, value) results[(row) * (BP_BLOCK_BYTES / sizeof *samples) + i] = (value)
#define DEFINE_COMPILED_FOR(Type, shape, radius)                                                     \
    static void run_##shape##_##radius##_##Type(G_GNUC_UNUSED const BpNetwork *program, char *frame, \
                                                ptrdiff_t channels)                                  \
    {                                                                                                \
        const Type *samples = (Type *)frame;                                                         \
        Type *results = (Type *)(frame + BP_SLOTS_START);                                            \
        BP_INDEPENDENT                                                                               \
        for (size_t i = 0; i < BP_BLOCK_BYTES / sizeof(Type); i++) {                                 \
            BP_NETWORK_##shape##_##radius(Type, LOAD, MIN, MAX, STORE)                               \
        }                                                                                            \
    }
#define DEFINE_COMPILED(shape, radius, rows)     \
    G_STATIC_ASSERT((rows) == COMPILED_ROWS);    \
    DEFINE_COMPILED_FOR(uint8_t, shape, radius)  \
    DEFINE_COMPILED_FOR(uint16_t, shape, radius) \
    DEFINE_COMPILED_FOR(uint32_t, shape, radius)
FOR_EACH_COMPILED_NETWORK(DEFINE_COMPILED)

typedef void RunNetworkFunc(const BpNetwork *program, char *frame, ptrdiff_t channels);

typedef struct {
    RunNetworkFunc *run;
    BpNetwork program;
} Method;

#define LIST_COMPILED(shape, radius, rows)                                                  \
    [shape][radius] = {run_##shape##_##radius##_uint8_t, run_##shape##_##radius##_uint16_t, \
                       run_##shape##_##radius##_uint32_t},

static Method choose_method(const BpRankSelection *selection)
{
    static RunNetworkFunc *const compiled[BP_SHAPE_COUNT][MAX_COMPILED_RADIUS + 1][3] = {
        FOR_EACH_COMPILED_NETWORK(LIST_COMPILED)};
    static RunNetworkFunc *const interpreters[3] = {run_uint8_t, run_uint16_t, run_uint32_t};
    BpWindow window = selection->outline.window;
    int size = bp_get_sample_size(selection->source.sample);
    if (window.radius > MAX_COMPILED_RADIUS || selection->rank != selection->outline.area / 2)
        return (Method){interpreters[size / 2],
                        *bp_get_selection_program(window, selection->rank,
                                                  size * bp_image_get_channel_count(&selection->source))};

    Method method = {compiled[window.shape][window.radius][size / 2], {COMPILED_ROWS}};
    for (int row = 0; row < COMPILED_ROWS; row++)
        method.program.results[row] = BP_SLOTS_START + row * BP_BLOCK_BYTES;
    return method;
}

/* Copies the bytes from `start` to `end` of a row, repeating its first and last pixel beyond its ends. */
static void copy_row(char *to, const char *row, int start, int end, int row_bytes, int pixel_bytes)
{
    int first = bp_max(start, 0), last = bp_min(end, row_bytes);
    for (int i = start; i < first; i++)
        *to++ = row[(i % pixel_bytes + pixel_bytes) % pixel_bytes];
    to = mempcpy(to, row + first, last - first);
    for (int i = last; i < end; i++)
        *to++ = row[row_bytes - pixel_bytes + i % pixel_bytes];
}

/* Returns whether all `words` were finite floats. */
static bool convert_to_keys(uint32_t *words, int count)
{
    uint32_t finite = 1;
    for (int i = 0; i < count; i++) {
        finite &= bp_bits_are_finite(words[i]);
        words[i] = bp_float_bits_to_key(words[i]);
    }
    return finite;
}

static void store_block(char *restrict to, const char *restrict block, int bytes, BpSample sample)
{
    if (sample == BP_F32)
        for (int i = 0; i < bytes / 4; i++)
            ((uint32_t *)to)[i] = bp_key_to_float_bits(((const uint32_t *)block)[i]);
    else if (bytes == BP_BLOCK_BYTES)
        memcpy(to, block, BP_BLOCK_BYTES);
    else
        memcpy(to, block, bytes);
}

/* Prefetches a block of the next strip while the current one is computed. */
static void prefetch_block(const BpRankSelection *selection, int x, int top, int bottom)
{
    const BpImage *source = &selection->source;
    size_t row_bytes = bp_image_get_row_bytes(source);
    for (int y = top; y < bottom; y++) {
        int new_row = bp_min(y + selection->outline.window.radius, source->height - 1);
        for (int line = x; line < x + BP_BLOCK_BYTES; line += 64) {
            __builtin_prefetch((char *)source->pixels + new_row * row_bytes + line, 0, 2);
            __builtin_prefetch((char *)selection->result + y * row_bytes + line, 1, 2);
        }
    }
}

static void run_strip(const struct bp_select_by_network_args *args, const Method *method, char *frame, int start,
                      int end, int top, int bottom)
{
    const BpImage *source = &args->selection.source;
    const BpNetwork *program = &method->program;
    int size = bp_get_sample_size(source->sample), pixel_bytes = size * bp_image_get_channel_count(source);
    int radius = args->selection.outline.window.radius, halo = radius * pixel_bytes;
    size_t row_bytes = bp_image_get_row_bytes(source);

    for (int row = 0; row < program->row_count + 2 * radius; row++) {
        const char *from = (char *)source->pixels + bp_clamp(top + row - radius, 0, source->height - 1) * row_bytes;
        char *to = frame + row * BP_FRAME_STRIP_PITCH;
        copy_row(to, from, start - halo, end + halo, (int)row_bytes, pixel_bytes);
        if (source->sample == BP_F32 && !convert_to_keys((uint32_t *)to, (end - start + 2 * halo) / 4))
            bp_atomic_store(args->has_non_finite, 1);
    }
    for (int x = start; x < end; x += BP_BLOCK_BYTES, frame += BP_BLOCK_BYTES) {
        prefetch_block(&args->selection, x + BP_FRAME_STRIP_BYTES, top, bottom);
        method->run(program, frame, bp_image_get_channel_count(source));
        for (int y = top; y < bottom; y++)
            store_block((char *)args->selection.result + y * row_bytes + x, frame + program->results[y - top],
                        bp_min(end - x, BP_BLOCK_BYTES), source->sample);
    }
}

static void process_tile(const void *data, const BpTile *tile)
{
    const struct bp_select_by_network_args *args = data;
    const BpRankSelection *selection = &args->selection;
    int size = bp_get_sample_size(selection->source.sample);
    const Method method = choose_method(selection);
    _Alignas(64) char frame[BP_FRAME_BYTES];
    for (int y = tile->top; y < tile->bottom; y += method.program.row_count)
        for (int x = tile->left * size; x < tile->right * size; x += BP_FRAME_STRIP_BYTES)
            run_strip(args, &method, frame, x, bp_min(x + BP_FRAME_STRIP_BYTES, tile->right * size), y,
                      bp_min(y + method.program.row_count, tile->bottom));
}

/* The crossovers that `bench/run median.methods` measures. */
static bool supports_fast_path(const void *data)
{
    const BpRankSelection *selection = data;
    BpWindow window = selection->outline.window;
    if (selection->source.sample == BP_U8)
        return window.radius <= (window.shape == BP_SQUARE ? 7 : 15);
    return window.radius <= (selection->source.sample == BP_U16 ? 9 : 6);
}

BP_CPU_KERNEL(select_by_network) = {process_tile, BP_WHOLE_ROWS, TILE_HEIGHT, BP_MAX_NETWORK_ROWS,
                                    supports_fast_path};

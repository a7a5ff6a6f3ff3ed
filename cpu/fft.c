/* Multithreaded two-dimensional FFTs. Jobs are serialised, so planning needs no lock. */
#include "cpu/fft.h"

#include "cpu/fft-line.h"
#include "cpu/threads.h"

#include <glib.h>

#define WHOLE_TILE_SIDE 64 /* a square tile of this side uses one 2D FFTW plan */
#define ROW_TASK_VALUES 16384
#define TASK_COLUMNS 16
#define PREFETCH_ROWS 16

/* Two complex numbers, or four real ones. */
typedef float Float4 __attribute__((vector_size(16), aligned(4), may_alias));
#define SHUFFLE __builtin_shufflevector

/* One pass of a transform, split into `task_count` tasks per tile. */
typedef struct {
    const BpFftBatch *batch;
    int task_count, lines_per_task;
    BpLinePlan line;
    fftwf_plan tile_plan;
} Pass;

static int get_half_width(const BpFftBatch *batch)
{
    return batch->width / 2 + 1;
}

static float *get_real_row(const BpFftBatch *batch, int tile, int y)
{
    return batch->tiles + ((size_t)tile * batch->height + y) * batch->width;
}

static fftwf_complex *get_complex_row(const BpFftBatch *batch, int tile, int y)
{
    return (fftwf_complex *)batch->spectra + ((size_t)tile * batch->height + y) * get_half_width(batch);
}

static void transform_whole_tile(const void *data, int tile)
{
    const Pass *pass = data;
    const BpFftBatch *batch = pass->batch;
    if (batch->inverse)
        fftwf_execute_dft_c2r(pass->tile_plan, get_complex_row(batch, tile, 0), get_real_row(batch, tile, 0));
    else
        fftwf_execute_dft_r2c(pass->tile_plan, get_real_row(batch, tile, 0), get_complex_row(batch, tile, 0));
}

static void transform_whole_tiles(const BpFftBatch *batch)
{
    static fftwf_plan plans[2];
    fftwf_plan *plan = &plans[batch->inverse];
    fftwf_complex *spectra = get_complex_row(batch, 0, 0);
    if (!*plan)
        *plan = batch->inverse
                    ? fftwf_plan_dft_c2r_2d(batch->height, batch->width, spectra, batch->tiles, FFTW_ESTIMATE)
                    : fftwf_plan_dft_r2c_2d(batch->height, batch->width, batch->tiles, spectra, FFTW_ESTIMATE);
    bp_cpu_parallel_for(batch->count, transform_whole_tile, &(Pass){batch, .tile_plan = *plan});
}

/* Two real rows go through one transform, as its real and imaginary parts. Hermitian symmetry separates their
 * spectra. */
static void transform_pair_forward(const Pass *pass, int tile, int y, int next, fftwf_complex *in,
                                   fftwf_complex *out)
{
    const int width = pass->batch->width, half = get_half_width(pass->batch);
    const float *upper = get_real_row(pass->batch, tile, y), *lower = get_real_row(pass->batch, tile, next);
    for (int x = 0; x < width; x++)
        in[x] = CMPLXF(upper[x], lower[x]);
    bp_line_transform(&pass->line, in, out);
    out[width] = out[0];
    fftwf_complex *first = get_complex_row(pass->batch, tile, y),
                  *second = get_complex_row(pass->batch, tile, next);
    first[0] = crealf(out[0]);
    second[0] = cimagf(out[0]);
    for (int x = half % 2; x < half; x += 2) {
        Float4 direct = .5f * *(Float4 *)(out + x), mirrored = .5f * *(Float4 *)(out + width - x - 1);
        mirrored = SHUFFLE(mirrored, -mirrored, 2, 7, 0, 5);
        Float4 difference = direct - mirrored;
        *(Float4 *)(second + x) = SHUFFLE(difference, -difference, 1, 4, 3, 6);
        *(Float4 *)(first + x) = direct + mirrored;
    }
}

static void transform_pair_inverse(const Pass *pass, int tile, int y, int next, fftwf_complex *in,
                                   fftwf_complex *out)
{
    const int width = pass->batch->width, half = get_half_width(pass->batch);
    const fftwf_complex *first = get_complex_row(pass->batch, tile, y),
                        *second = get_complex_row(pass->batch, tile, next);
    in[0] = CMPLXF(crealf(first[0]), crealf(second[0]));
    for (int x = half % 2; x < half; x += 2) {
        Float4 direct = *(const Float4 *)(first + x), rotated = *(const Float4 *)(second + x);
        rotated = SHUFFLE(rotated, -rotated, 5, 0, 7, 2);
        Float4 difference = direct - rotated;
        *(Float4 *)(in + width - x - 1) = SHUFFLE(difference, -difference, 2, 7, 0, 5);
        *(Float4 *)(in + x) = direct + rotated;
    }
    bp_line_transform(&pass->line, in, out);
    float *upper = get_real_row(pass->batch, tile, y), *lower = get_real_row(pass->batch, tile, next);
    for (int x = 0; x < width; x++) {
        lower[x] = cimagf(out[x]);
        upper[x] = crealf(out[x]);
    }
}

/* An odd row at the end is paired with itself. */
static void run_row_task(const void *data, int index)
{
    const Pass *pass = data;
    int top = index % pass->task_count * pass->lines_per_task,
        bottom = MIN(top + pass->lines_per_task, pass->batch->height);
    fftwf_complex *lines = bp_line_allocate(&pass->line, 2);
    for (int y = top; y < bottom; y += 2)
        (pass->batch->inverse ? transform_pair_inverse : transform_pair_forward)(
            pass, index / pass->task_count, y, MIN(y + 1, bottom - 1), lines, lines + pass->line.pitch);
    g_aligned_free(lines);
}

/* Columns are copied to lines, and each line is transformed into the one before it. */
static void run_column_task(const void *data, int index)
{
    const Pass *pass = data;
    const size_t height = pass->batch->height, stride = get_half_width(pass->batch), pitch = pass->line.pitch;
    const int left = index % pass->task_count * TASK_COLUMNS, count = MIN(TASK_COLUMNS, (int)stride - left);
    fftwf_complex *origin = get_complex_row(pass->batch, index / pass->task_count, 0) + left;
    fftwf_complex *lines = bp_line_allocate(&pass->line, count + 1);
    for (size_t y = 0; y < height; y++) {
        for (int x = 0; x <= TASK_COLUMNS; x += 8)
            __builtin_prefetch(origin + MIN(y + PREFETCH_ROWS, height - 1) * stride + x);
        for (int x = 0; x < count; x++)
            memcpy(lines + (x + 1) * pitch + y, origin + y * stride + x, sizeof *lines);
    }
    for (int x = 0; x < count; x++)
        bp_line_transform(&pass->line, lines + (x + 1) * pitch, lines + x * pitch);
    for (size_t y = 0; y < height; y++) {
        for (int x = 0; x <= TASK_COLUMNS; x += 8)
            __builtin_prefetch(origin + MIN(y + PREFETCH_ROWS, height - 1) * stride + x);
        for (int x = 0; x < count; x++)
            memcpy(origin + y * stride + x, lines + x * pitch + y, sizeof *lines);
    }
    g_aligned_free(lines);
}

static void transform_lines(const BpFftBatch *batch, int length, int count, int lines_per_task,
                            void (*task)(const void *data, int index))
{
    Pass pass = {batch, bp_div_up(count, lines_per_task), lines_per_task, bp_line_plan_new(length, batch->inverse)};
    bp_cpu_parallel_for(pass.task_count * batch->count, task, &pass);
    bp_line_plan_clear(&pass.line);
}

static void transform_rows(const BpFftBatch *batch)
{
    transform_lines(batch, batch->width, batch->height, 2 * bp_div_up(ROW_TASK_VALUES / 2, batch->width),
                    run_row_task);
}

static void transform_columns_in_place(const void *data, int tile)
{
    const Pass *pass = data;
    fftwf_execute_dft(pass->tile_plan, get_complex_row(pass->batch, tile, 0),
                      get_complex_row(pass->batch, tile, 0));
}

/* FFTW vectorises across the columns of a small tile, if it has a codelet for their length. */
static void transform_columns(const BpFftBatch *batch)
{
    const int half = get_half_width(batch);
    if ((batch->height != 64 && batch->height != 128) || batch->width > 512) {
        transform_lines(batch, batch->height, half, TASK_COLUMNS, run_column_task);
        return;
    }
    fftwf_complex *first = get_complex_row(batch, 0, 0);
    fftwf_plan plan = fftwf_plan_many_dft(1, &batch->height, half, first, nullptr, half, 1, first, nullptr, half, 1,
                                          batch->inverse ? FFTW_BACKWARD : FFTW_FORWARD, FFTW_ESTIMATE);
    bp_cpu_parallel_for(batch->count, transform_columns_in_place, &(Pass){batch, .tile_plan = plan});
    fftwf_destroy_plan(plan);
}

const char *bp_cpu_run_fft(const BpFftBatch *batch)
{
    if (batch->width == WHOLE_TILE_SIDE && batch->height == WHOLE_TILE_SIDE && !fftwf_alignment_of(batch->tiles)) {
        transform_whole_tiles(batch);
    } else if (batch->inverse) {
        transform_columns(batch);
        transform_rows(batch);
    } else {
        transform_rows(batch);
        transform_columns(batch);
    }
    return nullptr;
}

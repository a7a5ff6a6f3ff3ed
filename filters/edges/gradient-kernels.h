/* The gradient of an image view, and quantities derived from it. At each pixel the channel with the largest
 * gradient is used, so that colours of equal brightness have an edge and grey gives the same result in RGB. */
#pragma once

#include "filters/edges/image-view-kernels.h"

/* The weights across a central difference: 1 2 1 for Sobel's operator. */
typedef struct {
    float side, middle;
} BpStencil;

typedef struct {
    float x, y;
} BpGradientVector;

/* Each row holds three values. */
BP_DEVICE BpGradientVector bp_apply_stencil(BpStencil stencil, const float *above, const float *row,
                                            const float *below)
{
    float left = bp_fma(stencil.middle, row[0], stencil.side * (above[0] + below[0]));
    float right = bp_fma(stencil.middle, row[2], stencil.side * (above[2] + below[2]));
    float corners = (below[0] - above[0]) + (below[2] - above[2]);
    BpGradientVector gradient = {right - left, bp_fma(stencil.middle, below[1] - above[1], stencil.side * corners)};
    return gradient;
}

BP_DEVICE float bp_get_squared_magnitude(BpGradientVector gradient)
{
    return bp_fma(gradient.x, gradient.x, gradient.y * gradient.y);
}

/* Three rows of each channel. With a margin of m, index 0 is the pixel m + 1 to the left of the strip. */
typedef struct {
    float rows[4][3][BP_SPAN(2)];
    int rotation;
} BpRowRing;

BP_DEVICE float *bp_row_ring_get(BpRowRing *rows, int channel, int row)
{
    return rows->rows[channel][bp_get_ring_index(row, rows->rotation, 3)];
}

BP_DEVICE BpImageView bp_view_specialise(const BpImageView *view, BpKernelIndex at)
{
    bool is_float = at.sample == BP_F32;
    BpImageView specialised = {
        view->values, view->width, view->height, at.channels, at.sample, is_float, is_float && view->has_gradients};
    return specialised;
}

/* Makes y the middle row. */
BP_DEVICE void bp_row_ring_advance(BpRowRing *rows, const BpImageView *view, int left, int y, int margin)
{
    rows->rotation++;
    BP_UNROLL
    for (int c = 0; c < view->channels; c++) {
        BP_ROTATE_RING(rows->rows[c]);
        bp_strip_prefetch(bp_view_get_row(view, c, bp_min(y + 4, view->height - 1)), left);
        bp_strip_load(bp_row_ring_get(rows, c, 2), bp_view_get_row(view, c, bp_clamp(y + 1, 0, view->height - 1)),
                      left, margin + 1);
    }
}

/* Preloads the ring for bp_row_ring_advance() to row `y`. */
BP_DEVICE void bp_row_ring_init(BpRowRing *rows, const BpImageView *view, int left, int y, int margin)
{
    rows->rotation = 0;
    BP_UNROLL
    for (int i = 0; i < 2 * view->channels; i++) {
        BpRow row = bp_view_get_row(view, i / 2, bp_clamp(y - 1 + i % 2, 0, view->height - 1));
        bp_strip_load(rows->rows[i / 2][1 + i % 2], row, left, margin + 1);
    }
}

typedef struct {
    float x[BP_SPAN(1)], y[BP_SPAN(1)];
} BpGradientRow;

BP_DEVICE void bp_update_max_gradient(BpGradientRow *gradients, int i, BpGradientVector gradient, bool is_first)
{
    BpGradientVector current = {is_first ? gradient.x : gradients->x[i], is_first ? gradient.y : gradients->y[i]};
    bool is_larger = !is_first && bp_get_squared_magnitude(gradient) > bp_get_squared_magnitude(current);
    gradients->x[i] = is_larger ? gradient.x : current.x;
    gradients->y[i] = is_larger ? gradient.y : current.y;
}

/* Computes the gradients of the next row, `y`. */
BP_DEVICE void bp_compute_gradient_row(BpGradientRow *gradients, BpRowRing *rows, const BpImageView *view,
                                       BpStencil stencil, int left, int y, int margin)
{
    if (view->has_gradients) {
        BP_UNROLL
        for (int c = 0; c < view->channels; c++) {
            BpGradientRow precomputed;
            int row = bp_clamp(y, 0, view->height - 1);
            bp_strip_load(precomputed.x, bp_view_get_row(view, c, row), left, margin);
            bp_strip_load(precomputed.y, bp_view_get_row(view, view->channels + c, row), left, margin);
            BP_FOR_EACH_COLUMN (i, BP_SPAN(margin)) {
                BpGradientVector gradient = {precomputed.x[i], precomputed.y[i]};
                bp_update_max_gradient(gradients, i, gradient, c == 0);
            }
        }
        return;
    }
    bp_row_ring_advance(rows, view, left, y, margin);
    BP_FOR_EACH_COLUMN (i, BP_SPAN(margin)) {
        BP_UNROLL
        for (int c = 0; c < view->channels; c++)
            bp_update_max_gradient(gradients, i,
                                   bp_apply_stencil(stencil, bp_row_ring_get(rows, c, 0) + i,
                                                    bp_row_ring_get(rows, c, 1) + i,
                                                    bp_row_ring_get(rows, c, 2) + i),
                                   c == 0);
    }
}

typedef enum { BP_MAGNITUDE, BP_GRADIENT_X, BP_GRADIENT_Y, BP_DIRECTION, BP_SAMPLE_VALUE } BpQuantity;

/* Writes quantity * scale + offset. With a peak, the scale is divided by it; without a result, the peak is
 * measured. */
struct bp_compute_quantity_args {
    BpImageView view;
    BpStencil stencil;
    BpQuantity quantity;
    BpImage result;
    float scale, offset;
    int *peak; /* the float bits of the largest magnitude */
    float min_peak;
};

BP_DEVICE void bp_compute_quantity_row(float *values, BpQuantity quantity, const BpGradientRow *gradients,
                                       BpRowRing *rows, int channels)
{
    if (quantity == BP_MAGNITUDE) {
        BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH) {
            BpGradientVector gradient = {gradients->x[i], gradients->y[i]};
            values[i] = bp_sqrt(bp_get_squared_magnitude(gradient));
        }
    } else if (quantity == BP_DIRECTION) {
        BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH)
            values[i] = bp_atan2(gradients->y[i], gradients->x[i]);
    } else if (quantity == BP_SAMPLE_VALUE) {
        BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH) {
            float largest = 0;
            BP_UNROLL
            for (int c = 0; c < channels; c++)
                largest = fabsf(bp_row_ring_get(rows, c, 1)[i + 1]) > fabsf(largest)
                              ? bp_row_ring_get(rows, c, 1)[i + 1]
                              : largest;
            values[i] = largest;
        }
    } else {
        BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH)
            values[i] = quantity == BP_GRADIENT_X ? gradients->x[i] : gradients->y[i];
    }
}

BP_DEVICE void bp_compute_quantity_at(const struct bp_compute_quantity_args *args, BpKernelIndex at)
{
    BpImageView view = bp_view_specialise(&args->view, at);
    bool measures_peak = args->peak && !args->result.pixels;
    float divisor =
        args->peak && !measures_peak && *args->peak ? bp_maxf(bp_bits_to_float(*args->peak), args->min_peak) : 1;
    float scale = args->scale / divisor;
    int peak = 0;
    BpRowRing rows;
    bp_row_ring_init(&rows, &view, at.x, at.y, 0);
    for (int y = at.y; y < bp_strip_get_bottom(at, view.height); y++) {
        BpGradientRow gradients;
        float values[BP_STRIP_WIDTH];
        bp_compute_gradient_row(&gradients, &rows, &view, args->stencil, at.x, y, 0);
        bp_compute_quantity_row(values, args->quantity, &gradients, &rows, at.channels);
        if (measures_peak) {
            BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH)
                peak = bp_max(peak, bp_float_to_bits(fabsf(values[i])) & -(at.x + i < view.width));
        } else {
            if (args->offset != 0 || args->peak)
                BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH)
                    values[i] = bp_clampf(bp_fma(values[i], scale, args->offset), 0, args->offset + args->scale);
            bp_strip_store(&args->result, at.x, y, values);
        }
    }
    if (measures_peak && peak > bp_atomic_load(args->peak))
        bp_atomic_max(args->peak, peak);
}

/* The most common case, as a separate kernel: without the other cases' code, its GPU occupancy doubles. */
struct bp_compute_magnitude_args {
    BpImageView view;
    BpStencil stencil;
    BpImage result;
};

BP_DEVICE void bp_compute_magnitude_at(const struct bp_compute_magnitude_args *args, BpKernelIndex at)
{
    struct bp_compute_quantity_args general = {args->view, args->stencil, BP_MAGNITUDE, args->result};
    general.view.has_gradients = false;
    bp_compute_quantity_at(&general, at);
}

/* Magnitudes within this ratio count as equal, so that rounding does not decide which side of a sharp step gets the
 * line. */
#define BP_MAGNITUDE_TIE_RATIO 1.00002f

/* Canny's non-maximum suppression: marks maxima of the magnitude across the edge as `weak` or `strong`. Two equal
 * pixels both connect a line, but only the first is set in `output_mask`. */
struct bp_suppress_gradient_non_maxima_args {
    BpImageView view;
    float low, high; /* magnitudes */
    BpBitmap weak, strong, output_mask;
};

typedef struct {
    float before, centre, after;
} BpEdgeProfile;

/* The neighbours one step to each side are interpolated. All three are scaled by the larger gradient component. */
BP_DEVICE BpEdgeProfile bp_sample_edge_profile(BpGradientVector gradient, const float *above, const float *row,
                                               const float *below)
{
    bool is_horizontal = fabsf(gradient.x) >= fabsf(gradient.y),
         signs_differ = (gradient.x < 0) != (gradient.y < 0);
    float major = bp_maxf(fabsf(gradient.x), fabsf(gradient.y)),
          minor = bp_minf(fabsf(gradient.x), fabsf(gradient.y));
    float first = is_horizontal ? row[0] : above[1], second = is_horizontal ? row[2] : below[1];
    float up_right = above[2], down_left = below[0];
    float first_corner = !signs_differ ? above[0] : is_horizontal ? down_left : up_right;
    float second_corner = !signs_differ ? below[2] : is_horizontal ? up_right : down_left;
    BpEdgeProfile profile = {bp_fma(first_corner - first, minor, first * major), row[1] * major,
                             bp_fma(second_corner - second, minor, second * major)};
    return profile;
}

BP_DEVICE void bp_suppress_gradient_non_maxima_at(const struct bp_suppress_gradient_non_maxima_args *args,
                                                  BpKernelIndex at)
{
    const BpStencil sobel = {1, 2};
    BpImageView view = bp_view_specialise(&args->view, at);
    BpRowRing rows;
    BpGradientRow gradients[2] = {{{0}, {0}}};
    float magnitudes[3][BP_SPAN(1)] = {{0}};
    bp_row_ring_init(&rows, &view, at.x, at.y - 1, 1);
    for (int rotation = 0, y = at.y - 2; y < bp_strip_get_bottom(at, view.height); rotation++, y++) {
        BP_ROTATE_RING(gradients);
        BP_ROTATE_RING(magnitudes);
        BpGradientRow *centre = &gradients[bp_get_ring_index(0, rotation, 2)],
                      *next = &gradients[bp_get_ring_index(1, rotation, 2)];
        const float *above = magnitudes[bp_get_ring_index(0, rotation, 3)],
                    *row = magnitudes[bp_get_ring_index(1, rotation, 3)];
        float *below = magnitudes[bp_get_ring_index(2, rotation, 3)];
        bp_compute_gradient_row(next, &rows, &view, sobel, at.x, y + 1, 1);
        BP_FOR_EACH_COLUMN (i, BP_SPAN(1)) {
            BpGradientVector gradient = {next->x[i], next->y[i]};
            below[i] = bp_sqrt(bp_get_squared_magnitude(gradient));
        }
        if (y < at.y)
            continue;
        int32_t weak[BP_STRIP_WIDTH], strong[BP_STRIP_WIDTH], output_mask[BP_STRIP_WIDTH];
        BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH) {
            BpGradientVector gradient = {centre->x[i + 1], centre->y[i + 1]};
            BpEdgeProfile profile = bp_sample_edge_profile(gradient, above + i, row + i, below + i);
            bool is_maximum = profile.centre * BP_MAGNITUDE_TIE_RATIO >= bp_maxf(profile.before, profile.after);
            output_mask[i] = -(profile.centre > profile.before * BP_MAGNITUDE_TIE_RATIO);
            strong[i] = -(is_maximum & (row[i + 1] >= args->high));
            weak[i] = -(is_maximum & (row[i + 1] >= args->low)) & ~strong[i];
        }
        bp_strip_store_bits(args->weak, at.x, y, weak);
        bp_strip_store_bits(args->strong, at.x, y, strong);
        bp_strip_store_bits(args->output_mask, at.x, y, output_mask);
    }
}

/* Marks the Laplacian's zero crossings whose gradient exceeds `min_gradient`, on the pixel nearer to zero. */
struct bp_mark_zero_crossings_args {
    BpImageView view;
    float min_gradient;
    BpBitmap crossings;
};

BP_DEVICE bool bp_is_nearer_zero(float centre, float other)
{
    const float tie_ratio = 1.001f; /* a second derivative has more rounding than a first */
    return ((centre < 0) & (other > 0) & (-centre <= other * tie_ratio)) |
           ((centre > 0) & (other < 0) & (-other > centre * tie_ratio));
}

BP_DEVICE bool bp_is_zero_crossing(float before, float centre, float after)
{
    bool is_on_zero = (centre == 0) & (((before < 0) & (after > 0)) | ((before > 0) & (after < 0)));
    return is_on_zero | bp_is_nearer_zero(centre, before) | bp_is_nearer_zero(centre, after);
}

BP_DEVICE void bp_mark_zero_crossings_at(const struct bp_mark_zero_crossings_args *args, BpKernelIndex at)
{
    const BpStencil sobel = {1, 2};
    if (at.sample != BP_F32)
        return;
    BpImageView view = bp_view_specialise(&args->view, at);
    BpRowRing rows;
    bp_row_ring_init(&rows, &view, at.x, at.y, 0);
    for (int y = at.y; y < bp_strip_get_bottom(at, view.height); y++) {
        int32_t flags[BP_STRIP_WIDTH];
        bp_row_ring_advance(&rows, &view, at.x, y, 0);
        BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH) {
            float maximum = args->min_gradient * args->min_gradient;
            int32_t flag = 0;
            BP_UNROLL
            for (int c = 0; c < at.channels; c++) {
                const float *above = bp_row_ring_get(&rows, c, 0) + i, *row = bp_row_ring_get(&rows, c, 1) + i,
                            *below = bp_row_ring_get(&rows, c, 2) + i;
                float square = bp_get_squared_magnitude(bp_apply_stencil(sobel, above, row, below));
                int32_t crosses = -(bp_is_zero_crossing(row[0], row[1], row[2]) |
                                    bp_is_zero_crossing(above[1], row[1], below[1]));
                flag = square > maximum ? crosses : flag;
                maximum = bp_maxf(square, maximum);
            }
            flags[i] = flag;
        }
        bp_strip_store_bits(args->crossings, at.x, y, flags);
    }
}

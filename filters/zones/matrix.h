/* Small dense matrices of doubles, for fitting. */
#pragma once

#include <glib.h>
#include <math.h>

typedef struct {
    int row_count, column_count;
    double *values; /* row-major */
} BpMatrix;

static inline BpMatrix bp_matrix_new_zeros(int row_count, int column_count)
{
    return (BpMatrix){row_count, column_count, g_new0(double, MAX((size_t)row_count * column_count, 1))};
}

static inline void bp_matrix_clear(BpMatrix *matrix)
{
    g_free(matrix->values);
    *matrix = (BpMatrix){0};
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BpMatrix, bp_matrix_clear)

static inline double *bp_matrix_get_row(BpMatrix matrix, int row)
{
    return matrix.values + (size_t)row * matrix.column_count;
}

/* Returns a view, which must not be cleared. */
static inline BpMatrix bp_matrix_get_rows(BpMatrix matrix, int first, int count)
{
    return (BpMatrix){count, matrix.column_count, bp_matrix_get_row(matrix, first)};
}

static inline BpMatrix bp_matrix_copy(BpMatrix matrix)
{
    BpMatrix copy = bp_matrix_new_zeros(matrix.row_count, matrix.column_count);
    memcpy(copy.values, matrix.values, sizeof(double) * matrix.row_count * matrix.column_count);
    return copy;
}

/* Uses four accumulators to hide the latency of the additions. */
static inline double bp_dot_product(const double *a, const double *b, int count)
{
    double sums[4] = {0};
    int i = 0;
    for (; i + 4 <= count; i += 4)
        for (int j = 0; j < 4; j++)
            sums[j] += a[i + j] * b[i + j];
    for (; i < count; i++)
        sums[0] += a[i] * b[i];
    return sums[0] + sums[1] + sums[2] + sums[3];
}

static inline void bp_add_scaled(double *sum, double scale, const double *values, int count)
{
    for (int i = 0; i < count; i++)
        sum[i] += scale * values[i];
}

/* Subtracts the mean row from every row, and stores it in `mean`, which must be zeroed. */
static inline void bp_matrix_centre(BpMatrix matrix, double *mean)
{
    for (int row = 0; row < matrix.row_count; row++)
        bp_add_scaled(mean, 1, bp_matrix_get_row(matrix, row), matrix.column_count);
    for (int column = 0; column < matrix.column_count; column++)
        mean[column] /= MAX(matrix.row_count, 1);
    for (int row = 0; row < matrix.row_count; row++)
        bp_add_scaled(bp_matrix_get_row(matrix, row), -1, mean, matrix.column_count);
}

static inline void bp_matrix_scale_columns(BpMatrix matrix, const double *scale)
{
    for (int row = 0; row < matrix.row_count; row++)
        for (int column = 0; column < matrix.column_count; column++)
            bp_matrix_get_row(matrix, row)[column] *= scale[column];
}

/* Returns one row with the mean square of each column. */
static inline BpMatrix bp_matrix_compute_mean_squares(BpMatrix matrix)
{
    BpMatrix squares = bp_matrix_new_zeros(1, matrix.column_count);
    for (int row = 0; row < matrix.row_count; row++)
        for (int column = 0; column < matrix.column_count; column++)
            squares.values[column] +=
                bp_matrix_get_row(matrix, row)[column] * bp_matrix_get_row(matrix, row)[column];
    for (int column = 0; column < matrix.column_count; column++)
        squares.values[column] /= MAX(matrix.row_count, 1);
    return squares;
}

/* Centres each column as bp_matrix_centre() does, and scales it to the standard deviation `target_deviation`.
 * Stores the factors in `scale`: 0 for a constant column. */
static inline void bp_matrix_standardise(BpMatrix matrix, double *mean, double *scale, double target_deviation)
{
    bp_matrix_centre(matrix, mean);
    g_auto(BpMatrix) squares = bp_matrix_compute_mean_squares(matrix);
    for (int column = 0; column < matrix.column_count; column++) {
        double deviation = sqrt(squares.values[column]);
        scale[column] = deviation <= fmax(1e-9 * fabs(mean[column]), 1e-18) ? 0 : target_deviation / deviation;
    }
    bp_matrix_scale_columns(matrix, scale);
}

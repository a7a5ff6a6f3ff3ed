#include "filters/zones/solvers.h"

#include <cblas.h>
#include <lapacke.h>
#include <libsvm/svm.h>

static BpMatrix compute_gram_matrix(BpMatrix matrix, bool is_row_wise)
{
    int size = is_row_wise ? matrix.row_count : matrix.column_count;
    BpMatrix result = bp_matrix_new_zeros(size, size);
    cblas_dsyrk(CblasRowMajor, CblasLower, is_row_wise ? CblasNoTrans : CblasTrans, size,
                is_row_wise ? matrix.column_count : matrix.row_count, 1, matrix.values, matrix.column_count, 0,
                result.values, size);
    for (int row = 0; row < size; row++)
        for (int column = 0; column < row; column++)
            bp_matrix_get_row(result, column)[row] = bp_matrix_get_row(result, row)[column];
    return result;
}

static BpMatrix multiply_transposed(BpMatrix a, BpMatrix b)
{
    BpMatrix result = bp_matrix_new_zeros(a.row_count, b.row_count);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, a.row_count, b.row_count, a.column_count, 1, a.values,
                a.column_count, b.values, b.column_count, 0, result.values, b.row_count);
    return result;
}

/* LAPACK is column-major, so its columns are the rows of `matrix`. It always converges on finite input. */
static BpMatrix diagonalise(BpMatrix matrix)
{
    BpMatrix values = bp_matrix_new_zeros(1, matrix.row_count);
    LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'U', matrix.row_count, matrix.values, matrix.row_count, values.values);
    return values;
}

static void triangularise(BpMatrix matrix)
{
    g_auto(BpMatrix) reflectors = bp_matrix_new_zeros(1, matrix.row_count);
    LAPACKE_dgerqf(LAPACK_COL_MAJOR, matrix.row_count, matrix.row_count, matrix.values, matrix.row_count,
                   reflectors.values);
    for (int row = 0; row < matrix.row_count; row++)
        for (int column = row + 1; column < matrix.column_count; column++)
            bp_matrix_get_row(matrix, row)[column] = 0;
}

static void discard_message(const char *)
{
}

static void fit_svm(BpMatrix kernel, const int *class_starts, double cost, BpMatrix coefficients,
                    BpMatrix constants)
{
    const int count = kernel.row_count;
    g_autofree double *classes = g_new(double, count);
    g_autofree struct svm_node **rows = g_new(struct svm_node *, count);
    g_autofree struct svm_node *nodes = g_new(struct svm_node, (size_t)count * (count + 1));
    for (int i = 0, class = 0; i < count; i++) {
        class += i == class_starts[class + 1];
        classes[i] = class;
        rows[i] = nodes + (size_t)i * (count + 1);
        for (int j = 0; j <= count; j++)
            rows[i][j] = (struct svm_node){j, j ? bp_matrix_get_row(kernel, i)[j - 1] : i + 1};
    }

    svm_set_print_string_function(discard_message);
    struct svm_parameter parameters = {C_SVC,       PRECOMPUTED, .cache_size = 64,
                                       .eps = 1e-3, .C = cost,   .shrinking = 1};
    struct svm_model *model = svm_train(&(struct svm_problem){count, classes, rows}, &parameters);

    /* LIBSVM's `sv_coef` omits each sample's own class. */
    for (int vector = 0; vector < model->l; vector++) {
        int sample = model->sv_indices[vector] - 1;
        for (int other = 0; other < model->nr_class - 1; other++)
            bp_matrix_get_row(coefficients, sample)[other + (other >= classes[sample])] =
                model->sv_coef[other][vector];
    }
    bp_add_scaled(constants.values, -1, model->rho, constants.column_count);
    svm_free_and_destroy_model(&model);
}

const BpSolvers bp_solvers = {compute_gram_matrix, multiply_transposed, diagonalise, triangularise, fit_svm};

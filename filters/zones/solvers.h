/* BLAS, LAPACK and LIBSVM. They are linked by a module, so that they are loaded only for fitting. */
#pragma once

#include "filters/zones/matrix.h"

typedef struct {
    /* Returns the dot products of all pairs of rows if `is_row_wise`, or else of all pairs of columns. */
    BpMatrix (*compute_gram_matrix)(BpMatrix matrix, bool is_row_wise);

    /* Returns `a` times the transpose of `b`. */
    BpMatrix (*multiply_transposed)(BpMatrix a, BpMatrix b);

    /* Replaces a symmetric `matrix` by its eigenvectors, as rows in ascending order of eigenvalue. Returns the
     * eigenvalues. */
    BpMatrix (*diagonalise)(BpMatrix matrix);

    /* Replaces a square `matrix` by a lower triangular one that maps each vector to the same norm. */
    void (*triangularise)(BpMatrix matrix);

    /* Fits a binary SVM for each pair of classes, given the `kernel` matrix of samples that are sorted by class.
     * `coefficients` has a row for each sample and a column for each other class; `constants` has one value per
     * pair. A positive decision value favours the lower class. */
    void (*fit_svm)(BpMatrix kernel, const int *class_starts, double cost, BpMatrix coefficients,
                    BpMatrix constants);
} BpSolvers;

const BpSolvers *bp_solvers_open(GError **error);

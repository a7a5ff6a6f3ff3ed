/* Lloyd's algorithm with k-means++ seeding. The clusters then train a minimum-distance classifier. */
#include "filters/zones/fit.h"

#define RESTART_COUNT 4
#define MAX_ITERATIONS 100
#define MIN_RELATIVE_IMPROVEMENT 1e-4
#define RUN_LENGTH 64
#define OUTLIER_FRACTION .002 /* a larger group of pixels may be a cluster, however far from the others */

typedef struct {
    BpMatrix pixels, centres;
    BpMatrix transposed; /* `pixels` transposed and padded to whole runs, so that loops vectorise */
    double *nearest;     /* the index of each pixel's nearest centre; as wide as a distance, for vectorisation */
    double *squared_distances; /* from each pixel to its nearest centre */
} Clustering;

static void assign_run(const Clustering *clustering, int centre, int start)
{
    double *restrict minima = clustering->squared_distances + start;
    double *restrict nearest = clustering->nearest + start;
    double squared_distances[RUN_LENGTH] = {0};
    for (int band = 0; band < clustering->transposed.row_count; band++) {
        const double *values = bp_matrix_get_row(clustering->transposed, band) + start,
                     centre_value = bp_matrix_get_row(clustering->centres, centre)[band];
        for (int i = 0; i < RUN_LENGTH; i++)
            squared_distances[i] += pow(values[i] - centre_value, 2);
    }
    for (int i = 0; i < RUN_LENGTH; i++) {
        nearest[i] = squared_distances[i] < minima[i] ? centre : nearest[i];
        minima[i] = MIN(squared_distances[i], minima[i]);
    }
}

/* Reassigns each pixel that is nearer to a centre from `first_centre` on. Returns the inertia: the sum of squared
 * distances. */
static double assign_pixels(const Clustering *clustering, int first_centre)
{
    double inertia = 0;
    for (int start = 0; start < clustering->pixels.row_count; start += RUN_LENGTH) {
        for (int i = start; first_centre == 0 && i < start + RUN_LENGTH; i++)
            clustering->squared_distances[i] = INFINITY;
        for (int centre = first_centre; centre < clustering->centres.row_count; centre++)
            assign_run(clustering, centre, start);
        for (int i = start; i < MIN(start + RUN_LENGTH, clustering->pixels.row_count); i++)
            inertia += clustering->squared_distances[i];
    }
    return inertia;
}

static void add_centre(Clustering *clustering, int pixel)
{
    BpMatrix *centres = &clustering->centres;
    memcpy(bp_matrix_get_row(*centres, centres->row_count++), bp_matrix_get_row(clustering->pixels, pixel),
           sizeof(double) * centres->column_count);
}

/* k-means++: each new centre is a pixel, drawn with a probability proportional to its squared distance from the
 * nearest earlier centre. Returns the inertia. */
static double seed_centres(Clustering *clustering, int cluster_count, GRand *rng)
{
    clustering->centres.row_count = 0;
    add_centre(clustering, g_rand_int_range(rng, 0, clustering->pixels.row_count));
    double inertia = assign_pixels(clustering, 0);
    while (clustering->centres.row_count < cluster_count && inertia > 0) {
        int pixel = 0;
        for (double remainder = g_rand_double(rng) * inertia;
             pixel + 1 < clustering->pixels.row_count && remainder >= clustering->squared_distances[pixel]; pixel++)
            remainder -= clustering->squared_distances[pixel];
        add_centre(clustering, pixel);
        inertia = assign_pixels(clustering, clustering->centres.row_count - 1);
    }
    return inertia;
}

static void update_centres(const Clustering *clustering)
{
    BpMatrix centres = clustering->centres;
    int counts[BP_MAX_CLASSES] = {0};
    g_auto(BpMatrix) sums = bp_matrix_new_zeros(centres.row_count, centres.column_count);
    for (int i = 0; i < clustering->pixels.row_count; i++) {
        int nearest = (int)clustering->nearest[i];
        bp_add_scaled(bp_matrix_get_row(sums, nearest), 1, bp_matrix_get_row(clustering->pixels, i),
                      centres.column_count);
        counts[nearest]++;
    }
    for (int c = 0; c < centres.row_count; c++)
        for (int band = 0; counts[c] && band < centres.column_count; band++)
            bp_matrix_get_row(centres, c)[band] = bp_matrix_get_row(sums, c)[band] / counts[c];
}

static double iterate_until_converged(const Clustering *clustering, double inertia)
{
    double previous_inertia = INFINITY;
    for (int iteration = 0;
         iteration < MAX_ITERATIONS && inertia < previous_inertia * (1 - MIN_RELATIVE_IMPROVEMENT); iteration++) {
        previous_inertia = inertia;
        update_centres(clustering);
        inertia = assign_pixels(clustering, 0);
    }
    return inertia;
}

static int compare_brightness(const void *a, const void *b, void *centres)
{
    BpMatrix matrix = *(const BpMatrix *)centres;
    double difference = 0;
    for (int band = 0; band < matrix.column_count; band++)
        difference +=
            bp_matrix_get_row(matrix, *(const int *)a)[band] - bp_matrix_get_row(matrix, *(const int *)b)[band];
    return difference != 0 ? (difference > 0) - (difference < 0) : *(const int *)a - *(const int *)b;
}

static BpSamples sort_into_classes(Clustering *clustering, BpMatrix pixels)
{
    int order[BP_MAX_CLASSES], row_count = 0;
    for (int c = 0; c < clustering->centres.row_count; c++)
        order[c] = c;
    qsort_r(order, clustering->centres.row_count, sizeof *order, compare_brightness, &clustering->centres);

    BpSamples samples = {bp_matrix_new_zeros(pixels.row_count, pixels.column_count)};
    for (int c = 0; c < clustering->centres.row_count; c++) {
        for (int i = 0; i < pixels.row_count; i++)
            if (clustering->nearest[i] == order[c])
                bp_add_scaled(bp_matrix_get_row(samples.values, row_count++), 1, bp_matrix_get_row(pixels, i),
                              pixels.column_count);
        if (row_count > samples.starts[samples.class_count])
            samples.starts[++samples.class_count] = row_count;
    }
    return samples;
}

static BpClassifier *fit_clusters(BpMatrix raw_pixels, int cluster_count, guint32 seed, bool standardises)
{
    g_auto(BpMatrix) pixels = bp_matrix_copy(raw_pixels);
    if (standardises)
        bp_matrix_standardise(pixels, (double[BP_MAX_BANDS]){0}, (double[BP_MAX_BANDS]){0}, 1);

    g_autoptr(GRand) rng = g_rand_new_with_seed(seed);
    g_auto(BpMatrix) centres = bp_matrix_new_zeros(cluster_count, pixels.column_count);
    g_auto(BpMatrix) transposed =
        bp_matrix_new_zeros(pixels.column_count, bp_round_up(pixels.row_count, RUN_LENGTH));
    g_auto(BpMatrix) assignments = bp_matrix_new_zeros(2, transposed.column_count);
    for (int i = 0; i < pixels.row_count; i++)
        for (int band = 0; band < pixels.column_count; band++)
            bp_matrix_get_row(transposed, band)[i] = bp_matrix_get_row(pixels, i)[band];
    Clustering clustering = {pixels, centres, transposed, bp_matrix_get_row(assignments, 0),
                             bp_matrix_get_row(assignments, 1)};

    g_auto(BpSamples) best = {0};
    double min_inertia = INFINITY;
    for (int restart = 0; restart < RESTART_COUNT; restart++) {
        double inertia = iterate_until_converged(&clustering, seed_centres(&clustering, cluster_count, rng));
        if (inertia < min_inertia) {
            min_inertia = inertia;
            bp_samples_clear(&best);
            best = sort_into_classes(&clustering, raw_pixels);
        }
    }
    BpClassifier *classifier = bp_fit_distance(&best, standardises);
    classifier->method = BP_METHOD_KMEANS;
    return classifier;
}

BpClassifier *bp_fit_kmeans(BpMatrix pixels, int cluster_count, guint32 seed, bool standardises)
{
    g_auto(BpMatrix) clamped = bp_matrix_copy(pixels);
    bp_clamp_outliers(clamped, (BpTrimming){.tail = OUTLIER_FRACTION});
    g_autoptr(BpClassifier) classifier = fit_clusters(clamped, cluster_count, seed, standardises);
    /* In an image of flat colours, outliers may form the remaining clusters. */
    return classifier->class_count == cluster_count ? g_steal_pointer(&classifier)
                                                    : fit_clusters(pixels, cluster_count, seed, standardises);
}

/* Scores results under the protocol of the BSDS500 benchmark.
 *
 *   score lines RESULTS TRUTH      thin lines, white on black: ODS and OIS
 *   score regions RESULTS TRUTH    labels: covering, PRI and VI
 *
 * RESULTS holds ID.png for each ID-1.png in TRUTH, where ID-K.png has the labels of annotation K. */
#include "batch/score.h"
#include "io/scenes.h"
#include "tools/score/regions.h"

#define FIRST_ANNOTATION_SUFFIX "-1.png"

typedef struct {
    BpScore lines;
    RegionMetrics regions;
    int image_count, annotation_count;
} Totals;

static void add_lines(Totals *totals, const BpImage *lines, const BpScene *annotations)
{
    BpBoundaryCounts counts[BP_THRESHOLD_COUNT];
    bp_count_boundaries(lines, annotations, counts);
    bp_score_add(&totals->lines, counts);
}

/* Covering is averaged over all annotations, and the other metrics over the images. */
static void add_regions(Totals *totals, const BpImage *labels, const BpScene *annotations)
{
    for (int annotation = 0; annotation < bp_scene_get_band_count(annotations); annotation++) {
        RegionMetrics metrics = compare_regions(labels, &bp_scene_get_band(annotations, annotation)->image);
        totals->regions.covering += metrics.covering;
        totals->regions.rand_index += metrics.rand_index / bp_scene_get_band_count(annotations);
        totals->regions.variation_of_information +=
            metrics.variation_of_information / bp_scene_get_band_count(annotations);
        totals->annotation_count++;
    }
}

/* Band 0 of the scene is the result, and each further band is one annotation. */
static BpScene *read_result_and_annotations(const char *result_directory, const char *ground_truth_directory,
                                            const char *id, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    char *path = g_strdup_printf("%s/%s.png", result_directory, id);
    do {
        g_ptr_array_add(paths, path);
        path = g_strdup_printf("%s/%s-%u.png", ground_truth_directory, id, paths->len);
    } while (g_file_test(path, G_FILE_TEST_EXISTS));
    g_free(path);

    g_autoptr(BpScene) scene = bp_scene_read((const char *const *)paths->pdata, (int)paths->len, error);
    if (!scene || scene->bands->len == paths->len)
        return g_steal_pointer(&scene);
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "the pictures of %s are not all grey", id);
    return nullptr;
}

static bool add_directory(Totals *totals, bool are_lines, const char *result_directory,
                          const char *ground_truth_directory, GError **error)
{
    g_autoptr(GDir) directory = g_dir_open(ground_truth_directory, 0, error);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        if (!g_str_has_suffix(name, FIRST_ANNOTATION_SUFFIX))
            continue;
        g_autofree char *id = g_strndup(name, strlen(name) - strlen(FIRST_ANNOTATION_SUFFIX));
        g_autoptr(BpScene) annotations =
            read_result_and_annotations(result_directory, ground_truth_directory, id, error);
        if (!annotations)
            return false;
        g_autoptr(BpScene) predicted = bp_scene_new_like(annotations);
        g_ptr_array_add(predicted->bands, g_ptr_array_steal_index(annotations->bands, 0));
        (are_lines ? add_lines : add_regions)(totals, &bp_scene_get_band(predicted, 0)->image, annotations);
        totals->image_count++;
    }
    if (directory && !totals->image_count)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT, "%s has no file ID%s", ground_truth_directory,
                    FIRST_ANNOTATION_SUFFIX);
    return totals->image_count > 0;
}

int main(int argc, char **argv)
{
    bool are_lines = argc == 4 && g_str_equal(argv[1], "lines");
    if (!are_lines && !(argc == 4 && g_str_equal(argv[1], "regions"))) {
        g_printerr("usage: score lines|regions RESULTS TRUTH\n");
        return 2;
    }
    Totals totals = {0};
    g_autoptr(GError) error = nullptr;
    if (!add_directory(&totals, are_lines, argv[2], argv[3], &error)) {
        g_printerr("score: %s\n", error->message);
        return 1;
    }

    if (are_lines)
        g_print("ODS %.4f OIS %.4f\n", bp_score_compute_ods(&totals.lines),
                bp_compute_f_measure(totals.lines.per_image_best));
    else
        g_print("covering %.4f PRI %.4f VI %.4f\n", totals.regions.covering / totals.annotation_count,
                totals.regions.rand_index / totals.image_count,
                totals.regions.variation_of_information / totals.image_count);
    return 0;
}

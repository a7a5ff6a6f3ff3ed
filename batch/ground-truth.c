#include "batch/ground-truth.h"

#include "io/paths.h"
#include "io/scenes.h"

#include <glib/gi18n-lib.h>

/* The match tolerance grows with the image size, and the matching time with the square of the tolerance. */
#define MAX_MEGAPIXELS 4

static GPtrArray *list_annotation_paths(const BpItem *item)
{
    g_autofree char *stem = bp_path_get_stem(item->batch->paths[item->index]);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (;;) {
        g_autofree char *name =
            g_strdup_printf("%s/%s-%u", item->batch->options->ground_truth_directory, stem, paths->len + 1);
        char *path = bp_path_find(name, "png");
        if (!path)
            return paths;
        g_ptr_array_add(paths, path);
    }
}

static char *digest_files(const GPtrArray *paths)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA1);
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *real_path = realpath(paths->pdata[i], nullptr);
        bp_digest_text(digest, real_path ?: "");
        bp_digest_file(digest, paths->pdata[i]);
    }
    return g_strdup(g_checksum_get_string(digest));
}

bool bp_ground_truth_is_up_to_date(const BpItem *item)
{
    if (!item->batch->options->ground_truth_directory)
        return true;
    g_autoptr(GPtrArray) paths = list_annotation_paths(item);
    g_autofree char *digest = digest_files(paths);
    return g_str_equal(digest, item->previous_manifest->ground_truth_digest);
}

static bool add_annotation(BpScene *annotations, const char *path, GError **error)
{
    g_autoptr(BpScene) annotation = bp_scene_read_labels(path, error);
    if (!annotation)
        return false;
    if (bp_scene_get_band_count(annotation) == 1 && annotation->width == annotations->width &&
        annotation->height == annotations->height)
        return bp_scene_join(annotations, annotation, error);
    g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                _("%s: a segmentation must be one band of labels, of %dx%d pixels"), path, annotations->width,
                annotations->height);
    return false;
}

bool bp_ground_truth_score_item(BpItem *item, const BpImage *lines, GError **error)
{
    if (!item->batch->options->ground_truth_directory)
        return true;
    BpManifest *manifest = item->manifest;
    g_autoptr(GPtrArray) paths = list_annotation_paths(item);
    g_free(manifest->ground_truth_digest);
    manifest->ground_truth_digest = digest_files(paths);

    const char *input = item->batch->paths[item->index];
    if (paths->len == 0 || bp_image_get_area(lines) > MAX_MEGAPIXELS * 1000000) {
        g_ptr_array_add(
            manifest->warnings,
            paths->len ? g_strdup_printf(_("%s: not scored: it has more than %d megapixels"), input, MAX_MEGAPIXELS)
                       : g_strdup_printf(_("%s: not scored: there is no segmentation of it"), input));
        return true;
    }
    g_autoptr(BpScene) annotations = bp_scene_new(lines->width, lines->height);
    for (guint i = 0; i < paths->len; i++)
        if (!add_annotation(annotations, paths->pdata[i], error))
            return false;
    bp_count_boundaries(
        lines, annotations,
        &g_array_index(g_array_set_size(manifest->counts, BP_THRESHOLD_COUNT), BpBoundaryCounts, 0));
    return true;
}

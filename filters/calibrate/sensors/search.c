/* Finding an image's metadata. */
#include "engine/error.h"
#include "filters/calibrate/sensors/product.h"

#include <glib/gi18n-lib.h>

#define MAX_CANDIDATES 300

typedef struct {
    GPtrArray *prefix_matches; /* the paths of files whose names begin with the image's product name */
    GPtrArray *others;
} Candidates;

static void scan_directory(Candidates *candidates, const BpSensor *sensor, const char *path, const char *image_name)
{
    g_autofree char *pattern = g_strdup_printf("^(.*?)[_. -]*%s", sensor->metadata_pattern);
    g_autoptr(GRegex) regex = bp_pattern_compile(pattern);
    g_autoptr(GDir) directory = g_dir_open(path, 0, nullptr);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        g_autoptr(GMatchInfo) match = nullptr;
        if (*name == '.' || !g_regex_match(regex, name, 0, &match))
            continue;
        g_autofree char *product = g_match_info_fetch(match, 1);
        g_autofree char *file = g_build_filename(path, name, NULL);
        if (g_file_test(file, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(bp_name_contains(image_name, product) ? candidates->prefix_matches : candidates->others,
                            g_steal_pointer(&file));
    }
}

static void add_candidates(Candidates *candidates, const char *image_path, const char *image_name)
{
    g_autofree char *absolute = g_canonicalize_filename(image_path, nullptr);
    g_autofree char *directory = g_path_get_dirname(absolute);
    for (const BpSensor *const *sensor = bp_sensors; *sensor; sensor++) {
        scan_directory(candidates, *sensor, directory, image_name);
        g_auto(GStrv) subdirectory = bp_pattern_find((*sensor)->directory_pattern, directory);
        g_autofree char *root =
            *subdirectory ? g_strndup(directory, strlen(directory) - strlen(*subdirectory) + 1) : nullptr;
        if (root)
            scan_directory(candidates, *sensor, root, image_name);
    }
    g_ptr_array_sort_values(candidates->prefix_matches, (GCompareFunc)strcmp);
    g_ptr_array_sort_values(candidates->others, (GCompareFunc)strcmp);
}

typedef struct {
    BpProduct *product;
    BpProductMatch match;
    char *tied_name;    /* the file name of another product that matches equally well */
    GError *read_error; /* of the first file that could not be read */
} BestMatch;

static void best_match_clear(BestMatch *best_match)
{
    g_clear_pointer(&best_match->product, bp_product_free);
    g_free(best_match->tied_name);
    g_clear_error(&best_match->read_error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BestMatch, best_match_clear)

static void evaluate_candidate(BestMatch *best_match, const char *path, const char *image_name,
                               bool is_prefix_match)
{
    g_autoptr(BpProduct) product =
        bp_product_read(path, best_match->read_error ? nullptr : &best_match->read_error);
    if (!product)
        return;
    BpProductMatch match = bp_product_match_name(product, image_name);
    if (match == BP_PRODUCT_UNCERTAIN && is_prefix_match)
        match = BP_PRODUCT_MATCH;
    if (!best_match->product || match > best_match->match) {
        g_clear_pointer(&best_match->product, bp_product_free);
        g_clear_pointer(&best_match->tied_name, g_free);
        best_match->product = g_steal_pointer(&product);
        best_match->match = match;
    } else if (match == best_match->match && product->id && best_match->product->id &&
               g_ascii_strcasecmp(product->id, best_match->product->id) != 0) {
        g_set_str(&best_match->tied_name, product->metadata->name);
    }
}

static bool check_best_match(BestMatch *best_match, const char *name, GError **error)
{
    if (best_match->read_error && best_match->match != BP_PRODUCT_MATCH)
        g_propagate_error(error, g_steal_pointer(&best_match->read_error));
    else if (!best_match->product)
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                    _("No metadata lies beside “%s”: set “metadata”, or give a gain, references or targets"), name);
    else if (best_match->match == BP_PRODUCT_MISMATCH)
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                    _("The metadata beside “%s”, such as %s, is of another scene or level: set “metadata”"), name,
                    best_match->product->metadata->name);
    else if (best_match->tied_name)
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                    _("“%s” may belong to %s or to %s: set “metadata” to say which"), name,
                    best_match->product->metadata->name, best_match->tied_name);
    else
        return true;
    return false;
}

BpProduct *bp_product_find_for_image(const char *image_path, const char *name, BpProductMatch *match,
                                     GError **error)
{
    g_autoptr(GPtrArray) prefix_matches = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    if (image_path)
        add_candidates(&(Candidates){prefix_matches, others}, image_path, name);
    const GPtrArray *paths = prefix_matches->len ? prefix_matches : others;
    if (paths->len > MAX_CANDIDATES) {
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                    _("More than %d metadata files lie beside “%s”, and none has its name: set “metadata”"),
                    MAX_CANDIDATES, name);
        return nullptr;
    }
    g_auto(BestMatch) best_match = {.match = BP_PRODUCT_MISMATCH};
    for (guint i = 0; i < paths->len; i++)
        evaluate_candidate(&best_match, paths->pdata[i], name, paths == prefix_matches);
    *match = best_match.match;
    return check_best_match(&best_match, name, error) ? g_steal_pointer(&best_match.product) : nullptr;
}

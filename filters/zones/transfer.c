#include "filters/zones/transfer.h"

#include "filters/calibrate/sensors/product.h"

#include <glib/gi18n-lib.h>

/* Values this many times larger or smaller than those of the fit are in another unit. */
static constexpr double MAX_MAGNITUDE_RATIO = 64;

/* A band is rejected if this fraction of its pixels lies outside its training range, widened by this factor. */
static constexpr double MAX_OUTSIDE_FRACTION = .75;
static constexpr double RANGE_MARGIN = .25;

/* For a file without ranges: how many deviations an estimated range spans each way, and the change of magnitude
 * from which that estimate is consulted. */
static constexpr double ESTIMATED_DEVIATIONS = 4;
static constexpr double MIN_SUSPECT_MAGNITUDE_RATIO = 1.25;

static constexpr int MAX_LISTED_BANDS = 8;

static double compute_magnitude(BpMatrix pixels)
{
    double sum = 0;
    for (int i = 0; i < pixels.row_count * pixels.column_count; i++)
        sum += fabs(pixels.values[i]);
    return sum / MAX(pixels.row_count * pixels.column_count, 1);
}

/* Whether the band's name is its file's stem, with or without the suffix that GIMP leaves in a layer's name. */
static bool is_named_after_file(const BpBand *band)
{
    g_autofree char *file_name = band->path ? g_filename_display_basename(band->path) : g_strdup("");
    size_t length = strlen(band->name);
    return g_str_has_prefix(file_name, band->name) && (!file_name[length] || file_name[length] == '.');
}

/* Returns what identifies the band in any scene: "B4" for a product's band, or else its name. Returns nullptr for
 * a name that was generated from a file's name, a band's index or a colour layer's name. */
static char *get_band_key(const BpBand *band, const BpScene *scene)
{
    if (bp_pattern_matches("\\bband \\d|^$", band->name) || (scene->is_colour && strstr(band->name, ", ")))
        return nullptr;
    if (is_named_after_file(band) && !bp_name_has_scene_id(band->name))
        return nullptr;
    g_autofree char *band_id = bp_name_find_band_id(band->name);
    if (band_id)
        return g_strconcat("B", band_id, NULL);
    return bp_name_has_scene_id(band->name) ? nullptr : g_utf8_make_valid(band->name, -1);
}

static BpBandRecord describe_band(const BpInputBand *input, const BpScene *scene, BpInterval range)
{
    return (BpBandRecord){g_utf8_make_valid(input->band->name, -1), get_band_key(input->band, scene), input->index,
                          range};
}

void bp_classifier_record_bands(BpClassifier *classifier, BpBands bands, const BpInterval *ranges, BpMatrix pixels)
{
    classifier->magnitude = compute_magnitude(pixels);
    classifier->scene_band_count = bp_scene_get_band_count(bands.scene);
    classifier->band_records = bp_band_records_new();
    for (int i = 0; i < bands.count; i++) {
        BpBandRecord record = describe_band(&bands.items[i], bands.scene, ranges[i]);
        g_array_append_val(classifier->band_records, record);
    }
}

static bool has_same_name(const BpBandRecord *a, const BpBandRecord *b)
{
    return g_str_equal(a->name, b->name);
}

static bool has_same_key(const BpBandRecord *a, const BpBandRecord *b)
{
    return a->key && b->key && g_ascii_strcasecmp(a->key, b->key) == 0;
}

/* Such as "2020_red" and "2021_red". */
static bool has_same_spectral_range(const BpBandRecord *a, const BpBandRecord *b)
{
    static constexpr char PATTERN[] =
        "(?<![a-z])(?:red[-_ ]?edge|coastal|blue|green|yellow|red|nir|swir|tir|thermal)\\d?(?![a-z\\d])";
    g_auto(GStrv) a_words = bp_pattern_find(PATTERN, a->name);
    g_auto(GStrv) b_words = bp_pattern_find(PATTERN, b->name);
    return *a_words && *b_words && g_ascii_strcasecmp(*a_words, *b_words) == 0;
}

/* Fills `indices` if each expected band matches exactly one of the actual bands, and no two match the same. */
static bool match_bands(int *indices, const GArray *expected, const GArray *actual,
                        bool (*is_match)(const BpBandRecord *, const BpBandRecord *))
{
    bool is_used[BP_MAX_BANDS] = {false};
    for (guint i = 0; i < expected->len; i++) {
        int match_count = 0;
        for (guint j = 0; j < actual->len; j++)
            if (is_match(bp_band_records_get(expected, i), bp_band_records_get(actual, j))) {
                indices[i] = (int)j;
                match_count++;
            }
        if (match_count != 1 || is_used[indices[i]])
            return false;
        is_used[indices[i]] = true;
    }
    return true;
}

static char *list_names(const GArray *records)
{
    GString *list = g_string_new(nullptr);
    for (guint i = 0; i < MIN(records->len, (guint)MAX_LISTED_BANDS); i++)
        g_string_append_printf(list, i ? ", “%s”" : "“%s”", bp_band_records_get(records, i)->name);
    return g_string_free_and_steal(g_string_append(list, records->len > MAX_LISTED_BANDS ? ", …" : ""));
}

/* Matching by index is wrong where both sides have a key, and the keys differ. The name of a scene's only band is
 * often just that of a layer. */
static bool check_keys(const GArray *expected, const GArray *actual, GError **error)
{
    for (guint i = 0; actual->len > 1 && i < expected->len; i++) {
        const BpBandRecord *record = bp_band_records_get(expected, i);
        const BpBandRecord *other = bp_band_records_get(actual, MIN((guint)record->index, actual->len - 1));
        if (!record->key || !other->key || has_same_key(record, other))
            continue;
        g_autofree char *expected_names = list_names(expected), *actual_names = list_names(actual);
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                    _("The classifier was fitted to the bands %s, and the source has %s. To match them by their "
                      "order, set “match-names” to false"),
                    expected_names, actual_names);
        return false;
    }
    return true;
}

static bool find_band_indices(int *indices, const BpClassifier *classifier, BpBands bands, bool matches_names,
                              GError **error)
{
    const GArray *expected = classifier->band_records;
    if (expected && matches_names) {
        g_autoptr(GArray) actual = bp_band_records_new();
        for (int i = 0; i < bands.count; i++) {
            BpBandRecord record = describe_band(&bands.items[i], bands.scene, BP_UNBOUNDED);
            g_array_append_val(actual, record);
        }
        /* Generated names recur in unrelated files, so they are compared only if the band counts are equal. */
        if (match_bands(indices, expected, actual, has_same_key) ||
            (bands.count == classifier->scene_band_count &&
             (match_bands(indices, expected, actual, has_same_name) ||
              match_bands(indices, expected, actual, has_same_spectral_range))))
            return true;
        if (!check_keys(expected, actual, error))
            return false;
    }
    int expected_count = expected ? classifier->scene_band_count : bp_classifier_get_band_count(classifier);
    if (bands.count != expected_count) {
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                    _("The classifier was fitted to %d bands, and the source has %d"), expected_count, bands.count);
        return false;
    }
    for (int i = 0; i < bp_classifier_get_band_count(classifier); i++)
        indices[i] = expected ? bp_band_records_get(expected, i)->index : i;
    return true;
}

static bool has_good_band(BpBands bands)
{
    for (int i = 0; i < bands.count; i++)
        if (!bp_input_band_is_bad(&bands.items[i]))
            return true;
    return false;
}

bool bp_classifier_select_bands(const BpClassifier *classifier, BpBands *bands, bool matches_names, GError **error)
{
    int indices[BP_MAX_BANDS];
    if (!find_band_indices(indices, classifier, *bands, matches_names, error))
        return false;
    /* A classifier without band records was fitted to bad bands too, and an empty tile gives an empty map. */
    bool rejects_bad_bands = classifier->band_records && has_good_band(*bands);
    g_autofree BpInputBand *all_items = g_memdup2(bands->items, sizeof *all_items * bands->count);
    bands->count = bp_classifier_get_band_count(classifier);
    for (int i = 0; i < bands->count; i++) {
        bands->items[i] = all_items[indices[i]];
        if (rejects_bad_bands && bp_input_band_is_bad(&bands->items[i])) {
            g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                        _("The classifier needs the band “%s”, which is flagged as bad or has no valid pixel"),
                        bands->items[i].band->name);
            return false;
        }
    }
    return true;
}

/* Estimates the range from the standardisation. `distance` and `kmeans` scale by the within-class deviation, and
 * their weights are the class means. */
static BpInterval estimate_training_range(const BpClassifier *classifier, int band)
{
    double scale = fabs(classifier->scale.values[band]), radius = ESTIMATED_DEVIATIONS;
    if (scale == 0 || classifier->method == BP_METHOD_ANGLE || classifier->method == BP_METHOD_RANGE)
        return BP_UNBOUNDED;
    if (classifier->method == BP_METHOD_SVM)
        scale *= sqrt(bp_classifier_get_band_count(classifier));
    bool has_means = classifier->method == BP_METHOD_DISTANCE || classifier->method == BP_METHOD_KMEANS;
    for (int c = 0; has_means && !classifier->projection.row_count && c < classifier->class_count; c++)
        radius = fmax(radius, ESTIMATED_DEVIATIONS + fabs(bp_matrix_get_row(classifier->weights, c)[band]));
    double centre = classifier->centre.values[band];
    return (BpInterval){centre - radius / scale, centre + radius / scale};
}

static bool is_mostly_outside(BpMatrix pixels, int band, BpInterval range)
{
    BpInterval accepted = bp_interval_widen(range, RANGE_MARGIN);
    int outside_count = 0;
    for (int row = 0; row < pixels.row_count; row++)
        outside_count += !bp_interval_contains(accepted, bp_matrix_get_row(pixels, row)[band]);
    return range.low < range.high && outside_count > MAX_OUTSIDE_FRACTION * pixels.row_count;
}

/* Lists the bands that are mostly outside their training ranges. Empty if there are none. */
static GString *list_outside_bands(const BpClassifier *classifier, BpBands bands, BpMatrix pixels)
{
    GString *list = g_string_new(nullptr);
    for (int band = 0, listed_count = 0; band < bands.count && listed_count < MAX_LISTED_BANDS; band++) {
        BpInterval expected = classifier->band_records ? bp_band_records_get(classifier->band_records, band)->range
                                                       : estimate_training_range(classifier, band);
        if (!is_mostly_outside(pixels, band, expected))
            continue;
        BpInterval actual = bp_find_trimmed_range(pixels, band, BP_TRAINING_TRIMMING);
        g_string_append(list, listed_count++ ? "; " : "");
        g_string_append_printf(list, _("“%s” ranges from %g to %g, and in training from %g to %g"),
                               bands.items[band].band->name, actual.low, actual.high, expected.low, expected.high);
    }
    return list;
}

bool bp_classifier_check_ranges(const BpClassifier *classifier, BpBands bands, BpMatrix pixels, GError **error)
{
    double actual = compute_magnitude(pixels), expected = classifier->magnitude;
    double ratio = actual > 0 && expected > 0 ? fmax(actual / expected, expected / actual) : 1;
    if (!classifier->band_records && ratio < MIN_SUSPECT_MAGNITUDE_RATIO)
        return true;
    g_autoptr(GString) causes = list_outside_bands(classifier, bands, pixels);
    if (ratio > MAX_MAGNITUDE_RATIO) {
        g_string_append(causes, causes->len ? "; " : "");
        g_string_append_printf(causes,
                               _("its values are around %.3g, and in training around %.3g, so it has another bit "
                                 "depth or unit"),
                               actual, expected);
    }
    if (causes->len)
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                    _("The source is far outside the classifier's training data: %s. To apply it anyway, set "
                      "“check-range” to false"),
                    causes->str);
    return !causes->len;
}

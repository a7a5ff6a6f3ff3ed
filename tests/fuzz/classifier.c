/* Saved classifiers, through to a map of a few pixels. */
#include "filters/zones/classifier.h"

#include "engine/analysis.h"
#include "filters/catalogue.h"
#include "filters/common/labels.h"
#include "tests/fuzz/harness.h"

static void try_to_predict(const BpClassifier *classifier, const char *path, const char *neighbours)
{
    BpSettings settings = bp_settings_get_defaults(bp_filter_find("zones"));
    bp_settings_parse(&settings, "device", "cpu", NULL);
    bp_settings_parse(&settings, "classifier", path, NULL);
    bp_settings_parse(&settings, "neighbours", neighbours, NULL);
    g_autoptr(BpScene) source =
        make_small_scene("band", bp_classifier_get_band_count(classifier), BP_F32, classifier->magnitude);
    GError *error = NULL;
    g_autoptr(BpResults) results = bp_analyse(&settings, &(BpInputs){source}, NULL, &error);
    if (!succeeded(results, &error))
        return;

    const BpImage *map = &bp_scene_get_band(((BpMap *)results->maps->pdata[0])->scene, 0)->image;
    const uint8_t *values = map->pixels;
    for (size_t i = 0; i < bp_image_get_area(map); i++)
        g_assert(values[i] == 0 || bp_classes_find_by_number(classifier->classes, values[i]));
    g_free(bp_table_to_text(results->tables->pdata[0]));
}

static void check_is_saved_alike(const BpClassifier *classifier)
{
    g_autoptr(GBytes) saved = bp_classifier_save(classifier, NULL);
    g_autoptr(BpClassifier) loaded = bp_classifier_load(
        write_scratch_file("again.json", g_bytes_get_data(saved, NULL), g_bytes_get_size(saved)), NULL);
    g_assert(loaded);
    g_autoptr(GBytes) again = bp_classifier_save(loaded, NULL);
    g_assert(g_bytes_equal(saved, again));
}

void try_input(const char *bytes, size_t size)
{
    const char *path = write_scratch_file("saved.json", bytes, size);
    GError *error = NULL;
    g_autoptr(BpClassifier) classifier = bp_classifier_load(path, &error);
    if (!succeeded(classifier, &error))
        return;
    try_to_predict(classifier, path, size % 2 ? "0" : "5");
    check_is_saved_alike(classifier);
}

#include "filters/zones/tables.h"

#include "filters/common/labels.h"

#include <glib/gi18n-lib.h>

#define SQUARE_METRES_PER_HECTARE 1e4

BpTable *bp_tabulate_areas(const BpBand *zones, const BpImage *selection, double pixel_area)
{
    size_t counts[BP_MAX_CLASSES + 1], total = 0;
    bp_labels_count(&zones->image, selection, counts);
    for (int number = 0; number <= BP_MAX_CLASSES; number++)
        total += number == zones->nodata ? 0 : counts[number];

    BpTable *table = bp_table_new(_("Zones"));
    bp_table_add_row(table, _("Zone"));
    bp_table_add_text(table, _("Number"));
    bp_table_add_text(table, _("Pixels"));
    bp_table_add_text(table, _("Share (%)"));
    if (pixel_area > 0)
        bp_table_add_text(table, _("Area (ha)"));
    for (guint i = 0; i < zones->classes->len; i++) {
        const BpClass *class = bp_classes_get(zones->classes, i);
        double pixel_count = (double)counts[class->number];
        bp_table_add_row(table, class->name);
        bp_table_add_number(table, "%.0f", class->number);
        bp_table_add_number(table, "%.0f", pixel_count);
        bp_table_add_number(table, "%.2f", 100 * pixel_count / (double)total);
        if (pixel_area > 0)
            bp_table_add_number(table, "%.10g", pixel_count * pixel_area / SQUARE_METRES_PER_HECTARE);
    }
    return table;
}

static bool is_named_by_number(const BpClass *class)
{
    return g_ascii_isdigit(*class->name) && g_ascii_strtod(class->name, nullptr) == class->number;
}

/* Layers may be in any order, so names take precedence over numbers. */
static const BpClass *find_matching_class(const GArray *classes, const BpClass *class)
{
    const BpClass *named = bp_classes_find_by_name(classes, class->name),
                  *numbered = bp_classes_find_by_number(classes, class->number);
    for (guint i = 0; !named && !is_named_by_number(class) && i < classes->len; i++)
        if (bp_classes_get(classes, i)->colour == class->colour && *class->name == '#')
            return bp_classes_get(classes, i);
    return named                                                                     ? named
           : numbered && (is_named_by_number(class) || is_named_by_number(numbered)) ? numbered
                                                                                     : nullptr;
}

/* Indexed by the true class number, then by the predicted one. The index TOTAL holds the marginal sums. */
enum { TOTAL = BP_MAX_CLASSES + 1 };
typedef double ConfusionMatrix[TOTAL + 1][TOTAL + 1];

static BpTable *tabulate_confusion(ConfusionMatrix counts, const GArray *classes, const BpAccuracy *accuracy)
{
    BpTable *table = bp_table_new(_("Confusion matrix"));
    bp_table_add_row(table, _("True \\ mapped"));
    for (guint x = 0; x < classes->len; x++)
        bp_table_add_text(table, bp_classes_get(classes, x)->name);
    bp_table_add_text(table, _("Found (%)"));
    for (guint y = 0; y < classes->len; y++) {
        int true_class = bp_classes_get(classes, y)->number;
        bp_table_add_row(table, bp_classes_get(classes, y)->name);
        for (guint x = 0; x < classes->len; x++)
            bp_table_add_number(table, "%.0f", counts[true_class][bp_classes_get(classes, x)->number]);
        bp_table_add_number(table, "%.2f", 100 * counts[true_class][true_class] / counts[true_class][TOTAL]);
    }
    bp_table_add_row(table, _("Right (%)"));
    for (guint x = 0; x < classes->len; x++) {
        int predicted_class = bp_classes_get(classes, x)->number;
        bp_table_add_number(table, "%.2f",
                            100 * counts[predicted_class][predicted_class] / counts[TOTAL][predicted_class]);
    }
    bp_table_add_row(table, _("Overall accuracy (%)"));
    bp_table_add_number(table, "%.2f", 100 * accuracy->overall);
    bp_table_add_row(table, _("Kappa"));
    bp_table_add_number(table, "%.4f", accuracy->kappa);
    return table;
}

static void compute_accuracy(BpAccuracy *accuracy, ConfusionMatrix counts)
{
    double chance_agreement = 0;
    for (int number = 0; number <= BP_MAX_CLASSES; number++) {
        accuracy->overall += counts[number][number];
        chance_agreement += counts[number][TOTAL] * counts[TOTAL][number];
    }
    accuracy->overall /= counts[TOTAL][TOTAL];
    chance_agreement /= counts[TOTAL][TOTAL] * counts[TOTAL][TOTAL];
    accuracy->kappa = chance_agreement < 1 ? (accuracy->overall - chance_agreement) / (1 - chance_agreement) : 1;
}

bool bp_measure_accuracy(BpAccuracy *accuracy, const BpBand *zones, const BpBand *test, const BpBand *training,
                         const BpImage *selection, GError **error)
{
    uint8_t renumbered[BP_MAX_CLASSES + 1] = {0};
    for (guint i = 0; i < test->classes->len; i++) {
        const BpClass *class = bp_classes_get(test->classes, i), *zone = find_matching_class(zones->classes, class);
        if (!zone) {
            g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("The test class “%s” is none of the zones"),
                        class->name);
            return false;
        }
        renumbered[class->number] = (uint8_t)zone->number;
    }

    *accuracy = (BpAccuracy){0};
    g_autofree ConfusionMatrix *counts = g_new0(ConfusionMatrix, 1);
    for (size_t i = 0; i < bp_image_get_area(&zones->image); i++) {
        int label = ((const uint8_t *)test->image.pixels)[i], true_class = renumbered[label];
        int predicted_class = ((const uint8_t *)zones->image.pixels)[i];
        if (label == test->nodata || predicted_class == zones->nodata ||
            (selection && ((const uint8_t *)selection->pixels)[i] < BP_SELECTION_THRESHOLD))
            continue;
        bool is_training_pixel = training && ((const uint8_t *)training->image.pixels)[i] != training->nodata;
        accuracy->excluded_count += is_training_pixel;
        for (int corner = 0; corner < 4 && !is_training_pixel; corner++)
            (*counts)[corner & 1 ? true_class : TOTAL][corner & 2 ? predicted_class : TOTAL]++;
    }
    if ((*counts)[TOTAL][TOTAL] == 0)
        return bp_set_error(error, BP_ERROR_INPUT,
                            _("No test pixel is left: all are training pixels too, missing or not selected"));
    compute_accuracy(accuracy, *counts);
    accuracy->confusion = tabulate_confusion(*counts, zones->classes, accuracy);
    return true;
}

#include "filters/common/labels.h"

#include "engine/samples.h"
#include "filters/common/nodata.h"

#include <glib/gi18n-lib.h>

/* Hues a golden angle apart never repeat, and consecutive classes differ most. */
static uint32_t get_default_colour(int number)
{
    double hue = fmod(.58 + (number - 1) * .381966, 1), brightness = (const double[]){.7, .55, 1}[number % 3];
    double saturation = number % 2 ? .78 : .6;
    uint32_t colour = 0;
    for (int sector = 5; sector > 0; sector -= 2) {
        double hue_position = fmod(sector + 6 * hue, 6),
               attenuation = CLAMP(fmin(hue_position, 4 - hue_position), 0, 1);
        colour = colour << 8 | (uint32_t)lround(255 * brightness * (1 - saturation * attenuation));
    }
    return colour;
}

void bp_band_add_default_class(BpBand *band, int number)
{
    g_autofree char *name = g_strdup_printf("%d", number);
    bp_band_add_class(band, number, name, get_default_colour(number));
}

const BpClass *bp_classes_find_by_number(const GArray *classes, int number)
{
    for (guint i = 0; classes && i < classes->len; i++)
        if (bp_classes_get(classes, i)->number == number)
            return bp_classes_get(classes, i);
    return nullptr;
}

const BpClass *bp_classes_find_by_name(const GArray *classes, const char *name)
{
    for (guint i = 0; classes && i < classes->len; i++)
        if (g_str_equal(bp_classes_get(classes, i)->name, name))
            return bp_classes_get(classes, i);
    return nullptr;
}

int bp_classes_choose_nodata(const GArray *classes)
{
    int nodata = bp_classes_find_by_number(classes, 0) ? BP_MAX_CLASSES : 0;
    while (bp_classes_find_by_number(classes, nodata))
        nodata--;
    return nodata;
}

void bp_labels_count(const BpImage *labels, const BpImage *selection, size_t counts[BP_MAX_CLASSES + 1])
{
    /* Adjacent pixels mostly have the same label, so a single histogram would form a dependency chain. */
    enum { HISTOGRAM_COUNT = 4 };
    size_t partial[HISTOGRAM_COUNT][BP_MAX_CLASSES + 1] = {0};
    const uint8_t *class_numbers = labels->pixels, *selected = selection ? selection->pixels : nullptr;
    for (size_t i = 0; i < bp_image_get_area(labels); i++)
        partial[i % HISTOGRAM_COUNT][class_numbers[i]] += !selected || selected[i] >= BP_SELECTION_THRESHOLD;
    for (int number = 0; number <= BP_MAX_CLASSES; number++)
        counts[number] = partial[0][number] + partial[1][number] + partial[2][number] + partial[3][number];
}

bool bp_check_same_size(const BpScene *image, const BpScene *source, const char *role, GError **error)
{
    if (image->width == source->width && image->height == source->height)
        return true;
    g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("The %s picture is %dx%d pixels, and the source is %dx%d"), role,
                image->width, image->height, source->width, source->height);
    return false;
}

/* Changes the missing pixels from 0 to the highest unused class number, so that 0 can be a class. */
static bool reassign_nodata(BpBand *labels, const BpBand *band, const bool *is_used, const char *role,
                            GError **error)
{
    int nodata = BP_MAX_CLASSES;
    while (nodata > 0 && is_used[nodata])
        nodata--;
    if (nodata == 0) {
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("The %s image has %d classes, and the limit is %d"), role,
                    BP_MAX_CLASSES + 1, BP_MAX_CLASSES);
        return false;
    }
    labels->nodata = nodata;
    for (size_t i = 0; i < bp_image_get_area(&band->image); i++)
        if (isnan(bp_band_get_value(band, i, band->nodata)))
            ((uint8_t *)labels->image.pixels)[i] = (uint8_t)nodata;
    return true;
}

static bool copy_class_numbers(BpBand *labels, BpBand band, const char *role, GError **error)
{
    uint8_t *class_numbers = labels->image.pixels;
    bool is_used[BP_MAX_CLASSES + 1] = {false};
    band.nodata = bp_band_get_nodata(&band);
    for (size_t i = 0; i < bp_image_get_area(&band.image); i++) {
        double value = bp_band_get_value(&band, i, band.nodata);
        class_numbers[i] = value >= 0 && value <= BP_MAX_CLASSES ? (uint8_t)value : 0;
        if (isnan(value))
            continue;
        if (class_numbers[i] != value) {
            g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                        _("The %s picture holds %g, but classes are whole numbers from 0 to %d"), role, value,
                        BP_MAX_CLASSES);
            return false;
        }
        is_used[class_numbers[i]] = true;
    }
    return !is_used[0] || !bp_is_zero_a_class(band.nodata) || reassign_nodata(labels, &band, is_used, role, error);
}

/* Renumbers the pixels of classes that share a name. */
static void name_classes(BpBand *labels, const GArray *source_classes, BpResults *results)
{
    size_t counts[BP_MAX_CLASSES + 1];
    uint8_t renumbered[BP_MAX_CLASSES + 1] = {0}, *class_numbers = labels->image.pixels;
    bool has_duplicates = false;
    bp_labels_count(&labels->image, nullptr, counts);
    counts[(int)labels->nodata] = 0;
    for (int number = 0; number <= BP_MAX_CLASSES; number++) {
        const BpClass *class =
            number == labels->nodata ? nullptr : bp_classes_find_by_number(source_classes, number);
        const BpClass *duplicate = class ? bp_classes_find_by_name(labels->classes, class->name) : nullptr;
        renumbered[number] = duplicate ? duplicate->number : number;
        has_duplicates |= duplicate != nullptr;
        if (duplicate)
            bp_results_add_warning(results, _("Two classes are named “%s”, and count as one."), class->name);
        else if (class)
            bp_band_add_class(labels, number, class->name, class->colour);
        else if (counts[number])
            bp_band_add_default_class(labels, number);
    }
    for (size_t i = 0; has_duplicates && i < bp_image_get_area(&labels->image); i++)
        class_numbers[i] = renumbered[class_numbers[i]];
}

#define NO_COLOUR UINT32_MAX

static uint32_t get_pixel_colour(const BpScene *image, size_t index, double full_scale)
{
    uint32_t colour = 0;
    for (int i = 0; i < 3; i++) {
        const BpBand *band = bp_scene_get_band(image, i);
        double value = bp_band_get_value(band, index, band->nodata);
        if (isnan(value))
            return NO_COLOUR;
        colour = colour << 8 | (uint32_t)(CLAMP(value / full_scale, 0, 1) * 255 + .5);
    }
    return colour;
}

/* Integer images with a transparent pixel are loaded as floats, so the sample type does not give the scale. */
static double infer_full_scale(const BpScene *image, bool *has_missing)
{
    double max_value = 0;
    for (int i = 0; i < 3; i++) {
        const BpBand *band = bp_scene_get_band(image, i);
        for (size_t j = 0; j < bp_image_get_area(&band->image); j++) {
            double value = bp_band_get_value(band, j, band->nodata);
            *has_missing |= isnan(value);
            max_value = value > max_value ? value : max_value;
        }
    }
    BpSample sample = bp_scene_get_band(image, 0)->image.sample;
    return bp_get_full_scale(sample != BP_F32 ? sample : max_value > 255 ? BP_U16 : max_value > 1 ? BP_U8 : BP_F32);
}

/* Numbers the classes in order of first appearance. In an image without transparent pixels, black is unlabelled. */
static bool assign_classes_by_colour(BpBand *labels, const BpScene *image, const char *role, GError **error)
{
    bool has_missing = false;
    double full_scale = infer_full_scale(image, &has_missing);
    uint32_t colours[BP_MAX_CLASSES + 2] = {has_missing ? NO_COLOUR : 0};
    int count = 1, number = 0;
    for (size_t i = 0; i < bp_image_get_area(&labels->image); i++) {
        uint32_t colour = colours[count] = get_pixel_colour(image, i, full_scale);
        if (colour != colours[number])
            for (number = 0; colours[number] != colour;)
                number++;
        if (number > BP_MAX_CLASSES) {
            g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                        _("The %s picture has more than %d colours, and each would be a class: paint with the "
                          "pencil, and do not save it as JPEG"),
                        role, BP_MAX_CLASSES);
            return false;
        }
        count += number == count;
        ((uint8_t *)labels->image.pixels)[i] = (uint8_t)number;
    }
    for (number = 1; number < count; number++) {
        g_autofree char *name = g_strdup_printf("#%06x", colours[number]);
        bp_band_add_class(labels, number, name, colours[number]);
    }
    return true;
}

static bool fill_labels(BpBand *labels, const BpScene *image, const char *role, BpResults *results, GError **error)
{
    labels->nodata = 0;
    if (bp_scene_is_grey(image)) {
        if (!copy_class_numbers(labels, *bp_scene_get_band(image, 0), role, error))
            return false;
        name_classes(labels, bp_scene_get_band(image, 0)->classes, results);
        return true;
    }
    if (image->is_colour)
        return assign_classes_by_colour(labels, image, role, error);
    g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                _("The %s picture has %d bands, and must be one band of class numbers or a colour picture"), role,
                bp_scene_get_band_count(image));
    return false;
}

BpScene *bp_labels_read(const BpScene *image, const BpScene *source, const char *role, BpResults *results,
                        GError **error)
{
    if (!bp_check_same_size(image, source, role, error))
        return nullptr;
    g_autoptr(BpScene) scene = bp_scene_new_like(source);
    BpBand *labels = bp_scene_add_band(scene, bp_scene_get_band(image, 0)->name, BP_U8, error);
    if (!labels || !fill_labels(labels, image, role, results, error))
        return nullptr;
    if (!labels->classes) {
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("The %s picture marks no pixel"), role);
        return nullptr;
    }
    return g_steal_pointer(&scene);
}

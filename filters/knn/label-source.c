#include "filters/knn/label-source.h"

#include "engine/samples.h"
#include "filters/common/labels.h"

#include <glib/gi18n-lib.h>

/* The kernels store labels as floats, which represent every integer up to this. */
static constexpr int MAX_LABEL = 1 << 24;

typedef struct {
    bool are_integers; /* and not negative */
    bool has_zero;
    double max_label;
} LabelStats;

static LabelStats compute_stats(const BpInputBand *input)
{
    LabelStats stats = {.are_integers = true};
    for (size_t pixel = 0; pixel < bp_image_get_area(&input->band->image) && stats.are_integers; pixel++) {
        double value = bp_band_get_value(input->band, pixel, input->nodata);
        stats.are_integers = !(value < 0 || value > floor(value));
        stats.has_zero |= value == 0;
        stats.max_label = value > stats.max_label ? value : stats.max_label;
    }
    return stats;
}

bool bp_bands_hold_labels(BpBands bands)
{
    for (int i = 0; i < bands.count; i++)
        if (bands.items[i].band->image.sample == BP_F32 && !compute_stats(&bands.items[i]).are_integers)
            return false;
    return true;
}

/* Whether the band holds at most one number above 0. The filter could not change it if 0 were missing. */
static bool is_mask(const BpBand *band)
{
    double foreground = 0;
    for (size_t pixel = 0; pixel < bp_image_get_area(&band->image); pixel++) {
        double value = bp_band_get_value(band, pixel, NAN);
        if (value > 0 && foreground > 0 && value != foreground)
            return false;
        foreground = value > 0 ? value : foreground;
    }
    return true;
}

static double get_max_label(BpSample sample)
{
    return fmin(bp_get_full_scale_double(sample), MAX_LABEL);
}

static BpSample get_narrowest_sample(double label)
{
    return label > UINT16_MAX ? BP_U32 : label > UINT8_MAX ? BP_U16 : BP_U8;
}

/* Replaces `input` by a copy in `sample`, whose missing pixels hold labels->nodata. */
static bool copy_labels(BpLabelSource *labels, BpInputBand *input, BpSample sample, GError **error)
{
    g_autoptr(BpScene) copy = bp_scene_new_like(labels->bands.scene);
    BpBand *band = bp_scene_add_band(copy, input->band->name, sample, error);
    if (!band)
        return false;
    for (size_t i = 0; i < bp_image_get_area(&band->image); i++) {
        double value = bp_band_get_value(input->band, i, input->nodata);
        bp_store_double(band->image.pixels, sample, i, isnan(value) ? labels->nodata : value);
    }
    labels->copy = g_steal_pointer(&copy);
    *input = (BpInputBand){band, 0, labels->nodata, NAN};
    return true;
}

static bool open_numbers(BpLabelSource *labels, BpInputBand *input, GError **error)
{
    const BpBand *band = input->band;
    const BpSample sample = band->image.sample;
    bool is_binary = isnan(input->nodata) && is_mask(band);
    bool is_zero_a_label = is_binary || bp_is_zero_a_class(input->nodata);
    bool can_keep_nodata = input->nodata > 0 && input->nodata <= get_max_label(sample) &&
                           input->nodata == floor(input->nodata) && sample != BP_F32;
    labels->nodata = can_keep_nodata ? input->nodata : 0;
    input->fill = is_zero_a_label ? NAN : 0;
    if (sample <= BP_U16 && (can_keep_nodata || !is_zero_a_label))
        return true;

    LabelStats stats = compute_stats(input);
    if (!stats.are_integers || stats.max_label > MAX_LABEL) {
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                    _("Labels are whole numbers from 0 to %d, and “%s” holds others"), MAX_LABEL, band->name);
        return false;
    }
    bool needs_nodata = is_zero_a_label && stats.has_zero && !can_keep_nodata;
    BpSample narrowest = get_narrowest_sample(stats.max_label + (needs_nodata && !is_binary));
    BpSample result_sample = sample == BP_F32 ? narrowest : MAX(sample, narrowest);
    if (needs_nodata) {
        labels->nodata = result_sample == BP_U32 ? 2 * MAX_LABEL : get_max_label(result_sample);
        labels->nodata -= labels->nodata == stats.max_label;
    }
    return result_sample == sample || copy_labels(labels, input, result_sample, error);
}

static bool open_colours(BpLabelSource *labels, BpInputBand *input, BpResults *results, GError **error)
{
    const BpScene *scene = labels->bands.scene;
    labels->copy = bp_labels_read(scene, scene, _("source"), results, error);
    if (!labels->copy)
        return false;
    const BpBand *band = bp_scene_get_band(labels->copy, 0);
    /* An image with transparent pixels is read as floats. In an opaque one, 0 stands for black. */
    bool is_binary = band->classes->len == 1 && input->band->image.sample != BP_F32 && isnan(input->nodata);
    labels->nodata = is_binary ? UINT8_MAX : 0;
    labels->is_colour = true;
    *input = (BpInputBand){band, 0, labels->nodata, NAN};
    return true;
}

bool bp_label_source_open(BpLabelSource *labels, BpBands source, BpResults *results, GError **error)
{
    *labels = (BpLabelSource){{source.scene, 1, g_memdup2(source.items, sizeof *source.items)}};
    BpInputBand *input = labels->bands.items;
    const GArray *known_classes = input->band->classes;
    if (bp_scene_is_grey(source.scene) ? !open_numbers(labels, input, error)
                                       : !open_colours(labels, input, results, error))
        return false;
    if (input->band->image.sample == BP_U8)
        labels->classes = bp_classes_copy(labels->is_colour ? input->band->classes : known_classes);

    const BpImage *image = &input->band->image;
    bool has_class_zero =
        labels->classes && labels->nodata != 0 && memchr(image->pixels, 0, bp_image_get_bytes(image));
    if (has_class_zero && !bp_classes_find_by_number(labels->classes, 0))
        bp_classes_add(&labels->classes, 0, "0", 0x000000);
    return true;
}

void bp_label_source_clear(BpLabelSource *labels)
{
    bp_bands_clear(&labels->bands);
    g_clear_pointer(&labels->copy, bp_scene_free);
    g_clear_pointer(&labels->classes, g_array_unref);
}

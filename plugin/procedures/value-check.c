#include "plugin/procedures/value-check.h"

#include "engine/error.h"
#include "plugin/procedures/precision.h"
#include "plugin/procedures/stretch.h"

#include <glib/gi18n-lib.h>

static GimpPrecision get_precision(GimpDrawable *layer)
{
    return gimp_image_get_precision(gimp_item_get_image(GIMP_ITEM(layer)));
}

static bool set_error(GError **error, GimpDrawable *layer, const char *cause)
{
    g_autofree char *name = gimp_item_get_name(GIMP_ITEM(layer));
    g_set_error(
        error, BP_ERROR, BP_ERROR_INPUT,
        _("“%s” no longer holds its true numbers: %s. Undo that, or open its file again. To use the changed "
          "numbers, copy them with Layer > New from Visible"),
        name, cause);
    return false;
}

bool bp_set_conversion_error(GError **error, GimpDrawable *layer, GimpPrecision original)
{
    g_autofree char *cause =
        g_strdup_printf(_("its precision was converted from %s to %s"), bp_precision_get_name(original),
                        bp_precision_get_name(get_precision(layer)));
    return set_error(error, layer, cause);
}

/* Whether most samples that a conversion to `format` and back would change have the value that it gives. */
static bool has_round_trip(const BpFingerprint *fingerprint, const float *actual, const char *format)
{
    enum { MIN_SAMPLE_COUNT = 16 };
    const char *own_format = bp_precision_is_linear(fingerprint->precision) ? "Y float" : "Y' float";
    int count = bp_fingerprint_count_samples(fingerprint), changed_count = 0, explained_count = 0;
    g_autofree float *converted = g_new(float, count), *predicted = g_new(float, count);

    for (int i = 0; i < count; i++)
        predicted[i] = fingerprint->samples[i] == BP_NO_INTENSITY ? 0 : fingerprint->samples[i];
    babl_process(babl_fish(own_format, format), predicted, converted, count);
    babl_process(babl_fish(format, own_format), converted, predicted, count);
    for (int i = 0; i < count; i++) {
        float original = fingerprint->samples[i],
              expected = isfinite(predicted[i]) ? predicted[i] : BP_NO_INTENSITY;
        bool is_outside = isnan(actual[i]), is_erased = actual[i] == BP_NO_INTENSITY && isfinite(predicted[i]);
        if (original == BP_NO_INTENSITY || is_outside || is_erased ||
            bp_fingerprint_is_equal(fingerprint, original, expected))
            continue;
        changed_count++;
        explained_count += bp_fingerprint_is_equal(fingerprint, expected, actual[i]);
    }
    return explained_count >= MIN(MIN_SAMPLE_COUNT, count) && explained_count > .9 * changed_count;
}

/* Returns the intermediate precision that has rounded or clipped the samples, or 0. */
static GimpPrecision find_round_trip(const BpFingerprint *fingerprint, const float *actual)
{
    static const struct {
        GimpPrecision precision;
        const char *format;
    } lossy_formats[] = {
        {GIMP_PRECISION_U8_NON_LINEAR, "Y' u8"},     {GIMP_PRECISION_U8_LINEAR, "Y u8"},
        {GIMP_PRECISION_HALF_NON_LINEAR, "Y' half"}, {GIMP_PRECISION_HALF_LINEAR, "Y half"},
        {GIMP_PRECISION_U16_NON_LINEAR, "Y' u16"},   {GIMP_PRECISION_U16_LINEAR, "Y u16"},
        {GIMP_PRECISION_U32_NON_LINEAR, "Y' u32"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(lossy_formats); i++)
        if (has_round_trip(fingerprint, actual, lossy_formats[i].format))
            return lossy_formats[i].precision;
    return 0;
}

/* Paint replaces some samples. A conversion of colours moves most of them, perhaps only slightly. */
static bool is_only_painted(const BpFingerprint *fingerprint, const BpMatch *match)
{
    int equal_count = 0, near_count = 0;
    for (int i = 0;
         match->kind == BP_MATCH_PARTIAL && match->samples && i < bp_fingerprint_count_samples(fingerprint); i++) {
        float expected = fingerprint->samples[i], actual = match->samples[i];
        if (bp_fingerprint_is_equal(fingerprint, expected, actual))
            equal_count += expected != BP_NO_INTENSITY;
        else
            near_count += fabsf(expected - actual) <= 4 * bp_fingerprint_get_tolerance(fingerprint, expected);
    }
    return 4 * near_count < equal_count;
}

bool bp_check_values(GimpDrawable *layer, const BpLayerRecord *record, const BpMatch *match, GError **error)
{
    if (!record->has_raw_values)
        return true;
    if (!bp_precision_is_reversible(record->precision, get_precision(layer)))
        return bp_set_conversion_error(error, layer, record->precision);
    if (match->kind == BP_MATCH_EXACT)
        return true;

    const BpFingerprint *fingerprint = record->fingerprint;
    GimpPrecision intermediate = match->samples ? find_round_trip(fingerprint, match->samples) : 0;
    if (intermediate) {
        g_autofree char *cause =
            g_strdup_printf(_("they were rounded or clipped when its precision was converted to %s"),
                            bp_precision_get_name(intermediate));
        return set_error(error, layer, cause);
    }
    if (fingerprint && is_only_painted(fingerprint, match))
        return true;
    if (gimp_drawable_is_indexed(layer))
        return set_error(error, layer, _("it was converted to indexed colours"));
    if (bp_image_hash_profile(gimp_item_get_image(GIMP_ITEM(layer))) != record->profile_hash)
        return set_error(error, layer, _("it was converted to another colour profile"));
    if (record->has_stretch && !bp_stretch_find(layer))
        return set_error(error, layer, _("its display stretch was merged into it"));
    return true;
}

bool bp_has_rescaled_labels(GimpDrawable *layer)
{
    if (get_precision(layer) <= GIMP_PRECISION_U8_PERCEPTUAL || !GIMP_IS_LAYER(layer))
        return false;

    g_autoptr(GeglBuffer) buffer = gimp_drawable_get_buffer(layer);
    g_autoptr(BpImage) intensities = bp_read_intensities(buffer, GIMP_PRECISION_U8_NON_LINEAR, nullptr);
    /* In counts: linear 16-bit integers and half floats round to within this. */
    float tolerance = get_precision(layer) == GIMP_PRECISION_U16_NON_LINEAR ? .001f : .07f;
    bool has_grey = false;
    for (size_t i = 0; intensities && i < bp_image_get_area(intensities); i++) {
        float intensity = ((const float *)intensities->pixels)[i], number = roundf(intensity * UINT8_MAX);
        if (intensity == BP_NO_INTENSITY || intensity == 0)
            continue;
        if (number < 1 || number > UINT8_MAX || fabsf(intensity * UINT8_MAX - number) > tolerance)
            return false;
        has_grey |= number < UINT8_MAX;
    }
    return has_grey;
}

bool bp_restore_precision(BpScratchImage *scratch, GimpDrawable *layer, GimpPrecision precision, GError **error)
{
    bp_scratch_image_init_like(scratch, gimp_item_get_image(GIMP_ITEM(layer)));
    scratch->layer = gimp_layer_new_from_drawable(layer, scratch->image);
    if (!scratch->layer || !gimp_image_insert_layer(scratch->image, scratch->layer, nullptr, 0))
        return bp_set_pdb_error(error);

    /* babl's direct routes between tone curves may miss a 16-bit number by one, so the curve is changed in floats.
     */
    bool is_linear = bp_precision_is_linear(precision);
    GimpPrecision floats = is_linear ? GIMP_PRECISION_FLOAT_LINEAR : GIMP_PRECISION_FLOAT_NON_LINEAR;
    if (is_linear != bp_precision_is_linear(get_precision(layer)) && precision < GIMP_PRECISION_U32_LINEAR)
        gimp_image_convert_precision(scratch->image, floats);
    return gimp_image_convert_precision(scratch->image, precision) || bp_set_pdb_error(error);
}

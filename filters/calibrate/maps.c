/* The output maps, with their provenance metadata. */
#include "filters/calibrate/context.h"

#include <glib/gi18n-lib.h>

static void add_metadata(GStrvBuilder *builder, const char *key, const char *value)
{
    g_autofree char *text = g_strconcat("BIPOLE_", key, "=", value, NULL);
    if (value && *value)
        g_strv_builder_add(builder, text);
}

static void add_numeric_metadata(GStrvBuilder *builder, const char *key, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    add_metadata(builder, key, g_ascii_formatd(text, sizeof text, "%.10g", value));
}

/* Of the source's metadata, only the wavelength, the FWHM and the bad band flag remain valid. */
static GStrv build_metadata(const BpChannel *channel, const BpConversion *conversion)
{
    const BpCalibration *calibration = &channel->calibration;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **entry = channel->source->metadata; entry && *entry; entry++)
        if (g_ascii_strncasecmp(*entry, "wavelength", 10) == 0 || g_ascii_strncasecmp(*entry, "fwhm", 4) == 0 ||
            g_str_has_prefix(*entry, "bbl="))
            g_strv_builder_add(builder, *entry);
    add_metadata(builder, "QUANTITY", calibration->quantity);
    add_metadata(builder, "FORMULA", calibration->formula);
    add_metadata(builder, "COEFFICIENTS", calibration->coefficients->str);
    add_metadata(builder, "BAND", calibration->band);
    add_metadata(builder, "METADATA", calibration->metadata_file);
    add_metadata(builder, "CONSTANTS", calibration->constants_source);
    add_numeric_metadata(builder, "MISSING", (double)channel->missing_count);
    add_numeric_metadata(builder, "SATURATED", (double)channel->saturated_count);
    double low, high;
    bp_find_display_range(conversion, &low, &high);
    add_numeric_metadata(builder, "DISPLAY_LOW", low);
    add_numeric_metadata(builder, "DISPLAY_HIGH", high);
    return g_strv_builder_end(builder);
}

/* Returns the bands' quantity if it is the same for all, or else a generic title. */
static const char *get_title(const BpCalibrateContext *context)
{
    const char *quantity = context->channels->calibration.quantity;
    for (int i = 1; i < context->channel_count; i++)
        if (!g_str_equal(context->channels[i].calibration.quantity, quantity))
            return _("Calibrated");
    return _(quantity);
}

static char *format_band_name(const BpChannel *channel)
{
    static const char *const formats[] = {[BP_REFLECTANCE] = N_("%s reflectance"),
                                          [BP_RADIANCE] = N_("%s radiance"),
                                          [BP_TEMPERATURE] = N_("%s temperature")};
    return g_strdup_printf(channel->calibration.metadata_file ? _(formats[channel->quantity]) : _("%s calibrated"),
                           channel->source->name);
}

static void add_calibrated_map(const BpCalibrateContext *context)
{
    BpResults *results = context->results;
    BpScene *scene =
        bp_results_add_map(results, BP_MAP_MEASUREMENTS, "calibrated", get_title(context), context->inputs->source);
    for (int i = 0; i < context->channel_count; i++) {
        const BpChannel *channel = &context->channels[i];
        const BpConversion conversion = bp_channel_get_conversion(channel);
        g_autofree char *name = format_band_name(channel);
        BpBand *band =
            bp_add_converted_band(scene, name, &conversion, context->buffers, context->settings, &results->stats);
        band->unit = g_strdup(channel->calibration.unit);
        band->metadata = build_metadata(channel, &conversion);
    }
}

static void add_saturation_masks(const BpCalibrateContext *context)
{
    BpScene *scene =
        bp_results_add_map(context->results, BP_MAP_MASKS, "saturated", _("Saturated"), context->inputs->source);
    for (int i = 0; i < context->channel_count; i++) {
        const BpChannel *channel = &context->channels[i];
        const BpConversion conversion = bp_channel_get_conversion(channel);
        g_autofree char *name = g_strdup_printf(_("%s saturated"), channel->source->name);
        bp_add_saturation_mask(scene, name, &conversion, context->buffers, channel->saturation);
    }
}

void bp_calibrate_add_maps(const BpCalibrateContext *context)
{
    add_calibrated_map(context);
    if (bp_settings_get(context->settings, &bp_param_saturated) != 0)
        add_saturation_masks(context);
}

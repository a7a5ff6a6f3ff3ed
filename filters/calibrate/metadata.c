/* Builds each band's calibration from its product's metadata. */
#include "filters/calibrate/context.h"
#include "filters/calibrate/sensors/product.h"

#include <glib/gi18n-lib.h>

typedef struct {
    const BpProduct *product;
    const BpProductBand *band;
} BandIdentity;

typedef struct {
    BpCalibrateContext *context;
    GHashTable *products; /* a cache, keyed by scene name and path */
    GStrv given_bands;    /* empty, or one name for each band */
} ProductLookup;

static char *get_file_name(const BpBand *source)
{
    return source->path ? g_filename_display_basename(source->path) : g_strdup(source->name);
}

/* A layer may come from another file than its image, so its own name takes precedence if it identifies a scene. */
static char *get_scene_name(const BpBand *source)
{
    g_autofree char *file_name = get_file_name(source);
    return bp_name_has_scene_id(source->name) && !strstr(file_name, source->name) ? g_strdup(source->name)
                                                                                  : g_steal_pointer(&file_name);
}

static BpProduct *find_product(const ProductLookup *lookup, const BpBand *source, const char *name, GError **error)
{
    BpProductMatch match;
    BpProduct *product = bp_product_find_for_image(source->path, name, &match, error);
    if (product)
        g_ptr_array_add(lookup->context->results->dependencies, g_strdup(product->metadata->path));
    if (product && match == BP_PRODUCT_UNCERTAIN)
        bp_results_add_warning(lookup->context->results,
                               _("The name “%s” does not tell its scene. %s was used, which lies beside it."), name,
                               product->metadata->name);
    return product;
}

/* If `band` is given too, nothing depends on `name`, so a mismatch is only a warning. */
static BpProduct *read_given_product(const ProductLookup *lookup, const char *name, GError **error)
{
    const char *path = bp_settings_get_text(lookup->context->settings, &bp_param_metadata);
    g_autoptr(BpProduct) product = bp_product_read(path, error);
    if (!product || bp_product_match_name(product, name) != BP_PRODUCT_MISMATCH)
        return g_steal_pointer(&product);
    if (!*lookup->given_bands) {
        bp_metadata_file_set_error(
            product->metadata, error,
            _("by its name, “%s” is of another scene or level. To use this file anyway, set “band” too"), name);
        return nullptr;
    }
    bp_results_add_warning(lookup->context->results, _("By its name, “%s” is of another scene or level than %s."),
                           name, product->metadata->name);
    return g_steal_pointer(&product);
}

static const BpProduct *get_product(const ProductLookup *lookup, const BpBand *source, GError **error)
{
    g_autofree char *name = get_scene_name(source);
    g_autofree char *key = g_strconcat(name, "/", source->path, NULL);
    BpProduct *product = g_hash_table_lookup(lookup->products, key);
    if (product)
        return product;
    product = bp_settings_is_set(lookup->context->settings, &bp_param_metadata)
                  ? read_given_product(lookup, name, error)
                  : find_product(lookup, source, name, error);
    if (product)
        g_hash_table_insert(lookup->products, g_steal_pointer(&key), product);
    return product;
}

/* The band's own name takes precedence over its file's. */
static const BpProductBand *find_band_by_names(const BpProduct *product, const BpBand *source, GError **error)
{
    g_autofree char *file_name = get_file_name(source);
    GError *cause = nullptr;
    const BpProductBand *band = bp_product_find_band_in_name(product, source->name, &cause);
    if (!band && !cause)
        band = bp_product_find_band_in_name(product, file_name, &cause);
    if (cause)
        g_propagate_error(error, cause);
    else if (!band)
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("The name “%s” does not tell which band it is: set “band”"),
                    source->name);
    return band;
}

/* Warns if `name` indicates another band than the one in `identity`, which took precedence. */
static void warn_if_overridden(const ProductLookup *lookup, const BandIdentity *identity, const char *name)
{
    BpResults *results = lookup->context->results;
    const BpProductBand *named = bp_product_find_band_in_name(identity->product, name, nullptr);
    if (named && named != identity->band)
        bp_results_add_warning(results, _("By its name, “%s” is band %s. Band %s was calibrated."), name,
                               named->name, identity->band->name);
    else if (!named && bp_pattern_matches(identity->product->sensor->auxiliary_pattern, name))
        bp_results_add_warning(results, _("By its name, “%s” is no spectral band. Band %s was calibrated."), name,
                               identity->band->name);
}

static bool identify_band(const ProductLookup *lookup, BandIdentity *identity, int index, GError **error)
{
    const BpBand *source = lookup->context->channels[index].source;
    const BpProduct *product = identity->product = get_product(lookup, source, error);
    if (!product)
        return false;
    bool is_given = *lookup->given_bands;
    identity->band = is_given ? bp_product_find_band(product, lookup->given_bands[index], error)
                              : find_band_by_names(product, source, error);
    g_autofree char *overridden_name = is_given ? g_strdup(source->name) : get_scene_name(source);
    if (identity->band)
        warn_if_overridden(lookup, identity, overridden_name);
    return identity->band != nullptr;
}

/* Rejects two bands of one file that resolve to the same product band, as happens if both are named after the
 * file. */
static bool check_is_unique(const ProductLookup *lookup, const BandIdentity *identities, int index, GError **error)
{
    const BpChannel *channels = lookup->context->channels;
    for (int i = 0; !*lookup->given_bands && i < index; i++)
        if (g_str_equal(identities[i].band->name, identities[index].band->name) &&
            g_str_equal(identities[i].product->metadata->path, identities[index].product->metadata->path) &&
            g_strcmp0(channels[i].source->path, channels[index].source->path) == 0) {
            g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                        _("By their names, “%s” and “%s” are both band %s: list each one's band in “band”"),
                        channels[i].source->name, channels[index].source->name, identities[i].band->name);
            return false;
        }
    return true;
}

static bool identify_bands(const ProductLookup *lookup, BandIdentity *identities, GError **error)
{
    const BpCalibrateContext *context = lookup->context;
    int given_count = (int)g_strv_length(lookup->given_bands);
    if (given_count && given_count != context->channel_count) {
        g_set_error(error, BP_ERROR, BP_ERROR_SETTING,
                    _("“band” takes a name for each band of the source, which has %d, and it holds %d"),
                    context->channel_count, given_count);
        return false;
    }
    for (int i = 0; i < context->channel_count; i++)
        if (!identify_band(lookup, &identities[i], i, error) || !check_is_unique(lookup, identities, i, error))
            return false;
    return true;
}

/* Among reflective bands, a thermal band is converted to temperature. Its name, its unit and a warning state
 * that. */
static bool build_calibrations(BpCalibrateContext *context, const BandIdentity *identities, GError **error)
{
    const BpSettings *settings = context->settings;
    BpPhysicalQuantity requested = (BpPhysicalQuantity)bp_settings_get(settings, &bp_param_quantity);
    bool has_reflective_band = false;
    for (int i = 0; i < context->channel_count; i++)
        has_reflective_band |= requested == BP_REFLECTANCE && !identities[i].band->is_thermal;

    for (int i = 0; i < context->channel_count; i++) {
        BpChannel *channel = &context->channels[i];
        const BandIdentity *identity = &identities[i];
        if (identity->product->is_surface && bp_settings_get(settings, &bp_param_haze) != BP_HAZE_NONE)
            return bp_metadata_file_set_error(
                identity->product->metadata, error,
                _("a Level 2 product has its haze removed already: set “haze” to none"));
        channel->quantity = has_reflective_band && identity->band->is_thermal ? BP_TEMPERATURE : requested;
        BpBandRequest request = {identity->band, channel->quantity,
                                 bp_settings_get(settings, &bp_param_product_offset) != 0};
        if (!bp_product_build_calibration(&channel->calibration, identity->product, &request, error))
            return false;
        channel->saturation = bp_get_saturation_level(settings, channel->raw.sample, channel->calibration.max_dn);
        if (channel->quantity != requested)
            bp_results_add_warning(context->results, _("“%s” is thermal, so it is a temperature in kelvin."),
                                   channel->source->name);
    }
    return true;
}

bool bp_calibrate_by_metadata(BpCalibrateContext *context, GError **error)
{
    g_autoptr(GHashTable) products =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)bp_product_free);
    g_auto(GStrv) given_bands =
        bp_pattern_find("(?:BAND\\s+)?([^,;\\s]+)", bp_settings_get_text(context->settings, &bp_param_band));
    g_autofree BandIdentity *identities = g_new0(BandIdentity, context->channel_count);
    return identify_bands(&(ProductLookup){context, products, given_bands}, identities, error) &&
           build_calibrations(context, identities, error);
}

/* Parses scene and band identifiers from the names of images and layers. */
#include "engine/error.h"
#include "filters/calibrate/sensors/product.h"

#include <glib/gi18n-lib.h>

/* Matches bytes, since a file name need not be UTF-8. */
GRegex *bp_pattern_compile(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, nullptr);
}

GStrv bp_pattern_find(const char *pattern, const char *text)
{
    g_autoptr(GStrvBuilder) matches = g_strv_builder_new();
    if (pattern) {
        g_autoptr(GRegex) regex = bp_pattern_compile(pattern);
        g_autoptr(GMatchInfo) match = nullptr;
        for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, nullptr)) {
            g_autofree char *part = g_match_info_fetch(match, g_match_info_get_match_count(match) - 1);
            g_strv_builder_add(matches, part);
        }
    }
    return g_strv_builder_end(matches);
}

bool bp_pattern_matches(const char *pattern, const char *text)
{
    g_auto(GStrv) matches = bp_pattern_find(pattern, text);
    return *matches;
}

bool bp_name_contains(const char *name, const char *part)
{
    size_t length = strlen(part);
    for (const char *start = name; length && *start; start++)
        if (g_ascii_strncasecmp(start, part, length) == 0 && (start == name || !g_ascii_isalnum(start[-1])) &&
            !g_ascii_isalnum(start[length]))
            return true;
    return false;
}

bool bp_name_has_scene_id(const char *name)
{
    for (const BpSensor *const *sensor = bp_sensors; *sensor; sensor++)
        if (bp_pattern_matches((*sensor)->scene_pattern, name))
            return true;
    return false;
}

BpProductMatch bp_product_match_name(const BpProduct *product, const char *name)
{
    if (bp_pattern_matches(product->sensor->level_patterns[!product->is_surface], name))
        return BP_PRODUCT_MISMATCH;
    g_auto(GStrv) ids = bp_pattern_find(product->sensor->scene_pattern, name);
    for (char **id = ids; *id; id++)
        if (!bp_metadata_file_contains(product->metadata, *id))
            return product->id ? BP_PRODUCT_MISMATCH : BP_PRODUCT_UNCERTAIN;
    return *ids ? BP_PRODUCT_MATCH : bp_name_has_scene_id(name) ? BP_PRODUCT_MISMATCH : BP_PRODUCT_UNCERTAIN;
}

/* B04, band_4 and 4 all become 4, and st_b10 becomes ST10. */
static char *normalise_band_name(const char *name)
{
    static const char *const dropped[] = {"BAND", "B", "_", "-"};
    GString *normalised = g_string_ascii_up(g_string_new(name));
    for (size_t i = 0; i < G_N_ELEMENTS(dropped); i++)
        g_string_replace(normalised, dropped[i], "", 0);
    return g_string_free(g_string_erase(normalised, 0, (gssize)strspn(normalised->str, "0")), false);
}

static bool is_same_name(const char *a, const char *b)
{
    g_autofree char *normalised_a = normalise_band_name(a);
    g_autofree char *normalised_b = normalise_band_name(b);
    return g_str_equal(normalised_a, normalised_b);
}

static const BpProductBand *get_band(const BpProduct *product, guint index)
{
    return &g_array_index(product->bands, BpProductBand, index);
}

static bool check_is_not_auxiliary(const BpProduct *product, const char *name, GError **error)
{
    if (!bp_pattern_matches(product->sensor->auxiliary_pattern, name))
        return true;
    g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                _("“%s” is a quality, angle or preview layer, not a spectral band, and cannot be calibrated"),
                name);
    return false;
}

const BpProductBand *bp_product_find_band(const BpProduct *product, const char *name, GError **error)
{
    g_autoptr(GString) known_names = g_string_new(nullptr);
    for (guint i = 0; i < product->bands->len; i++) {
        const BpProductBand *band = get_band(product, i);
        if (is_same_name(name, band->name) || (band->alias && is_same_name(name, band->alias)))
            return band;
        g_string_append_printf(known_names, i ? ", %s" : "%s", band->name);
    }
    if (check_is_not_auxiliary(product, name, error))
        bp_metadata_file_set_error(product->metadata, error, _("there is no band “%s”. “band” takes %s"), name,
                                   known_names->str);
    return nullptr;
}

/* Products before 2012 call the image of band 1 B10. */
static const BpProductBand *find_band_by_file(const BpProduct *product, const char *name)
{
    for (guint i = 0; i < product->bands->len; i++) {
        const char *file = get_band(product, i)->file;
        g_autofree char *stem = file ? g_strndup(file, strcspn(file, ".")) : nullptr;
        if (stem && bp_name_contains(name, stem))
            return get_band(product, i);
    }
    return nullptr;
}

/* "Band 1", with a space, does not match: programs give that name to the first band of any file. */
#define BAND_PATTERN BP_WORD_START "(?:S[RT]_)?B(?:AND_?)?\\d{1,2}(?:A|_VCID_?\\d)?" BP_WORD_END

char *bp_name_find_band_id(const char *name)
{
    g_auto(GStrv) ids = bp_pattern_find(BAND_PATTERN, name);
    return *ids ? normalise_band_name(*ids) : nullptr;
}

const BpProductBand *bp_product_find_band_in_name(const BpProduct *product, const char *name, GError **error)
{
    const BpProductBand *band = find_band_by_file(product, name);
    g_auto(GStrv) ids = bp_pattern_find(BAND_PATTERN, name);
    if (!*ids && !band && !check_is_not_auxiliary(product, name, error))
        return nullptr;
    for (char **id = ids; *id; id++)
        if (!is_same_name(*id, *ids)) {
            g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                        _("“%s” names both %s and %s: set “band” to say which it is"), name, *ids, *id);
            return nullptr;
        }
    return band || !*ids ? band : bp_product_find_band(product, *ids, error);
}

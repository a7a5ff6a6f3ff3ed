#include "io/pixel-size.h"

#include <glib.h>
#include <math.h>

/* In millimetres, or 0 for an unknown unit. ImageJ escapes the micro sign, and XML may too. */
static double get_unit_length(const char *unit)
{
    static const struct {
        const char *pattern;
        double length;
    } units[] = {
        {"pm", 1e-9},
        {"\u00c5|\u212b|\xc5|\\\\u00c5|\\\\u212b|&#197;|&#xc5;|a|angstroms?", 1e-7},
        {"nm|nanomet(er|re)s?", 1e-6},
        {"(u|\u00b5|\u03bc|\xb5|\\\\u00b5|\\\\u03bc|&#181;|&#xb5;)m|microns?|micromet(er|re)s?", 1e-3},
        {"mm|millimet(er|re)s?", 1},
        {"cm|centimet(er|re)s?", 10},
        {"in|inch(es)?", BP_MILLIMETRES_PER_INCH},
        {"m|met(er|re)s?", 1e3},
        {"km", 1e6},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        g_autofree char *pattern = g_strconcat("^(", units[i].pattern, ")$", NULL);
        if (g_regex_match_simple(pattern, unit, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            return units[i].length;
    }
    return 0;
}

/* The first group of the first match of `pattern`, or null. */
static char *find_value(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : nullptr;
}

static char *find_ome_attribute(const char *pixels_element, char axis, const char *ending)
{
    g_autofree char *pattern = g_strdup_printf("\\bPhysicalSize%c%s\\s*=\\s*[\"']([^\"']*)", axis, ending);
    return find_value(pixels_element, pattern);
}

/* Returns 0 if the description has no such size. OME's default unit is the micrometre. */
static double get_ome_resolution(const char *description, char axis)
{
    g_autofree char *element = find_value(description, "<(?:\\w+:)?Pixels\\s([^>]*)");
    g_autofree char *size = element ? find_ome_attribute(element, axis, "") : nullptr;
    g_autofree char *unit = size ? find_ome_attribute(element, axis, "Unit") : nullptr;
    return size ? 1 / (g_ascii_strtod(size, nullptr) * get_unit_length(unit ?: "um")) : 0;
}

void bp_find_resolution(const double pixels_per_unit[2], double unit_length, const char *description,
                        double resolution[2])
{
    for (int axis = 0; axis < 2; axis++) {
        if (g_str_has_prefix(description, "ImageJ=")) {
            g_autofree char *unit = find_value(description, axis ? "^yunit=(.*)$" : "^unit=(.*)$");
            unit_length = unit ? get_unit_length(unit) : unit_length;
        }
        double ome_resolution =
            strstr(description, "PhysicalSize") ? get_ome_resolution(description, "XY"[axis]) : 0;
        resolution[axis] = ome_resolution ?: pixels_per_unit[axis] / unit_length;
    }
    if (!(isnormal(resolution[0]) && isnormal(resolution[1]) && resolution[0] > 0 && resolution[1] > 0))
        resolution[0] = resolution[1] = 0;
}

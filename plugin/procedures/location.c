#include "plugin/procedures/location.h"

#include "engine/error.h"

#include <glib/gi18n-lib.h>

BpLocation bp_location_from_georeference(const BpGeoreference *georeference)
{
    BpLocation location = {g_intern_string(georeference->crs), .pixel_area = georeference->pixel_area};
    memcpy(location.transform, georeference->transform, sizeof location.transform);
    return location;
}

BpGeoreference bp_location_to_georeference(const BpLocation *location)
{
    BpGeoreference georeference = {g_strdup(location->crs), .pixel_area = location->pixel_area};
    memcpy(georeference.transform, location->transform, sizeof georeference.transform);
    return georeference;
}

static double get_determinant(const double transform[6])
{
    return transform[1] * transform[5] - transform[2] * transform[4];
}

bool bp_location_has_transform(const BpLocation *location)
{
    return get_determinant(location->transform) != 0;
}

bool bp_location_is_known(const BpLocation *location)
{
    return location->crs || bp_location_has_transform(location);
}

BpLocation bp_location_transform(const BpLocation *location, const double transform[6])
{
    BpLocation result = *location;

    for (int axis = 0; axis < 6; axis += 3) {
        const double *outer = location->transform + axis;
        for (int i = 0; i < 3; i++)
            result.transform[axis + i] = outer[1] * transform[i] + outer[2] * transform[3 + i] + (i ? 0 : outer[0]);
    }
    result.pixel_area *= fabs(get_determinant(transform));
    return result;
}

BpLocation bp_location_translate(const BpLocation *location, int x, int y)
{
    return bp_location_transform(location, (double[]){x, 1, 0, y, 0, 1});
}

bool bp_location_find_offset(const BpLocation *location, const BpLocation *other, int *x, int *y)
{
    const double *transform = location->transform;
    double east = other->transform[0] - transform[0], north = other->transform[3] - transform[3];
    double column = (east * transform[5] - north * transform[2]) / get_determinant(transform);
    double row = (north * transform[1] - east * transform[4]) / get_determinant(transform);
    if (!(hypot(column, row) <= BP_MAX_SIDE))
        return false;

    *x = (int)lround(column);
    *y = (int)lround(row);
    BpLocation translated = bp_location_translate(location, *x, *y);
    return !bp_location_conflicts(&translated, other, BP_MAX_SIDE, BP_MAX_SIDE);
}

bool bp_location_has_same_centre(const BpLocation *a, const BpLocation *b, int width, int height)
{
    const double to_centre[] = {width / 2., 1, 0, height / 2., 0, 1};
    BpLocation centre_a = bp_location_transform(a, to_centre), centre_b = bp_location_transform(b, to_centre);
    return bp_location_has_transform(a) && bp_location_has_transform(b) &&
           !bp_location_conflicts(&centre_a, &centre_b, 0, 0);
}

/* Returns 0 if `crs` has no EPSG code. Drivers write different WKT for one CRS, so that cannot be
 * compared. */
static long get_epsg_code(const char *crs)
{
    g_autoptr(GRegex) pattern = g_regex_new("\"EPSG\",\"?(\\d+)\"?]]$", 0, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    if (!crs || !g_regex_match(pattern, crs, 0, &match))
        return 0;

    g_autofree char *code = g_match_info_fetch(match, 1);
    return strtol(code, nullptr, 10);
}

static bool are_different_crs(const char *a, const char *b)
{
    if (a == b)
        return false;
    long code_a = get_epsg_code(a), code_b = get_epsg_code(b);
    return code_a && code_b && code_a != code_b;
}

bool bp_location_conflicts(const BpLocation *a, const BpLocation *b, int width, int height)
{
    if (!bp_location_has_transform(a) || !bp_location_has_transform(b))
        return false;

    const double extents[] = {1, width, height};
    double distance = 0;
    for (int i = 0; i < 6; i++)
        distance += fabs(a->transform[i] - b->transform[i]) * extents[i % 3];
    return distance > hypot(a->transform[1], a->transform[4]) / 4 || are_different_crs(a->crs, b->crs);
}

bool bp_set_location_error(GError **error, const char *name, const BpLocation *location, const char *other_name,
                           const BpLocation *other)
{
    const double *a = location->transform, *b = other->transform;
    if (are_different_crs(location->crs, other->crs))
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                    _("“%s” does not lie where “%s” does: their georeferences are in EPSG:%ld and EPSG:%ld"), name,
                    other_name, get_epsg_code(location->crs), get_epsg_code(other->crs));
    else
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                    _("“%s” does not lie where “%s” does: their georeferences start at (%.10g, %.10g) and (%.10g, "
                      "%.10g), with pixel sizes of %g and %g"),
                    name, other_name, a[0], a[3], b[0], b[3], hypot(a[1], a[4]), hypot(b[1], b[4]));
    return false;
}

/* Nodata values, which mark a band's missing pixels. */
#pragma once

#include "engine/double-samples.h"
#include "engine/scene.h"
#include "engine/settings.h"

extern const BpParam bp_param_nodata;

/* Returns the fill value that a band with pixels holds without a nodata tag, or NaN. That is its lowest or highest
 * value, if it is a conventional fill (-9999, -32768, the lowest float, ...) and far from all other values. Bands
 * of unsigned integers have none: their 0 and their maximum are black and saturation. */
double bp_band_detect_fill(const BpBand *band);

/* The band's nodata value, or else its untagged fill value, or NaN. */
double bp_band_get_nodata(const BpBand *band);

/* Returns each band's nodata value: the `nodata` setting if given, or else the band's tag, or else its untagged
 * fill value, or NaN. */
double *bp_resolve_band_nodata(const BpSettings *settings, const BpScene *scene, GError **error);

/* Like bp_resolve_band_nodata(), but ignores the setting. */
double *bp_scene_get_band_nodata(const BpScene *scene);

/* Whether a band of labels with this nodata value has 0 as a class. */
static inline bool bp_is_zero_a_class(double nodata)
{
    return !isnan(nodata) && nodata != 0;
}

/* Whether the band's metadata marks it as unusable, as ENVI's bad band list does. */
static inline bool bp_band_is_flagged_bad(const BpBand *band)
{
    const char *flag = g_environ_getenv(band->metadata, "bbl");
    return flag && g_ascii_strtod(flag, nullptr) == 0;
}

/* A pixel of a band in host memory, or NaN if it is missing. */
static inline double bp_band_get_value(const BpBand *band, size_t index, double nodata)
{
    double value = bp_load_double(band->image.pixels, band->image.sample, index);
    return isfinite(value) && (float)value != (float)nodata ? value : NAN;
}

/* The georeference of a dataset. */
#include "io/gdal/parts.h"

#include <ogr_srs_api.h>

/* On these maps a pixel covers less ground the farther it is from the equator: a quarter as much at 60°. */
static bool distorts_areas(OGRSpatialReferenceH system)
{
    const char *projection = OSRGetAttrValue(system, "PROJECTION", 0) ?: "";
    return g_str_has_prefix(projection, "Mercator") || g_str_equal(projection, SRS_PT_EQUIRECTANGULAR) ||
           g_str_equal(projection, SRS_PT_MILLER_CYLINDRICAL);
}

static double find_pixel_area(OGRSpatialReferenceH system, const double *transform)
{
    if (!OSRIsProjected(system) || distorts_areas(system))
        return 0;
    double metres = OSRGetLinearUnits(system, NULL);
    return fabs(transform[1] * transform[5] - transform[2] * transform[4]) * metres * metres;
}

char *bp_gdal_format_system(OGRSpatialReferenceH system)
{
    char *text = nullptr;
    bool is_valid =
        system && OSRExportToWktEx(system, &text, (const char *[]){"FORMAT=WKT2", nullptr}) == OGRERR_NONE;
    char *copy = is_valid ? g_strdup(text) : nullptr;
    CPLFree(text);
    return copy;
}

void bp_gdal_read_georeference(BpGeoreference *georeference, BpDataset *dataset)
{
    double transform[6];
    if (GDALGetGeoTransform(dataset, transform) == CE_None)
        memcpy(georeference->transform, transform, sizeof transform);

    OGRSpatialReferenceH system = GDALGetSpatialRef(dataset);
    if ((georeference->crs = bp_gdal_format_system(system)))
        georeference->pixel_area = find_pixel_area(system, georeference->transform);
    bp_gdal_clear_failure(); /* a code that PROJ does not know leaves the pixels as good as ever */
}

void bp_gdal_write_georeference(const BpGeoreference *georeference, BpDataset *dataset)
{
    if (bp_georeference_has_transform(georeference))
        GDALSetGeoTransform(dataset, (double *)georeference->transform);
    if (georeference->crs)
        GDALSetProjection(dataset, georeference->crs);
}

/* Two descriptions of one system can differ in every name, so this compares what they do to a point. */
double bp_gdal_measure_system_shift(const BpGeoreference *georeference, const char *other_system)
{
    OGRSpatialReferenceH systems[] = {OSRNewSpatialReference(georeference->crs),
                                      OSRNewSpatialReference(other_system)};
    OGRCoordinateTransformationH conversion = nullptr;
    if (systems[0] && systems[1]) {
        for (size_t i = 0; i < G_N_ELEMENTS(systems); i++)
            OSRSetAxisMappingStrategy(systems[i], OAMS_TRADITIONAL_GIS_ORDER);
        conversion = OCTNewCoordinateTransformation(systems[0], systems[1]);
    }
    const double *transform = georeference->transform;
    double x = transform[0], y = transform[3], shift = 0;
    if (conversion) {
        shift = OCTTransform(conversion, 1, &x, &y, nullptr) ? hypot(x - transform[0], y - transform[3]) : INFINITY;
        OCTDestroyCoordinateTransformation(conversion);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(systems); i++)
        OSRDestroySpatialReference(systems[i]);
    bp_gdal_clear_failure();
    return shift / hypot(transform[1], transform[4]);
}

#include "filters/catalogue.h"

extern const BpFilter bp_filter_contours, bp_filter_segment, bp_filter_snap_selection, bp_filter_surfaces,
    bp_filter_stages, bp_filter_median, bp_filter_sobel, bp_filter_canny, bp_filter_laplacian, bp_filter_gabor,
    bp_filter_spectrum, bp_filter_calibrate, bp_filter_zones, bp_filter_knn;

const BpFilter *const bp_filters[] = {
    &bp_filter_contours, &bp_filter_segment,   &bp_filter_snap_selection, &bp_filter_surfaces,  &bp_filter_stages,
    &bp_filter_median,   &bp_filter_sobel,     &bp_filter_canny,          &bp_filter_laplacian, &bp_filter_gabor,
    &bp_filter_spectrum, &bp_filter_calibrate, &bp_filter_zones,          &bp_filter_knn,       nullptr};

const BpFilter *bp_filter_find(const char *name)
{
    const BpFilter *const *filter = bp_filters;
    while (*filter && !g_str_equal((*filter)->name, name))
        filter++;
    return *filter;
}

/* What bipole-gdal.so gives to io/geo.c. Its errors lack the file's name. */
#pragma once

#include "io/geo.h"

typedef struct {
    const char *version;
    BpScene *(*read)(const BpGeoRequest *request, BpGeoLayout *layout, const BpProgressCallback *progress_callback,
                     GError **error);
    bool (*encode)(BpAtomicWrite *write, const char *path, const char *temp_path, const BpScene *scene,
                   const BpGeoOptions *options, const BpProgressCallback *progress_callback, GError **error);
    double (*measure_system_shift)(const BpGeoreference *georeference, const char *other_system);
    bool (*decode_tags)(BpGeoreference *georeference, const BpGeoTags *tags, GError **error);
    bool (*encode_tags)(const BpGeoreference *georeference, BpGeoTags *tags, GError **error);
} BpGdal;

typedef const BpGdal *BpGdalStart(void);
__attribute__((visibility("default"))) BpGdalStart bp_gdal_start;

#include "filters/zones/maps.h"

#include "filters/common/labels.h"

#include <glib/gi18n-lib.h>

void bp_host_prediction_clear(BpHostPrediction *host_prediction)
{
    g_clear_pointer(&host_prediction->labels, bp_image_free);
    g_clear_pointer(&host_prediction->confidence, bp_image_free);
}

BpPrediction bp_prediction_new(BpJob *job, const BpScene *scene, BpSample sample, bool with_confidence)
{
    return (BpPrediction){bp_job_allocate_image(job, (BpImage){scene->width, scene->height, 1, false, sample}),
                          with_confidence ? bp_job_allocate_planes(job, scene->width, scene->height, 1).values
                                          : nullptr};
}

void bp_prediction_export(BpJob *job, BpPrediction prediction, BpHostPrediction *host_prediction)
{
    BpImage confidence = {prediction.labels.width, prediction.labels.height, 1, false, BP_F32,
                          prediction.confidence};
    bp_job_report_progress(job, 1);
    bp_host_prediction_clear(host_prediction);
    host_prediction->nodata = prediction.nodata;
    host_prediction->labels = bp_job_export_image(job, &prediction.labels);
    host_prediction->confidence = confidence.pixels ? bp_job_export_image(job, &confidence) : nullptr;
}

const BpBand *bp_add_prediction_maps(BpResults *results, BpHostPrediction *host_prediction, BpMapKind kind,
                                     const GArray *classes, const BpScene *prototype)
{
    BpBand *labels = nullptr;
    if (host_prediction->labels) {
        labels = bp_scene_adopt_band(bp_results_add_map(results, kind, "zones", _("Zones"), prototype), _("Zones"),
                                     g_steal_pointer(&host_prediction->labels));
        labels->nodata = host_prediction->nodata;
        labels->classes = bp_classes_copy(classes);
    }
    if (host_prediction->confidence)
        bp_scene_adopt_band(bp_results_add_map(results, BP_MAP_FRACTIONS, "confidence", _("Confidence"), prototype),
                            _("Confidence"), g_steal_pointer(&host_prediction->confidence));
    return labels;
}

typedef struct {
    const BpImage *zones;
    int number;
} ClassMask;

static bool compute_mask(void *user_data, int top, int row_count, void *pixels, GError **)
{
    const ClassMask mask = *(ClassMask *)user_data;
    const size_t width = mask.zones->width;
    const uint8_t *class_numbers = (const uint8_t *)mask.zones->pixels + top * width;
    for (size_t i = 0; i < row_count * width; i++)
        ((uint8_t *)pixels)[i] = class_numbers[i] == mask.number ? 255 : 0;
    return true;
}

void bp_add_class_masks(BpResults *results, const BpBand *zones, const BpScene *prototype)
{
    BpScene *masks = bp_results_add_map(results, BP_MAP_MASKS, "mask", _("Masks"), prototype);
    for (guint i = 0; i < zones->classes->len; i++) {
        const BpClass *class = bp_classes_get(zones->classes, i);
        bp_scene_add_computed_band(masks, class->name, BP_U8, compute_mask,
                                   g_memdup2(&(ClassMask){&zones->image, class->number}, sizeof(ClassMask)),
                                   g_free);
    }
}

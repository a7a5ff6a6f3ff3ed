/* A computed result in a scratch image, not yet committed to the user's image. */
#pragma once

#include "engine/analysis.h"
#include "plugin/procedures/location.h"
#include "plugin/procedures/scratch-image.h"
#include "ui/run-request.h"

typedef struct {
    GimpDrawable *source;
    BpRunRequest request;
    BpScratchImage result;  /* its layers have their final names and offsets; the top one is previewed */
    BpScratchImage preview; /* the labels, if `result` has a masked copy of the source per region; else empty */
    GimpItem *shape;        /* made from the result, for any output but a layer */
    bool needs_new_image;   /* the source's image cannot hold the result */
    bool is_reduced;        /* it is smaller than the source, and fills a new image of its own size */
    bool has_raw_values;    /* such values display as all black or all white */
    int main_layer_count;   /* this many layers from the top are selected after the commit */
    BpRunStats stats;
    GimpDrawable *below;         /* the result goes above it: the source, or its earlier result */
    BpLocation canvas_location;  /* of the canvas's first pixel, as the source implies it */
    GimpPrecision raw_precision; /* of the result's raw values; 0 if it holds colours */
    bool source_has_record;      /* or a location; set by bp_filter_layer() */

    /* For an analysis only. */
    BpResults *analysis_results; /* without the maps, which have become layers */
    GPtrArray *input_paths;      /* the paths of its inputs */
} BpPendingResult;

BpPendingResult *bp_pending_result_new(GimpDrawable *source, const BpRunRequest *request);
void bp_pending_result_free(BpPendingResult *pending);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BpPendingResult, bp_pending_result_free)

/* The user's image, which holds the source. */
GimpImage *bp_pending_result_get_source_image(const BpPendingResult *pending);

/* Whether a selection limits the result. */
bool bp_pending_result_is_masked(const BpPendingResult *pending);

/* One warning per line, in valid UTF-8. */
char *bp_results_join_warnings(const BpResults *results);

/* A new layer's name: "Regions (Background)". */
char *bp_format_layer_name(const char *kind, const char *source);

#include "plugin/procedures/shapes.h"

#include "engine/error.h"
#include "filters/trace/trace.h"
#include "plugin/procedures/coverage.h"
#include "plugin/procedures/progress.h"
#include "plugin/procedures/sources.h"
#include "ui/colour.h"

#include <glib/gi18n-lib.h>

/* GIMP adds strokes one at a time, about ten thousand per second. */
enum { MAX_STROKE_COUNT = 100000, MAX_ANCHOR_COUNT = 1000000, STROKES_PER_PROGRESS_UPDATE = 4096 };

bool bp_check_output(GimpDrawable *source, BpOutputMode output, GError **error)
{
    if (output != BP_OUTPUT_MASK || (GIMP_IS_LAYER(source) && !gimp_layer_get_mask(GIMP_LAYER(source))))
        return true;

    g_autofree char *name = gimp_item_get_name(GIMP_ITEM(source));
    g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                GIMP_IS_LAYER(source) ? _("“%s” has a layer mask already: apply or delete it first")
                                      : _("“%s” is no layer, so it cannot have a layer mask"),
                name);
    return false;
}

/* GIMP makes the copy, so no pixel is transferred. The channel belongs to the scratch image of `lines`. */
static GimpItem *copy_to_channel(GimpDrawable *lines, GError **error)
{
    GimpImage *scratch = gimp_item_get_image(GIMP_ITEM(lines));
    GeglRectangle bounds = bp_drawable_get_bounds(lines);

    gimp_image_resize_to_layers(scratch);
    GimpChannel *channel = gimp_channel_new_from_component(scratch, GIMP_CHANNEL_GRAY, "");
    if (!channel)
        bp_set_pdb_error(error);
    gimp_layer_set_offsets(GIMP_LAYER(lines), bounds.x, bounds.y);
    return GIMP_ITEM(channel);
}

static GimpItem *new_channel(GimpImage *image, const BpCoverage *coverage, GError **error)
{
    g_autoptr(GeglColor) black = bp_colour_new_from_rgb(0);
    GimpChannel *channel = gimp_channel_new(image, "", gimp_drawable_get_width(coverage->lines),
                                            gimp_drawable_get_height(coverage->lines), 100, black);
    if (!channel) {
        bp_set_pdb_error(error);
        return nullptr;
    }
    g_autoptr(GeglBuffer) buffer = gimp_drawable_get_buffer(GIMP_DRAWABLE(channel));
    bp_coverage_write(coverage, buffer);
    return GIMP_ITEM(channel);
}

static BpTrace *trace_coverage(const BpCoverage *coverage, double tolerance, GError **error)
{
    BpImage shape = {gimp_drawable_get_width(coverage->lines), gimp_drawable_get_height(coverage->lines), 1};
    g_autoptr(BpImage) lines = bp_image_new(&shape, error);
    if (!lines)
        return nullptr;

    g_autoptr(GeglBuffer) view = gegl_buffer_linear_new_from_data(lines->pixels, babl_format("Y u8"),
                                                                  GEGL_RECTANGLE(0, 0, shape.width, shape.height),
                                                                  shape.width, nullptr, nullptr);
    bp_coverage_write(coverage, view);
    return bp_trace_lines(lines, tolerance);
}

/* GIMP's strokes are Bézier curves. With both handles on each anchor, their segments are straight. */
static void add_stroke(GimpPath *path, const BpTrace *trace, BpStroke stroke, BpVertex offset)
{
    const BpVertex *vertices = &g_array_index(trace->vertices, BpVertex, stroke.first);
    size_t point_count = 3 * (size_t)stroke.count;
    g_autofree double *coordinates = g_new(double, 2 * point_count);

    for (size_t i = 0; i < point_count; i++) {
        BpVertex anchor = vertices[i / 3];
        coordinates[2 * i] = offset.x + anchor.x + 0.5;
        coordinates[2 * i + 1] = offset.y + anchor.y + 0.5;
    }
    gimp_path_stroke_new_from_points(path, GIMP_PATH_STROKE_TYPE_BEZIER, 2 * point_count, coordinates,
                                     stroke.is_closed);
}

static bool check_size(const BpTrace *trace, GError **error)
{
    if (trace->strokes->len > MAX_STROKE_COUNT)
        g_set_error(error, BP_ERROR, BP_ERROR_OUTPUT,
                    _("These lines make %u strokes, and a path may have %d: drop short ones with min-length"),
                    trace->strokes->len, MAX_STROKE_COUNT);
    else if (trace->vertices->len > MAX_ANCHOR_COUNT)
        g_set_error(error, BP_ERROR, BP_ERROR_OUTPUT,
                    _("These lines need %u anchors, and a path may have %d: raise tolerance or min-length"),
                    trace->vertices->len, MAX_ANCHOR_COUNT);
    else
        return true;
    return false;
}

static GimpItem *new_path(GimpImage *image, const BpCoverage *coverage, double tolerance,
                          const BpProgressCallback *progress_callback, GError **error)
{
    g_autoptr(BpTrace) trace = trace_coverage(coverage, tolerance, error);
    if (!trace || !check_size(trace, error))
        return nullptr;

    GimpPath *path = gimp_path_new(image, "");
    BpVertex offset;
    gimp_drawable_get_offsets(coverage->source, &offset.x, &offset.y);
    for (guint i = 0; i < trace->strokes->len; i++) {
        add_stroke(path, trace, g_array_index(trace->strokes, BpStroke, i), offset);
        if ((i + 1) % STROKES_PER_PROGRESS_UPDATE == 0 &&
            !bp_update_progress(progress_callback, (double)i / trace->strokes->len, error)) {
            gimp_item_delete(GIMP_ITEM(path));
            return nullptr;
        }
    }
    return GIMP_ITEM(path);
}

GimpItem *bp_shape_new(GimpDrawable *lines, GimpDrawable *source, const BpRunRequest *request,
                       const BpProgressCallback *progress_callback, GError **error)
{
    GimpImage *image = gimp_item_get_image(GIMP_ITEM(source));
    if (request->output != BP_OUTPUT_PATHS &&
        (request->settings.filter->makes_selection || gimp_selection_is_empty(image)))
        return copy_to_channel(lines, error);

    /* A white mask leaves what is not selected as it was. */
    BpCoverage coverage = {lines, source, .unselected = request->output == BP_OUTPUT_MASK};
    bp_start_gegl();
    return request->output == BP_OUTPUT_PATHS
               ? new_path(image, &coverage, request->tolerance, progress_callback, error)
               : new_channel(image, &coverage, error);
}

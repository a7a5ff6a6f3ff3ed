#include "plugin/procedures/analyse.h"

#include "plugin/procedures/inputs.h"
#include "plugin/procedures/maps.h"
#include "plugin/procedures/progress.h"
#include "plugin/procedures/pyramid.h"
#include "plugin/procedures/shapes.h"
#include "plugin/procedures/sources.h"
#include "plugin/procedures/worker.h"

#include <glib/gi18n-lib.h>

typedef struct {
    const BpSettings *settings;
    const BpInputs *inputs;
} AnalysisContext;

static void *run_analysis(void *data, const BpProgressCallback *progress_callback, GError **error)
{
    const AnalysisContext *context = data;
    return bp_analyse(context->settings, context->inputs, progress_callback, error);
}

static void *copy_string(const void *text, void *)
{
    return g_strdup(text);
}

static void collect_input_paths(BpPendingResult *pending, const BpInputs *inputs)
{
    for (int i = -1; i < BP_MAX_PARAMS; i++) {
        const BpScene *scene = i < 0 ? inputs->source : inputs->scenes[i];
        for (int band = 0; scene && band < bp_scene_get_band_count(scene); band++) {
            const char *path = bp_scene_get_band(scene, band)->path;
            if (path && !g_ptr_array_find_with_equal_func(pending->input_paths, path, g_str_equal, nullptr))
                g_ptr_array_add(pending->input_paths, g_strdup(path));
        }
    }
}

static void init_scratch_image(BpPendingResult *pending, const BpScene *source)
{
    const GPtrArray *maps = pending->analysis_results->maps;
    GimpImage *image = bp_pending_result_get_source_image(pending);
    BpImage shape = bp_maps_get_shape(maps);

    bool is_layers = pending->request.output == BP_OUTPUT_LAYER;
    const BpScene *frame = ((BpMap *)maps->pdata[0])->scene;
    pending->is_reduced = frame->width != source->width || frame->height != source->height;
    pending->needs_new_image = is_layers && (pending->is_reduced || !bp_maps_fit_drawable(maps, pending->source));
    if (is_layers && !pending->needs_new_image) {
        bp_scratch_image_init_like(&pending->result, image);
        return;
    }
    if (pending->is_reduced)
        bp_scratch_image_init(&pending->result, frame->width, frame->height, &shape);
    else
        bp_scratch_image_init(&pending->result, gimp_image_get_width(image), gimp_image_get_height(image), &shape);
}

/* The map of a colour image is a colour image too. Bands named like the source's get the map's title as a
 * prefix. */
static void inherit_from_source(const BpMap *map, const BpScene *source)
{
    map->scene->is_colour = source->is_colour;
    for (int i = 0; i < bp_scene_get_band_count(source); i++) {
        BpBand *band = bp_scene_get_band(map->scene, i);
        g_autofree char *name = bp_format_layer_name(map->title, band->name);
        if (g_str_equal(band->name, bp_scene_get_band(source, i)->name))
            g_set_str(&band->name, name);
    }
}

static bool add_map_layers(BpPendingResult *pending, const BpDrawableInputs *drawable_inputs,
                           const BpProgressCallback *progress_callback, GError **error)
{
    const GPtrArray *maps = pending->analysis_results->maps;
    GeglRectangle bounds = pending->is_reduced ? (GeglRectangle){0} : drawable_inputs->frame;
    BpMapOrigin origin = {drawable_inputs->name, bounds.x, bounds.y,
                          pending->is_reduced ? (BpLocation){} : drawable_inputs->location};
    pending->canvas_location = bp_location_translate(&origin.location, -bounds.x, -bounds.y);
    if (!bp_maps_are_pyramid(maps))
        return bp_maps_add_layers(&pending->result, maps, &origin, progress_callback, error);

    g_autofree char *name = bp_format_layer_name(_(pending->request.settings.filter->title), origin.name);
    return bp_pyramid_add_layers(&pending->result, maps, name, &origin, progress_callback, error);
}

static bool add_result_layers(BpPendingResult *pending, const BpDrawableInputs *drawable_inputs,
                              const BpProgressCallback *progress_callback, GError **error)
{
    const BpScene *source = drawable_inputs->inputs.source;
    GPtrArray *maps = pending->analysis_results->maps;
    const BpMap *main_map = maps->pdata[0];

    if (main_map->kind == BP_MAP_MEASUREMENTS &&
        bp_scene_get_band_count(main_map->scene) == bp_scene_get_band_count(source))
        inherit_from_source(main_map, source);
    pending->has_raw_values = main_map->kind == BP_MAP_LABELS;
    pending->main_layer_count = bp_map_count_layers(main_map);

    init_scratch_image(pending, source);
    bool succeeded = add_map_layers(pending, drawable_inputs, progress_callback, error);
    g_ptr_array_set_size(maps, 0);
    return succeeded;
}

/* Masked pixels are nodata, and so belong to no region. */
static void prefix_mask_error(GimpDrawable *source, GError **error)
{
    g_autofree char *name = gimp_item_get_name(GIMP_ITEM(source));
    if (bp_get_mask_effect(source) != BP_MASK_HIDES_NOTHING)
        g_prefix_error(error, _("The layer mask of “%s” hides part of the selection. "), name);
}

BpPendingResult *bp_analyse_drawables(GimpDrawable **drawables, const BpRunRequest *request,
                                      const BpProgressCallback *progress_callback, GError **error)
{
    g_auto(BpDrawableInputs) drawable_inputs = {0};

    bp_start_gegl();
    if (!bp_drawable_inputs_read(&drawable_inputs, drawables, request, BP_PROGRESS_RANGE(progress_callback, 0, .3),
                                 error))
        return nullptr;

    g_autoptr(BpPendingResult) pending = bp_pending_result_new(drawable_inputs.top, request);
    pending->analysis_results =
        bp_worker_run(run_analysis, &(AnalysisContext){&pending->request.settings, &drawable_inputs.inputs},
                      BP_PROGRESS_RANGE(progress_callback, .3, .6), error);
    if (!pending->analysis_results && request->settings.filter->makes_selection)
        prefix_mask_error(drawable_inputs.top, error);
    if (!pending->analysis_results ||
        !add_result_layers(pending, &drawable_inputs, BP_PROGRESS_RANGE(progress_callback, .6, 1), error))
        return nullptr;

    if (request->output == BP_OUTPUT_SELECTION) {
        pending->shape = bp_shape_new(GIMP_DRAWABLE(pending->result.layer), drawable_inputs.top, request,
                                      progress_callback, error);
        if (!pending->shape)
            return nullptr;
        gimp_layer_set_opacity(pending->result.layer, 60); /* so that the image shows through its preview */
    }
    collect_input_paths(pending, &drawable_inputs.inputs);
    g_ptr_array_extend(pending->analysis_results->warnings, drawable_inputs.inputs.source->warnings, copy_string,
                       nullptr);
    pending->stats = pending->analysis_results->stats;
    bp_notify_once(pending->stats.warning);
    return g_steal_pointer(&pending);
}

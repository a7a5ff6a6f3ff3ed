#include "plugin/procedures/inputs.h"

#include "io/geo.h"
#include "plugin/procedures/bands.h"
#include "plugin/procedures/class-layers.h"
#include "plugin/procedures/inspector.h"
#include "plugin/procedures/progress.h"
#include "plugin/procedures/render.h"
#include "plugin/procedures/sources.h"
#include "plugin/procedures/worker.h"
#include "ui/layers.h"

#include <glib/gi18n-lib.h>

void bp_drawable_inputs_clear(BpDrawableInputs *drawable_inputs)
{
    BpInputs *inputs = &drawable_inputs->inputs;

    g_clear_pointer((BpScene **)&inputs->source, bp_scene_free);
    for (int i = 0; i < BP_MAX_PARAMS; i++)
        g_clear_pointer((BpScene **)&inputs->scenes[i], bp_scene_free);
    g_clear_pointer((BpImage **)&inputs->selection, bp_image_free);
    g_clear_pointer((BpImage **)&inputs->image, bp_image_free);
    g_clear_pointer(&drawable_inputs->name, g_free);
}

static void set_location(BpScene *scene, const BpLocation *location)
{
    g_free(scene->georeference.crs);
    scene->georeference = bp_location_to_georeference(location);
    if (location->is_lost)
        g_ptr_array_add(
            scene->warnings,
            g_strdup(_("The georeference no longer holds, and is left out: the pixels were rotated, warped, "
                       "or changed too much to be located.")));
}

BpScene *bp_read_source_scene(GimpDrawable **drawables, BpLocation *location,
                              const BpProgressCallback *progress_callback, GError **error)
{
    if (!bp_check_bands(drawables, error))
        return nullptr;

    BpCrop crop = {bp_drawable_get_bounds(*drawables), 1};
    BpScene *scene = bp_read_bands(drawables, &crop, location, progress_callback, error);
    if (scene)
        set_location(scene, location);
    return scene;
}

static void *read_file(void *path, const BpProgressCallback *progress_callback, GError **error)
{
    return bp_geo_read(path, progress_callback, error);
}

BpScene *bp_read_scene_file(const char *path, const BpProgressCallback *progress_callback, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, nullptr);
    return bp_worker_run(read_file, absolute, progress_callback, error);
}

static bool check_file_size(const char *path, GeglRectangle canvas, GError **error)
{
    g_autoptr(BpScene) header = bp_geo_read_header(path, error);
    if (!header || (header->width == canvas.width && header->height == canvas.height))
        return header != nullptr;

    g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("“file” is %dx%d pixels, and the image is %dx%d"), header->width,
                header->height, canvas.width, canvas.height);
    return false;
}

static bool read_source_file(BpDrawableInputs *drawable_inputs, GimpImage *image, const char *path,
                             const BpProgressCallback *progress_callback, GError **error)
{
    GeglRectangle canvas = bp_get_canvas_bounds(image);
    BpScene *scene =
        check_file_size(path, canvas, error) ? bp_read_scene_file(path, progress_callback, error) : nullptr;
    if (!scene)
        return false;

    *drawable_inputs = (BpDrawableInputs){{scene},
                                          GIMP_DRAWABLE(gimp_image_get_selection(image)),
                                          canvas,
                                          g_filename_display_basename(path),
                                          bp_location_from_georeference(&scene->georeference)};
    g_auto(BpInspector) inspector = {};
    BpLocation canvas_location = bp_inspect_canvas(&inspector, image);
    if (bp_location_conflicts(&drawable_inputs->location, &canvas_location, canvas.width, canvas.height)) {
        g_autofree char *image_name = gimp_image_get_name(image);
        return bp_set_location_error(error, drawable_inputs->name, &drawable_inputs->location, image_name,
                                     &canvas_location);
    }
    if (!bp_location_is_known(&drawable_inputs->location)) {
        drawable_inputs->location = canvas_location;
        set_location(scene, &canvas_location);
    }
    return true;
}

static bool is_label_layer(GimpItem *item, const BpSettings *settings)
{
    for (; item; item = gimp_item_get_parent(item))
        for (const BpParam *const *param = settings->filter->params; *param; param++)
            if ((*param)->type == BP_PARAM_LABELS &&
                GIMP_ITEM(bp_drawable_from_id_string(bp_settings_get_text(settings, *param))) == item)
                return true;
    return false;
}

/* Label layers are skipped, because a layer is still selected after the user has painted a class on it. */
static bool read_source_layers(BpDrawableInputs *drawable_inputs, GimpDrawable **drawables,
                               const BpSettings *settings, const BpProgressCallback *progress_callback,
                               GError **error)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new_null_terminated(1, nullptr, true);
    for (GimpDrawable **drawable = drawables; *drawable; drawable++)
        if (!is_label_layer(GIMP_ITEM(*drawable), settings))
            g_ptr_array_add(list, *drawable);
    if (list->len == 0) {
        g_autofree char *name = gimp_item_get_name(GIMP_ITEM(*drawables));
        g_set_error(error, BP_ERROR, BP_ERROR_SETTING,
                    _("“%s” only marks classes: select the layers that hold the picture or its bands"), name);
        return false;
    }

    GimpDrawable **bands = (GimpDrawable **)list->pdata;
    if (!bp_check_source(*bands, error) || !(drawable_inputs->inputs.source = bp_read_source_scene(
                                                 bands, &drawable_inputs->location, progress_callback, error)))
        return false;
    drawable_inputs->frame = bp_drawable_get_bounds(*bands);
    drawable_inputs->name = list->len == 1 ? gimp_item_get_name(GIMP_ITEM(*bands)) : nullptr;
    bp_sort_top_first(bands);
    drawable_inputs->top = *bands;
    return true;
}

static bool read_source_image(BpDrawableInputs *drawable_inputs, GimpDrawable *drawable, const BpSettings *settings,
                              GError **error)
{
    GeglRectangle frame = bp_drawable_get_bounds(drawable);
    *drawable_inputs = (BpDrawableInputs){
        {bp_scene_new(frame.width, frame.height)}, drawable, frame, gimp_item_get_name(GIMP_ITEM(drawable))};
    if (!bp_check_source(drawable, error))
        return false;
    if (!settings->filter->makes_selection) {
        g_auto(BpInspector) inspector = {};
        g_auto(BpLayerState) state = bp_inspect_layer(&inspector, drawable);
        drawable_inputs->location = state.location;
    }
    drawable_inputs->inputs.image =
        bp_read_drawable_image(drawable, settings->filter->get_value_kind(settings), error);
    return drawable_inputs->inputs.image != nullptr;
}

/* The canvas region to read from `drawable`. Painted labels, which are seldom as large as the source, are aligned
 * by canvas position, as is a layer from which the source was cropped. Anything else is read whole, so that the
 * filter can report a size mismatch. */
static GeglRectangle choose_frame(GimpDrawable *drawable, bool is_painted, const BpDrawableInputs *drawable_inputs)
{
    GimpImage *item_image = gimp_item_get_image(GIMP_ITEM(drawable));
    GeglRectangle bounds = bp_drawable_get_bounds(drawable), canvas = bp_get_canvas_bounds(item_image),
                  frame = drawable_inputs->frame;
    GimpImage *image = gimp_item_get_image(GIMP_ITEM(drawable_inputs->top));

    if (bp_are_same_size(bounds, frame))
        return item_image == image ? frame : bounds;
    if (!bp_are_same_size(canvas, bp_get_canvas_bounds(image)))
        return is_painted ? canvas : bounds;
    return is_painted || (gegl_rectangle_contains(&bounds, &frame) && gegl_rectangle_contains(&canvas, &bounds))
               ? frame
               : bounds;
}

/* Fails if `drawable` and the source have the same size and conflicting georeferences. */
static BpScene *read_aligned_bands(GimpDrawable *drawable, const BpCrop *crop,
                                   const BpDrawableInputs *drawable_inputs,
                                   const BpProgressCallback *progress_callback, GError **error)
{
    BpLocation location;
    g_autoptr(BpScene) scene =
        bp_read_bands((GimpDrawable *[]){drawable, nullptr}, crop, &location, progress_callback, error);
    if (!scene || !bp_are_same_size(crop->frame, drawable_inputs->frame) ||
        !bp_location_conflicts(&drawable_inputs->location, &location, scene->width, scene->height))
        return g_steal_pointer(&scene);

    g_autofree char *name = gimp_item_get_name(GIMP_ITEM(drawable));
    g_autofree char *source_name = gimp_item_get_name(GIMP_ITEM(drawable_inputs->top));
    bp_set_location_error(error, name, &location, source_name, &drawable_inputs->location);
    return nullptr;
}

static BpScene *read_param_scene(const BpParam *param, GimpDrawable *drawable,
                                 const BpDrawableInputs *drawable_inputs,
                                 const BpProgressCallback *progress_callback, GError **error)
{
    if (!bp_check_drawable(drawable, error))
        return nullptr;

    bool is_labels = param->type == BP_PARAM_LABELS;
    BpCrop crop = {choose_frame(drawable, is_labels && gimp_drawable_has_alpha(drawable), drawable_inputs),
                   is_labels ? BP_HALF_OPAQUE : 1, is_labels, .ignores_canvas = true};
    if (!is_labels || !GIMP_IS_GROUP_LAYER(drawable))
        return read_aligned_bands(drawable, &crop, drawable_inputs, progress_callback, error);

    g_autoptr(BpScene) classes = bp_read_class_layers(drawable, &crop.frame, progress_callback, error);
    return classes && bp_apply_group_mask(classes, drawable, &crop, progress_callback, error)
               ? g_steal_pointer(&classes)
               : nullptr;
}

static bool read_param_scenes(BpDrawableInputs *drawable_inputs, const BpSettings *settings,
                              const BpProgressCallback *progress_callback, GError **error)
{
    for (int i = 0; settings->filter->params[i]; i++) {
        const BpParam *param = settings->filter->params[i];
        if (!bp_param_is_image(param) || !bp_settings_is_set(settings, param) ||
            (param->is_enabled && !param->is_enabled(settings)))
            continue;
        drawable_inputs->inputs.scenes[i] =
            read_param_scene(param, bp_drawable_from_id_string(settings->texts[i]), drawable_inputs,
                             BP_PROGRESS_STEP(progress_callback, i, BP_MAX_PARAMS), error);
        if (!drawable_inputs->inputs.scenes[i])
            return false;
    }
    return true;
}

bool bp_drawable_inputs_read(BpDrawableInputs *drawable_inputs, GimpDrawable **drawables,
                             const BpRunRequest *request, const BpProgressCallback *progress_callback,
                             GError **error)
{
    const BpProgressCallback *source_progress = BP_PROGRESS_RANGE(progress_callback, 0, .7);
    if (!bp_check_drawable(*drawables, error))
        return false;

    GimpImage *image = gimp_item_get_image(GIMP_ITEM(*drawables));
    if (!(!bp_filter_takes_bands(request->settings.filter)
              ? read_source_image(drawable_inputs, *drawables, &request->settings, error)
          : *request->file
              ? read_source_file(drawable_inputs, image, request->file, source_progress, error)
              : read_source_layers(drawable_inputs, drawables, &request->settings, source_progress, error)) ||
        !read_param_scenes(drawable_inputs, &request->settings, BP_PROGRESS_RANGE(progress_callback, .7, .9),
                           error))
        return false;
    return gimp_selection_is_empty(image) ||
           (drawable_inputs->inputs.selection = bp_read_selection(
                image, &drawable_inputs->frame, BP_PROGRESS_RANGE(progress_callback, .9, 1), error));
}

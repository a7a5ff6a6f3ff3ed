#include "plugin/procedures/commit.h"

#include "plugin/formats.h"
#include "plugin/procedures/georeference.h"
#include "plugin/procedures/layer-filter.h"
#include "plugin/procedures/layer-metadata.h"
#include "plugin/procedures/remote.h"
#include "plugin/procedures/sources.h"
#include "plugin/procedures/stretch.h"
#include "ui/config.h"

#include <glib/gi18n-lib.h>

/* A channel is not in the layer stack, so its result goes on top. */
static bool insert_above(GimpImage *image, GimpLayer *layer, GimpDrawable *source)
{
    if (GIMP_IS_LAYER_MASK(source))
        source = GIMP_DRAWABLE(gimp_layer_from_mask(GIMP_LAYER_MASK(source)));
    if (!GIMP_IS_LAYER(source))
        return gimp_image_insert_layer(image, layer, nullptr, 0);

    return gimp_image_insert_layer(image, layer, GIMP_LAYER(gimp_item_get_parent(GIMP_ITEM(source))),
                                   gimp_image_get_item_position(image, GIMP_ITEM(source)));
}

static bool add_mask(GimpLayer *layer, GimpLayerMask *mask)
{
    return gimp_layer_add_mask(layer, mask) && gimp_layer_set_edit_mask(layer, false);
}

static void copy_name(GimpLayer *from, GimpItem *to)
{
    g_autofree char *name = gimp_item_get_name(GIMP_ITEM(from));
    gimp_item_set_name(to, name);
}

/* Inserts a copy of `pixels` with the name and offsets of `scratch_layer`. Tiles are shared, so no pixel is
 * copied. */
static GimpLayer *insert_copy(GimpLayer *pixels, GimpLayer *scratch_layer, const BpPendingResult *pending,
                              GError **error)
{
    GimpImage *image = bp_pending_result_get_source_image(pending);
    GimpLayer *layer = gimp_layer_new_from_drawable(GIMP_DRAWABLE(pixels), image);
    GeglRectangle bounds = bp_drawable_get_bounds(GIMP_DRAWABLE(scratch_layer));

    if (layer) {
        copy_name(scratch_layer, GIMP_ITEM(layer));
        gimp_layer_set_offsets(layer, bounds.x, bounds.y);
    }
    if (!layer || !insert_above(image, layer, pending->below)) {
        bp_set_pdb_error(error);
        return nullptr;
    }
    if (bp_pending_result_is_masked(pending))
        add_mask(layer, gimp_layer_create_mask(layer, GIMP_ADD_MASK_SELECTION));
    return layer;
}

static void append_live_filter(GimpLayer *layer, const BpSettings *settings)
{
    g_autofree char *operation = g_strconcat("bipole:", settings->filter->name, NULL);
    GimpDrawableFilter *filter = gimp_drawable_filter_new(GIMP_DRAWABLE(layer), operation, nullptr);

    bp_config_set_settings(G_OBJECT(gimp_drawable_filter_get_config(filter)), settings);
    gimp_drawable_append_filter(GIMP_DRAWABLE(layer), filter);
}

/* Filters are added in the scratch image: one that is added under a selection never gets the pixels outside it. */
static GimpLayer *insert_editable(const BpPendingResult *pending, GError **error)
{
    const BpSettings *settings = &pending->request.settings;
    GimpLayer *result = pending->result.layer;
    g_auto(BpScratchImage) source = {0};
    if (!bp_scratch_image_init_flattened(&source, pending->source, settings->filter->get_value_kind(settings),
                                         error))
        return nullptr;

    append_live_filter(source.layer, settings);
    bp_layer_metadata_copy(GIMP_DRAWABLE(result), GIMP_DRAWABLE(source.layer));
    bp_stretch_copy(GIMP_DRAWABLE(result), GIMP_DRAWABLE(source.layer));
    bp_store_result_record(pending, source.layer, result);
    return insert_copy(source.layer, result, pending, error);
}

static GimpItem *add_to_selection(const BpPendingResult *pending)
{
    GimpChannel *selection = GIMP_CHANNEL(gimp_image_get_selection(bp_pending_result_get_source_image(pending)));
    int x, y;

    gimp_drawable_get_offsets(pending->source, &x, &y);
    return gimp_channel_combine_masks(selection, GIMP_CHANNEL(pending->shape), GIMP_CHANNEL_OP_ADD, x, y)
               ? GIMP_ITEM(selection)
               : nullptr;
}

static GimpItem *mask_source(const BpPendingResult *pending)
{
    GimpLayer *source = GIMP_LAYER(pending->source);
    GimpLayerMask *mask = gimp_layer_create_mask(source, GIMP_ADD_MASK_BLACK);

    return mask &&
                   gimp_channel_combine_masks(GIMP_CHANNEL(mask), GIMP_CHANNEL(pending->shape), GIMP_CHANNEL_OP_ADD,
                                              0, 0) &&
                   add_mask(source, mask)
               ? GIMP_ITEM(mask)
               : nullptr;
}

static GimpItem *insert_path(const BpPendingResult *pending)
{
    GimpPath *path = gimp_path_copy(GIMP_PATH(pending->shape));

    copy_name(pending->result.layer, GIMP_ITEM(path));
    gimp_item_set_visible(GIMP_ITEM(path), true);
    return gimp_image_insert_path(bp_pending_result_get_source_image(pending), path, nullptr, 0) ? GIMP_ITEM(path)
                                                                                                 : nullptr;
}

static bool append_item(GPtrArray *items, void *item)
{
    if (item)
        g_ptr_array_add(items, item);
    return item != nullptr;
}

/* Each layer is inserted directly above the source, which preserves their order in the scratch image. */
static bool insert_layers(const BpPendingResult *pending, GPtrArray *items, GError **error)
{
    g_autofree GimpLayer **scratch_layer = gimp_image_get_layers(pending->result.image);

    for (GimpLayer **layer = scratch_layer; *layer; layer++) {
        bp_store_result_record(pending, *layer, *layer);
        if (!append_item(items, insert_copy(*layer, *layer, pending, error)))
            return false;
    }
    return true;
}

bool bp_commit_result(const BpPendingResult *pending, bool editable, GPtrArray *items, GError **error)
{
    BpOutputMode output = pending->request.output;
    if (output == BP_OUTPUT_LAYER)
        return editable ? append_item(items, insert_editable(pending, error))
                        : insert_layers(pending, items, error);

    return append_item(items, output == BP_OUTPUT_SELECTION ? add_to_selection(pending)
                              : output == BP_OUTPUT_MASK    ? mask_source(pending)
                                                            : insert_path(pending)) ||
           bp_set_pdb_error(error);
}

/* Inserts a flattened rendition of `layer`, for an image that cannot hold the layer itself. */
static GimpLayer *insert_flattened_preview(const BpPendingResult *pending, GimpLayer *layer)
{
    g_auto(BpScratchImage) flattened = {0};
    if (!bp_scratch_image_init_flattened(&flattened, GIMP_DRAWABLE(layer), BP_VALUES_PERCEPTUAL, nullptr))
        return nullptr;

    if (pending->has_raw_values)
        gimp_drawable_merge_new_filter(GIMP_DRAWABLE(flattened.layer), "gegl:stretch-contrast", nullptr,
                                       GIMP_LAYER_MODE_REPLACE, 1, "perceptual", true, NULL);
    if (!pending->is_reduced)
        return insert_copy(flattened.layer, layer, pending, nullptr);

    GeglRectangle bounds = bp_drawable_get_bounds(pending->source);
    gimp_layer_scale(flattened.layer, bounds.width, bounds.height, false);
    gimp_layer_set_offsets(flattened.layer, bounds.x, bounds.y);
    copy_name(layer, GIMP_ITEM(flattened.layer));
    return insert_copy(flattened.layer, flattened.layer, pending, nullptr);
}

void bp_insert_preview(const BpPendingResult *pending, GPtrArray *items)
{
    GimpLayer *top = pending->result.layer;

    if (pending->preview.layer || pending->needs_new_image || GIMP_IS_GROUP_LAYER(top))
        append_item(items,
                    insert_flattened_preview(pending, pending->preview.layer ? pending->preview.layer : top));
    /* The selection is previewed as a layer: the user may change it meanwhile, so it could not be restored. */
    else if (pending->request.output == BP_OUTPUT_LAYER || pending->request.output == BP_OUTPUT_SELECTION)
        append_item(items, insert_copy(top, top, pending, nullptr));
    else
        bp_commit_result(pending, false, items, nullptr);
}

/* GIMP makes masks only from a selection in the layer's own image. */
static void add_mask_from_selection(GimpImage *image, GimpLayer *layer)
{
    GimpLayerMask *mask = gimp_layer_create_mask(layer, GIMP_ADD_MASK_BLACK);
    add_mask(layer, mask);

    bp_start_gegl();
    g_autoptr(GeglBuffer) from = gimp_drawable_get_buffer(GIMP_DRAWABLE(gimp_image_get_selection(image)));
    g_autoptr(GeglBuffer) to = gimp_drawable_get_buffer(GIMP_DRAWABLE(mask));
    GeglRectangle area = *gegl_buffer_get_extent(to);
    gimp_drawable_get_offsets(GIMP_DRAWABLE(layer), &area.x, &area.y);
    gegl_buffer_copy(from, &area, GEGL_ABYSS_NONE, to, gegl_buffer_get_extent(to));
}

static void write_georeference(const BpPendingResult *pending)
{
    const BpSettings *settings = &pending->request.settings;
    const BpLocation *canvas = &pending->canvas_location;
    bool drops_georeference =
        settings->filter->get_result_info && settings->filter->get_result_info(settings).drops_georeference;

    if (bp_location_is_known(canvas))
        bp_georeference_write(pending->result.image, canvas);
    if (!bp_location_has_transform(canvas) && !canvas->is_lost && !drops_georeference && !pending->is_reduced)
        bp_georeference_copy_opaque(bp_pending_result_get_source_image(pending), pending->result.image);
}

void bp_commit_result_as_image(BpPendingResult *pending, GPtrArray *items)
{
    GimpImage *original = bp_pending_result_get_source_image(pending);
    GimpImage *image = pending->result.image;
    g_autofree GimpLayer **layers = gimp_image_get_layers(image);
    double x_resolution, y_resolution;

    for (GimpLayer **layer = layers; *layer; layer++) {
        if (bp_pending_result_is_masked(pending))
            add_mask_from_selection(original, *layer);
        bp_store_result_record(pending, *layer, *layer);
        g_ptr_array_add(items, *layer);
    }

    gimp_image_get_resolution(original, &x_resolution, &y_resolution);
    gimp_image_set_resolution(image, x_resolution, y_resolution);
    write_georeference(pending);
    bp_scratch_image_steal(&pending->result, pending->main_layer_count);
}

bool bp_check_editable(GimpDrawable *source, const BpRunRequest *request, GError **error)
{
    if (request->settings.filter->analyse) {
        g_set_error(error, BP_ERROR, BP_ERROR_SETTING, _("%s has no live filter, so it cannot be kept editable"),
                    _(request->settings.filter->title));
        return false;
    }

    BpResultInfo result = request->settings.filter->get_result_info(&request->settings);
    GimpImageBaseType type = gimp_image_get_base_type(gimp_item_get_image(GIMP_ITEM(source)));
    const char *reason = nullptr;

    if (request->output != BP_OUTPUT_LAYER)
        reason = _("A selection, a mask or a path cannot be kept editable");
    else if (bp_result_is_raw(result.kind))
        reason = _("A result of plain numbers cannot be kept editable, since it may outgrow the layer");
    else if (result.adds_colour && type == GIMP_GRAY)
        reason = _("Coloured lines cannot be kept editable in a grey image");
    else if (type == GIMP_INDEXED)
        reason = _("A filter cannot be kept editable in an indexed image");
    else if (!bp_remote_is_loaded(source))
        reason = _("A filter cannot be kept editable, since GIMP has not loaded Bipole's GEGL operations");

    if (reason)
        g_set_error_literal(error, BP_ERROR, BP_ERROR_SETTING, reason);
    return !reason;
}

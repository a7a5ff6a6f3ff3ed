#include "plugin/procedures/split.h"

#include "engine/double-samples.h"
#include "plugin/buffers.h"
#include "plugin/procedures/bands.h"
#include "plugin/procedures/progress.h"
#include "plugin/procedures/sources.h"

#include <glib/gi18n-lib.h>

#define MAX_LAYER_COUNT 255

typedef struct {
    int left, top, right, bottom;
} BoundingBox;

typedef struct {
    const BpImage *labels, *selection; /* the latter may be nullptr */
    GeglRectangle frame;
    BoundingBox boxes[MAX_LAYER_COUNT + 1]; /* of each region's selected pixels; `right` is 0 if it has none */
} Regions;

static int get_label(const Regions *regions, size_t index)
{
    const BpImage *labels = regions->labels;
    return (int)bp_load_double(labels->pixels, labels->sample, index * bp_image_get_channel_count(labels));
}

static uint8_t get_coverage(const Regions *regions, size_t index)
{
    return regions->selection ? ((const uint8_t *)regions->selection->pixels)[index] : 255;
}

static bool compute_bounding_boxes(Regions *regions, GError **error)
{
    size_t index = 0;
    for (int y = 0; y < regions->frame.height; y++)
        for (int x = 0; x < regions->frame.width; x++, index++) {
            int label = get_label(regions, index);
            if (label > MAX_LAYER_COUNT) {
                g_set_error(error, BP_ERROR, BP_ERROR_OUTPUT,
                            _("There are more than %d regions to make layers of: lower detail, or set regions"),
                            MAX_LAYER_COUNT);
                return false;
            }
            BoundingBox *box = &regions->boxes[label];
            if (get_coverage(regions, index))
                *box = box->right ? (BoundingBox){MIN(box->left, x), box->top, MAX(box->right, x + 1), y + 1}
                                  : (BoundingBox){x, y, x + 1, y + 1};
        }
    return true;
}

static bool add_mask(GimpLayer *layer, const Regions *regions, int label, GError **error)
{
    const BoundingBox box = regions->boxes[label];
    g_autoptr(BpImage) coverage = bp_image_new(&(BpImage){box.right - box.left, box.bottom - box.top, 1}, error);
    if (!coverage)
        return false;
    uint8_t *pixel = coverage->pixels;
    for (size_t y = box.top; y < (size_t)box.bottom; y++)
        for (size_t i = y * regions->frame.width + box.left; i < y * regions->frame.width + box.right; i++)
            *pixel++ = get_label(regions, i) == label ? get_coverage(regions, i) : 0;

    GimpLayerMask *mask = gimp_layer_create_mask(layer, GIMP_ADD_MASK_BLACK);
    if (!mask || !gimp_layer_add_mask(layer, mask) || !gimp_layer_set_edit_mask(layer, false))
        return bp_set_pdb_error(error);
    g_autoptr(GeglBuffer) buffer = gimp_drawable_get_buffer(GIMP_DRAWABLE(mask));
    gegl_buffer_set(buffer, nullptr, 0, babl_format("Y u8"), coverage->pixels, GEGL_AUTO_ROWSTRIDE);
    return true;
}

/* The layer is cropped to its region, so that all layers together need little more memory than the source. */
static bool add_layer(BpPendingResult *pending, GimpLayer *source, const Regions *regions, int label,
                      GError **error)
{
    const BoundingBox box = regions->boxes[label];
    BpScratchImage *scratch = &pending->result;
    GimpLayer *layer = scratch->layer = gimp_layer_new_from_drawable(GIMP_DRAWABLE(source), scratch->image);
    if (!layer || !gimp_image_insert_layer(scratch->image, layer, nullptr, 0) ||
        !gimp_layer_resize(layer, box.right - box.left, box.bottom - box.top, -box.left, -box.top))
        return bp_set_pdb_error(error);

    g_autofree char *kind = g_strdup_printf(_("Region %d"), label);
    g_autofree char *source_name = gimp_item_get_name(GIMP_ITEM(pending->source));
    g_autofree char *name = bp_format_layer_name(kind, source_name);
    gimp_item_set_name(GIMP_ITEM(layer), name);
    gimp_layer_set_offsets(layer, regions->frame.x + box.left, regions->frame.y + box.top);
    return add_mask(layer, regions, label, error);
}

static bool add_layers(BpPendingResult *pending, const Regions *regions,
                       const BpProgressCallback *progress_callback, GError **error)
{
    g_auto(BpScratchImage) source = {0};
    if (!bp_scratch_image_init_flattened(&source, pending->source, BP_VALUES_PERCEPTUAL, error))
        return false;
    bp_scratch_image_init_like(&pending->result, bp_pending_result_get_source_image(pending));
    for (int label = MAX_LAYER_COUNT; label > 0; label--)
        if (regions->boxes[label].right &&
            (!bp_update_progress(progress_callback, 1 - (double)label / MAX_LAYER_COUNT, error) ||
             !add_layer(pending, source.layer, regions, label, error)))
            return false;
    if (!pending->result.layer)
        g_set_error_literal(error, BP_ERROR, BP_ERROR_INPUT, _("There is no region: all these pixels are missing"));
    return pending->result.layer != nullptr;
}

bool bp_split_into_layers(BpPendingResult *pending, const BpProgressCallback *progress_callback, GError **error)
{
    GimpImage *image = bp_pending_result_get_source_image(pending);
    Regions regions = {.frame = bp_drawable_get_bounds(pending->source)};
    pending->preview = pending->result;
    pending->result = (BpScratchImage){0};

    bp_start_gegl();
    g_autoptr(GeglBuffer) buffer = gimp_drawable_get_buffer(GIMP_DRAWABLE(pending->preview.layer));
    g_autoptr(BpImage) labels = bp_buffer_read(buffer, gegl_buffer_get_extent(buffer), BP_VALUES_STORED, error);
    g_autoptr(BpImage) selection = nullptr;
    if (!labels || (!gimp_selection_is_empty(image) &&
                    !(selection = bp_read_selection(image, &regions.frame,
                                                    BP_PROGRESS_RANGE(progress_callback, 0, 0), error))))
        return false;
    regions.labels = labels;
    regions.selection = selection;
    return compute_bounding_boxes(&regions, error) && add_layers(pending, &regions, progress_callback, error);
}

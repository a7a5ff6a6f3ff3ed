#include "plugin/procedures/scratch-image.h"

#include "plugin/procedures/exact-copy.h"
#include "plugin/procedures/stretch.h"
#include "ui/parasite.h"

#include <dlfcn.h>
#include <signal.h>

#define OWNER_PARASITE "bipole-stage-owner" /* a parasite with the id of the plug-in's process */

void bp_scratch_image_clear(BpScratchImage *scratch)
{
    g_clear_pointer(&scratch->image, gimp_image_delete);
    scratch->layer = scratch->group = nullptr;
}

static GimpImage *new_canvas(int width, int height, GimpImageBaseType type, GimpPrecision precision)
{
    GimpImage *image = gimp_image_new_with_precision(width, height, type, precision);
    gimp_image_undo_disable(image);
    g_autoptr(GimpParasite) owner = gimp_parasite_new(OWNER_PARASITE, 0, sizeof(pid_t), &(pid_t){getpid()});
    gimp_image_attach_parasite(image, owner);
    return image;
}

void bp_delete_orphaned_scratch_images(void)
{
    g_autofree GimpImage **images = gimp_get_images();
    for (GimpImage **image = images; image && *image; image++) {
        g_autoptr(GimpParasite) owner = gimp_image_get_parasite(*image, OWNER_PARASITE);
        guint32 size = 0;
        const pid_t *pid = owner ? gimp_parasite_get_data(owner, &size) : nullptr;
        if (size == sizeof *pid && kill(*pid, 0) != 0)
            gimp_image_delete(*image);
    }
}

void bp_scratch_image_init_like(BpScratchImage *scratch, GimpImage *prototype)
{
    GimpImageBaseType type = gimp_image_get_base_type(prototype) == GIMP_GRAY ? GIMP_GRAY : GIMP_RGB;

    bp_scratch_image_clear(scratch);
    scratch->image = new_canvas(gimp_image_get_width(prototype), gimp_image_get_height(prototype), type,
                                gimp_image_get_precision(prototype));

    g_autoptr(GimpColorProfile) profile = gimp_image_get_color_profile(prototype);
    if (profile)
        gimp_image_set_color_profile(scratch->image, profile);
}

void bp_scratch_image_init(BpScratchImage *scratch, int width, int height, const BpImage *shape)
{
    /* GIMP exports the stored values of non-linear images unchanged. */
    static const GimpPrecision precisions[] = {
        [BP_U8] = GIMP_PRECISION_U8_NON_LINEAR,
        [BP_U16] = GIMP_PRECISION_U16_NON_LINEAR,
        [BP_U32] = GIMP_PRECISION_U32_NON_LINEAR,
        [BP_F32] = GIMP_PRECISION_FLOAT_NON_LINEAR,
    };

    bp_scratch_image_clear(scratch);
    scratch->image =
        new_canvas(width, height, shape->colours == 1 ? GIMP_GRAY : GIMP_RGB, precisions[shape->sample]);
}

static bool insert_layer(BpScratchImage *scratch, GimpLayer *layer, GError **error)
{
    scratch->layer = layer;
    return (layer && gimp_image_insert_layer(scratch->image, layer, scratch->group, 0)) || bp_set_pdb_error(error);
}

bool bp_scratch_image_add_layer(BpScratchImage *scratch, int width, int height, bool has_alpha, GError **error)
{
    GimpImageType type = gimp_image_get_base_type(scratch->image) == GIMP_GRAY
                             ? (has_alpha ? GIMP_GRAYA_IMAGE : GIMP_GRAY_IMAGE)
                             : (has_alpha ? GIMP_RGBA_IMAGE : GIMP_RGB_IMAGE);
    return insert_layer(
        scratch, gimp_layer_new(scratch->image, nullptr, width, height, type, 100, GIMP_LAYER_MODE_NORMAL), error);
}

bool bp_scratch_image_begin_group(BpScratchImage *scratch, const char *name, GError **error)
{
    if (!insert_layer(scratch, GIMP_LAYER(gimp_group_layer_new(scratch->image, name)), error))
        return false;
    scratch->group = scratch->layer;
    return gimp_item_set_visible(GIMP_ITEM(scratch->group), false) || bp_set_pdb_error(error);
}

void bp_scratch_image_end_group(BpScratchImage *scratch)
{
    scratch->layer = scratch->group;
    scratch->group = GIMP_LAYER(gimp_item_get_parent(GIMP_ITEM(scratch->group)));
    gimp_item_set_expanded(GIMP_ITEM(scratch->layer), false);
}

bool bp_scratch_image_init_blank(BpScratchImage *scratch, GimpDrawable *source, bool has_alpha, GError **error)
{
    bp_scratch_image_init_like(scratch, gimp_item_get_image(GIMP_ITEM(source)));
    return bp_scratch_image_add_layer(scratch, gimp_drawable_get_width(source), gimp_drawable_get_height(source),
                                      has_alpha, error);
}

bool bp_scratch_image_init_blank_with_shape(BpScratchImage *scratch, GimpDrawable *source, const BpImage *shape,
                                            GError **error)
{
    GimpImage *prototype = gimp_item_get_image(GIMP_ITEM(source));

    bp_scratch_image_init(scratch, gimp_image_get_width(prototype), gimp_image_get_height(prototype), shape);
    return bp_scratch_image_add_layer(scratch, gimp_drawable_get_width(source), gimp_drawable_get_height(source),
                                      shape->has_alpha, error);
}

GimpImage *bp_scratch_image_steal(BpScratchImage *scratch, int selected_count)
{
    g_autofree GimpLayer **layers = gimp_image_get_layers(scratch->image);

    layers[selected_count] = nullptr;
    gimp_image_set_selected_layers(scratch->image, (const GimpLayer **)layers);
    gimp_image_detach_parasite(scratch->image, OWNER_PARASITE);
    gimp_image_undo_enable(scratch->image);
    return g_steal_pointer(&scratch->image);
}

bool bp_drawable_is_computed(GimpDrawable *drawable, BpValueKind values)
{
    if (!GIMP_IS_LAYER(drawable))
        return false;

    g_autofree GimpDrawableFilter **filters = gimp_drawable_get_filters(drawable);
    for (int i = 0; filters && filters[i]; i++)
        if (gimp_drawable_filter_get_visible(filters[i]) &&
            (values == BP_VALUES_PERCEPTUAL || !bp_filter_is_stretch(filters[i])))
            return true;
    return GIMP_IS_GROUP_LAYER(drawable);
}

GimpLayerMask *bp_drawable_get_applied_mask(GimpDrawable *drawable)
{
    GimpLayerMask *mask = GIMP_IS_LAYER(drawable) ? gimp_layer_get_mask(GIMP_LAYER(drawable)) : nullptr;
    return mask && gimp_layer_get_apply_mask(GIMP_LAYER(drawable)) ? mask : nullptr;
}

/* A layer's visibility, opacity and blend mode must not affect the flattened copy. */
static void reset_blending(GimpLayer *layer)
{
    gimp_item_set_visible(GIMP_ITEM(layer), true);
    gimp_layer_set_opacity(layer, 100);
    gimp_layer_set_mode(layer, GIMP_LAYER_MODE_NORMAL);
    if (gimp_layer_get_mask(layer))
        gimp_layer_set_show_mask(layer, false);
}

/* Before 3.2.8, GIMP moves a vector layer inside a group twice when the canvas is resized: with the group, and with
 * its path. The type and the function are looked up by name, since a binary built for GIMP 3.0 also runs on 3.2. */
static void rasterize_vector_layers(GimpItem *item)
{
    if (g_str_equal(G_OBJECT_TYPE_NAME(item), "GimpVectorLayer")) {
        gboolean (*rasterize)(GimpItem *) = dlsym(RTLD_DEFAULT, "gimp_rasterizable_rasterize");
        rasterize(item); /* fails only if the layer is rasterized already */
    } else if (GIMP_IS_GROUP_LAYER(item)) {
        g_autofree GimpItem **children = gimp_item_get_children(item);
        for (GimpItem **child = children; child && *child; child++)
            rasterize_vector_layers(*child);
    }
}

bool bp_scratch_image_init_flattened(BpScratchImage *scratch, GimpDrawable *source, BpValueKind values,
                                     GError **error)
{
    if (values == BP_VALUES_STORED && !bp_drawable_is_computed(source, values) &&
        bp_compositing_loses_precision(source))
        return bp_scratch_image_init_blank(scratch, source, true, error) &&
               bp_copy_exactly(source, bp_drawable_get_applied_mask(source), scratch->layer, error);

    int x, y;
    gimp_drawable_get_offsets(source, &x, &y);

    bp_scratch_image_init_like(scratch, gimp_item_get_image(GIMP_ITEM(source)));
    if (!insert_layer(scratch, gimp_layer_new_from_drawable(source, scratch->image), error))
        return false;

    rasterize_vector_layers(GIMP_ITEM(scratch->layer));
    reset_blending(scratch->layer);
    if (values == BP_VALUES_STORED)
        bp_stretch_remove(GIMP_DRAWABLE(scratch->layer));
    gimp_image_resize(scratch->image, gimp_drawable_get_width(source), gimp_drawable_get_height(source), -x, -y);
    return insert_layer(scratch, gimp_layer_new_from_visible(scratch->image, scratch->image, nullptr), error);
}

#include "plugin/procedures/sources.h"

#include "engine/error.h"
#include "plugin/formats.h"
#include "plugin/procedures/scratch-image.h"
#include "ui/layers.h"

#include <glib/gi18n-lib.h>

GeglRectangle bp_drawable_get_bounds(GimpDrawable *drawable)
{
    GeglRectangle bounds = {0, 0, gimp_drawable_get_width(drawable), gimp_drawable_get_height(drawable)};
    gimp_drawable_get_offsets(drawable, &bounds.x, &bounds.y);
    return bounds;
}

GeglRectangle bp_get_canvas_bounds(GimpImage *image)
{
    return (GeglRectangle){0, 0, gimp_image_get_width(image), gimp_image_get_height(image)};
}

/* “Open as Layers” names each layer after its file, and GIMP stores only the image's file. */
char *bp_drawable_find_file(GimpDrawable *drawable)
{
    g_autoptr(GFile) file = gimp_image_get_imported_file(gimp_item_get_image(GIMP_ITEM(drawable)));
    if (!file)
        file = gimp_image_get_xcf_file(gimp_item_get_image(GIMP_ITEM(drawable)));
    if (!file || !g_file_peek_path(file))
        return nullptr;

    g_autofree char *name = gimp_item_get_name(GIMP_ITEM(drawable));
    g_autofree char *directory = g_path_get_dirname(g_file_peek_path(file));
    g_autofree char *sibling_path = g_build_filename(directory, name, NULL);
    return g_file_test(sibling_path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&sibling_path)
                                                             : g_file_get_path(file);
}

bool bp_check_sources(GimpImage *image, GimpDrawable **sources, GError **error)
{
    if (!sources || !*sources)
        return bp_set_error(error, BP_ERROR_SETTING, _("There is no layer to filter"));
    for (; *sources; sources++) {
        if (gimp_item_get_image(GIMP_ITEM(*sources)) != image) {
            g_autofree char *name = gimp_item_get_name(GIMP_ITEM(*sources));
            g_set_error(error, BP_ERROR, BP_ERROR_SETTING, _("“%s” belongs to another image"), name);
            return false;
        }
    }
    return true;
}

bool bp_check_drawable(GimpDrawable *drawable, GError **error)
{
    if (!drawable || !gimp_item_is_valid(GIMP_ITEM(drawable)))
        return bp_set_error(error, BP_ERROR_INPUT, _("A layer that the filter needs no longer exists"));
    if (GIMP_IS_LAYER(drawable) && gimp_layer_is_floating_sel(GIMP_LAYER(drawable)))
        return bp_set_error(error, BP_ERROR_INPUT,
                            _("Anchor the floating selection first, or make it a new layer"));
    return bp_image_check_size(gimp_drawable_get_width(drawable), gimp_drawable_get_height(drawable), error);
}

static bool check_mask(GimpDrawable *source, GError **error)
{
    if (gimp_selection_is_empty(gimp_item_get_image(GIMP_ITEM(source))) ||
        bp_get_mask_effect(source) != BP_MASK_HIDES_ALL)
        return true;

    g_autofree char *name = gimp_item_get_name(GIMP_ITEM(source));
    g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                _("The layer mask of “%s” hides the whole selection: disable the mask, or select another layer"),
                name);
    return false;
}

bool bp_check_source(GimpDrawable *source, GError **error)
{
    GeglRectangle selected;

    if (!bp_check_drawable(source, error))
        return false;
    if (gimp_drawable_mask_intersect(source, &selected.x, &selected.y, &selected.width, &selected.height))
        return check_mask(source, error);
    if (gimp_pdb_get_last_status(gimp_get_pdb()) != GIMP_PDB_SUCCESS)
        return bp_set_pdb_error(error);

    g_autofree char *name = gimp_item_get_name(GIMP_ITEM(source));
    g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("The selection does not touch “%s”"), name);
    return false;
}

BpMaskEffect bp_get_mask_effect(GimpDrawable *source)
{
    GimpLayerMask *mask = bp_drawable_get_applied_mask(source);
    double mean, deviation, median, selected_count, hidden_count, percentile;

    if (!mask || !gimp_drawable_histogram(GIMP_DRAWABLE(mask), GIMP_HISTOGRAM_VALUE, 0, 0, &mean, &deviation,
                                          &median, &selected_count, &hidden_count, &percentile))
        return BP_MASK_HIDES_NOTHING;
    return hidden_count >= selected_count ? BP_MASK_HIDES_ALL
           : hidden_count > 0             ? BP_MASK_HIDES_PART
                                          : BP_MASK_HIDES_NOTHING;
}

bool bp_check_bands(GimpDrawable *const *drawables, GError **error)
{
    for (GimpDrawable *const *drawable = drawables; *drawable; drawable++) {
        if (!bp_check_drawable(*drawable, error))
            return false;
        GeglRectangle bounds = bp_drawable_get_bounds(*drawable), first = bp_drawable_get_bounds(*drawables);
        if (bp_are_same_size(bounds, first))
            continue;

        g_autofree char *name = gimp_item_get_name(GIMP_ITEM(*drawable));
        g_autofree char *first_name = gimp_item_get_name(GIMP_ITEM(*drawables));
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("“%s” is %dx%d pixels, and “%s” is %dx%d"), name,
                    bounds.width, bounds.height, first_name, first.width, first.height);
        return false;
    }
    return true;
}

void bp_warn_about_rounding(GimpDrawable *source, BpValueKind values)
{
    if (gimp_image_get_precision(gimp_item_get_image(GIMP_ITEM(source))) >= GIMP_PRECISION_DOUBLE_LINEAR)
        bp_notify_once(bp_format_describe_loss(gimp_drawable_get_format(source), values));
}

/* `drawable` points to a drawable pointer. Drawables that are not layers sort last. */
static guint get_layer_index(GPtrArray *layers, const void *drawable)
{
    guint index;
    return g_ptr_array_find(layers, *(void *const *)drawable, &index) ? index : layers->len;
}

static int compare_layer_indices(const void *a, const void *b, void *layers)
{
    return (int)get_layer_index(layers, a) - (int)get_layer_index(layers, b);
}

void bp_sort_top_first(GimpDrawable **drawables)
{
    g_autoptr(GPtrArray) layers = bp_list_all_layers(gimp_item_get_image(GIMP_ITEM(*drawables)));
    qsort_r(drawables, gimp_core_object_array_get_length((GObject **)drawables), sizeof *drawables,
            compare_layer_indices, layers);
}

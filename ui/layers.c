#include "ui/layers.h"

static void add_with_children(GPtrArray *layers, GimpItem **items)
{
    for (; items && *items; items++) {
        g_autofree GimpItem **children = GIMP_IS_GROUP_LAYER(*items) ? gimp_item_get_children(*items) : nullptr;
        g_ptr_array_add(layers, *items);
        add_with_children(layers, children);
    }
}

GPtrArray *bp_list_all_layers(GimpImage *image)
{
    g_autofree GimpLayer **top_level = gimp_image_get_layers(image);
    GPtrArray *layers = g_ptr_array_new();

    add_with_children(layers, (GimpItem **)top_level);
    return layers;
}

const char *bp_drawable_to_id_string(GimpDrawable *drawable)
{
    g_autofree char *text = drawable ? g_strdup_printf("%d", gimp_item_get_id(GIMP_ITEM(drawable))) : g_strdup("");
    return g_intern_string(text);
}

GimpDrawable *bp_drawable_from_id_string(const char *text)
{
    int id = (int)g_ascii_strtoll(text, nullptr, 10);
    return id && gimp_item_id_is_drawable(id) ? gimp_drawable_get_by_id(id) : nullptr;
}

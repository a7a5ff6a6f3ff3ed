#include "plugin/procedures/class-layers.h"

#include "filters/common/labels.h"
#include "plugin/procedures/layer-metadata.h"
#include "plugin/procedures/progress.h"

#include <glib/gi18n-lib.h>

/* The maximum difference per channel from a class's colour: the error of dark colours in a linear 8-bit image. */
enum { COLOUR_TOLERANCE = 13 };

static BpScene *new_unlabelled_scene(GimpDrawable *drawable, const GeglRectangle *frame, GError **error)
{
    g_autofree char *name = gimp_item_get_name(GIMP_ITEM(drawable));
    g_autoptr(BpScene) scene = bp_scene_new(frame->width, frame->height);
    BpBand *band = bp_scene_add_band(scene, name, BP_U8, error);
    if (!band)
        return nullptr;

    band->nodata = 0;
    memset(band->image.pixels, 0, bp_image_get_bytes(&band->image));
    return g_steal_pointer(&scene);
}

/* State of the Boyer-Moore majority vote, which finds the majority colour in one pass. */
typedef struct {
    uint8_t *labels, number;
    uint32_t colour;
    gssize vote_count;
} ClassLayer;

static void mark_class(const BpScanRow *row, void *data)
{
    ClassLayer *class = data;
    uint8_t *labels = class->labels + row->start;

    for (int x = 0; x < row->pixels.width; x++) {
        if (row->opacity[x] < BP_HALF_OPAQUE || labels[x])
            continue;
        uint32_t colour = bp_scan_row_get_colour(row, x);
        if (class->vote_count == 0)
            class->colour = colour;
        class->vote_count += colour == class->colour ? 1 : -1;
        labels[x] = class->number;
    }
}

/* Strips the suffix that GIMP adds to make a layer name unique, as in “Water #1”. */
static char *get_class_name(GimpItem *layer)
{
    g_autofree char *name = gimp_item_get_name(layer);
    char *suffix = g_strrstr(name, " #");
    if (!suffix || !g_ascii_string_to_unsigned(suffix + 2, 10, 0, G_MAXINT, nullptr, nullptr))
        return g_steal_pointer(&name);

    g_autofree char *stem = g_strndup(name, suffix - name);
    return gimp_image_get_layer_by_name(gimp_item_get_image(layer), stem) ? g_steal_pointer(&stem)
                                                                          : g_steal_pointer(&name);
}

/* If two differently named classes were painted in one colour, all keep their default colours, to stay distinct. */
static void assign_colours_if_distinct(GArray *classes, const uint32_t *colours)
{
    for (guint i = 0; i < classes->len; i++)
        for (guint j = 0; j < i; j++)
            if (colours[i] == colours[j] &&
                !g_str_equal(bp_classes_get(classes, i)->name, bp_classes_get(classes, j)->name))
                return;
    for (guint i = 0; i < classes->len; i++)
        g_array_index(classes, BpClass, i).colour = colours[i];
}

BpScene *bp_read_class_layers(GimpDrawable *group, const GeglRectangle *frame,
                              const BpProgressCallback *progress_callback, GError **error)
{
    g_autofree GimpItem **layers = gimp_item_get_children(GIMP_ITEM(group));
    int count = (int)gimp_core_object_array_get_length((GObject **)layers);
    if (count == 0 || count > BP_MAX_CLASSES) {
        g_autofree char *name = gimp_item_get_name(GIMP_ITEM(group));
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                    _("The group “%s” has %d layers, and needs a painted one for each of 1 to %d classes"), name,
                    count, BP_MAX_CLASSES);
        return nullptr;
    }

    g_autoptr(BpScene) scene = new_unlabelled_scene(group, frame, error);
    if (!scene)
        return nullptr;

    BpBand *band = bp_scene_get_band(scene, 0);
    uint32_t colours[BP_MAX_CLASSES] = {0};
    for (int i = 0; i < count; i++) {
        ClassLayer class = {band->image.pixels, i + 1};
        if (!bp_scan_rows(GIMP_DRAWABLE(layers[i]), frame, BP_VALUES_PERCEPTUAL, mark_class, &class,
                          BP_PROGRESS_STEP(progress_callback, i, count), error))
            return nullptr;
        g_autofree char *name = get_class_name(layers[i]);
        bp_band_add_default_class(band, class.number);
        g_set_str(&g_array_index(band->classes, BpClass, i).name, name);
        colours[i] = class.colour;
    }
    assign_colours_if_distinct(band->classes, colours);
    return g_steal_pointer(&scene);
}

static int get_colour_distance(uint32_t a, uint32_t b)
{
    int max_difference = 0;
    for (int shift = 0; shift < 24; shift += 8)
        max_difference = MAX(max_difference, abs((int)(a >> shift & 0xff) - (int)(b >> shift & 0xff)));
    return max_difference;
}

/* Returns the class number, or -1 if no class is within COLOUR_TOLERANCE. */
static int find_nearest_class(const GArray *classes, uint32_t colour)
{
    int min_distance = COLOUR_TOLERANCE + 1, number = -1;

    for (guint i = 0; classes && i < classes->len; i++) {
        int distance = get_colour_distance(bp_classes_get(classes, i)->colour, colour);
        if (distance < min_distance) {
            min_distance = distance;
            number = bp_classes_get(classes, i)->number;
        }
    }
    return number;
}

bool bp_class_colours_are_lossless(const BpBand *band)
{
    size_t counts[BP_MAX_CLASSES + 1];
    bp_labels_count(&band->image, nullptr, counts);

    for (int number = 0; number <= BP_MAX_CLASSES; number++) {
        const BpClass *class = bp_classes_find_by_number(band->classes, number);
        bool is_missing = number == band->nodata || (number == 0 && isnan(band->nodata));
        if (counts[number] && (class ? find_nearest_class(band->classes, class->colour) != number : !is_missing))
            return false;
    }
    return true;
}

typedef struct {
    BpBand *band;
    bool has_unknown_colour;
} Zones;

static void match_classes(const BpScanRow *row, void *data)
{
    Zones *zones = data;
    uint8_t *labels = (uint8_t *)zones->band->image.pixels + row->start;
    int number = 0;
    uint32_t last_colour = UINT32_MAX;

    for (int x = 0; x < row->pixels.width; x++) {
        if (row->opacity[x] < BP_HALF_OPAQUE)
            continue;
        uint32_t colour = bp_scan_row_get_colour(row, x);
        if (colour != last_colour)
            number = find_nearest_class(zones->band->classes, last_colour = colour);
        labels[x] = (uint8_t)number;
        zones->has_unknown_colour |= number < 0;
    }
}

/* The number for transparent pixels. It becomes the band's nodata if it would otherwise count as a class. */
static uint8_t choose_unlabelled_number(BpBand *band)
{
    if (band->nodata >= 0 && band->nodata <= UINT8_MAX)
        return (uint8_t)band->nodata;

    int number = bp_classes_choose_nodata(band->classes);
    if (number > 0)
        band->nodata = number;
    return (uint8_t)MAX(number, 0);
}

BpScene *bp_read_zones(GimpDrawable *layer, const GeglRectangle *frame, const BpProgressCallback *progress_callback,
                       GError **error)
{
    g_autoptr(BpScene) scene = new_unlabelled_scene(layer, frame, error);
    if (!scene)
        return nullptr;

    Zones zones = {bp_scene_get_band(scene, 0)};
    bp_layer_metadata_restore(layer, scene);
    memset(zones.band->image.pixels, choose_unlabelled_number(zones.band), bp_image_get_bytes(&zones.band->image));
    if (!bp_scan_rows(layer, frame, BP_VALUES_PERCEPTUAL, match_classes, &zones, progress_callback, error) ||
        zones.has_unknown_colour)
        return nullptr;
    return g_steal_pointer(&scene);
}

#include "filters/stages/capture-maps.h"

#include <glib/gi18n-lib.h>

const BpChoice bp_stage_choices[] = {
    {"all", N_("All")},
    [1 + BP_TYPE2_CELLS] = {"type2", N_("Type 2 cells")},
    [1 + BP_TYPE1_CELLS] = {"type1", N_("Type 1 cells")},
    [1 + BP_SIMPLE_CELLS] = {"simple", N_("Simple cells")},
    [1 + BP_COMPLEX_CELLS] = {"complex", N_("Complex cells")},
    [1 + BP_UPWARD_ITERATIONS] = {"upward", N_("Bipoles, upward")},
    [1 + BP_FUSION] = {"fusion", N_("Fusion")},
    [1 + BP_DOWNWARD_ITERATIONS] = {"downward", N_("Bipoles, downward")},
    [1 + BP_STRENGTH] = {"strength", N_("Strength")},
    {nullptr},
};

static void append_name_part(GString *name, const char *part)
{
    /* TRANSLATORS: between the parts of a name: "Simple cells, scale 2, red-green, odd, 45°" */
    g_string_append(g_string_append(name, C_("name", ", ")), part);
}

static char *format_band_name(const BpStageCapture *capture, const char *title, int band)
{
    static const char *const planes[BP_RETINA_PLANE_COUNT] = {N_("luminance"), N_("red-green"), N_("blue-yellow"),
                                                              N_("contrast")};
    int channel = band / capture->orientation_count;
    bool is_one_channel = capture->planes.count == capture->orientation_count;
    GString *name = g_string_new(title);

    if (capture->stage == BP_TYPE2_CELLS) {
        append_name_part(name, _(planes[channel]));
    } else if (capture->stage == BP_SIMPLE_CELLS && !is_one_channel) {
        append_name_part(name, _(planes[channel / 2]));
        append_name_part(name, channel % 2 ? _("even") : _("odd"));
    } else if (!is_one_channel) {
        g_autofree char *number = g_strdup_printf(_("channel %d"), channel + 1);
        append_name_part(name, number);
    }
    if (capture->orientation_count > 1) {
        g_autofree char *angle =
            g_strdup_printf("%d°", band % BP_CELL_ORIENTATION_COUNT * 180 / BP_CELL_ORIENTATION_COUNT);
        append_name_part(name, angle);
    }
    return g_string_free_and_steal(name);
}

static void scale_georeference(BpGeoreference *georeference, double scale_x, double scale_y)
{
    for (int row = 0; row < 6; row += 3) {
        georeference->transform[row + 1] *= scale_x;
        georeference->transform[row + 2] *= scale_y;
    }
    georeference->pixel_area *= scale_x * scale_y;
}

static BpMap *add_map(BpResults *results, const BpStageCapture *capture, BpMapKind kind, const BpScene *prototype)
{
    const BpChoice *stage = &bp_stage_choices[1 + capture->stage];
    bool has_scales = capture->stage != BP_STRENGTH;
    g_autofree char *name = g_strdup_printf("%s-%d", stage->name, capture->scale + 1);
    /* TRANSLATORS: a stage of the vision model, and a number from 1 to 5 */
    g_autofree char *title = g_strdup_printf(_("%s, scale %d"), _(stage->label), capture->scale + 1);

    bp_results_add_map(results, kind, has_scales ? g_intern_string(name) : stage->name,
                       has_scales ? g_intern_string(title) : _(stage->label), prototype);
    BpMap *map = results->maps->pdata[results->maps->len - 1];
    map->group = has_scales ? _(stage->label) : nullptr;
    map->cell_size = capture->cell_size;
    return map;
}

bool bp_capture_add_to_results(BpResults *results, const BpStageCapture *capture, const BpImage *stack,
                               const BpScene *source, const BpImage *size, GError **error)
{
    BpScene prototype = {capture->planes.width, capture->planes.height, .georeference = source->georeference};
    scale_georeference(&prototype.georeference, (double)source->width / size->width * capture->cell_size,
                       (double)source->height / size->height * capture->cell_size);
    BpMap *map =
        add_map(results, capture, stack->sample == BP_U8 ? BP_MAP_VISUALISATIONS : BP_MAP_MEASUREMENTS, &prototype);

    for (int i = 0; i < capture->planes.count; i++) {
        g_autofree char *name = format_band_name(capture, map->title, i);
        BpBand *band = bp_scene_add_band(map->scene, name, stack->sample, error);
        if (!band)
            return false;
        size_t bytes = bp_image_get_bytes(&band->image);
        memcpy(band->image.pixels, (const char *)stack->pixels + i * bytes, bytes);
    }
    return true;
}

#include "plugin/procedures/band-files.h"

#include "io/formats.h"
#include "io/geo.h"
#include "plugin/procedures/class-layers.h"
#include "plugin/procedures/georeference.h"
#include "plugin/procedures/inputs.h"
#include "plugin/procedures/maps.h"
#include "plugin/procedures/menu.h"
#include "plugin/procedures/progress.h"
#include "plugin/procedures/return-values.h"
#include "plugin/procedures/sources.h"
#include "plugin/procedures/worker.h"
#include "ui/config.h"

#include <glib/gi18n-lib.h>

#define OPEN_TITLE N_("Open Bands")
#define EXPORT_TITLE N_("Export Bands")

/* Returns nullptr without setting `error` if the user cancels. */
static const char *resolve_path(GimpRunMode mode, GObject *config, BpFileChooserOptions options, GError **error)
{
    options.path = bp_config_get_text(config, &bp_param_file);
    if (mode != GIMP_RUN_NONINTERACTIVE) {
        BpFileDialogRunFunc *run_file_dialog = bp_load_dialog_symbol("bp_file_dialog_run", error);
        g_autofree char *chosen = run_file_dialog ? run_file_dialog(&options) : nullptr;
        if (!chosen)
            return nullptr;
        bp_config_set_text(config, &bp_param_file, chosen);
    } else if (!*options.path) {
        g_set_error_literal(error, BP_ERROR, BP_ERROR_SETTING, _("No file is given"));
        return nullptr;
    }
    return bp_config_get_text(config, &bp_param_file);
}

static void show_warnings(const BpScene *scene)
{
    for (guint i = 0; i < scene->warnings->len; i++)
        gimp_message(scene->warnings->pdata[i]);
}

static GimpImage *open_image(const char *path, const BpProgressCallback *progress_callback, GError **error)
{
    g_autoptr(BpScene) scene = bp_read_scene_file(path, BP_PROGRESS_RANGE(progress_callback, 0, .3), error);
    if (!scene)
        return nullptr;

    const BpBand *first = bp_scene_get_band(scene, 0);
    bool is_zones = bp_scene_get_band_count(scene) == 1 && first->classes && first->image.sample == BP_U8 &&
                    bp_class_colours_are_lossless(first);
    g_autoptr(GPtrArray) maps = g_ptr_array_new();
    g_ptr_array_add(maps, &(BpMap){is_zones ? BP_MAP_ZONES : BP_MAP_MEASUREMENTS, .scene = scene});
    scene->is_colour = false;

    g_auto(BpScratchImage) scratch = {0};
    BpImage shape = bp_maps_get_shape(maps);
    bp_start_gegl();
    bp_scratch_image_init(&scratch, scene->width, scene->height, &shape);
    BpMapOrigin origin = {.location = bp_location_from_georeference(&scene->georeference)};
    if (!bp_maps_add_layers(&scratch, maps, &origin, BP_PROGRESS_RANGE(progress_callback, .3, 1), error))
        return nullptr;

    show_warnings(scene);
    bp_georeference_write(scratch.image, &origin.location);
    return bp_scratch_image_steal(&scratch, bp_scene_get_band_count(scene));
}

static GimpValueArray *run_open(GimpProcedure *procedure, GimpProcedureConfig *config, void *)
{
    BpProgressCallback progress_callback = {bp_progress_bar_update, &(BpProgressBar){_(OPEN_TITLE)}};
    GError *error = nullptr;
    GimpRunMode mode;

    bp_set_pdb_error_handler(procedure);
    g_object_get(config, "run-mode", &mode, NULL);
    const char *path = resolve_path(mode, G_OBJECT(config), (BpFileChooserOptions){_(OPEN_TITLE)}, &error);
    GimpImage *image = path ? open_image(path, &progress_callback, &error) : nullptr;
    if (!image)
        return bp_return_failure(procedure, error);

    gimp_image_clean_all(image);
    if (mode != GIMP_RUN_NONINTERACTIVE)
        gimp_display_new(image);
    GimpValueArray *values = gimp_procedure_new_return_values(procedure, GIMP_PDB_SUCCESS, nullptr);
    g_value_set_object(gimp_value_array_index(values, 1), image);
    return values;
}

typedef struct {
    const char *path;
    BpScene *scene;
} Export;

static void *write_file(void *data, const BpProgressCallback *progress_callback, GError **error)
{
    const Export *export = data;
    BpScene *scene = export->scene;
    const BpFormat *format = bp_format_find_for_path(export->path, nullptr);
    if (format && format->holds_georeference && !bp_format_holds_transform(format, scene->georeference.transform)) {
        g_free(scene->georeference.crs);
        scene->georeference = (BpGeoreference){};
        g_ptr_array_add(scene->warnings,
                        g_strdup(_("The georeference no longer holds in this format, which cannot describe a "
                                   "flipped image, and is left out. Export a GeoTIFF to keep it.")));
    }
    return bp_geo_write(export->path, scene, progress_callback, error) ? data : nullptr;
}

static bool export_bands(GimpDrawable **drawables, const char *path, GError **error)
{
    BpProgressCallback progress_callback = {bp_progress_bar_update, &(BpProgressBar){_(EXPORT_TITLE)}};

    bp_start_gegl();
    g_autoptr(BpScene) scene =
        bp_read_source_scene(drawables, &(BpLocation){}, BP_PROGRESS_RANGE(&progress_callback, 0, .5), error);
    if (!scene ||
        !bp_worker_run(write_file, &(Export){path, scene}, BP_PROGRESS_RANGE(&progress_callback, .5, 1), error))
        return false;
    show_warnings(scene);
    return true;
}

static GimpValueArray *run_export(GimpProcedure *procedure, GimpRunMode mode, GimpImage *image,
                                  GimpDrawable **drawables, GimpProcedureConfig *config, void *)
{
    BpFileChooserOptions options = {_(EXPORT_TITLE), .new_name = _("bands.tif")};
    GError *error = nullptr;

    bp_set_pdb_error_handler(procedure);
    if (!bp_check_sources(image, drawables, &error))
        return bp_return_failure(procedure, error);
    if (mode != GIMP_RUN_NONINTERACTIVE)
        bp_sort_top_first(drawables);

    const char *path = resolve_path(mode, G_OBJECT(config), options, &error);
    return path && export_bands(drawables, path, &error)
               ? gimp_procedure_new_return_values(procedure, GIMP_PDB_SUCCESS, nullptr)
               : bp_return_failure(procedure, error);
}

static void add_file_argument(GimpProcedure *procedure, const char *help)
{
    gimp_procedure_add_string_argument(procedure, bp_param_file.name, _("File"), help, "", G_PARAM_READWRITE);
}

GimpProcedure *bp_open_bands_new(GimpPlugIn *plug_in, const char *name)
{
    GimpProcedure *procedure =
        gimp_procedure_new(plug_in, name, GIMP_PDB_PROC_TYPE_PLUGIN, run_open, nullptr, nullptr);

    gimp_procedure_add_enum_argument(procedure, "run-mode", _("Run mode"), _("Whether to ask for the file"),
                                     GIMP_TYPE_RUN_MODE, GIMP_RUN_NONINTERACTIVE, G_PARAM_READWRITE);
    add_file_argument(procedure, _("The path of a GeoTIFF, JPEG 2000 or ENVI file"));
    gimp_procedure_add_image_return_value(procedure, "image", _("Image"), _("The new image"), false,
                                          G_PARAM_READWRITE);
    bp_menu_add(procedure, BP_OPEN_BANDS, OPEN_TITLE,
                N_("Open a GeoTIFF, JPEG 2000 or ENVI file as a layer for each band"),
                N_("The layers hold the file's true numbers under a display stretch, and are transparent where it "
                   "has no data. They remember their units and notes, and the image its georeference."));
    gimp_procedure_set_sensitivity_mask(procedure, GIMP_PROCEDURE_SENSITIVE_ALWAYS);
    return procedure;
}

GimpProcedure *bp_export_bands_new(GimpPlugIn *plug_in, const char *name)
{
    GimpProcedure *procedure =
        gimp_image_procedure_new(plug_in, name, GIMP_PDB_PROC_TYPE_PLUGIN, run_export, nullptr, nullptr);

    add_file_argument(procedure, _("The path to write to. Its suffix gives the format"));
    bp_menu_add(procedure, BP_EXPORT_BANDS, EXPORT_TITLE,
                N_("Write the selected layers as the bands of a GeoTIFF, JPEG 2000 or ENVI file"),
                N_("The file gets the layers' true numbers without any display stretch, and their names, units, "
                   "notes, nodata and georeference."));
    return procedure;
}

#include "engine/analysis.h"

#include <glib/gi18n-lib.h>

static void map_free(void *map)
{
    bp_scene_free(((BpMap *)map)->scene);
    g_free(map);
}

static void output_file_free(void *output_file)
{
    g_bytes_unref(((BpOutputFile *)output_file)->contents);
    g_free(output_file);
}

static BpResults *results_new(void)
{
    BpResults results = {
        .maps = g_ptr_array_new_with_free_func(map_free),
        .tables = g_ptr_array_new_with_free_func((GDestroyNotify)bp_table_free),
        .output_files = g_ptr_array_new_with_free_func(output_file_free),
        .warnings = g_ptr_array_new_with_free_func(g_free),
        .dependencies = g_ptr_array_new_with_free_func(g_free),
        .stats = {.device = "", .device_name = ""},
    };
    return g_memdup2(&results, sizeof results);
}

void bp_results_free(BpResults *results)
{
    g_ptr_array_unref(results->maps);
    g_ptr_array_unref(results->tables);
    g_ptr_array_unref(results->output_files);
    g_ptr_array_unref(results->warnings);
    g_ptr_array_unref(results->dependencies);
    g_free(results);
}

static bool check_output_files(const BpSettings *settings, const BpResults *results, GError **error)
{
    for (const BpParam *const *param = settings->filter->params; *param; param++) {
        if ((*param)->type == BP_PARAM_OUTPUT_FILE && bp_settings_is_set(settings, *param) &&
            !bp_results_get_file_contents(results, *param)) {
            g_set_error(error, BP_ERROR, BP_ERROR_SETTING, _("These settings give nothing to write to “%s”"),
                        (*param)->name);
            return false;
        }
    }
    return true;
}

BpResults *bp_analyse(const BpSettings *settings, const BpInputs *inputs,
                      const BpProgressCallback *progress_callback, GError **error)
{
    g_autoptr(BpResults) results = results_new();
    gint64 start = g_get_monotonic_time();
    if ((inputs->image && !bp_check_source_image(settings, inputs->image, error)) ||
        !settings->filter->analyse(results, settings, inputs, progress_callback, error) ||
        !check_output_files(settings, results, error))
        return nullptr;
    results->stats.compute_ms = (double)(g_get_monotonic_time() - start) / 1000;
    return g_steal_pointer(&results);
}

GBytes *bp_results_get_file_contents(const BpResults *results, const BpParam *param)
{
    for (guint i = 0; i < results->output_files->len; i++) {
        const BpOutputFile *output_file = results->output_files->pdata[i];
        if (output_file->param == param)
            return output_file->contents;
    }
    return nullptr;
}

BpImage *bp_zones_to_rgba(const BpBand *zones, GError **error)
{
    uint32_t palette[BP_MAX_CLASSES + 1] = {0};
    for (guint i = 0; i < zones->classes->len; i++) {
        const BpClass *class = &g_array_index(zones->classes, BpClass, i);
        palette[class->number] = GUINT32_TO_BE(class->colour << 8 | 0xff);
    }

    BpImage *image = bp_image_new(&(BpImage){zones->image.width, zones->image.height, 3, true, BP_U8}, error);
    const uint8_t *labels = zones->image.pixels;
    for (size_t i = 0, area = bp_image_get_area(&zones->image); image && i < area; i++)
        ((uint32_t *)image->pixels)[i] = palette[labels[i]];
    return image;
}

const BpScene *bp_inputs_get_scene(const BpInputs *inputs, const BpSettings *settings, const BpParam *param)
{
    return inputs->scenes[bp_param_get_index(settings->filter, param)];
}

BpScene *bp_results_add_map(BpResults *results, BpMapKind kind, const char *name, const char *title,
                            const BpScene *prototype)
{
    BpMap map = {kind, name, title, bp_scene_new_like(prototype)};
    g_ptr_array_add(results->maps, g_memdup2(&map, sizeof map));
    return map.scene;
}

void bp_results_add_table(BpResults *results, BpTable *table, const BpParam *csv_param)
{
    g_ptr_array_add(results->tables, table);
    bp_results_add_output_file(results, csv_param, bp_table_to_csv(table));
}

void bp_results_add_output_file(BpResults *results, const BpParam *param, GBytes *contents)
{
    g_ptr_array_add(results->output_files, g_memdup2(&(BpOutputFile){param, contents}, sizeof(BpOutputFile)));
}

void bp_results_add_warning(BpResults *results, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(results->warnings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

#include "batch/analysis-item.h"

#include "batch/filter-item.h"
#include "batch/names.h"
#include "batch/preview.h"
#include "batch/temp-files.h"
#include "io/atomic-write.h"
#include "io/maps.h"
#include "io/scenes.h"

/* For the memory estimate: a single-image analysis may output hundreds of maps. */
#define IMAGE_COPY_COUNT 128

static const BpSettings *get_settings(const BpItem *item)
{
    return item->batch->options->chain.steps;
}

bool bp_batch_read_image_params(BpBatch *batch, GPtrArray *warnings, GError **error)
{
    const BpSettings *settings = batch->options->chain.steps;
    const BpParam *const *params = settings->filter->params;
    for (int i = 0; params[i]; i++) {
        if (!bp_param_is_image(params[i]) || !bp_settings_is_set(settings, params[i]))
            continue;
        const char *path = bp_settings_get_text(settings, params[i]);
        batch->scenes[i] =
            params[i]->type == BP_PARAM_LABELS ? bp_scene_read_labels(path, error) : bp_scene_read(&path, 1, error);
        if (!batch->scenes[i])
            return false;
        bp_append_strings(warnings, batch->scenes[i]->warnings);
    }
    return true;
}

/* Returns NULL unless `param` is an output file that the user requested. */
static char *get_output_file_path(const BpItem *item, const BpParam *param)
{
    if (param->type != BP_PARAM_OUTPUT_FILE || !bp_settings_is_set(get_settings(item), param))
        return nullptr;
    const char *path = bp_settings_get_text(get_settings(item), param);
    return item->batch->item_count == 1 ? g_strdup(path) : bp_name_make_sibling(path, item->name, nullptr);
}

/* Validates the output paths before the pixels are read. */
static bool check_paths(BpItem *item, GError **error)
{
    const BpBatchOptions *options = item->batch->options;
    for (const BpParam *const *param = get_settings(item)->filter->params; *param; param++) {
        g_autofree char *path = get_output_file_path(item, *param);
        if (path && !bp_item_reserve_output_file(item, path, error))
            return false;
    }
    return options->output_is_directory ||
           bp_item_check_target(item, &(BpTarget){options->output, options->format}, error);
}

static BpScene *read_bands(BpItem *item, GError **error)
{
    bp_item_reserve_memory_for_files(item);
    gint64 start = g_get_monotonic_time();
    BpScene *scene = bp_scene_read(item->paths, item->path_count, error);
    bp_item_add_phase_time(item, BP_READING, start);
    return scene;
}

/* For a single-image filter, the pixels go to `image`, and the scene has only the size and georeference. */
static BpScene *read_source(BpItem *item, BpImage **image, GError **error)
{
    if (bp_filter_takes_bands(get_settings(item)->filter))
        return read_bands(item, error);

    g_autoptr(BpInput) input = bp_item_open_input(item, IMAGE_COPY_COUNT, error);
    gint64 start = g_get_monotonic_time();
    *image = input ? bp_input_read(input, error) : nullptr;
    if (!*image)
        return nullptr;
    bp_item_add_phase_time(item, BP_READING, start);
    bp_append_strings(item->manifest->warnings, input->storage.header->warnings);
    return bp_scene_new_like(input->storage.header);
}

static BpResults *run_analysis(const BpItem *item, BpScene *source, const BpImage *image, GError **error)
{
    BpInputs inputs = {source, image};
    for (int i = 0; i < BP_MAX_PARAMS; i++)
        if ((inputs.scenes[i] = item->batch->scenes[i]) &&
            !bp_scene_check_alignment(source, inputs.scenes[i], error))
            return nullptr;
    BpResults *results = bp_analyse(get_settings(item), &inputs, nullptr, error);
    if (!results && item->path_count == 1)
        g_prefix_error(error, "%s: ", item->paths[0]);
    return results;
}

/* `dependencies` are inputs too, so the output paths are checked again. */
static bool add_dependencies(BpItem *item, const GPtrArray *dependencies, GError **error)
{
    if (dependencies->len == 0 && item->previous_manifest->dependencies->len == 0)
        return true;
    bp_append_strings(item->manifest->dependencies, dependencies);
    bp_item_set_cache_key(item, dependencies);
    for (guint i = 0; i < dependencies->len; i++)
        bp_item_protect_input(item, dependencies->pdata[i]);
    bp_item_release_reserved_paths(item);
    return check_paths(item, error);
}

/* A secondary map is a sibling of `main_target`, in the same format if that can store `map`. */
static BpTarget make_sibling_target(const BpTarget *main_target, const BpMap *map)
{
    const BpFormat *format = bp_map_choose_format(map, main_target->format);
    return (BpTarget){bp_name_make_sibling(main_target->path, map->name,
                                           format == main_target->format ? nullptr : format->suffixes[0]),
                      format, main_target->is_compressed};
}

/* A target for each map. All are checked before any is written. */
static GArray *reserve_map_targets(BpItem *item, const GPtrArray *maps, GError **error)
{
    g_autoptr(GArray) targets = g_array_new(false, false, sizeof(BpTarget));
    g_array_set_clear_func(targets, (GDestroyNotify)bp_target_clear);
    for (guint i = 0; i < maps->len; i++) {
        const BpMap *map = maps->pdata[i];
        BpTarget target =
            i == 0 ? bp_item_get_target(item, item->batch->options->format ?: bp_map_choose_format(map, nullptr))
                   : make_sibling_target(&g_array_index(targets, BpTarget, 0), map);
        g_array_append_val(targets, target);
        if (!bp_item_reserve_target(item, &target, map->title, error) || !bp_map_check(&target, map, error))
            return nullptr;
    }
    return g_steal_pointer(&targets);
}

static bool write_results(const BpItem *item, const BpResults *results, const GArray *targets, GError **error)
{
    for (guint i = 0; i < targets->len; i++) {
        const BpTarget *target = &g_array_index(targets, BpTarget, i);
        g_auto(BpTarget) temp_file = bp_temp_files_get_target(item, target);
        if (!bp_map_write(&temp_file, results->maps->pdata[i], target->path,
                          i == 0 ? item->manifest->warnings : nullptr, error))
            return false;
    }
    for (guint i = 0; i < results->output_files->len; i++) {
        const BpOutputFile *output_file = results->output_files->pdata[i];
        char *path = output_file->param ? get_output_file_path(item, output_file->param) : nullptr;
        if (!path)
            continue;
        g_ptr_array_add(item->manifest->output_files, path);
        size_t size;
        const char *contents = g_bytes_get_data(output_file->contents, &size);
        if (!bp_file_save(path, contents, size, error))
            return false;
    }
    return true;
}

bool bp_item_analyse(BpItem *item, GError **error)
{
    g_autoptr(BpImage) image = nullptr;
    g_autoptr(BpScene) source = check_paths(item, error) ? read_source(item, &image, error) : nullptr;
    g_autoptr(BpResults) results = source ? run_analysis(item, source, image, error) : nullptr;
    g_autoptr(GArray) targets = results && add_dependencies(item, results->dependencies, error)
                                    ? reserve_map_targets(item, results->maps, error)
                                    : nullptr;
    if (!targets)
        return false;

    BpManifest *manifest = item->manifest;
    double previous_compute_ms = results->stats.compute_ms;
    gint64 start = g_get_monotonic_time();
    if (!write_results(item, results, targets, error))
        return false;
    bp_item_add_phase_time(item, BP_WRITING, start);
    manifest->milliseconds[BP_WRITING] -= results->stats.compute_ms - previous_compute_ms;

    bp_append_strings(manifest->warnings, source->warnings);
    bp_item_set_run_stats(item, &results->stats);
    bp_append_strings(manifest->messages, results->warnings);
    for (guint i = 0; i < results->tables->len; i++)
        g_ptr_array_add(manifest->tables, bp_table_to_text(results->tables->pdata[i]));
    return (image ? bp_preview_write_image(item, BP_PREVIEW_BEFORE, image, BP_RESULT_IMAGE, error)
                  : bp_preview_write_map(item, BP_PREVIEW_BEFORE, &(BpMap){BP_MAP_MEASUREMENTS, .scene = source},
                                         error)) &&
           bp_preview_write_map(item, BP_PREVIEW_AFTER, results->maps->pdata[0], error);
}

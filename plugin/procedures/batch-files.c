#include "plugin/procedures/batch-files.h"

#include "batch/preview.h"
#include "batch/temp-files.h"
#include "io/file-type.h"
#include "io/pixel-size.h"
#include "plugin/buffers.h"
#include "plugin/procedures/sources.h"
#include "plugin/procedures/task.h"

#include <glib/gi18n-lib.h>

const BpFormat bp_format_xcf = {"XCF", {"xcf"}, .holds_georeference = true};

bool bp_needs_gimp(const char *path)
{
    return !bp_file_type_is_readable(bp_detect_file_type(path));
}

bool bp_check_xcf_options(const BpBatchOptions *options, GError **error)
{
    const BpFilter *filter = options->chain.steps[0].filter;
    if (!bp_filter_takes_bands(filter) && !filter->makes_selection && !options->stack &&
        !options->ground_truth_directory)
        return true;
    return bp_set_error(error, BP_ERROR_SETTING,
                        _("XCF is for filters of one picture, and takes neither --stack nor --truth"));
}

/* Loads the item's file, clears the selection, and converts indexed colours to RGB so that layers can be added. */
static bool load_image(BpScratchImage *scratch, BpItem *item, GError **error)
{
    gint64 start = g_get_monotonic_time();
    g_autoptr(GFile) file = g_file_new_for_path(item->paths[0]);
    if (!(scratch->image = gimp_file_load(GIMP_RUN_NONINTERACTIVE, file))) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, _("%s: GIMP cannot open it (%s)"), item->paths[0],
                    gimp_pdb_get_last_error(gimp_get_pdb()));
        return false;
    }
    gimp_image_undo_disable(scratch->image);
    gimp_image_policy_rotate(scratch->image, false);
    gimp_selection_none(scratch->image);
    if (gimp_image_get_base_type(scratch->image) == GIMP_INDEXED)
        gimp_image_convert_rgb(scratch->image);
    bp_item_add_phase_time(item, BP_READING, start);
    return true;
}

static bool is_background(GimpImage *image, GimpLayer *layer)
{
    GeglRectangle canvas = bp_get_canvas_bounds(image), bounds = bp_drawable_get_bounds(GIMP_DRAWABLE(layer));
    return gimp_item_get_visible(GIMP_ITEM(layer)) && !gimp_drawable_has_alpha(GIMP_DRAWABLE(layer)) &&
           !bp_drawable_get_applied_mask(GIMP_DRAWABLE(layer)) && gimp_layer_get_opacity(layer) == 100 &&
           gegl_rectangle_contains(&bounds, &canvas);
}

/* Adds the visible composite as a new top layer, which has alpha only if the image may be transparent. */
static GimpLayer *add_visible_layer(GimpImage *image)
{
    g_autofree GimpLayer **layers = gimp_image_get_layers(image);
    GimpLayer *visible = gimp_layer_new_from_visible(image, image, _("Visible"));

    gimp_image_insert_layer(image, visible, nullptr, 0);
    for (GimpLayer **layer = layers; *layer; layer++)
        if (is_background(image, *layer))
            gimp_layer_flatten(visible);
    return visible;
}

static BpImage *read_visible(GimpImage *image, BpValueKind values, GError **error)
{
    GimpLayer *visible = add_visible_layer(image);
    GeglBuffer *buffer = gimp_drawable_get_buffer(GIMP_DRAWABLE(visible));
    BpImage *pixels = bp_buffer_read(buffer, gegl_buffer_get_extent(buffer), values, error);

    g_object_unref(buffer);
    gimp_image_remove_layer(image, visible);
    return pixels;
}

/* The ICC profile of the image's stored values, or nullptr for sRGB. */
static GBytes *get_icc_profile(GimpImage *image)
{
    GimpPrecision precision = gimp_image_get_precision(image);
    g_autoptr(GimpColorProfile) assigned = gimp_image_get_color_profile(image);
    g_autoptr(GimpColorProfile) effective = gimp_image_get_effective_color_profile(image);
    bool is_linear = precision % 100 == GIMP_PRECISION_U8_LINEAR % 100;
    g_autoptr(GimpColorProfile) linear =
        is_linear ? gimp_color_profile_new_linear_from_color_profile(effective) : nullptr;
    GimpColorProfile *profile = is_linear ? linear ?: effective : assigned;

    gsize size;
    const guint8 *data = profile ? gimp_color_profile_get_icc_profile(profile, &size) : nullptr;
    return data ? g_bytes_new(data, size) : nullptr;
}

char *bp_item_get_import_path(const BpItem *item)
{
    g_autofree char *name = g_strconcat(item->key, ".tif", NULL);
    return bp_temp_files_get_path(item, name);
}

bool bp_item_import(BpItem *item, GError **error)
{
    g_auto(BpScratchImage) scratch = {0};
    g_autoptr(BpImage) pixels =
        load_image(&scratch, item, error) ? read_visible(scratch.image, BP_VALUES_STORED, error) : nullptr;
    if (!pixels)
        return false;

    double x, y;
    gimp_image_get_resolution(scratch.image, &x, &y);
    g_auto(BpMetadata) metadata = {{x / BP_MILLIMETRES_PER_INCH, y / BP_MILLIMETRES_PER_INCH},
                                   .profile = get_icc_profile(scratch.image)};
    g_auto(BpTarget) copy = {bp_item_get_import_path(item), &bp_formats[BP_FORMAT_TIFF]};
    return bp_write_image(&copy, pixels, &metadata, error);
}

static bool write_preview(const BpItem *item, BpPreviewSide side, GimpImage *image, GError **error)
{
    const BpBatchOptions *options = item->batch->options;
    if (!options->report)
        return true;
    bool has_raw_values = side == BP_PREVIEW_AFTER && !options->chain.steps[0].filter->analyse &&
                          bp_result_is_raw(bp_chain_get_result_info(&options->chain).kind);
    g_autoptr(BpImage) pixels = read_visible(image, BP_VALUES_PERCEPTUAL, error);
    return pixels &&
           bp_preview_write_image(item, side, pixels, has_raw_values ? BP_RESULT_DATA : BP_RESULT_IMAGE, error);
}

static bool ignore_progress(double, void *)
{
    return true;
}

/* Filters `scratch->layer` and points `scratch` at the result, which may be in a new image. */
static bool apply_step(BpScratchImage *scratch, BpItem *item, const BpSettings *step, BpRunStats *stats,
                       GError **error)
{
    g_auto(BpTask) task = {scratch->image, (GimpDrawable *[]){GIMP_DRAWABLE(scratch->layer), nullptr}};
    BpRunRequest request = bp_make_run_request(step, BP_OUTPUT_LAYER, 0);
    g_autofree GimpItem **results = bp_task_render(&task, &request, &(BpProgressCallback){ignore_progress}, error)
                                        ? bp_task_commit(&task, false, error)
                                        : nullptr;
    if (!results)
        return false;

    double earlier_ms = stats->compute_ms;
    *stats = ((BpPendingResult *)task.pending_results->pdata[0])->stats;
    stats->compute_ms += earlier_ms;
    if (gimp_item_get_image(results[0]) != scratch->image) {
        bp_scratch_image_clear(scratch);
        g_ptr_array_add(item->manifest->warnings,
                        g_strdup_printf(_("%s: its layers are left out, since their image cannot hold the result"),
                                        item->paths[0]));
    }
    *scratch = (BpScratchImage){gimp_item_get_image(results[0]), GIMP_LAYER(results[0])};
    return true;
}

static bool apply_chain(BpScratchImage *scratch, BpItem *item, BpRunStats *stats, GError **error)
{
    g_autofree GimpLayer **layers = gimp_image_get_layers(scratch->image);
    scratch->layer = layers[0] && !layers[1] && is_background(scratch->image, layers[0])
                         ? layers[0]
                         : add_visible_layer(scratch->image);

    const BpChain *chain = &item->batch->options->chain;
    for (int i = 0; i < chain->count; i++)
        if (!apply_step(scratch, item, &chain->steps[i], stats, error)) {
            g_prefix_error(error, "%s: ", item->paths[0]);
            return false;
        }
    return true;
}

bool bp_item_write_xcf(BpItem *item, GError **error)
{
    g_auto(BpTarget) target = bp_item_get_target(item, &bp_format_xcf);
    g_auto(BpScratchImage) scratch = {0};
    BpRunStats stats = {0};
    if (!bp_item_reserve_target(item, &target, "", error) || !load_image(&scratch, item, error) ||
        !write_preview(item, BP_PREVIEW_BEFORE, scratch.image, error) ||
        !apply_chain(&scratch, item, &stats, error))
        return false;
    bp_item_set_run_stats(item, &stats);

    gint64 start = g_get_monotonic_time();
    g_auto(BpTarget) temp_file = bp_temp_files_get_target(item, &target);
    g_autoptr(GFile) file = g_file_new_for_path(temp_file.path);
    if (!gimp_file_save(GIMP_RUN_NONINTERACTIVE, scratch.image, file, nullptr))
        return bp_set_pdb_error(error);
    bp_item_add_phase_time(item, BP_WRITING, start);
    return write_preview(item, BP_PREVIEW_AFTER, scratch.image, error);
}

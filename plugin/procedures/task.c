#include "plugin/procedures/task.h"

#include "plugin/procedures/analyse.h"
#include "plugin/procedures/commit.h"
#include "plugin/procedures/layer-filter.h"
#include "plugin/procedures/layer-metadata.h"
#include "plugin/procedures/layer-record.h"
#include "plugin/procedures/menu.h"
#include "plugin/procedures/output-files.h"
#include "ui/remove-item.h"

void bp_task_clear(BpTask *task)
{
    g_clear_pointer(&task->pending_results, g_ptr_array_unref);
    bp_redirection_clear(&task->redirection);
}

void bp_task_redirect(BpTask *task, const BpFilter *filter, bool is_repeat)
{
    task->redirection = bp_redirect_sources(task->sources, filter, is_repeat);
    task->sources = (GimpDrawable **)task->redirection.sources->pdata;
}

bool bp_task_render(BpTask *task, const BpRunRequest *request, const BpProgressCallback *progress_callback,
                    GError **error)
{
    g_autoptr(GPtrArray) pending_results = g_ptr_array_new_with_free_func((GDestroyNotify)bp_pending_result_free);

    g_clear_pointer(&task->pending_results, g_ptr_array_unref);
    for (GimpDrawable **source = task->sources; *source; source++) {
        BpPendingResult *pending = request->settings.filter->analyse
                                       ? bp_analyse_drawables(source, request, progress_callback, error)
                                       : bp_filter_layer(*source, request, progress_callback, error);
        if (!pending)
            return false;
        pending->below = bp_redirection_find_result(&task->redirection, pending->source);
        g_ptr_array_add(pending_results, pending);
        if (pending->analysis_results)
            break;
    }
    task->pending_results = g_steal_pointer(&pending_results);
    return true;
}

static bool changes_image(const BpTask *task)
{
    for (guint i = 0; i < task->pending_results->len; i++)
        if (!((BpPendingResult *)task->pending_results->pdata[i])->needs_new_image)
            return true;
    return false;
}

/* Commits the results that belong in `task->image`, appends their items to `added`, and sets `counts` per
 * result. */
static bool add_items(const BpTask *task, bool editable, GPtrArray *added, guint *counts, GError **error)
{
    BpOutputMode output = ((BpPendingResult *)task->pending_results->pdata[0])->request.output;
    g_autoptr(GPtrArray) selected = g_ptr_array_new_null_terminated(1, nullptr, true);

    if (output == BP_OUTPUT_SELECTION)
        gimp_selection_none(task->image);
    for (guint i = 0; i < task->pending_results->len; i++) {
        const BpPendingResult *pending = task->pending_results->pdata[i];
        guint first = added->len;
        if (pending->needs_new_image)
            continue;

        if (!bp_commit_result(pending, editable, added, error)) {
            for (guint j = 0; j < added->len; j++)
                bp_remove_item(task->image, added->pdata[j]);
            return false;
        }
        counts[i] = added->len - first;
        for (guint j = first; output == BP_OUTPUT_LAYER && j < added->len; j++)
            bp_provenance_store(added->pdata[j], pending,
                                pending->analysis_results ? task->sources
                                                          : (GimpDrawable *[]){pending->source, nullptr});
        for (int j = 0; j < pending->main_layer_count; j++)
            g_ptr_array_add(selected, added->pdata[first + j]);
    }
    if (output == BP_OUTPUT_LAYER)
        gimp_image_set_selected_layers(task->image, (const GimpLayer **)selected->pdata);
    return true;
}

GimpItem **bp_task_commit(BpTask *task, bool editable, GError **error)
{
    g_autoptr(GPtrArray) added = g_ptr_array_new();
    g_autofree guint *counts = g_new0(guint, task->pending_results->len);

    /* Even an empty undo group would mark the image as changed. */
    if (changes_image(task)) {
        gimp_image_undo_group_start(task->image);
        bool is_added = add_items(task, editable, added, counts, error);
        gimp_image_undo_group_end(task->image);
        if (!is_added)
            return nullptr;
    }

    GPtrArray *items = g_ptr_array_new_null_terminated(1, nullptr, true);
    for (guint i = 0; i < task->pending_results->len; i++) {
        if (counts[i] == 0)
            bp_commit_result_as_image(task->pending_results->pdata[i], items);
        while (counts[i]--)
            g_ptr_array_add(items, g_ptr_array_steal_index(added, 0));
    }
    return (GimpItem **)g_ptr_array_free(items, false);
}

/* Giving a scratch image its profile starts a progress bar, which GIMP ends only with the plug-in. */
static void clear_status_bar(GimpImage *image)
{
    if (bp_image_hash_profile(image))
        gimp_progress_end();
}

static bool render_for_dialog(void *data, const BpRunRequest *request, const BpProgressCallback *progress_callback,
                              BpDialogResult *result, GError **error)
{
    BpTask *task = data;
    bool is_rendered = bp_task_render(task, request, progress_callback, error);
    clear_status_bar(task->image);
    if (!is_rendered)
        return false;

    const BpPendingResult *first = task->pending_results->pdata[0];
    *result = (BpDialogResult){first->stats, .has_raw_values = first->has_raw_values, first->analysis_results,
                               first->input_paths->len ? first->input_paths->pdata[0] : ""};
    if (first->needs_new_image && bp_layer_metadata_load(GIMP_DRAWABLE(first->result.layer)).has_class_colours)
        result->thumbnail_layer = GIMP_DRAWABLE(first->result.layer);
    result->is_group = GIMP_IS_GROUP_LAYER(first->result.layer);
    result->stats.compute_ms = 0;
    for (guint i = 0; i < task->pending_results->len; i++) {
        const BpPendingResult *pending = task->pending_results->pdata[i];
        result->stats.compute_ms += pending->stats.compute_ms;
        result->needs_new_image |= pending->needs_new_image;
    }
    return true;
}

static void add_preview_items(void *data, GPtrArray *items)
{
    const BpTask *task = data;

    for (guint i = 0; i < task->pending_results->len; i++)
        bp_insert_preview(task->pending_results->pdata[i], items);
    clear_status_bar(task->image);
}

static bool check_editable(void *data, const BpRunRequest *request, GError **error)
{
    return bp_check_editable(((BpTask *)data)->sources[0], request, error);
}

static bool save_output_file(void *data, const BpParam *param, const char *path, GError **error)
{
    return bp_write_output_file(((BpTask *)data)->pending_results->pdata[0], param, path, error);
}

bool bp_task_run_dialog(BpTask *task, const BpFilter *filter, GimpProcedureConfig *config, GError **error)
{
    const BpDialogClient client = {task, render_for_dialog, add_preview_items, check_editable, save_output_file};
    BpDialogRunFunc *run_dialog = bp_load_dialog_symbol("bp_dialog_run", error);

    return run_dialog && run_dialog(filter, config, task->image, &client);
}

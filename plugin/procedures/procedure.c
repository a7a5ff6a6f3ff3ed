#include "plugin/procedures/procedure.h"

#include "plugin/procedures/commit.h"
#include "plugin/procedures/menu.h"
#include "plugin/procedures/output-files.h"
#include "plugin/procedures/progress.h"
#include "plugin/procedures/return-values.h"
#include "plugin/procedures/sources.h"
#include "plugin/procedures/task.h"
#include "ui/config.h"
#include "ui/last-values.h"

#include <glib/gi18n-lib.h>

/* A script's unsupported output or `editable` is an error. In a dialog, such a last value is ignored. */
static bool check_noninteractive_request(GObject *config, GimpDrawable *source, const BpRunRequest *request,
                                         GError **error)
{
    if (bp_config_get_output(config, request->settings.filter) != request->output)
        return bp_set_error(error, BP_ERROR_SETTING,
                            _("Only lines can become a selection, a mask or paths, and these settings draw none"));
    return !bp_config_is_editable(config, request->settings.filter) || bp_check_editable(source, request, error);
}

static void show_results(GimpImage *image, GimpItem **items)
{
    for (GimpImage *shown = image; *items; items++) {
        GimpImage *item_image = gimp_item_get_image(*items);
        if (item_image != image && item_image != shown)
            gimp_display_new(shown = item_image);
    }
    gimp_displays_flush();
}

/* Stores the last values, and shows the warnings as a message unless the preview has shown them. */
static void finish_analysis(const BpPendingResult *pending, GimpRunMode mode, GObject *config)
{
    g_autofree char *warnings = bp_results_join_warnings(pending->analysis_results);

    bp_last_values_store(config, pending->request.settings.filter, bp_pending_result_get_source_image(pending));
    if (*warnings && !(mode == GIMP_RUN_INTERACTIVE && bp_config_get_boolean(config, BP_CONFIG_PREVIEW)))
        gimp_message(warnings);
}

/* Renders the task with the settings that the mode calls for. */
static bool render_task(BpTask *task, GimpRunMode mode, GimpProcedureConfig *config, const BpFilter *filter,
                        GError **error)
{
    if (mode != GIMP_RUN_NONINTERACTIVE)
        bp_task_redirect(task, filter, mode == GIMP_RUN_WITH_LAST_VALS);
    if (mode != GIMP_RUN_NONINTERACTIVE && filter->analyse) {
        bp_sort_top_first(task->sources);
        bp_last_values_restore(G_OBJECT(config), filter, task->image);
    }
    if (mode == GIMP_RUN_INTERACTIVE)
        return bp_task_run_dialog(task, filter, config, error);

    BpRunRequest request = bp_config_get_run_request(G_OBJECT(config), filter);
    BpProgressCallback progress_callback = {bp_progress_bar_update, &(BpProgressBar){_(filter->title)}};
    return (mode != GIMP_RUN_NONINTERACTIVE ||
            check_noninteractive_request(G_OBJECT(config), task->sources[0], &request, error)) &&
           bp_task_render(task, &request, &progress_callback, error);
}

static GimpValueArray *run_procedure(GimpProcedure *procedure, GimpRunMode mode, GimpImage *image,
                                     GimpDrawable **sources, GimpProcedureConfig *config, void *filter_data)
{
    const BpFilter *filter = filter_data;
    g_auto(BpTask) task = {image, sources};
    GError *error = nullptr;

    bp_set_pdb_error_handler(procedure);
    bp_delete_orphaned_scratch_images();
    if (!bp_check_sources(image, sources, &error) || !render_task(&task, mode, config, filter, &error))
        return bp_return_failure(procedure, error);

    const BpPendingResult *first = task.pending_results->pdata[0];
    bool editable = bp_config_is_editable(G_OBJECT(config), filter) &&
                    bp_check_editable(task.sources[0], &first->request, nullptr);
    g_autofree GimpItem **items =
        bp_write_requested_output_files(first, &error) ? bp_task_commit(&task, editable, &error) : nullptr;
    if (!items)
        return bp_return_failure(procedure, error);

    if (mode != GIMP_RUN_NONINTERACTIVE && filter->analyse)
        finish_analysis(first, mode, G_OBJECT(config));
    if (mode != GIMP_RUN_NONINTERACTIVE)
        show_results(image, items);
    return bp_return_success(procedure, items, first);
}

GimpProcedure *bp_procedure_new(GimpPlugIn *plug_in, const char *name, const BpFilter *filter)
{
    GimpProcedure *procedure =
        gimp_image_procedure_new(plug_in, name, GIMP_PDB_PROC_TYPE_PLUGIN, run_procedure, (void *)filter, nullptr);

    bp_menu_add(procedure, filter->name, filter->title, filter->summary, filter->help);
    bp_config_declare(procedure, filter);
    bp_declare_return_values(procedure, filter);
    return procedure;
}

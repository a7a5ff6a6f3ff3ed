#include "plugin/procedures/batch-run.h"

#include "batch/temp-files.h"
#include "plugin/procedures/batch-files.h"

#include <glib/gi18n-lib.h>

#define MAX_LINE_COUNT 50
#define PROGRESS_INTERVAL_MS 100

typedef struct {
    const BpBatchOptions *options;
    BpBatchProgressFunc *on_progress;
    void *data;
    BpBatchStats *counts;
    GError **error;
    GMainLoop *loop;
    GPtrArray *failures, *warnings;

    GMutex mutex; /* protects the fields below */
    BpBatchProgress progress;
    bool is_stopped;
} BatchContext;

void bp_batch_outcome_clear(BpBatchOutcome *outcome)
{
    g_free(outcome->text);
    g_free(outcome->report_path);
}

typedef struct {
    BpProcessItemFunc *process_item;
    BpItem *item;
    GError **error;
    GAsyncQueue *completion_queue;
    bool succeeded;
} MainThreadCall;

static void dispatch_call(void *data)
{
    MainThreadCall *main_call = data;
    main_call->succeeded = main_call->process_item(main_call->item, main_call->error);
    g_async_queue_push(main_call->completion_queue, main_call);
}

static bool call_on_main_thread(BpProcessItemFunc *process_item, BpItem *item, GError **error)
{
    g_autoptr(GAsyncQueue) completion_queue = g_async_queue_new();
    MainThreadCall main_call = {process_item, item, error, completion_queue};
    g_idle_add_once(dispatch_call, &main_call);
    g_async_queue_pop(completion_queue);
    return main_call.succeeded;
}

/* A file that only GIMP can read is passed to the engine as a temporary TIFF file. */
static bool process_imported_copy(BpItem *item, GError **error)
{
    if (!call_on_main_thread(bp_item_import, item, error))
        return false;
    g_autofree char *copy = bp_item_get_import_path(item);
    const char *const *originals = item->paths;
    item->paths = (const char *const[]){copy};
    bool succeeded = bp_item_process(item, error);
    item->paths = originals;
    if (!succeeded)
        bp_error_replace(*error, copy, originals[0]);
    return succeeded;
}

static bool process_item(BpItem *item, GError **error)
{
    if (item->batch->options->format == &bp_format_xcf)
        return call_on_main_thread(bp_item_write_xcf, item, error);
    return item->path_count == 1 && bp_needs_gimp(item->paths[0]) ? process_imported_copy(item, error)
                                                                  : bp_item_process(item, error);
}

static void append_line(GPtrArray *lines, const char *text)
{
    if (lines->len < MAX_LINE_COUNT)
        g_ptr_array_add(lines, g_utf8_make_valid(text, -1));
}

static void on_warning(const char *text, void *data)
{
    append_line(((BatchContext *)data)->warnings, text);
}

static bool on_item_done(const BpItem *item, const BpBatchProgress *progress, void *data)
{
    BatchContext *context = data;
    if (item->error)
        append_line(context->failures, item->error->message);
    for (guint i = 0; !item->error && i < item->manifest->warnings->len; i++)
        on_warning(item->manifest->warnings->pdata[i], context);

    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&context->mutex);
    context->progress = *progress;
    return !context->is_stopped;
}

static gboolean show_progress(void *data)
{
    BatchContext *context = data;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&context->mutex);
    if (context->progress.item_count > 0) {
        g_autofree char *text = bp_progress_describe(&context->progress);
        context->is_stopped |= !context->on_progress(
            (double)context->progress.completed_count / context->progress.item_count, text, context->data);
    }
    return G_SOURCE_CONTINUE;
}

static void quit_loop(void *loop)
{
    g_main_loop_quit(loop);
}

static void *run_batch(void *data)
{
    BatchContext *context = data;
    const BpFrontEnd front_end = {on_item_done, on_warning, context, process_item};
    bool succeeded = bp_batch_run(context->options, &BP_SINGLE_SHARD, &front_end, context->counts, context->error);
    g_idle_add_once(quit_loop, context->loop);
    return GINT_TO_POINTER(succeeded);
}

static char *format_summary(const BatchContext *context)
{
    GString *text = g_string_new(nullptr);
    g_string_printf(text, _("Made: %d. Up to date: %d. Failed: %d."), context->counts->processed_count,
                    context->counts->up_to_date_count, context->counts->failed_count);
    for (guint i = 0; i < context->failures->len; i++)
        g_string_append_printf(text, "\n%s", (const char *)context->failures->pdata[i]);
    for (guint i = 0; i < context->warnings->len; i++)
        g_string_append_printf(text, "\n%s", (const char *)context->warnings->pdata[i]);
    return g_string_free_and_steal(text);
}

bool bp_run_batch_in_gimp(const BpBatchOptions *options, BpBatchProgressFunc *on_progress, void *data,
                          BpBatchOutcome *outcome, GError **error)
{
    g_autoptr(GMainLoop) loop = g_main_loop_new(nullptr, false);
    g_autoptr(GPtrArray) failures = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    BatchContext context = {options, on_progress, data, &outcome->counts, error, loop, failures, warnings};
    bp_append_strings(warnings, options->warnings);
    bp_devices_set_thread_count(gimp_get_num_processors());

    guint timer = g_timeout_add(PROGRESS_INTERVAL_MS, show_progress, &context);
    GThread *thread = g_thread_new("batch", run_batch, &context);
    g_main_loop_run(loop);
    g_source_remove(timer);
    if (!g_thread_join(thread))
        return false;

    outcome->text = format_summary(&context);
    outcome->report_path =
        outcome->counts.has_report ? g_build_filename(options->output, BP_REPORT_FILE_NAME, NULL) : nullptr;
    outcome->has_warnings = warnings->len > 0;
    return true;
}

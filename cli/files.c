#include "cli/files.h"

#include "batch/batch.h"

#include <glib/gi18n-lib.h>
#include <stdio.h>

static void print_lines(const GPtrArray *lines)
{
    for (guint i = 0; i < lines->len; i++)
        bp_print_line("%s", (const char *)lines->pdata[i]);
}

static void print_item_results(const BpItem *item)
{
    const BpManifest *manifest = item->manifest;
    bp_print_warnings(manifest->warnings);
    if (item->batch->options->timing)
        bp_print_timing(manifest->milliseconds, item->device);
    for (guint i = 0; i < manifest->files->len; i++) {
        g_autofree char *path = bp_item_get_output_path(item, manifest->files->pdata[i]);
        const char *summary = i == 0 ? manifest->summary : "";
        bp_print_line("%s%s%s", path, *summary ? ": " : "", summary);
    }
    print_lines(manifest->output_files);
    print_lines(manifest->messages);
    for (guint i = 0; i < manifest->tables->len; i++)
        printf("\n%s", (const char *)manifest->tables->pdata[i]);
    bp_flush_stdout();
}

static bool on_item_done(const BpItem *item, const BpBatchProgress *progress, void *data)
{
    BpExitStatus *status = data;
    if (progress->item_count > 1)
        bp_show_progress(nullptr);
    if (item->error)
        *status = bp_print_error(item->error);
    else if (!item->is_up_to_date)
        print_item_results(item);
    if (progress->completed_count < progress->item_count)
        bp_show_progress(progress);
    return true;
}

static void on_warning(const char *text, void *)
{
    bp_print_warning("%s", text);
}

static void print_report_summary(const BpBatchOptions *options, const BpBatchStats *stats)
{
    g_autofree char *path = g_build_filename(options->output, BP_REPORT_FILE_NAME, NULL);
    char ods[16], ois[16];
    if (isnan(stats->ods))
        bp_print_line("%s", path);
    else
        bp_print_line("%s: ODS %s OIS %s", path, g_ascii_formatd(ods, sizeof ods, "%.4f", stats->ods),
                      g_ascii_formatd(ois, sizeof ois, "%.4f", stats->ois));
}

BpExitStatus bp_run_on_files(const BpBatchOptions *options, const BpShard *shard)
{
    BpExitStatus shard_status = BP_EXIT_SUCCESS;
    BpBatchStats stats;
    g_autoptr(GError) error = nullptr;
    bool succeeded =
        bp_batch_run(options, shard, &(BpFrontEnd){on_item_done, on_warning, &shard_status, .waits_for_lock = true},
                     &stats, &error);
    if (shard->count > 1)
        bp_show_progress(nullptr);
    if (!succeeded)
        return bp_print_error(error);
    int up_to_date_count = stats.up_to_date_count - stats.concurrently_processed_count;
    if (up_to_date_count > 0)
        bp_print_warning(g_dngettext(GETTEXT_PACKAGE, "%d result was up to date", "%d results were up to date",
                                     up_to_date_count),
                         up_to_date_count);
    if (stats.has_report)
        print_report_summary(options, &stats);

    /* mpirun kills all ranks as soon as one fails, so only the last rank to finish returns a failure status. */
    return stats.failed_count == 0 ? BP_EXIT_SUCCESS : MAX(shard_status, BP_EXIT_FAILURE);
}

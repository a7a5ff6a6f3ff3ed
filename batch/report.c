#include "batch/report.h"

#include "batch/html.h"
#include "batch/preview.h"
#include "io/atomic-write.h"
#include "io/output-mark.h"
#include "report-style.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#define REPORT_PREAMBLE "<!DOCTYPE html>\n<meta charset=utf-8>\n<meta name=generator content=Bipole>\n"
#define SLIDER_SCRIPT \
    "addEventListener('input', ({target}) => target.parentNode.style.setProperty('--cut', target.value + '%'))"

const char *const bp_phase_titles[] = {N_("Reading"), N_("Computing"), N_("Writing")};

static bool is_report(const char *path)
{
    char start[sizeof REPORT_PREAMBLE] = "";
    g_autofd int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return descriptor >= 0 && read(descriptor, start, sizeof start - 1) > 0 && g_str_equal(start, REPORT_PREAMBLE);
}

bool bp_html_report_check_ownership(const BpBatchOptions *options, GError **error)
{
    g_autofree char *path = g_build_filename(options->output, BP_REPORT_FILE_NAME, NULL);
    if (options->overwrite || !g_file_test(path, G_FILE_TEST_EXISTS) || is_report(path))
        return true;
    g_set_error(error, BP_ERROR, BP_ERROR_OUTPUT, _("%s: this is no report of Bipole's; --overwrite replaces it"),
                path);
    return false;
}

typedef struct {
    int completed_count;
    double total_ms[BP_PHASE_COUNT], max_ms[BP_PHASE_COUNT];
    GPtrArray *devices;
} ReportStats;

/* Returns NULL if item `index` failed. A missing manifest is added to `run_info->failures`. */
static BpItem *load_completed_item(BpBatch *batch, const BpBatchRunInfo *run_info, int index)
{
    if (g_hash_table_contains(run_info->failures, GINT_TO_POINTER(index)))
        return nullptr;
    g_autoptr(BpItem) item = bp_item_new(batch, index);
    if (item->previous_manifest->files->len > 0)
        return g_steal_pointer(&item);
    g_hash_table_insert(run_info->failures, GINT_TO_POINTER(index),
                        g_strdup_printf(_("%s: the record of its result is missing"), item->paths[0]));
    return nullptr;
}

static void accumulate_stats(ReportStats *stats, const BpManifest *manifest)
{
    stats->completed_count++;
    for (int phase = 0; phase < BP_PHASE_COUNT; phase++) {
        stats->total_ms[phase] += manifest->milliseconds[phase];
        stats->max_ms[phase] = MAX(stats->max_ms[phase], manifest->milliseconds[phase]);
    }
    if (!g_ptr_array_find_with_equal_func(stats->devices, manifest->device_name, g_str_equal, nullptr))
        g_ptr_array_add(stats->devices, g_strdup(manifest->device_name));
}

static void add_heading(FILE *stream, const BpBatchOptions *options)
{
    g_autoptr(GString) title = g_string_new(nullptr);
    for (int i = 0; i < options->chain.count; i++)
        g_string_append_printf(title, "%s%s", i ? " → " : "", _(options->chain.steps[i].filter->title));
    fputs(REPORT_PREAMBLE
          "<meta name=viewport content='width=device-width, initial-scale=1'>\n<style>\n" BP_REPORT_STYLE
          "</style>\n<script>" SLIDER_SCRIPT "</script>\n",
          stream);
    bp_html_printf(stream, "<title>%s – Bipole</title>\n<h1>%s</h1>\n", title->str, title->str);
}

static void add_run_info(FILE *stream, const BpBatchRunInfo *run_info, const ReportStats *stats)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *date = g_date_time_format(now, "%F %R");
    bp_html_printf(stream, "<section id=run><h2>%s</h2><table>\n", _("Run"));
    bp_html_printf(stream, "<tr><th>%s<td>%d\n<tr><th>%s<td>%u\n", _("Done"), stats->completed_count, _("Failed"),
                   g_hash_table_size(run_info->failures));
    bp_html_printf(stream, "<tr><th>%s<td>", _("Device"));
    bp_html_write_elements(stream, "<div>", stats->devices, "</div>");
    bp_html_printf(stream, "\n<tr><th>%s<td>%d\n<tr><th>%s<td>%.2f\n<tr><th>%s<td>%s\n<tr><th>Bipole<td>%s\n",
                   _("Processes"), run_info->process_count, _("Seconds"), run_info->seconds, _("Ended"), date,
                   BP_VERSION);
    fputs("</table></section>\n", stream);
}

static void add_settings(FILE *stream, const BpSettings *step)
{
    const BpSettings defaults = bp_settings_get_defaults(step->filter);
    bp_html_printf(stream, "<section class=settings><h2>%s</h2><table>\n", _(step->filter->title));
    for (int i = 0; step->filter->params[i]; i++) {
        const BpParam *param = step->filter->params[i];
        g_autofree char *value =
            *step->texts[i] ? g_strdup(step->texts[i]) : bp_param_format(param, step->values[i]);
        bool is_default = step->values[i] == defaults.values[i] && !*step->texts[i];
        if (*value && param != &bp_param_device && (!param->is_enabled || param->is_enabled(step)))
            bp_html_printf(stream, "<tr title=\"%s\"><th>%s<td class=%s>%s\n", _(param->help), param->name,
                           is_default ? "default" : "chosen", value);
    }
    fputs("</table></section>\n", stream);
}

static void add_times(FILE *stream, const ReportStats *stats)
{
    bp_html_printf(stream, "<section id=times><h2>%s</h2><table>\n<tr><td><th>%s<th>%s<th>%s\n", _("Milliseconds"),
                   _("Mean"), _("Longest"), _("In all"));
    for (int phase = 0; phase < BP_PHASE_COUNT; phase++)
        bp_html_printf(stream, "<tr><th>%s<td>%.1f<td>%.1f<td>%.0f\n", _(bp_phase_titles[phase]),
                       stats->total_ms[phase] / stats->completed_count, stats->max_ms[phase],
                       stats->total_ms[phase]);
    bp_html_printf(stream, "</table><p class=note>%s</section>\n", _("The stages of different pictures overlap."));
}

static void add_failures(FILE *stream, const BpBatch *batch, BpFailures *failures)
{
    bp_html_printf(stream, "<section id=failures><h2>%s</h2><ul>\n", _("Failures"));
    for (int i = 0; i < batch->item_count; i++)
        if (g_hash_table_contains(failures, GINT_TO_POINTER(i)))
            bp_html_printf(stream, "<li>%s</li>\n",
                           (const char *)g_hash_table_lookup(failures, GINT_TO_POINTER(i)));
    fputs("</ul></section>\n", stream);
}

/* Reads the manifests in two passes, so that only one is in memory at a time. */
static void add_report(FILE *stream, BpBatch *batch, const BpBatchRunInfo *run_info, BpScore *score)
{
    const BpBatchOptions *options = batch->options;
    g_autoptr(GPtrArray) devices = g_ptr_array_new_with_free_func(g_free);
    ReportStats stats = {.devices = devices};
    for (int i = 0; i < batch->item_count; i++) {
        g_autoptr(BpItem) item = load_completed_item(batch, run_info, i);
        if (item)
            accumulate_stats(&stats, item->previous_manifest);
        if (item && options->ground_truth_directory && item->previous_manifest->counts->len > 0)
            bp_score_add(score, &g_array_index(item->previous_manifest->counts, BpBoundaryCounts, 0));
    }

    add_heading(stream, options);
    fputs("<div class=facts>\n", stream);
    add_run_info(stream, run_info, &stats);
    for (int i = 0; i < options->chain.count; i++)
        add_settings(stream, &options->chain.steps[i]);
    if (stats.completed_count > 0)
        add_times(stream, &stats);
    if (score->image_count > 0)
        bp_html_report_add_score(stream, score);
    fputs("</div>\n", stream);
    if (g_hash_table_size(run_info->failures) > 0)
        add_failures(stream, batch, run_info->failures);

    fputs("<main>\n", stream);
    for (int i = 0, item_number = 0; i < batch->item_count; i++) {
        g_autoptr(BpItem) item = load_completed_item(batch, run_info, i);
        if (item)
            bp_html_report_add_item(stream, item, ++item_number, stats.completed_count);
    }
    fputs("</main>\n", stream);
}

bool bp_html_report_write(BpBatch *batch, const BpBatchRunInfo *run_info, BpScore *score, GError **error)
{
    g_autofree char *path = g_build_filename(batch->options->output, BP_REPORT_FILE_NAME, NULL);
    g_autofree char *html = nullptr;
    size_t size;
    FILE *stream = open_memstream(&html, &size);
    if (stream)
        add_report(stream, batch, run_info, score);
    if (stream && fclose(stream) == 0)
        return bp_file_save(path, html, size, error);
    g_set_error(error, BP_ERROR, BP_ERROR_MEMORY, "%s: %s", path, g_strerror(errno));
    return false;
}

void bp_html_report_remove_if_stale(const BpItem *item)
{
    g_autofree char *preview_name = bp_preview_get_name(item, BP_PREVIEW_AFTER),
                    *preview = bp_item_get_output_path(item, preview_name);
    if (item->batch->options->report || !g_file_test(preview, G_FILE_TEST_EXISTS))
        return;
    g_autofree char *path = bp_item_get_output_path(item, BP_REPORT_FILE_NAME), *owner = bp_output_mark_read(path);
    if (owner)
        g_unlink(path);
}

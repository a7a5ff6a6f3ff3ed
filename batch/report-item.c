#include "batch/html.h"
#include "batch/preview.h"
#include "batch/report.h"
#include "io/paths.h"

#include <glib/gi18n-lib.h>

static const char *const browser_image_suffixes[] = {"png", "jpg", "webp", nullptr};

static void add_navigation(FILE *stream, const char *name, int item_number, int item_count)
{
    bp_html_printf(stream,
                   "<nav><h2>%s</h2><a href='#%d'>← %s</a><a href='#%d'>%s →</a><a href='#close'>%s</a></nav>\n",
                   name, item_number > 1 ? item_number - 1 : item_count, _("Previous"),
                   item_number < item_count ? item_number + 1 : 1, _("Next"), _("Close"));
}

static void add_item_details(FILE *stream, const BpItem *item)
{
    const BpManifest *manifest = item->previous_manifest;
    g_autofree char *link = bp_html_escape_link(manifest->files->pdata[0]);
    bp_html_printf(stream, "<ul class=line><li><a href=\"%s\">%s</a>", link,
                   (const char *)manifest->files->pdata[0]);
    if (*manifest->summary)
        bp_html_printf(stream, "<li>%s", manifest->summary);
    if (item->batch->options->ground_truth_directory && manifest->counts->len > 0) {
        const BpBoundaryCounts *counts = &g_array_index(manifest->counts, BpBoundaryCounts, 0);
        bp_html_printf(stream, "<li>%s %.3f", _("Best F-measure"),
                       bp_compute_f_measure(counts[bp_find_best_threshold(counts)]));
    }
    bp_html_printf(stream, "<li>%s", manifest->device_name);
    for (int phase = 0; phase < BP_PHASE_COUNT; phase++)
        bp_html_printf(stream, "<li>%s %.1f ms", _(bp_phase_titles[phase]), manifest->milliseconds[phase]);
    fputs("</ul>\n", stream);
    bp_html_write_elements(stream, "<p class=warning>", manifest->warnings, "</p>\n");
    bp_html_write_elements(stream, "<p>", manifest->messages, "</p>\n");
    bp_html_write_elements(stream, "<pre>", manifest->tables, "</pre>\n");
}

/* The model's stages, or the secondary maps of an analysis. The browser loads them lazily. */
static void add_secondary_outputs(FILE *stream, const BpManifest *manifest)
{
    fputs("<div class=maps>\n", stream);
    for (guint i = 1; i < manifest->files->len; i++) {
        const char *file = manifest->files->pdata[i], *title = manifest->titles->pdata[i];
        g_autofree char *link = bp_html_escape_link(file);
        bp_html_printf(stream, "<a href=\"%s\">", link);
        if (bp_path_has_suffix(file, browser_image_suffixes))
            bp_html_printf(stream, "<img loading=lazy alt='' src=\"%s\">", link);
        bp_html_printf(stream, "%s</a>\n", *title ? title : file);
    }
    fputs("</div>\n", stream);
}

void bp_html_report_add_item(FILE *stream, const BpItem *item, int item_number, int item_count)
{
    g_autofree char *name = g_path_get_basename(item->paths[0]);
    g_autofree char *before = bp_preview_get_name(item, BP_PREVIEW_BEFORE),
                    *after = bp_preview_get_name(item, BP_PREVIEW_AFTER);
    bp_html_printf(stream, "<a class=card href='#%d'><img loading=lazy alt='' src='%s'><span>%s</span></a>\n",
                   item_number, after, name);
    bp_html_printf(stream, "<article id='%d'>", item_number);
    add_navigation(stream, name, item_number, item_count);
    bp_html_printf(stream,
                   "<div class=compare><img loading=lazy alt=\"%s\" src='%s'><img loading=lazy alt=\"%s\" src='%s'>"
                   "<input type=range step=any aria-label=\"%s\"></div>\n",
                   _("Before"), before, _("After"), after, _("Before and after"));
    add_item_details(stream, item);
    if (item->previous_manifest->files->len > 1)
        add_secondary_outputs(stream, item->previous_manifest);
    fputs("</article>\n", stream);
}

#include "ui/status-area.h"

#include <glib/gi18n-lib.h>
#include <libgimp/gimpui.h>

static GtkWidget *new_wrapping_label(void)
{
    /* A fixed width makes the text wrap instead of widening the dialog. */
    return g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "wrap", true, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                        "width-chars", 44, "max-width-chars", 44, NULL);
}

BpStatusArea bp_status_area_new(void)
{
    BpStatusArea status = {
        .widget = gtk_stack_new(),
        .stop_button = gtk_button_new_with_label(_("Stop")),
        .headline = new_wrapping_label(),
        .detail = new_wrapping_label(),
        .progress = g_object_new(GTK_TYPE_PROGRESS_BAR, "show-text", true, NULL),
    };

    GtkWidget *text_page = gtk_box_new(GTK_ORIENTATION_VERTICAL, 2);
    gimp_label_set_attributes(GTK_LABEL(status.headline), PANGO_ATTR_WEIGHT, PANGO_WEIGHT_BOLD, -1);
    gtk_container_add(GTK_CONTAINER(text_page), status.headline);
    gtk_container_add(GTK_CONTAINER(text_page), status.detail);
    gtk_stack_add_named(GTK_STACK(status.widget), text_page, "words");

    GtkWidget *progress_page = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);
    gtk_widget_set_valign(progress_page, GTK_ALIGN_CENTER);
    gtk_widget_set_valign(status.progress, GTK_ALIGN_CENTER);
    gtk_box_pack_start(GTK_BOX(progress_page), status.progress, true, true, 0);
    gtk_box_pack_start(GTK_BOX(progress_page), status.stop_button, false, false, 0);
    gtk_stack_add_named(GTK_STACK(status.widget), progress_page, "working");
    return status;
}

static void show_text(const BpStatusArea *status, const char *headline, const char *detail)
{
    g_autofree char *valid = g_utf8_make_valid(detail, -1); /* it may name a file */

    gtk_label_set_text(GTK_LABEL(status->headline), headline);
    gtk_label_set_text(GTK_LABEL(status->detail), valid);
    gtk_stack_set_visible_child_name(GTK_STACK(status->widget), "words");
}

void bp_status_area_clear(const BpStatusArea *status)
{
    show_text(status, "", "");
}

void bp_status_area_show_progress(const BpStatusArea *status, double fraction)
{
    gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(status->progress), fraction);
    gtk_stack_set_visible_child_name(GTK_STACK(status->widget), "working");
}

/* nullptr if the preview is the result itself. */
static const char *describe_preview(const BpRunRequest *request, const BpDialogResult *result)
{
    if (request->output == BP_OUTPUT_SELECTION)
        return _("What is white in the preview will be selected.");
    if (!result->needs_new_image)
        return result->is_group ? _("The result is a group of layers, of which the preview shows one.") : nullptr;
    return result->has_raw_values
               ? _("This image cannot hold these numbers, which will open as a new image. The preview runs from "
                   "black for the lowest to white for the highest.")
               : _("This image cannot hold the result, which will open as a new image. "
                   "The preview is the nearest that it can show.");
}

void bp_status_area_show_result(const BpStatusArea *status, const BpRunRequest *request,
                                const BpDialogResult *result, const GPtrArray *warnings)
{
    const BpRunStats *stats = &result->stats;
    const char *preview_hint = describe_preview(request, result);
    double ms = stats->compute_ms;
    g_autoptr(GString) detail = g_string_new(nullptr);

    if (ms < 1000)
        /* TRANSLATORS: a time, and the name of a CPU or GPU */
        g_string_printf(detail, _("%.*f ms on %s"), ms < 10, ms, stats->device_name);
    else
        g_string_printf(detail, _("%.1f s on %s"), ms / 1000, stats->device_name);
    if (preview_hint)
        g_string_append_printf(detail, "\n%s", preview_hint);
    for (guint i = 0; warnings && i < warnings->len; i++)
        g_string_append_printf(detail, "\n%s", (const char *)warnings->pdata[i]);
    show_text(status, *stats->summary ? stats->summary : _("Ready"), detail->str);
}

void bp_status_area_show_error(const BpStatusArea *status, const GError *error)
{
    bool is_user_error =
        g_error_matches(error, BP_ERROR, BP_ERROR_SETTING) || g_error_matches(error, BP_ERROR, BP_ERROR_INPUT);
    show_text(status, is_user_error ? _("No result yet") : _("The filter failed"), error->message);
}

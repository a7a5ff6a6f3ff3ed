#include "ui/dialog.h"

#include "ui/config.h"
#include "ui/controls.h"
#include "ui/last-values.h"
#include "ui/presets.h"
#include "ui/results-pane.h"
#include "ui/screen.h"
#include "ui/status-area.h"

#include <glib/gi18n-lib.h>
#include <libgimp/gimpui.h>

enum { RESPONSE_RESET = 1 };

/* Heights in pixels: of a title bar, of the dialog's non-scrolling parts, and of a dialog with tables. */
enum { TITLE_HEIGHT = 40, FIXED_HEIGHT = 240, HEIGHT_WITH_TABLES = 900 };

typedef enum { EDITING, ACCEPTED, CANCELLED } DialogState;

typedef struct {
    const BpFilter *filter;
    GObject *config;
    const BpDialogClient *client;

    GtkWidget *window, *controls, *editable;
    BpStatusArea status;
    BpResultsPane results_pane; /* only if the filter has tables */
    BpPreview preview;

    DialogState state;
    BpRunRequest last_request;   /* of the latest render; `settings.filter` is nullptr if it is invalidated */
    bool has_result, has_failed; /* both false during a render */
    guint progress_call_count;   /* in the latest render */
} Dialog;

static bool has_tables(const BpFilter *filter)
{
    for (const BpParam *const *param = filter->params; *param; param++)
        if ((*param)->type == BP_PARAM_OUTPUT_FILE)
            return true;
    return false;
}

static bool is_preview_enabled(const Dialog *dialog)
{
    return bp_config_get_boolean(dialog->config, BP_CONFIG_PREVIEW);
}

static bool needs_result(const Dialog *dialog)
{
    return dialog->state == ACCEPTED || (dialog->state == EDITING && is_preview_enabled(dialog));
}

static bool is_up_to_date(const Dialog *dialog)
{
    BpRunRequest current = bp_config_get_run_request(dialog->config, dialog->filter);
    return bp_run_request_equal(&current, &dialog->last_request);
}

/* GIMP activates its own window when the older of two hidden images is deleted, which can happen at the start or
 * end of a render. Until the next event is read, gtk_window_is_active() still has the earlier focus state. */
static void restore_focus(const Dialog *dialog)
{
    if (dialog->state != CANCELLED && gtk_window_is_active(GTK_WINDOW(dialog->window)))
        gtk_window_present(GTK_WINDOW(dialog->window));
}

/* Processes events during a slow render, and cancels it when its result is no longer needed. */
static bool on_progress(double fraction, void *data)
{
    Dialog *dialog = data;

    if (dialog->progress_call_count++ == 0)
        restore_focus(dialog);
    bp_status_area_show_progress(&dialog->status, fraction);
    while (gtk_events_pending())
        gtk_main_iteration();
    return needs_result(dialog) && is_up_to_date(dialog);
}

static void clear_result(Dialog *dialog)
{
    dialog->has_result = dialog->has_failed = false;
    bp_controls_highlight_invalid(dialog->controls, "");
    if (has_tables(dialog->filter))
        bp_results_pane_show(&dialog->results_pane, nullptr);
}

static void show_result(const Dialog *dialog, const BpDialogResult *result)
{
    bool has_pane = has_tables(dialog->filter);

    bp_status_area_show_result(&dialog->status, &dialog->last_request, result,
                               result->analysis_results && !has_pane ? result->analysis_results->warnings
                                                                     : nullptr);
    if (has_pane)
        bp_results_pane_show(&dialog->results_pane, result);
}

static void render(Dialog *dialog)
{
    const BpDialogClient *client = dialog->client;
    BpDialogResult result;
    g_autoptr(GError) error = nullptr;

    /* A preview may lie inside a group that is itself being filtered. */
    bp_preview_remove_items(&dialog->preview);

    clear_result(dialog);
    dialog->progress_call_count = 0;
    dialog->last_request = bp_config_get_run_request(dialog->config, dialog->filter);
    dialog->has_result = client->render(client->data, &dialog->last_request,
                                        &(BpProgressCallback){on_progress, dialog}, &result, &error);
    restore_focus(dialog);

    if (dialog->has_result) {
        show_result(dialog, &result);
    } else if (g_error_matches(error, BP_ERROR, BP_ERROR_CANCELLED)) {
        dialog->last_request.settings.filter = nullptr;
        bp_status_area_clear(&dialog->status);
    } else {
        dialog->has_failed = true;
        bp_status_area_show_error(&dialog->status, error);
        bp_controls_highlight_invalid(dialog->controls, error->message);
    }
}

static void update_canvas(Dialog *dialog)
{
    if (dialog->has_result && is_preview_enabled(dialog))
        bp_preview_show(&dialog->preview, dialog->client->add_items, dialog->client->data);
    else
        bp_preview_hide(&dialog->preview);
}

/* Events are handled before rendering, so the intermediate values of a dragged slider are not rendered. */
static void run_event_loop(Dialog *dialog)
{
    while (dialog->state != CANCELLED) {
        if (gtk_events_pending()) {
            gtk_main_iteration();
        } else if (needs_result(dialog) && !is_up_to_date(dialog)) {
            render(dialog);
        } else if (dialog->state == ACCEPTED && dialog->has_result) {
            return;
        } else {
            dialog->state = EDITING; /* if there is no result to accept, the error stays in view */
            update_canvas(dialog);
            gtk_main_iteration();
        }
    }
}

/* Invalidates the result, since the user may have edited the image to fix an error or to draw another lasso. */
static gboolean on_pointer_enter(Dialog *dialog, const GdkEventCrossing *event)
{
    if (event->mode == GDK_CROSSING_NORMAL && event->detail != GDK_NOTIFY_INFERIOR &&
        (dialog->has_failed || dialog->filter->makes_selection))
        dialog->last_request.settings.filter = nullptr;
    return GDK_EVENT_PROPAGATE;
}

static void on_response(Dialog *dialog, int response)
{
    if (response == RESPONSE_RESET) {
        bp_config_reset(dialog->config, dialog->filter);
        if (dialog->filter->analyse)
            bp_last_values_reset(dialog->config, dialog->filter, dialog->preview.image);
    } else if (response == GTK_RESPONSE_OK) {
        dialog->state = ACCEPTED;
        if (dialog->has_failed)
            dialog->last_request.settings.filter = nullptr;
    } else {
        dialog->state = CANCELLED;
        gtk_widget_hide(dialog->window);
    }
}

static void on_stop_clicked(Dialog *dialog)
{
    dialog->state = EDITING;
    g_object_set(dialog->config, BP_CONFIG_PREVIEW, false, NULL);
}

static void update_editable_sensitivity(Dialog *dialog)
{
    BpRunRequest request = bp_config_get_run_request(dialog->config, dialog->filter);
    GParamSpec *option = g_object_class_find_property(G_OBJECT_GET_CLASS(dialog->config), BP_CONFIG_EDITABLE);
    g_autoptr(GError) reason = nullptr;

    gtk_widget_set_sensitive(dialog->editable,
                             dialog->client->check_editable(dialog->client->data, &request, &reason));
    gimp_help_set_help_data(dialog->editable, reason ? reason->message : g_param_spec_get_blurb(option), nullptr);
}

/* Enabling the preview invalidates the result, since the user may have painted after the last render. */
static void on_preview_toggled(Dialog *dialog)
{
    if (is_preview_enabled(dialog))
        dialog->last_request.settings.filter = nullptr;
}

static GtkWidget *new_options(Dialog *dialog)
{
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 18);

    gtk_container_add(GTK_CONTAINER(row), gimp_prop_check_button_new(dialog->config, BP_CONFIG_PREVIEW, nullptr));
    if (dialog->filter->analyse) {
        g_signal_connect_swapped(dialog->config, "notify::" BP_CONFIG_PREVIEW, G_CALLBACK(on_preview_toggled),
                                 dialog);
        return row;
    }

    dialog->editable = gimp_prop_check_button_new(dialog->config, BP_CONFIG_EDITABLE, nullptr);
    g_signal_connect_swapped(dialog->config, "notify", G_CALLBACK(update_editable_sensitivity), dialog);
    update_editable_sensitivity(dialog);
    gtk_container_add(GTK_CONTAINER(row), dialog->editable);
    return row;
}

static GtkWidget *new_contents(Dialog *dialog)
{
    GtkContainer *column = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 10,
                                        "border-width", 12, NULL);

    dialog->controls = bp_controls_new(dialog->filter, dialog->config, dialog->preview.image);
    gtk_scrolled_window_set_max_content_height(GTK_SCROLLED_WINDOW(dialog->controls),
                                               bp_screen_get_work_area().height - TITLE_HEIGHT - FIXED_HEIGHT);
    gtk_container_add(column, bp_presets_new(dialog->filter, dialog->config));
    gtk_container_add(column, gtk_separator_new(GTK_ORIENTATION_HORIZONTAL));
    gtk_container_add(column, dialog->controls);
    gtk_container_add(column, gtk_separator_new(GTK_ORIENTATION_HORIZONTAL));
    gtk_container_add(column, new_options(dialog));
    gtk_container_add(column, dialog->status.widget);
    if (has_tables(dialog->filter)) {
        dialog->results_pane = bp_results_pane_new(dialog->client);
        gtk_container_add(column, dialog->results_pane.widget);
    }
    gtk_widget_show_all(GTK_WIDGET(column));
    return GTK_WIDGET(column);
}

static void fit_on_screen(GtkWindow *window, const BpFilter *filter)
{
    gtk_window_set_resizable(window, has_tables(filter));
    if (has_tables(filter))
        gtk_window_set_default_size(window, -1,
                                    MIN(HEIGHT_WITH_TABLES, bp_screen_get_work_area().height - TITLE_HEIGHT));
    bp_window_move_to_top_right(window);
}

static void open_window(Dialog *dialog)
{
    dialog->window =
        gimp_dialog_new(_(dialog->filter->title), "bipole", nullptr, 0, nullptr, nullptr, _("_Reset"),
                        RESPONSE_RESET, _("_Cancel"), GTK_RESPONSE_CANCEL, _("_OK"), GTK_RESPONSE_OK, NULL);
    dialog->status = bp_status_area_new();

    GtkDialog *window = GTK_DIALOG(dialog->window);
    gtk_container_add(GTK_CONTAINER(gtk_dialog_get_content_area(window)), new_contents(dialog));
    gtk_widget_grab_focus(gtk_dialog_get_widget_for_response(window, GTK_RESPONSE_OK));
    fit_on_screen(GTK_WINDOW(window), dialog->filter);

    g_signal_connect_swapped(window, "response", G_CALLBACK(on_response), dialog);
    g_signal_connect(window, "delete-event", G_CALLBACK(gtk_true), nullptr);
    g_signal_connect_swapped(dialog->status.stop_button, "clicked", G_CALLBACK(on_stop_clicked), dialog);
    g_signal_connect_swapped(window, "enter-notify-event", G_CALLBACK(on_pointer_enter), dialog);
    gtk_widget_show_now(dialog->window);
    /* Must follow gtk_widget_show_now(), which consumes the event that libgimp would wait for. */
    gimp_window_set_transient(GTK_WINDOW(window));
}

bool bp_dialog_run(const BpFilter *filter, GimpProcedureConfig *config, GimpImage *image,
                   const BpDialogClient *client)
{
    Dialog dialog = {filter, G_OBJECT(config), client, .preview = {image}};

    gimp_ui_init("bipole");
    bp_devices_keep_warm();
    open_window(&dialog);
    run_event_loop(&dialog);

    g_signal_handlers_disconnect_by_data(config, &dialog);
    gtk_widget_destroy(dialog.window);
    if (dialog.state == ACCEPTED)
        bp_preview_remove_items(&dialog.preview);
    else
        bp_preview_hide(&dialog.preview);
    return dialog.state == ACCEPTED;
}

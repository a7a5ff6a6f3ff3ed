#include "ui/batch-dialog.h"

#include "ui/chain-editor.h"
#include "ui/chooser.h"

#include <glib/gi18n-lib.h>
#include <libgimp/gimpui.h>

enum { WIDTH = 820 };

typedef struct {
    GObject *config;
    GtkWidget *window, *settings, *steps, *progress, *outcome, *report_link;
    bool is_stopped;
} Dialog;

static void choose_directory(GtkWidget *entry)
{
    g_autofree char *start_path = g_build_filename(gtk_entry_get_text(GTK_ENTRY(entry)), ".", NULL);
    g_autofree char *path =
        bp_choose_file(&(BpFileChooserOptions){_("Choose a Folder"), start_path, .is_directory = true}, entry);
    if (path)
        gtk_entry_set_text(GTK_ENTRY(entry), path);
}

static void add_row(GtkGrid *grid, int row, GObject *config, const char *name, GtkWidget *control)
{
    GParamSpec *spec = g_object_class_find_property(G_OBJECT_GET_CLASS(config), name);
    gtk_widget_set_hexpand(control, true);
    gimp_grid_attach_aligned(grid, 0, row, g_param_spec_get_nick(spec), 0, 0.5, control, 1);
}

static void add_directory_row(GtkGrid *grid, int row, GObject *config, const char *name)
{
    GtkWidget *entry = gimp_prop_entry_new(config, name, -1);
    GtkWidget *button = gtk_button_new_from_icon_name(GIMP_ICON_DOCUMENT_OPEN, GTK_ICON_SIZE_BUTTON);

    gtk_widget_set_tooltip_text(button, _("Choose a Folder"));
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(choose_directory), entry);
    add_row(grid, row, config, name, entry);
    gtk_grid_attach(grid, button, 2, row, 1, 1);
}

/* The label shows file names, so it does not use markup. */
static GtkWidget *new_outcome_view(Dialog *dialog)
{
    dialog->outcome = g_object_new(GTK_TYPE_LABEL, "wrap", true, "wrap-mode", PANGO_WRAP_WORD_CHAR, "selectable",
                                   true, "xalign", 0.0, "yalign", 0.0, NULL);
    return g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", dialog->outcome, "hscrollbar-policy", GTK_POLICY_NEVER,
                        "vexpand", true, NULL);
}

static GtkWidget *new_settings(GObject *config)
{
    GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "row-spacing", 6, "column-spacing", 6, NULL);

    add_directory_row(grid, 0, config, BP_BATCH_INPUT);
    add_directory_row(grid, 1, config, BP_BATCH_OUTPUT);
    add_row(grid, 2, config, BP_BATCH_FORMAT, gimp_prop_choice_combo_box_new(config, BP_BATCH_FORMAT));
    add_row(grid, 3, config, bp_param_device.name, gimp_prop_choice_combo_box_new(config, bp_param_device.name));
    gtk_grid_attach(grid, gimp_prop_check_button_new(config, BP_BATCH_REPORT, nullptr), 0, 4, 3, 1);
    gtk_grid_attach(grid, gimp_prop_check_button_new(config, BP_BATCH_OVERWRITE, nullptr), 0, 5, 3, 1);
    return GTK_WIDGET(grid);
}

static GtkWidget *new_contents(Dialog *dialog, const BpChain *chain)
{
    GtkContainer *box = g_object_new(GTK_TYPE_BOX, "spacing", 18, "homogeneous", true, "border-width", 12, NULL);
    GtkContainer *column = GTK_CONTAINER(gtk_box_new(GTK_ORIENTATION_VERTICAL, 10));

    gtk_container_add(column, dialog->settings = new_settings(dialog->config));
    gtk_container_add(column, dialog->progress = g_object_new(GTK_TYPE_PROGRESS_BAR, "show-text", true,
                                                              "no-show-all", true, NULL));
    gtk_container_add(column, new_outcome_view(dialog));
    gtk_container_add(column, dialog->report_link = g_object_new(GTK_TYPE_LINK_BUTTON, "label",
                                                                 _("Open the report"), "no-show-all", true, NULL));
    gtk_container_add(box, GTK_WIDGET(column));
    gtk_container_add(box, dialog->steps = bp_chain_editor_new(chain));
    gtk_widget_show_all(GTK_WIDGET(box));
    return GTK_WIDGET(box);
}

static bool on_progress(double fraction, const char *text, void *data)
{
    const Dialog *dialog = data;
    gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(dialog->progress), fraction);
    gtk_progress_bar_set_text(GTK_PROGRESS_BAR(dialog->progress), text);
    return !dialog->is_stopped;
}

static void on_response(Dialog *dialog)
{
    dialog->is_stopped = true;
}

static void set_running(Dialog *dialog, bool is_running)
{
    GtkDialog *window = GTK_DIALOG(dialog->window);
    GtkWidget *close = gtk_dialog_get_widget_for_response(window, GTK_RESPONSE_CLOSE);

    dialog->is_stopped = false;
    gtk_button_set_label(GTK_BUTTON(close), is_running ? _("_Stop") : _("_Close"));
    gtk_widget_grab_focus(close);
    gtk_dialog_set_response_sensitive(window, GTK_RESPONSE_OK, !is_running);
    gtk_widget_set_sensitive(dialog->settings, !is_running);
    gtk_widget_set_sensitive(dialog->steps, !is_running);
    gtk_widget_set_visible(dialog->progress, is_running);
}

static void run_batch(Dialog *dialog, BpBatchRunFunc *run_func)
{
    BpChain chain = bp_chain_editor_get_chain(dialog->steps);
    gtk_label_set_text(GTK_LABEL(dialog->outcome), "");
    gtk_widget_hide(dialog->report_link);
    on_progress(0, "", dialog);

    set_running(dialog, true);
    g_autofree char *report_path = nullptr,
                    *outcome = run_func(dialog->config, &chain, on_progress, dialog, &report_path);
    set_running(dialog, false);

    gtk_label_set_text(GTK_LABEL(dialog->outcome), outcome);
    if (report_path) {
        g_autoptr(GFile) file = g_file_new_for_path(report_path);
        g_autofree char *uri = g_file_get_uri(file);
        gtk_link_button_set_uri(GTK_LINK_BUTTON(dialog->report_link), uri);
        gtk_widget_show(dialog->report_link);
    }
}

bool bp_batch_dialog_run(GObject *config, const BpChain *chain, BpBatchRunFunc *run_func)
{
    gimp_ui_init("bipole");
    Dialog dialog = {config, gimp_dialog_new(_("Batch"), "bipole-batch", nullptr, 0, nullptr, nullptr, _("_Close"),
                                             GTK_RESPONSE_CLOSE, _("_Run"), GTK_RESPONSE_OK, NULL)};
    GtkDialog *window = GTK_DIALOG(dialog.window);

    gtk_container_add(GTK_CONTAINER(gtk_dialog_get_content_area(window)), new_contents(&dialog, chain));
    gtk_window_set_default_size(GTK_WINDOW(window), WIDTH, -1);
    gimp_window_set_transient(GTK_WINDOW(window));
    g_signal_connect_swapped(window, "response", G_CALLBACK(on_response), &dialog);
    g_signal_connect(window, "delete-event", G_CALLBACK(gtk_true), nullptr);

    bool has_run = false;
    for (; gimp_dialog_run(GIMP_DIALOG(window)) == GTK_RESPONSE_OK; has_run = true)
        run_batch(&dialog, run_func);
    gtk_widget_destroy(dialog.window);
    return has_run;
}

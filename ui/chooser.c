#include "ui/chooser.h"

#include <glib/gi18n-lib.h>
#include <libgimp/gimpui.h>

char *bp_choose_file(const BpFileChooserOptions *options, GtkWidget *owner)
{
    GtkWidget *window = gtk_file_chooser_dialog_new(
        options->title, owner ? GTK_WINDOW(gtk_widget_get_toplevel(owner)) : nullptr,
        options->is_directory ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER
        : options->new_name   ? GTK_FILE_CHOOSER_ACTION_SAVE
                              : GTK_FILE_CHOOSER_ACTION_OPEN,
        _("_Cancel"), GTK_RESPONSE_CANCEL, options->new_name ? _("_Save") : _("_Open"), GTK_RESPONSE_ACCEPT, NULL);
    GtkFileChooser *chooser = GTK_FILE_CHOOSER(window);
    g_autofree char *directory = g_path_get_dirname(options->path);

    if (g_path_is_absolute(directory))
        gtk_file_chooser_set_current_folder(chooser, directory);
    if (options->new_name)
        gtk_file_chooser_set_current_name(chooser, options->new_name);
    gtk_file_chooser_set_do_overwrite_confirmation(chooser, true);
    gtk_dialog_set_default_response(GTK_DIALOG(window), GTK_RESPONSE_ACCEPT);
    if (!owner)
        gimp_window_set_transient(GTK_WINDOW(window));

    char *path = gtk_dialog_run(GTK_DIALOG(window)) == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_filename(chooser)
                                                                           : nullptr;
    gtk_widget_destroy(window);
    gdk_display_flush(gdk_display_get_default());
    return path;
}

char *bp_file_dialog_run(const BpFileChooserOptions *options)
{
    gimp_ui_init("bipole");
    return bp_choose_file(options, nullptr);
}

#include "ui/presets.h"

#include "ui/config.h"

#include <glib/gi18n-lib.h>
#include <libgimp/gimpui.h>

/* The file has a group for each preset. Names are escaped, since a group's name may not hold every character. */
typedef struct {
    const BpFilter *filter;
    GObject *config;
    char *path;
    GtkComboBoxText *menu;
    GtkWidget *save_button, *delete_button;
    bool is_loading;
} Presets;

static void presets_free(void *data)
{
    g_free(((Presets *)data)->path);
    g_free(data);
}

static void show_error(const Presets *presets, const GError *error)
{
    g_autofree char *message =
        g_strdup_printf(_("Presets in %s: %s"), gimp_filename_to_utf8(presets->path), error->message);
    gimp_message(message);
}

/* Returns nullptr if the file exists but cannot be read, so that it is never overwritten. */
static GKeyFile *read_file(const Presets *presets)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autoptr(GError) error = nullptr;

    if (g_key_file_load_from_file(file, presets->path, G_KEY_FILE_KEEP_COMMENTS, &error) ||
        g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
        return g_steal_pointer(&file);
    show_error(presets, error);
    return nullptr;
}

static void fill_menu(const Presets *presets, GKeyFile *file)
{
    g_auto(GStrv) groups = g_key_file_get_groups(file, nullptr);

    gtk_combo_box_text_remove_all(presets->menu);
    for (char **group = groups; *group; group++) {
        g_autofree char *name = g_uri_unescape_string(*group, nullptr);
        gtk_combo_box_text_append(presets->menu, *group, name ? name : *group);
    }
}

static void write_file(const Presets *presets, GKeyFile *file)
{
    g_autofree char *directory = g_path_get_dirname(presets->path);
    g_autoptr(GError) error = nullptr;

    g_mkdir_with_parents(directory, 0700);
    if (g_key_file_save_to_file(file, presets->path, &error))
        fill_menu(presets, file);
    else
        show_error(presets, error);
}

static GtkEntry *get_name_entry(const Presets *presets)
{
    return GTK_ENTRY(gtk_bin_get_child(GTK_BIN(presets->menu)));
}

/* File and layer parameters are specific to an image, so presets neither store nor change them. */
static bool is_saved_in_preset(const BpParam *param)
{
    return !bp_param_is_text(param) || param->type == BP_PARAM_TEXT;
}

static void save_preset(Presets *presets)
{
    g_autofree char *group = g_uri_escape_string(gtk_entry_get_text(get_name_entry(presets)), " ", true);
    g_autoptr(GKeyFile) file = *group ? read_file(presets) : nullptr;
    if (!file)
        return;

    BpSettings settings = bp_config_get_settings(presets->config, presets->filter);
    for (int i = 0; presets->filter->params[i]; i++) {
        const BpParam *param = presets->filter->params[i];
        g_autofree char *number = bp_param_format(param, settings.values[i]);
        if (is_saved_in_preset(param))
            g_key_file_set_string(file, group, param->name, bp_param_is_text(param) ? settings.texts[i] : number);
    }
    write_file(presets, file);
    gtk_combo_box_set_active_id(GTK_COMBO_BOX(presets->menu), group);
}

static void delete_preset(Presets *presets)
{
    g_autoptr(GKeyFile) file = read_file(presets);
    if (!file)
        return;

    g_key_file_remove_group(file, gtk_combo_box_get_active_id(GTK_COMBO_BOX(presets->menu)), nullptr);
    write_file(presets, file);
    gtk_entry_set_text(get_name_entry(presets), "");
}

static void load_preset(Presets *presets, const char *group)
{
    g_autoptr(GKeyFile) file = read_file(presets);
    g_auto(GStrv) names = file ? g_key_file_get_keys(file, group, nullptr, nullptr) : nullptr;
    if (!names)
        return;

    BpSettings settings = bp_settings_get_defaults(presets->filter);
    for (char **name = names; *name; name++) {
        g_autofree char *value = g_key_file_get_string(file, group, *name, nullptr);
        g_autoptr(GError) error = nullptr;
        if (value && !bp_settings_parse(&settings, *name, value, &error)) {
            show_error(presets, error);
            return;
        }
    }
    for (const BpParam *const *param = presets->filter->params; *param; param++)
        if (!is_saved_in_preset(*param))
            bp_settings_set_text(&settings, *param, bp_config_get_text(presets->config, *param));
    presets->is_loading = true;
    bp_config_set_settings(presets->config, &settings);
    presets->is_loading = false;
}

/* A changed setting deselects the preset, so it can be chosen again. The entry keeps the name, for overwriting
 * it. */
static void deselect_preset(GObject *row)
{
    const Presets *presets = g_object_get_data(row, "presets");

    if (!presets->is_loading)
        gtk_combo_box_set_active(GTK_COMBO_BOX(presets->menu), -1);
}

/* Called when a preset is chosen, and as a name is typed. */
static void on_menu_changed(Presets *presets)
{
    const char *chosen = gtk_combo_box_get_active_id(GTK_COMBO_BOX(presets->menu));

    gtk_widget_set_sensitive(presets->save_button, gtk_entry_get_text_length(get_name_entry(presets)) > 0);
    gtk_widget_set_sensitive(presets->delete_button, chosen != nullptr);
    if (chosen)
        load_preset(presets, chosen);
}

static GtkWidget *new_button(const char *icon, const char *help, GCallback action, Presets *presets)
{
    GtkWidget *button = gtk_button_new_from_icon_name(icon, GTK_ICON_SIZE_BUTTON);

    gtk_button_set_relief(GTK_BUTTON(button), GTK_RELIEF_NONE);
    gtk_widget_set_tooltip_text(button, help);
    g_signal_connect_swapped(button, "clicked", action, presets);
    return button;
}

GtkWidget *bp_presets_new(const BpFilter *filter, GObject *config)
{
    Presets *presets = g_new(Presets, 1);
    *presets = (Presets){
        .filter = filter,
        .config = config,
        .path = g_strdup_printf("%s/plug-in-settings/bipole-%s.presets", gimp_directory(), filter->name),
        .menu = GTK_COMBO_BOX_TEXT(gtk_combo_box_text_new_with_entry()),
        .save_button = new_button(GIMP_ICON_DOCUMENT_SAVE, _("Save these settings under this name"),
                                  G_CALLBACK(save_preset), presets),
        .delete_button =
            new_button(GIMP_ICON_EDIT_DELETE, _("Delete this preset"), G_CALLBACK(delete_preset), presets),
    };

    g_autoptr(GKeyFile) file = read_file(presets);
    if (file)
        fill_menu(presets, file);
    gtk_entry_set_placeholder_text(get_name_entry(presets), _("Choose, or name one"));
    g_signal_connect_swapped(get_name_entry(presets), "activate", G_CALLBACK(save_preset), presets);
    g_signal_connect_swapped(presets->menu, "changed", G_CALLBACK(on_menu_changed), presets);
    on_menu_changed(presets);

    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 2);
    GtkWidget *label = gtk_label_new_with_mnemonic(_("Pre_set"));
    gtk_label_set_mnemonic_widget(GTK_LABEL(label), GTK_WIDGET(get_name_entry(presets)));
    gtk_widget_set_margin_end(label, 10);
    gtk_widget_set_hexpand(GTK_WIDGET(presets->menu), true);
    gtk_container_add(GTK_CONTAINER(row), label);
    gtk_container_add(GTK_CONTAINER(row), GTK_WIDGET(presets->menu));
    gtk_container_add(GTK_CONTAINER(row), presets->save_button);
    gtk_container_add(GTK_CONTAINER(row), presets->delete_button);
    g_object_set_data_full(G_OBJECT(row), "presets", presets, presets_free);
    for (const BpParam *const *param = filter->params; *param; param++) {
        g_autofree char *signal = g_strconcat("notify::", (*param)->name, NULL);
        g_signal_connect_object(config, signal, G_CALLBACK(deselect_preset), row, G_CONNECT_SWAPPED);
    }
    return row;
}

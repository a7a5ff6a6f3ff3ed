#include "ui/pickers.h"

#include "ui/chooser.h"
#include "ui/config.h"
#include "ui/layers.h"

#include <glib/gi18n-lib.h>

static void on_browse_clicked(GtkEntry *entry, GtkEntryIconPosition, GdkEvent *, void *param)
{
    g_autofree char *title = gimp_strip_uline(_(((const BpParam *)param)->label));
    BpFileChooserOptions options = {title, gtk_entry_get_text(entry)};
    g_autofree char *path = bp_choose_file(&options, GTK_WIDGET(entry));

    if (path) {
        gtk_entry_set_text(entry, path);
        gtk_editable_set_position(GTK_EDITABLE(entry), -1);
    }
}

static GtkWidget *new_entry(const BpParam *param, GObject *config)
{
    GtkEntry *entry = GTK_ENTRY(gtk_entry_new());

    g_object_bind_property(config, param->name, entry, "text", G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
    gtk_editable_set_position(GTK_EDITABLE(entry), -1);
    if (param->type == BP_PARAM_INPUT_FILE) {
        gtk_entry_set_icon_from_icon_name(entry, GTK_ENTRY_ICON_SECONDARY, GIMP_ICON_DOCUMENT_OPEN);
        gtk_entry_set_icon_tooltip_text(entry, GTK_ENTRY_ICON_SECONDARY, _("Choose a file"));
        g_signal_connect(entry, "icon-release", G_CALLBACK(on_browse_clicked), (void *)param);
    }
    return GTK_WIDGET(entry);
}

static void list_layers(GtkComboBoxText *menu, GimpImage *image, bool includes_image_name)
{
    g_autoptr(GPtrArray) layers = bp_list_all_layers(image);
    g_autofree char *image_name = gimp_image_get_name(image);

    for (guint i = 0; i < layers->len; i++) {
        g_autofree char *name = gimp_item_get_name(layers->pdata[i]);
        g_autoptr(GString) label = g_string_new(nullptr);

        for (GimpItem *item = layers->pdata[i]; (item = gimp_item_get_parent(item));)
            g_string_append(label, "    ");
        if (includes_image_name)
            /* TRANSLATORS: a layer of another image, and that image's name and number */
            g_string_append_printf(label, _("%s in %s-%d"), name, image_name, gimp_image_get_id(image));
        else
            g_string_append(label, name);
        gtk_combo_box_text_append(menu, bp_drawable_to_id_string(layers->pdata[i]), label->str);
    }
}

static gboolean drawable_to_id(GBinding *, const GValue *from, GValue *to, void *)
{
    g_value_set_string(to, bp_drawable_to_id_string(g_value_get_object(from)));
    return true;
}

static gboolean id_to_drawable(GBinding *, const GValue *from, GValue *to, void *)
{
    g_value_set_object(to,
                       g_value_get_string(from) ? bp_drawable_from_id_string(g_value_get_string(from)) : nullptr);
    return true;
}

/* GIMP's layer combo box has no "None" entry. */
static GtkWidget *new_layer_menu(const BpParam *param, GObject *config, GimpImage *image)
{
    GtkComboBoxText *menu = GTK_COMBO_BOX_TEXT(gtk_combo_box_text_new());
    g_autofree GimpImage **images = gimp_get_images();
    g_autoptr(GList) cells = gtk_cell_layout_get_cells(GTK_CELL_LAYOUT(menu));

    gtk_combo_box_text_append(menu, "", C_("layer", "None"));
    list_layers(menu, image, false);
    for (GimpImage **other = images; *other; other++)
        if (*other != image)
            list_layers(menu, *other, true);

    g_object_set(cells->data, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    gtk_combo_box_set_popup_fixed_width(GTK_COMBO_BOX(menu), false);
    g_object_bind_property_full(config, param->name, menu, "active-id",
                                G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE, drawable_to_id, id_to_drawable,
                                nullptr, nullptr);
    return GTK_WIDGET(menu);
}

GtkWidget *bp_picker_new(const BpParam *param, GObject *config, GimpImage *image)
{
    return bp_param_is_image(param) ? new_layer_menu(param, config, image) : new_entry(param, config);
}

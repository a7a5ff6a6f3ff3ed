#include "ui/chain-editor.h"

#include "filters/catalogue.h"
#include "ui/config.h"
#include "ui/controls.h"
#include "ui/presets.h"

#include <glib/gi18n-lib.h>

enum { CONTROLS_HEIGHT = 420 };

/* Other filters need layers or a selection, which only a script can specify for a whole directory. */
static bool is_supported(const BpFilter *filter)
{
    return !bp_filter_takes_bands(filter) && !filter->makes_selection;
}

static GtkWidget *new_tab(const BpFilter *filter, GtkWidget *page)
{
    GtkWidget *tab = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4);
    GtkWidget *close_button = gtk_button_new_from_icon_name(GIMP_ICON_WINDOW_CLOSE, GTK_ICON_SIZE_MENU);

    gtk_button_set_relief(GTK_BUTTON(close_button), GTK_RELIEF_NONE);
    gtk_widget_set_tooltip_text(close_button, _("Remove this filter"));
    g_signal_connect_swapped(close_button, "clicked", G_CALLBACK(gtk_widget_destroy), page);
    gtk_container_add(GTK_CONTAINER(tab), gtk_label_new(_(filter->title)));
    gtk_container_add(GTK_CONTAINER(tab), close_button);
    gtk_widget_show_all(tab);
    return tab;
}

/* The controls edit a config of the filter's own procedure, which is never run. */
static void add_step(GtkNotebook *steps, const BpSettings *settings)
{
    const BpFilter *filter = settings->filter;
    g_autofree char *name = g_strconcat("bipole-", filter->name, NULL);
    GObject *config = G_OBJECT(gimp_procedure_create_config(gimp_pdb_lookup_procedure(gimp_get_pdb(), name)));
    GtkWidget *page = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 10,
                                   "border-width", 10, NULL);

    bp_config_set_settings(config, settings);
    GtkWidget *controls = bp_controls_new(filter, config, nullptr);
    g_object_set(controls, "min-content-height", CONTROLS_HEIGHT, "max-content-height", CONTROLS_HEIGHT, "vexpand",
                 true, NULL);
    gtk_container_add(GTK_CONTAINER(page), bp_presets_new(filter, config));
    gtk_container_add(GTK_CONTAINER(page), controls);
    g_object_set_data(G_OBJECT(page), "filter", (void *)filter);
    g_object_set_data_full(G_OBJECT(page), "config", config, g_object_unref);
    gtk_widget_show_all(page);
    gtk_notebook_set_current_page(steps, gtk_notebook_append_page(steps, page, new_tab(filter, page)));
    gtk_notebook_set_tab_reorderable(steps, page, true);
}

static void on_filter_chosen(GtkWidget *item, GtkNotebook *steps)
{
    BpSettings defaults = bp_settings_get_defaults(g_object_get_data(G_OBJECT(item), "filter"));
    add_step(steps, &defaults);
}

static void update_add_button(GtkNotebook *steps, GtkWidget *, guint, GtkWidget *button)
{
    gtk_widget_set_sensitive(button, gtk_notebook_get_n_pages(steps) < BP_MAX_STEPS);
}

static GtkWidget *new_add_button(GtkNotebook *steps)
{
    GtkWidget *menu = gtk_menu_new();
    for (const BpFilter *const *filter = bp_filters; *filter; filter++) {
        if (!is_supported(*filter))
            continue;
        GtkWidget *item = gtk_menu_item_new_with_label(_((*filter)->title));
        gtk_widget_set_tooltip_text(item, _((*filter)->summary));
        g_object_set_data(G_OBJECT(item), "filter", (void *)*filter);
        g_signal_connect(item, "activate", G_CALLBACK(on_filter_chosen), steps);
        gtk_container_add(GTK_CONTAINER(menu), item);
    }
    gtk_widget_show_all(menu);

    GtkWidget *button = g_object_new(GTK_TYPE_MENU_BUTTON, "popup", menu, "halign", GTK_ALIGN_END, NULL);
    gtk_button_set_label(GTK_BUTTON(button), _("Add a _filter"));
    gtk_button_set_use_underline(GTK_BUTTON(button), true);
    g_signal_connect_object(steps, "page-added", G_CALLBACK(update_add_button), button, 0);
    g_signal_connect_object(steps, "page-removed", G_CALLBACK(update_add_button), button, 0);
    return button;
}

GtkWidget *bp_chain_editor_new(const BpChain *chain)
{
    GtkNotebook *steps = g_object_new(GTK_TYPE_NOTEBOOK, "scrollable", true, "vexpand", true, NULL);
    GtkWidget *editor = gtk_box_new(GTK_ORIENTATION_VERTICAL, 6);

    gtk_container_add(GTK_CONTAINER(editor), GTK_WIDGET(steps));
    gtk_container_add(GTK_CONTAINER(editor), new_add_button(steps));
    g_object_set_data(G_OBJECT(editor), "notebook", steps);
    for (int i = 0; i < chain->count; i++)
        if (is_supported(chain->steps[i].filter))
            add_step(steps, &chain->steps[i]);
    return editor;
}

BpChain bp_chain_editor_get_chain(GtkWidget *steps)
{
    GtkNotebook *notebook = g_object_get_data(G_OBJECT(steps), "notebook");
    BpChain chain = {.count = gtk_notebook_get_n_pages(notebook)};

    for (int i = 0; i < chain.count; i++) {
        GObject *page = G_OBJECT(gtk_notebook_get_nth_page(notebook, i));
        chain.steps[i] =
            bp_config_get_settings(g_object_get_data(page, "config"), g_object_get_data(page, "filter"));
    }
    return chain;
}

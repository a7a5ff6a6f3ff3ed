#include "ui/results-pane.h"

#include "ui/chooser.h"

#include <glib/gi18n-lib.h>
#include <libgimp/gimpui.h>

enum { THUMBNAIL_WIDTH = 400, THUMBNAIL_HEIGHT = 150, MAX_CELL_LENGTH = 24 };

BpResultsPane bp_results_pane_new(const BpDialogClient *client)
{
    GtkWidget *view = g_object_new(GTK_TYPE_TEXT_VIEW, "editable", false, "cursor-visible", false, "left-margin", 6,
                                   "right-margin", 6, "top-margin", 6, "bottom-margin", 6, NULL);
    GtkWidget *scrolled_window =
        g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", view, "shadow-type", GTK_SHADOW_IN, "expand", true,
                     "overlay-scrolling", false, "min-content-width", 460, "min-content-height", 130, NULL);
    BpResultsPane pane = {gtk_box_new(GTK_ORIENTATION_VERTICAL, 6), gtk_text_view_get_buffer(GTK_TEXT_VIEW(view)),
                          GTK_CONTAINER(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6)), client};

    gtk_text_buffer_create_tag(pane.text, "remark", "wrap-mode", GTK_WRAP_WORD_CHAR, "pixels-below-lines", 4, NULL);
    gtk_text_buffer_create_tag(pane.text, "heading", "weight", PANGO_WEIGHT_BOLD, "pixels-above-lines", 6, NULL);
    gtk_text_buffer_create_tag(pane.text, "field", "wrap-mode", GTK_WRAP_WORD_CHAR, "indent", -18, NULL);
    gtk_text_buffer_create_tag(pane.text, "table", "family", "monospace", NULL);
    gtk_container_add(GTK_CONTAINER(pane.widget), scrolled_window);
    gtk_container_add(GTK_CONTAINER(pane.widget), GTK_WIDGET(pane.buttons));
    return pane;
}

static void add_paragraph(const BpResultsPane *pane, const char *text, const char *tag)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1), *paragraph = g_strconcat(valid, "\n", NULL);
    GtkTextIter end;

    gtk_text_buffer_get_end_iter(pane->text, &end);
    gtk_text_buffer_insert_with_tags_by_name(pane->text, &end, paragraph, -1, tag, NULL);
}

static const char *get_cell_text(const BpTable *table, guint y, guint x)
{
    const GPtrArray *row = table->rows->pdata[y];
    return x < row->len ? ((BpCell *)row->pdata[x])->text : "";
}

static guint count_columns(const BpTable *table)
{
    return ((GPtrArray *)table->rows->pdata[0])->len;
}

static bool has_long_text(const BpTable *table)
{
    for (guint y = 1; y < table->rows->len; y++)
        for (guint x = 1; x < count_columns(table); x++)
            if (g_utf8_strlen(get_cell_text(table, y, x), -1) > MAX_CELL_LENGTH)
                return true;
    return false;
}

/* Long cells, such as formulas, make columns too wide, so each row becomes a paragraph with one line per cell. The
 * column heading is omitted if there is only one value column. */
static void add_table_as_list(const BpResultsPane *pane, const BpTable *table)
{
    for (guint y = 1; y < table->rows->len; y++) {
        add_paragraph(pane, get_cell_text(table, y, 0), "heading");
        for (guint x = 1; x < count_columns(table); x++) {
            /* TRANSLATORS: a column's heading, and a cell in it */
            g_autofree char *line =
                g_strdup_printf(_("%s: %s"), get_cell_text(table, 0, x), get_cell_text(table, y, x));
            if (*get_cell_text(table, y, x))
                add_paragraph(pane, count_columns(table) > 2 ? line : get_cell_text(table, y, x), "field");
        }
    }
}

static void add_table(const BpResultsPane *pane, const BpTable *table)
{
    if (has_long_text(table)) {
        add_table_as_list(pane, table);
        return;
    }
    g_autofree char *text = bp_table_to_text(table);
    add_paragraph(pane, table->title, "heading");
    add_paragraph(pane, g_strchomp(text + strlen(table->title) + 1), "table");
}

static void show_error_dialog(GtkWidget *owner, const GError *error)
{
    GtkWidget *box = gtk_message_dialog_new(GTK_WINDOW(gtk_widget_get_toplevel(owner)), GTK_DIALOG_MODAL,
                                            GTK_MESSAGE_ERROR, GTK_BUTTONS_CLOSE, "%s", error->message);
    gtk_dialog_run(GTK_DIALOG(box));
    gtk_widget_destroy(box);
}

static void save_output_file(GtkWidget *button, const BpDialogClient *client)
{
    const BpParam *param = g_object_get_data(G_OBJECT(button), "param");
    g_autofree char *name = g_strdup_printf("%s.%s", param->name, param->unit);
    g_autofree char *title = gimp_strip_uline(_(param->label));
    BpFileChooserOptions options = {title, g_object_get_data(G_OBJECT(button), "input"), name};
    g_autofree char *path = bp_choose_file(&options, button);
    g_autoptr(GError) error = nullptr;

    if (path && !client->save_output_file(client->data, param, path, &error))
        show_error_dialog(button, error);
}

static GtkWidget *new_button(const BpResultsPane *pane, const BpParam *param, const char *input_path)
{
    g_autofree char *label = g_strdup_printf(_("%s…"), _(param->label));
    GtkWidget *button = gtk_button_new_with_mnemonic(label);

    gimp_help_set_help_data(button, _(param->help), nullptr);
    g_object_set_data(G_OBJECT(button), "param", (void *)param);
    g_object_set_data(G_OBJECT(button), "input", (void *)input_path);
    g_signal_connect(button, "clicked", G_CALLBACK(save_output_file), (void *)pane->client);
    return button;
}

static void add_buttons(const BpResultsPane *pane, const BpDialogResult *result)
{
    GtkWidget *label = nullptr;

    for (guint i = 0; i < result->analysis_results->output_files->len; i++) {
        const BpOutputFile *output_file = result->analysis_results->output_files->pdata[i];
        if (!output_file->param)
            continue;
        GtkWidget *button = new_button(pane, output_file->param, result->input_path);
        if (!label) {
            label = gtk_label_new_with_mnemonic(_("E_xport:"));
            gtk_label_set_mnemonic_widget(GTK_LABEL(label), button);
            gtk_container_add(pane->buttons, label);
        }
        gtk_container_add(pane->buttons, button);
    }
    gtk_widget_show_all(GTK_WIDGET(pane->buttons));
}

/* libgimp's thumbnails fail above 8 bits. */
static GdkPixbuf *new_thumbnail(GimpDrawable *layer)
{
    double width = gimp_drawable_get_width(layer), height = gimp_drawable_get_height(layer);
    double scale = MIN(THUMBNAIL_WIDTH / width, THUMBNAIL_HEIGHT / height);
    GeglRectangle area = {0, 0, MAX(1, (int)(width * scale)), MAX(1, (int)(height * scale))};
    GdkPixbuf *thumbnail = gdk_pixbuf_new(GDK_COLORSPACE_RGB, true, 8, area.width, area.height);
    g_autoptr(GeglBuffer) buffer = gimp_drawable_get_buffer(layer);

    gegl_buffer_get(buffer, &area, scale, babl_format("R'G'B'A u8"), gdk_pixbuf_get_pixels(thumbnail),
                    gdk_pixbuf_get_rowstride(thumbnail), GEGL_ABYSS_CLAMP);
    return thumbnail;
}

static void add_thumbnail(const BpResultsPane *pane, GimpDrawable *layer)
{
    g_autoptr(GdkPixbuf) thumbnail = new_thumbnail(layer);
    GtkTextIter end;

    gtk_text_buffer_get_end_iter(pane->text, &end);
    gtk_text_buffer_insert_pixbuf(pane->text, &end, thumbnail);
    add_paragraph(pane, "", "remark");
}

void bp_results_pane_show(const BpResultsPane *pane, const BpDialogResult *result)
{
    gtk_text_buffer_set_text(pane->text, "", 0);
    gtk_container_foreach(pane->buttons, (GtkCallback)(GCallback)gtk_widget_destroy, nullptr);
    if (!result)
        return;

    const BpResults *results = result->analysis_results;
    if (result->thumbnail_layer)
        add_thumbnail(pane, result->thumbnail_layer);
    for (guint i = 0; i < results->warnings->len; i++)
        add_paragraph(pane, results->warnings->pdata[i], "remark");
    for (guint i = 0; i < results->tables->len; i++)
        add_table(pane, results->tables->pdata[i]);
    add_buttons(pane, result);
}

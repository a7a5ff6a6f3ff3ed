#include "ui/controls.h"

#include "engine/device.h"
#include "filters/common/lines.h"
#include "ui/config.h"
#include "ui/pickers.h"

#include <glib/gi18n-lib.h>

typedef struct {
    const BpFilter *filter;
    GObject *config;
    GimpImage *image;
    GtkSizeGroup *labels;
    GPtrArray *controls;
} Form;

static GtkWidget *new_slider(const BpParam *param, GObject *config)
{
    double maximum = param->slider_maximum ? param->slider_maximum : param->maximum;
    double step = 1, page = MAX(1, round((maximum - param->minimum) / 16));
    int digits = 0;

    if (param->type == BP_PARAM_REAL)
        gimp_range_estimate_settings(param->minimum, maximum, &step, &page, &digits);

    /* TRANSLATORS: a parameter and its unit: "Radius (px)" */
    g_autofree char *label = param->unit ? g_strdup_printf(C_("slider", "%s (%s)"), _(param->label), _(param->unit))
                                         : g_strdup(_(param->label));
    GtkWidget *slider = gimp_prop_spin_scale_new(config, param->name, step, page, digits);
    gimp_spin_scale_set_label(GIMP_SPIN_SCALE(slider), label);
    gimp_spin_scale_set_scale_limits(GIMP_SPIN_SCALE(slider), param->minimum, maximum);
    return slider;
}

static GtkWidget *new_row(const BpParam *param, GtkWidget *control, GtkSizeGroup *labels)
{
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);
    GtkWidget *label = gtk_label_new_with_mnemonic(_(param->label));

    gtk_label_set_xalign(GTK_LABEL(label), 0);
    gtk_label_set_mnemonic_widget(GTK_LABEL(label), control);
    gtk_size_group_add_widget(labels, label);
    gtk_box_pack_start(GTK_BOX(row), label, false, false, 0);
    gtk_box_pack_start(GTK_BOX(row), control, true, true, 0);

    GtkWidget *warning_icon =
        g_object_new(GTK_TYPE_IMAGE, "icon-name", GIMP_ICON_DIALOG_WARNING, "no-show-all", true, NULL);
    gtk_container_add(GTK_CONTAINER(row), warning_icon);
    g_object_set_data(G_OBJECT(row), "sign", warning_icon);
    return row;
}

/* Calls `update` now, and at each change of a setting. */
static void bind_to_config(GObject *widget, const BpFilter *filter, GObject *config,
                           void (*update)(GObject *config, GParamSpec *changed, GObject *widget))
{
    g_object_set_data(widget, "filter", (void *)filter);
    g_signal_connect_object(config, "notify", G_CALLBACK(update), widget, 0);
    update(config, nullptr, widget);
}

static void update_colour_hint(GObject *config, GParamSpec *, GObject *hint)
{
    BpSettings settings = bp_config_get_settings(config, g_object_get_data(hint, "filter"));
    int effective_colour = bp_lines_get_colour(&settings);

    gtk_label_set_text(GTK_LABEL(hint), effective_colour ? _("drawn white") : _("drawn black"));
    gtk_widget_set_visible(GTK_WIDGET(hint), effective_colour != (int)bp_settings_get(&settings, &bp_param_colour));
}

static GtkWidget *new_colour_button(const Form *form, const BpParam *param)
{
    GtkWidget *button = gimp_prop_color_select_new(form->config, param->name, 64, 16, GIMP_COLOR_AREA_FLAT);
    GtkWidget *hint = g_object_new(GTK_TYPE_LABEL, "no-show-all", true, NULL);
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);

    gimp_color_button_set_update(GIMP_COLOR_BUTTON(button), true);
    bind_to_config(G_OBJECT(hint), form->filter, form->config, update_colour_hint);
    gtk_box_pack_start(GTK_BOX(box), button, true, true, 0);
    gtk_container_add(GTK_CONTAINER(box), hint);
    return box;
}

static GtkWidget *new_widget(const Form *form, const BpParam *param)
{
    GObject *config = form->config;
    GtkSizeGroup *labels = form->labels;

    if (bp_param_is_text(param))
        return new_row(param, bp_picker_new(param, config, form->image), labels);
    switch (param->type) {
    case BP_PARAM_BOOLEAN:
        return gimp_prop_check_button_new(config, param->name, nullptr);
    case BP_PARAM_CHOICE:
        return new_row(param, gimp_prop_choice_combo_box_new(config, param->name), labels);
    case BP_PARAM_COLOUR:
        return new_row(param, new_colour_button(form, param), labels);
    default:
        return new_slider(param, config);
    }
}

static void update_sensitivity(GObject *config, GParamSpec *, GObject *control)
{
    BpRunRequest request = bp_config_get_run_request(config, g_object_get_data(control, "filter"));
    bool is_enabled = bp_run_request_uses_param(&request, g_object_get_data(control, "param"));

    gtk_widget_set_sensitive(GTK_WIDGET(control), is_enabled);
    /* GIMP's themes do not grey out a slider. */
    if (GIMP_IS_SPIN_SCALE(control))
        gtk_widget_set_opacity(GTK_WIDGET(control), is_enabled ? 1 : 0.45);
}

static GtkWidget *new_control(const Form *form, const BpParam *param)
{
    GtkWidget *control = new_widget(form, param);

    gimp_help_set_help_data(control, _(param->help), nullptr);
    g_object_set_data(G_OBJECT(control), "param", (void *)param);
    bind_to_config(G_OBJECT(control), form->filter, form->config, update_sensitivity);
    g_ptr_array_add(form->controls, control);
    return control;
}

static GtkContainer *new_column(void)
{
    return GTK_CONTAINER(gtk_box_new(GTK_ORIENTATION_VERTICAL, 6));
}

static bool is_line_param(const BpLineParams *lines, const BpParam *param)
{
    return lines &&
           (param == lines->style || param == lines->colour || param == lines->width || param == lines->min_length);
}

static void update_visibility(GObject *config, GParamSpec *, GObject *widget)
{
    BpRunRequest request = bp_config_get_run_request(config, g_object_get_data(widget, "filter"));
    gtk_widget_set_visible(GTK_WIDGET(widget),
                           bp_run_request_uses_param(&request, g_object_get_data(widget, "param")));
}

/* Hides `widget` while `param` has no effect, which keeps the dialog short. */
static GtkWidget *bind_visibility(const Form *form, const BpParam *param, GtkWidget *widget)
{
    gtk_widget_show_all(widget);
    gtk_widget_set_no_show_all(widget, true);
    g_object_set_data(G_OBJECT(widget), "param", (void *)param);
    bind_to_config(G_OBJECT(widget), form->filter, form->config, update_visibility);
    return widget;
}

static GtkWidget *new_line_section(const Form *form)
{
    const BpFilter *filter = form->filter;
    GtkContainer *section = new_column();

    gtk_container_add(section, g_object_new(GTK_TYPE_SEPARATOR, "margin-top", 4, "margin-bottom", 4, NULL));
    for (const BpParam *const *param = filter->params; *param; param++)
        if (is_line_param(filter->line_params, *param))
            gtk_container_add(section, new_control(form, *param));
    if (form->image) {
        gtk_container_add(section, new_control(form, &bp_param_output));
        gtk_container_add(section,
                          bind_visibility(form, &bp_param_tolerance, new_control(form, &bp_param_tolerance)));
    }
    return bind_visibility(form, &bp_param_output, GTK_WIDGET(section));
}

static gboolean propagate_scroll_event(GtkWidget *control)
{
    GtkWidget *scrolled_window = gtk_widget_get_ancestor(control, GTK_TYPE_SCROLLED_WINDOW);
    GtkAdjustment *adjustment = gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(scrolled_window));

    if (gtk_adjustment_get_upper(adjustment) > gtk_adjustment_get_page_size(adjustment))
        g_signal_stop_emission_by_name(control, "scroll-event");
    return GDK_EVENT_PROPAGATE;
}

/* Otherwise the mouse wheel would change whichever combo box or slider has scrolled under the pointer. */
static void disable_scroll_input(GtkWidget *widget, void *)
{
    if (GTK_IS_COMBO_BOX(widget) || GTK_IS_SPIN_BUTTON(widget))
        g_signal_connect(widget, "scroll-event", G_CALLBACK(propagate_scroll_event), nullptr);
    else if (GTK_IS_CONTAINER(widget))
        gtk_container_foreach(GTK_CONTAINER(widget), disable_scroll_input, nullptr);
}

static GtkWidget *new_scrolled_window(GtkWidget *list)
{
    disable_scroll_input(list, nullptr);
    gtk_widget_set_margin_end(list, 4);
    return g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", list, "hscrollbar-policy", GTK_POLICY_NEVER,
                        "overlay-scrolling", false, "propagate-natural-height", true, NULL);
}

static void expand_ancestor(GtkWidget *control)
{
    GtkWidget *expander = gtk_widget_get_ancestor(control, GTK_TYPE_EXPANDER);
    if (expander)
        gtk_expander_set_expanded(GTK_EXPANDER(expander), true);
}

/* A parameter that is set must not stay hidden in the collapsed expander. */
static void expand_if_set(GObject *config, GParamSpec *, GObject *control)
{
    if (*bp_config_get_text(config, g_object_get_data(control, "param")))
        expand_ancestor(GTK_WIDGET(control));
}

static void add_control(const Form *form, GtkContainer *column, const BpParam *param)
{
    GtkWidget *control = new_control(form, param);

    gtk_container_add(column, control);
    if (bp_param_is_text(param)) {
        g_autofree char *signal = g_strconcat("notify::", param->name, NULL);
        g_signal_connect_object(form->config, signal, G_CALLBACK(expand_if_set), control, 0);
        expand_if_set(form->config, nullptr, G_OBJECT(control));
    }
}

GtkWidget *bp_controls_new(const BpFilter *filter, GObject *config, GimpImage *image)
{
    g_autoptr(GtkSizeGroup) labels = gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL);
    Form form = {filter, config, image, labels, g_ptr_array_new()};
    GtkContainer *common = new_column(), *advanced = new_column();
    GtkWidget *expander = gtk_expander_new_with_mnemonic(_("_Advanced"));

    gtk_widget_set_margin_top(GTK_WIDGET(advanced), 6);
    gtk_container_add(GTK_CONTAINER(expander), GTK_WIDGET(advanced));
    if (bp_filter_takes_bands(filter))
        add_control(&form, advanced, &bp_param_file);
    for (const BpParam *const *param = filter->params; *param; param++)
        if (!is_line_param(filter->line_params, *param) && (*param)->type != BP_PARAM_OUTPUT_FILE &&
            (image || *param != &bp_param_device))
            add_control(&form, (*param)->advanced ? advanced : common, *param);
    if (filter->line_params)
        gtk_container_add(common, new_line_section(&form));
    gtk_container_add(common, expander);
    g_autoptr(GList) advanced_controls = gtk_container_get_children(advanced);
    gtk_widget_set_no_show_all(expander, !advanced_controls);

    GtkWidget *widgets = new_scrolled_window(GTK_WIDGET(common));
    g_object_set_data_full(G_OBJECT(widgets), "controls", form.controls, (GDestroyNotify)g_ptr_array_unref);
    return widgets;
}

/* Whether `message` has the parameter's name in quotation marks or as its first word. */
static bool mentions_param(const char *message, const BpParam *param)
{
    g_autofree char *quoted = g_strdup_printf("“%s”", param->name), *leading = g_strconcat(param->name, " ", NULL);
    return strstr(message, quoted) || g_str_has_prefix(message, leading);
}

void bp_controls_highlight_invalid(GtkWidget *controls, const char *message)
{
    const GPtrArray *widgets = g_object_get_data(G_OBJECT(controls), "controls");

    for (guint i = 0; i < widgets->len; i++) {
        bool is_invalid = mentions_param(message, g_object_get_data(widgets->pdata[i], "param"));
        GtkWidget *warning_icon = g_object_get_data(widgets->pdata[i], "sign");
        if (warning_icon) {
            gtk_widget_set_visible(warning_icon, is_invalid);
            gtk_widget_set_tooltip_text(warning_icon, message);
        }
        if (is_invalid)
            expand_ancestor(widgets->pdata[i]);
    }
}

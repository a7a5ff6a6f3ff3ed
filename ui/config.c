#include "ui/config.h"

#include "ui/colour.h"
#include "ui/layers.h"

#include <glib/gi18n-lib.h>

/* Excluded from GIMP's stored last values: see ui/last-values.h. */
#define NON_PERSISTENT_FLAGS (G_PARAM_READWRITE | GIMP_PARAM_DONT_SERIALIZE)

static GimpChoice *new_choice(const BpParam *param)
{
    GimpChoice *choice = gimp_choice_new();

    for (int i = 0; param->choices[i].name; i++)
        gimp_choice_add(choice, param->choices[i].name, i, _(param->choices[i].label), nullptr);
    return choice;
}

void bp_config_declare_param(GimpProcedure *procedure, const BpParam *param)
{
    const char *name = param->name, *label = _(param->label), *help = _(param->help);

    switch (param->type) {
    case BP_PARAM_BOOLEAN:
        gimp_procedure_add_boolean_argument(procedure, name, label, help, param->default_value != 0,
                                            G_PARAM_READWRITE);
        break;
    case BP_PARAM_INTEGER:
        gimp_procedure_add_int_argument(procedure, name, label, help, (int)param->minimum, (int)param->maximum,
                                        (int)param->default_value, G_PARAM_READWRITE);
        break;
    case BP_PARAM_REAL:
        gimp_procedure_add_double_argument(procedure, name, label, help, param->minimum, param->maximum,
                                           param->default_value, G_PARAM_READWRITE);
        break;
    case BP_PARAM_CHOICE:
        gimp_procedure_add_choice_argument(procedure, name, label, help, new_choice(param),
                                           param->choices[(int)param->default_value].name, G_PARAM_READWRITE);
        break;
    case BP_PARAM_COLOUR: {
        babl_init(); /* all that a GeglColor needs, and much quicker than gegl_init() */
        g_autoptr(GeglColor) default_value = bp_colour_new_from_rgb(param->default_value);
        gimp_procedure_add_color_argument(procedure, name, label, help, false, default_value, G_PARAM_READWRITE);
        break;
    }
    case BP_PARAM_BANDS:
    case BP_PARAM_LABELS:
        gimp_procedure_add_drawable_argument(procedure, name, label, help, true, NON_PERSISTENT_FLAGS);
        break;
    default:
        gimp_procedure_add_string_argument(procedure, name, label, help, "", NON_PERSISTENT_FLAGS);
    }
}

void bp_config_declare(GimpProcedure *procedure, const BpFilter *filter)
{
    for (const BpParam *const *param = filter->params; *param; param++)
        bp_config_declare_param(procedure, *param);

    if (bp_filter_takes_bands(filter))
        bp_config_declare_param(procedure, &bp_param_file);
    else
        gimp_procedure_add_boolean_argument(
            procedure, BP_CONFIG_EDITABLE, _("Keep _editable"),
            _("Put a live filter on a copy of the source, so that its settings can be changed later"), false,
            G_PARAM_READWRITE);
    if (filter->line_params) {
        bp_config_declare_param(procedure, &bp_param_output);
        bp_config_declare_param(procedure, &bp_param_tolerance);
    }
    gimp_procedure_add_boolean_aux_argument(procedure, BP_CONFIG_PREVIEW, _("_Preview"),
                                            _("Show the result on the canvas"), true, G_PARAM_READWRITE);
}

static double get_number(GObject *config, const BpParam *param)
{
    if (param->type == BP_PARAM_CHOICE) {
        g_autofree char *name = nullptr;
        g_object_get(config, param->name, &name, NULL);

        GParamSpec *spec = g_object_class_find_property(G_OBJECT_GET_CLASS(config), param->name);
        return gimp_choice_get_id(gimp_param_spec_choice_get_choice(spec), name);
    }
    if (param->type == BP_PARAM_COLOUR) {
        g_autoptr(GeglColor) colour = nullptr;
        g_object_get(config, param->name, &colour, NULL);
        return bp_colour_to_rgb(colour);
    }
    if (param->type == BP_PARAM_BOOLEAN)
        return bp_config_get_boolean(config, param->name);

    GValue number = G_VALUE_INIT;
    g_object_get_property(config, param->name, g_value_init(&number, G_TYPE_DOUBLE));
    return g_value_get_double(&number);
}

const char *bp_config_get_text(GObject *config, const BpParam *param)
{
    if (bp_param_is_image(param)) {
        g_autoptr(GimpDrawable) drawable = nullptr;
        g_object_get(config, param->name, &drawable, NULL);
        return bp_drawable_to_id_string(drawable);
    }
    g_autofree char *text = nullptr;
    g_object_get(config, param->name, &text, NULL);
    return g_intern_string(text ? text : "");
}

void bp_config_set_text(GObject *config, const BpParam *param, const char *text)
{
    if (bp_param_is_image(param))
        g_object_set(config, param->name, bp_drawable_from_id_string(text), NULL);
    else
        g_object_set(config, param->name, text, NULL);
}

BpSettings bp_config_get_settings(GObject *config, const BpFilter *filter)
{
    BpSettings settings = bp_settings_get_defaults(filter);

    for (const BpParam *const *param = filter->params; *param; param++) {
        if (bp_param_is_text(*param))
            bp_settings_set_text(&settings, *param, bp_config_get_text(config, *param));
        else
            bp_settings_set(&settings, *param, get_number(config, *param), nullptr);
    }
    return settings;
}

static void set_number(GObject *config, const BpParam *param, double number)
{
    if (param->type == BP_PARAM_COLOUR) {
        g_autoptr(GeglColor) colour = bp_colour_new_from_rgb(number);
        g_object_set(config, param->name, colour, NULL);
    } else if (param->type == BP_PARAM_CHOICE) {
        g_object_set(config, param->name, param->choices[(int)number].name, NULL);
    } else if (param->type == BP_PARAM_REAL) {
        g_object_set(config, param->name, number, NULL);
    } else {
        g_object_set(config, param->name, (int)number, NULL);
    }
}

void bp_config_set_settings(GObject *config, const BpSettings *settings)
{
    for (int i = 0; settings->filter->params[i]; i++) {
        const BpParam *param = settings->filter->params[i];
        if (bp_param_is_text(param))
            bp_config_set_text(config, param, settings->texts[i]);
        else
            set_number(config, param, settings->values[i]);
    }
}

BpOutputMode bp_config_get_output(GObject *config, const BpFilter *filter)
{
    return filter->line_params ? (BpOutputMode)get_number(config, &bp_param_output) : bp_get_default_output(filter);
}

BpRunRequest bp_config_get_run_request(GObject *config, const BpFilter *filter)
{
    BpSettings settings = bp_config_get_settings(config, filter);
    BpRunRequest request = bp_make_run_request(&settings, bp_config_get_output(config, filter),
                                               filter->line_params ? get_number(config, &bp_param_tolerance) : 0);

    if (bp_filter_takes_bands(filter))
        request.file = bp_config_get_text(config, &bp_param_file);
    return request;
}

void bp_config_reset(GObject *config, const BpFilter *filter)
{
    BpSettings defaults = bp_settings_get_defaults(filter);

    bp_config_set_settings(config, &defaults);
    if (filter->line_params) {
        set_number(config, &bp_param_output, bp_param_output.default_value);
        set_number(config, &bp_param_tolerance, bp_param_tolerance.default_value);
    }
}

bool bp_config_is_editable(GObject *config, const BpFilter *filter)
{
    return !bp_filter_takes_bands(filter) && bp_config_get_boolean(config, BP_CONFIG_EDITABLE);
}

bool bp_config_get_boolean(GObject *config, const char *name)
{
    gboolean value;
    g_object_get(config, name, &value, NULL);
    return value;
}

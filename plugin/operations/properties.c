#include "plugin/operations/properties.h"

#include "ui/colour.h"

#include <gegl-plugin.h>
#include <glib/gi18n-lib.h>

/* GIMP displays an enum value's name, and scripts use its nick. */
static GType register_choices(const BpFilter *filter, const BpParam *param)
{
    GArray *values = g_array_new(true, true, sizeof(GEnumValue));
    for (int i = 0; param->choices[i].name; i++)
        g_array_append_vals(values, &(GEnumValue){i, _(param->choices[i].label), param->choices[i].name}, 1);

    g_autofree char *name = g_strdup_printf("BpChoice-%s-%s", filter->name, param->name);
    return g_enum_register_static(name, (GEnumValue *)g_array_free(values, false));
}

GParamSpec *bp_property_new(const BpFilter *filter, const BpParam *param)
{
    const char *label = _(param->label), *help = _(param->help);
    double slider_maximum = param->slider_maximum ? param->slider_maximum : param->maximum;
    GParamFlags flags = G_PARAM_READWRITE | G_PARAM_CONSTRUCT;

    switch (param->type) {
    case BP_PARAM_BOOLEAN:
        return g_param_spec_boolean(param->name, label, help, param->default_value != 0, flags);
    case BP_PARAM_INTEGER:
        return gegl_param_spec_int(param->name, label, help, (int)param->minimum, (int)param->maximum,
                                   (int)param->default_value, (int)param->minimum, (int)slider_maximum, 1, flags);
    case BP_PARAM_REAL:
        return gegl_param_spec_double(param->name, label, help, param->minimum, param->maximum,
                                      param->default_value, param->minimum, slider_maximum, 1, flags);
    case BP_PARAM_CHOICE:
        return gegl_param_spec_enum(param->name, label, help, register_choices(filter, param),
                                    (int)param->default_value, flags);
    case BP_PARAM_COLOUR: {
        g_autoptr(GeglColor) default_value = bp_colour_new_from_rgb(param->default_value);
        return gegl_param_spec_color(param->name, label, help, default_value, flags);
    }
    default:
        g_return_val_if_reached(nullptr);
    }
}

double bp_property_get_number(const GValue *value)
{
    if (G_VALUE_HOLDS(value, GEGL_TYPE_COLOR))
        return bp_colour_to_rgb(g_value_get_object(value));
    return G_VALUE_HOLDS_BOOLEAN(value) ? g_value_get_boolean(value)
           : G_VALUE_HOLDS_INT(value)   ? g_value_get_int(value)
           : G_VALUE_HOLDS_ENUM(value)  ? g_value_get_enum(value)
                                        : g_value_get_double(value);
}

void bp_property_set_number(GValue *value, double number)
{
    if (G_VALUE_HOLDS_BOOLEAN(value))
        g_value_set_boolean(value, number != 0);
    else if (G_VALUE_HOLDS_INT(value))
        g_value_set_int(value, (int)number);
    else if (G_VALUE_HOLDS_ENUM(value))
        g_value_set_enum(value, (int)number);
    else if (G_VALUE_HOLDS(value, GEGL_TYPE_COLOR))
        g_value_take_object(value, bp_colour_new_from_rgb(number));
    else
        g_value_set_double(value, number);
}

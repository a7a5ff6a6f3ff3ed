/* Prints docs/reference.md from the filters' declarations. */
#include "engine/settings.h"
#include "filters/catalogue.h"

#include <stdio.h>

static void print_param(const BpParam *param)
{
    g_autofree char *range = bp_param_describe_range(param);
    g_autofree char *default_value = bp_param_format(param, param->default_value);
    g_autoptr(GString) label = g_string_new(param->label);

    g_string_replace(label, "_", "", 1); /* removes the dialog's mnemonic marker */
    printf("| `%s` | %s | %s%s%s | %s | %s |\n", param->name, label->str, range,
           !param->unit              ? ""
           : bp_param_is_text(param) ? ": "
                                     : " ",
           param->unit ? param->unit : "", default_value, param->help);
}

static const char *describe_values(const BpFilter *filter)
{
    BpSettings defaults = bp_settings_get_defaults(filter);
    return filter->get_value_kind(&defaults) == BP_VALUES_STORED ? "the stored numbers"
                                                                 : "perceptual (sRGB) values";
}

static void print_scalar_outputs(const BpScalarOutput *scalar_outputs)
{
    printf("\n| The procedure also returns | Meaning |\n|---|---|\n");
    for (; scalar_outputs->name; scalar_outputs++)
        printf("| `%s` | %s |\n", scalar_outputs->name, scalar_outputs->help);
}

static void print_filter(const BpFilter *filter)
{
    printf("\n## %s\n\n%s [Its page](filters/%s.md) has examples.\n\n", filter->title, filter->help, filter->name);
    printf("Command `bipole %s`, procedure `bipole-%s`", filter->name, filter->name);
    if (bp_filter_takes_bands(filter))
        printf(". It works on the stored numbers of any number of bands.\n\n");
    else if (filter->analyse)
        printf(". It works on %s.\n\n", describe_values(filter));
    else
        printf(", GEGL operation `bipole:%s`. By default it works on %s.\n\n", filter->name,
               describe_values(filter));
    printf("| Parameter | In the dialog | Values | Default | Meaning |\n|---|---|---|---|---|\n");
    for (const BpParam *const *param = filter->params; *param; param++)
        print_param(*param);
    if (filter->scalar_outputs)
        print_scalar_outputs(filter->scalar_outputs);
}

int main(void)
{
    printf("<!-- Made from the declarations in filters/ by: build/cli/write-reference > docs/reference.md -->\n"
           "# Filter reference\n\n"
           "A parameter has the same name, range and default in the dialog, in scripts and on the\n"
           "[command line](command.md).\n");
    for (const BpFilter *const *filter = bp_filters; *filter; filter++)
        print_filter(*filter);
    return 0;
}

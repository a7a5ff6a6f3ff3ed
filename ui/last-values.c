#include "ui/last-values.h"

#include "ui/config.h"
#include "ui/layers.h"
#include "ui/parasite.h"

#include <glib/gi18n-lib.h>

static GPtrArray *list_text_params(const BpFilter *filter)
{
    GPtrArray *params = g_ptr_array_new();

    if (bp_filter_takes_bands(filter))
        g_ptr_array_add(params, (void *)&bp_param_file);
    for (const BpParam *const *param = filter->params; *param; param++)
        if (bp_param_is_text(*param))
            g_ptr_array_add(params, (void *)*param);
    return params;
}

static char *get_parasite_name(const BpFilter *filter)
{
    return g_strdup_printf("bipole-%s-inputs", filter->name);
}

/* The key file group includes the image ID, because a duplicated image inherits the original's parasites. */
static char *get_group_name(GimpImage *image)
{
    return g_strdup_printf("image %d", gimp_image_get_id(image));
}

void bp_last_values_store(GObject *config, const BpFilter *filter, GimpImage *image)
{
    g_autoptr(GPtrArray) params = list_text_params(filter);
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autofree char *name = get_parasite_name(filter), *group = get_group_name(image);

    for (guint i = 0; i < params->len; i++) {
        const BpParam *param = params->pdata[i];
        if (param->type != BP_PARAM_OUTPUT_FILE && *bp_config_get_text(config, param))
            g_key_file_set_string(file, group, param->name, bp_config_get_text(config, param));
    }
    g_autoptr(GimpParasite) parasite = bp_parasite_from_key_file(name, 0, file);
    gimp_image_attach_parasite(image, parasite);
}

void bp_last_values_restore(GObject *config, const BpFilter *filter, GimpImage *image)
{
    g_autoptr(GPtrArray) params = list_text_params(filter);
    g_autofree char *name = get_parasite_name(filter), *group = get_group_name(image);
    g_autoptr(GKeyFile) file = bp_parasite_to_key_file(gimp_image_get_parasite(image, name));

    bp_last_values_reset(config, filter, image);
    for (guint i = 0; i < params->len; i++) {
        const BpParam *param = params->pdata[i];
        g_autofree char *text = g_key_file_get_string(file, group, param->name, nullptr);
        if (text && (!bp_param_is_image(param) || bp_drawable_from_id_string(text)))
            bp_config_set_text(config, param, text);
    }
}

static bool equals_ignoring_case(const char *a, const char *b)
{
    g_autofree char *folded_a = g_utf8_casefold(a, -1), *folded_b = g_utf8_casefold(b, -1);
    return g_str_equal(folded_a, folded_b);
}

static GimpDrawable *find_group_for_param(const BpParam *param, GimpImage *image)
{
    g_autoptr(GPtrArray) layers = bp_list_all_layers(image);
    g_autofree char *label = gimp_strip_uline(_(param->label));

    for (guint i = 0; i < layers->len; i++) {
        g_autofree char *name =
            GIMP_IS_GROUP_LAYER(layers->pdata[i]) ? gimp_item_get_name(layers->pdata[i]) : nullptr;
        if (name && (equals_ignoring_case(name, param->name) || equals_ignoring_case(name, label)))
            return layers->pdata[i];
    }
    return nullptr;
}

void bp_last_values_reset(GObject *config, const BpFilter *filter, GimpImage *image)
{
    g_autoptr(GPtrArray) params = list_text_params(filter);

    for (guint i = 0; i < params->len; i++) {
        const BpParam *param = params->pdata[i];
        bp_config_set_text(
            config, param,
            param->type == BP_PARAM_LABELS ? bp_drawable_to_id_string(find_group_for_param(param, image)) : "");
    }
}

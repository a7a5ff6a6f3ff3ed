#include "plugin/call.h"

#include "filters/catalogue.h"

#include <glib/gi18n-lib.h>

static char *print_and_free(GVariant *floating)
{
    g_autoptr(GVariant) variant = g_variant_ref_sink(floating);
    return g_variant_print(variant, false);
}

char *bp_request_print(const BpRequest *request)
{
    const BpFilter *filter = request->settings.filter;
    GVariantBuilder values = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a{ss}"));

    for (int i = 0; filter->params[i]; i++) {
        g_autofree char *value = bp_param_format(filter->params[i], request->settings.values[i]);
        g_variant_builder_add(&values, "{ss}", filter->params[i]->name, value);
    }
    return print_and_free(g_variant_new("(usa{ss})", request->token, filter->name, &values));
}

bool bp_request_parse(BpRequest *request, const char *text, GError **error)
{
    /* A request is names and numbers. GLib's parser does not check that its strings are UTF-8. */
    if (!g_str_is_ascii(text) || strchr(text, '\\'))
        return bp_set_error(error, BP_ERROR_SETTING, _("This is no request of Bipole's"));
    g_autoptr(GVariant) variant = g_variant_parse(G_VARIANT_TYPE("(usa{ss})"), text, nullptr, nullptr, error);
    if (!variant)
        return false;

    const char *name, *value;
    g_autoptr(GVariantIter) values = nullptr;
    g_variant_get(variant, "(u&sa{ss})", &request->token, &name, &values);

    const BpFilter *filter = bp_filter_find(name);
    if (!filter) {
        g_set_error(error, BP_ERROR, BP_ERROR_SETTING,
                    _("The Bipole that GIMP loaded at its start has no filter “%s”: restart GIMP"), name);
        return false;
    }
    request->settings = bp_settings_get_defaults(filter);
    while (g_variant_iter_next(values, "{&s&s}", &name, &value))
        if (!bp_settings_parse(&request->settings, name, value, error))
            return false;
    return true;
}

/* Strings are sent as byte strings, because a truncated one may not be valid UTF-8. */
char *bp_reply_print(const BpReply *reply)
{
    const BpRunStats *stats = &reply->stats;
    GVariant *scalars = g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, stats->scalar_outputs,
                                                  BP_MAX_SCALAR_OUTPUTS, sizeof(double));

    return print_and_free(g_variant_new(
        "(uu(ibu)d@ad^ay^ay^ay^ay^ay)", reply->token, reply->status, reply->result.colours, reply->result.has_alpha,
        reply->result.sample, stats->compute_ms, scalars, stats->device ? stats->device : "",
        stats->device_name ? stats->device_name : "", stats->summary, stats->warning, reply->error_message));
}

static bool parse_reply(BpReply *reply, const char *text)
{
    g_autoptr(GVariant) variant =
        g_variant_parse(G_VARIANT_TYPE("(uu(ibu)dadayayayayay)"), text, nullptr, nullptr, nullptr);
    if (!variant)
        return false;

    BpRunStats *stats = &reply->stats;
    const char *device, *device_name, *summary, *warning, *error_message;
    gboolean has_alpha;
    g_autoptr(GVariantIter) scalars = nullptr;
    g_variant_get(variant, "(uu(ibu)dad^&ay^&ay^&ay^&ay^&ay)", &reply->token, &reply->status,
                  &reply->result.colours, &has_alpha, &reply->result.sample, &stats->compute_ms, &scalars, &device,
                  &device_name, &summary, &warning, &error_message);
    reply->result.has_alpha = has_alpha;
    for (size_t i = 0, count = g_variant_iter_n_children(scalars); i < MIN(count, BP_MAX_SCALAR_OUTPUTS); i++)
        g_variant_iter_next(scalars, "d", &stats->scalar_outputs[i]);
    stats->device = g_intern_string(device);
    stats->device_name = g_intern_string(device_name);
    g_strlcpy(stats->summary, summary, sizeof stats->summary);
    g_strlcpy(stats->warning, warning, sizeof stats->warning);
    g_strlcpy(reply->error_message, error_message, sizeof reply->error_message);
    return true;
}

bool bp_reply_find(BpReply *reply, const char *replies, guint32 token)
{
    g_auto(GStrv) lines = g_strsplit(replies, "\n", -1);

    for (char **line = lines; *line; line++)
        if (parse_reply(reply, *line) && reply->token == token)
            return true;
    return false;
}

#include "engine/error.h"

GQuark bp_error_quark(void)
{
    return g_quark_from_static_string("bipole-error");
}

void bp_error_replace(GError *error, const char *substring, const char *replacement)
{
    GString *message = g_string_new(error->message);
    g_string_replace(message, substring, replacement, 0);
    g_free(error->message);
    error->message = g_string_free_and_steal(message);
}

#include "plugin/procedures/pdb.h"

#include "engine/error.h"

bool bp_set_pdb_error(GError **error)
{
    return bp_set_error(error, BP_ERROR_OUTPUT, gimp_pdb_get_last_error(gimp_get_pdb()));
}

/* Each call is a new process, so shown messages are recorded in non-persistent global parasites. */
void bp_notify_once(const char *text)
{
    if (!*text)
        return;

    g_autofree char *name = g_strdup_printf("bipole-notice-%08x", g_str_hash(text));
    GimpParasite *shown = gimp_get_parasite(name);
    if (!shown) {
        g_autofree char *valid = g_utf8_make_valid(text, -1);
        gimp_message(valid);
        shown = gimp_parasite_new(name, 0, 1, "");
        gimp_attach_parasite(shown);
    }
    gimp_parasite_free(shown);
}

void bp_set_pdb_error_handler(GimpProcedure *procedure)
{
    gimp_plug_in_set_pdb_error_handler(gimp_procedure_get_plug_in(procedure), GIMP_PDB_ERROR_HANDLER_PLUGIN);
}

void bp_start_gegl(void)
{
    static bool is_started;
    if (is_started)
        return;
    is_started = true;

    /* This process needs buffers alone, and loading GEGL's operations takes longer than most filters. */
    g_autofree char *saved_path = g_strdup(g_getenv("GEGL_PATH"));
    g_setenv("GEGL_PATH", "", true);
    gegl_init(nullptr, nullptr);
    if (saved_path)
        g_setenv("GEGL_PATH", saved_path, true);
    else
        g_unsetenv("GEGL_PATH");

    /* Each tile passes through once, and a cache of them all would be a second copy of the layer. */
    g_object_set(gegl_config(), "tile-cache-size", (guint64)32 << 20, NULL);
}

#include "plugin/procedures/menu.h"

#include "plugin/procedures/pdb.h"

#include <dlfcn.h>
#include <glib/gi18n-lib.h>

static bool set_icon(GimpProcedure *procedure, const char *name)
{
    g_autofree char *path = g_strdup_printf("%s/%s.svg", BP_ICON_DIRECTORY, name);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return false;

    g_autoptr(GFile) file = g_file_new_for_path(path);
    gimp_procedure_set_icon_file(procedure, file);
    return true;
}

void bp_menu_add(GimpProcedure *procedure, const char *icon, const char *title, const char *summary,
                 const char *help)
{
    /* TRANSLATORS: the menu entry of a filter, which opens a dialog */
    g_autofree char *label = g_strdup_printf(_("%s…"), _(title));

    gimp_procedure_set_menu_label(procedure, label);
    gimp_procedure_add_menu_path(procedure, "<Image>/Filters/Bipole");
    gimp_procedure_set_documentation(procedure, _(summary), _(help), nullptr);
    gimp_procedure_set_attribution(procedure, "The Bipole authors", "The Bipole authors", "2027");
    gimp_procedure_set_image_types(procedure, "*");
    gimp_procedure_set_sensitivity_mask(procedure,
                                        GIMP_PROCEDURE_SENSITIVE_DRAWABLE | GIMP_PROCEDURE_SENSITIVE_DRAWABLES);
    if (!set_icon(procedure, icon))
        set_icon(procedure, "bipole");
}

void *bp_load_dialog_symbol(const char *name, GError **error)
{
    bp_start_gegl(); /* before libgimpui initialises GEGL with all its operations, which is slow */

    /* dlopen() follows this program's run path, which g_module_open() does not. */
    void *module = dlopen(BP_DIALOG_MODULE, RTLD_LAZY), *function = module ? dlsym(module, name) : nullptr;
    if (!function)
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("Bipole's dialog cannot be loaded: %s"), dlerror());
    return function;
}

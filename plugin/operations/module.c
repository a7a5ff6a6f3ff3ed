/* The GEGL module's entry points. They run in every program that starts GEGL, so they initialise no device. */
#include "filters/catalogue.h"
#include "plugin/operations/operations.h"
#include "plugin/translations.h"

#include <gegl-plugin.h>

G_MODULE_EXPORT const GeglModuleInfo *gegl_module_query(GTypeModule *module);
G_MODULE_EXPORT gboolean gegl_module_register(GTypeModule *module);

const GeglModuleInfo *gegl_module_query(GTypeModule *)
{
    static const GeglModuleInfo info = {GEGL_MODULE_ABI_VERSION};
    return &info;
}

gboolean gegl_module_register(GTypeModule *)
{
    /* GEGL calls this once for each directory in its path that holds the module, or a link to it. */
    if (g_type_from_name("BpCallOperation"))
        return true;

    bp_translations_bind();
    g_type_ensure(bp_call_operation_get_type());
    g_type_ensure(bp_stretch_operation_get_type());
    for (const BpFilter *const *filter = bp_filters; *filter; filter++)
        if (!(*filter)->analyse)
            bp_filter_operation_register(*filter);
    return true;
}

#include "filters/zones/solvers.h"

#include "engine/error.h"
#include "engine/modules.h"

#include <dlfcn.h>
#include <glib/gi18n-lib.h>

const BpSolvers *bp_solvers_open(GError **error)
{
    const BpSolvers *solvers = bp_module_find_symbol("filters/zones/bipole-solvers.so", "bp_solvers");
    if (!solvers)
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("The module that fits classifiers cannot be loaded: %s"),
                    dlerror());
    return solvers;
}

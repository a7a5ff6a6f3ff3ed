#include "plugin/procedures/output-files.h"

#include "io/atomic-write.h"
#include "io/path-registry.h"

static BpPathRegistry register_input_paths(const BpPendingResult *pending)
{
    BpPathRegistry registry = bp_path_registry_new(&pending->request.settings);
    for (guint i = 0; i < pending->input_paths->len; i++)
        bp_path_registry_add_input(&registry, pending->input_paths->pdata[i]);
    for (guint i = 0; pending->analysis_results && i < pending->analysis_results->dependencies->len; i++)
        bp_path_registry_add_input(&registry, pending->analysis_results->dependencies->pdata[i]);
    return registry;
}

bool bp_write_output_file(const BpPendingResult *pending, const BpParam *param, const char *path, GError **error)
{
    gsize size;
    const char *contents = g_bytes_get_data(bp_results_get_file_contents(pending->analysis_results, param), &size);
    g_auto(BpPathRegistry) registry = register_input_paths(pending);

    return bp_path_registry_check(&registry, path, nullptr, error) && bp_file_save(path, contents, size, error);
}

static bool is_requested(const BpSettings *settings, const BpParam *param)
{
    return param->type == BP_PARAM_OUTPUT_FILE && bp_settings_is_set(settings, param);
}

bool bp_write_requested_output_files(const BpPendingResult *pending, GError **error)
{
    const BpSettings *settings = &pending->request.settings;
    const BpParam *const *params = settings->filter->params;
    g_auto(BpPathRegistry) registry = register_input_paths(pending);

    for (int i = 0; params[i]; i++)
        if (is_requested(settings, params[i]) &&
            !bp_path_registry_reserve(&registry, settings->texts[i], nullptr, error))
            return false;
    for (int i = 0; params[i]; i++)
        if (is_requested(settings, params[i]) &&
            !bp_write_output_file(pending, params[i], settings->texts[i], error))
            return false;
    return true;
}

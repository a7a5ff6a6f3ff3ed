#include "tests/core/call.h"

Call make_call(const BpBackend *backend, const char *filter, const char *assignments, BpScene *source)
{
    Call call = {parse_settings(filter, assignments), {source}};
    use_backend(&call, backend);
    return call;
}

void call_clear(Call *call)
{
    g_clear_pointer(&call->results, bp_results_free);
    bp_scene_free((BpScene *)call->inputs.source);
    for (int i = 0; i < BP_MAX_PARAMS; i++)
        if (call->inputs.scenes[i])
            bp_scene_free((BpScene *)call->inputs.scenes[i]);
}

void use_backend(Call *call, const BpBackend *backend)
{
    BpDeviceChoice device = backend->is_host ? BP_DEVICE_CPU : BP_DEVICE_CUDA;
    bp_settings_set(&call->settings, &bp_param_device, device, NULL);
    bp_backend_replace(device, backend);
}

BpScene *set_input(Call *call, const char *name, BpScene *scene)
{
    int index = 0;
    while (!g_str_equal(call->settings.filter->params[index]->name, name))
        index++;
    bp_settings_parse(&call->settings, name, "given", NULL);
    call->inputs.scenes[index] = scene;
    return scene;
}

void run_analysis(Call *call)
{
    g_autoptr(GError) error = NULL;
    g_clear_pointer(&call->results, bp_results_free);
    call->results = bp_analyse(&call->settings, &call->inputs, NULL, &error);
    g_assert_no_error(error);
}

void assert_fails(Call *call, const char *cause)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(bp_analyse(&call->settings, &call->inputs, NULL, &error));
    if (!strstr(error->message, cause))
        g_error("“%s” does not say “%s”", error->message, cause);
}

const BpBand *get_result_band(const Call *call, int map, int band)
{
    return bp_scene_get_band(((const BpMap *)call->results->maps->pdata[map])->scene, band);
}

BpScene *make_noise_scene(GRand *random, int width, int height, int bands, BpSample sample, int low, int high)
{
    BpScene *scene = bp_scene_new(width, height);
    for (int band = 0; band < bands; band++) {
        BpImage *image = &bp_scene_add_band(scene, "band", sample, NULL)->image;
        FOR_EACH_PIXEL (image, x, y)
            set_sample(image, x, y, 0, g_rand_int_range(random, low, high + 1));
    }
    return scene;
}

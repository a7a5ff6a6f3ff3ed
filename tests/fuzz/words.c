/* The small texts: options and chains, the names and numbers in them, and what the plug-in's two ends exchange. */
#include "batch/names.h"
#include "batch/options.h"
#include "engine/analysis.h"
#include "plugin/call.h"
#include "tests/fuzz/harness.h"

#define BANDS 2

static const char metadata[] = "SPACECRAFT_ID = LANDSAT_7\n"
                               "LANDSAT_SCENE_ID = LE70230312013111EDC00\n"
                               "SUN_ELEVATION = 30\n"
                               "FILE_NAME_BAND_1 = blue.TIF\n"
                               "REFLECTANCE_MULT_BAND_1 = 0.002\n"
                               "REFLECTANCE_ADD_BAND_1 = -0.01\n"
                               "RADIANCE_MULT_BAND_6_VCID_1 = 0.07\n"
                               "RADIANCE_ADD_BAND_6_VCID_1 = -0.07\n"
                               "END\n";

static void check_values_are_alike(const BpSettings *a, const BpSettings *b)
{
    g_assert(a->filter == b->filter);
    for (int i = 0; a->filter->params[i]; i++)
        g_assert(a->filter->params[i] == &bp_param_device || (float)a->values[i] == (float)b->values[i]);
}

static void check_is_printed_alike(const BpChain *chain)
{
    g_autofree char *text = bp_chain_format_arguments(chain);
    g_auto(GStrv) tokens = NULL;
    g_auto(BpBatchOptions) again = {0};
    g_assert(g_shell_parse_argv(text, NULL, &tokens, NULL));
    g_assert(bp_batch_options_parse(&again, tokens, NULL) && again.chain.count == chain->count);
    for (int i = 0; i < chain->count; i++)
        check_values_are_alike(&chain->steps[i], &again.chain.steps[i]);
}

static void check_is_finite(const BpMap *map)
{
    for (int i = 0; map->kind == BP_MAP_MEASUREMENTS && i < bp_scene_get_band_count(map->scene); i++) {
        g_autofree float *scratch = g_new(float, map->scene->width);
        const float *row = bp_band_get_rows(bp_scene_get_band(map->scene, i), 0, 1, scratch, NULL);
        for (int x = 0; x < map->scene->width; x++)
            g_assert(!isinf(row[x]));
    }
}

/* An analysis reads its lists of bands, limits and reflectances only as it runs. Whatever files and images the
 * arguments name, it gets these. */
static void try_analysis(BpSettings settings, char **names)
{
    g_autoptr(BpScene) source = make_small_scene("blue", BANDS, BP_U8, 100);
    g_autoptr(BpScene) reference = make_small_scene("reference", BANDS, BP_U8, 60);
    g_autoptr(BpScene) labels = make_small_scene("labels", 1, BP_U8, 1.5);
    for (int i = 0; i < BANDS && names[i]; i++)
        g_set_str(&bp_scene_get_band(source, i)->name, names[i]);

    BpInputs inputs = {source};
    bp_settings_parse(&settings, "device", "cpu", NULL);
    for (int i = 0; settings.filter->params[i]; i++) {
        const BpParam *param = settings.filter->params[i];
        if (bp_param_is_image(param) && bp_settings_is_set(&settings, param))
            inputs.scenes[i] = param->type == BP_PARAM_LABELS ? labels : reference;
        else if (param->type == BP_PARAM_INPUT_FILE && bp_settings_is_set(&settings, param))
            bp_settings_set_text(&settings, param, write_scratch_file("MTL.txt", metadata, strlen(metadata)));
    }
    GError *error = NULL;
    g_autoptr(BpResults) results = bp_analyse(&settings, &inputs, NULL, &error);
    if (succeeded(results, &error))
        check_is_finite(results->maps->pdata[0]);
}

/* One argument per line. */
static void try_call(const char *text, G_GNUC_UNUSED size_t size)
{
    g_auto(GStrv) tokens = g_strsplit(text, "\n", -1);
    g_auto(BpBatchOptions) call = {0};
    GError *error = NULL;
    if (!succeeded(bp_batch_options_parse(&call, tokens, &error), &error) || call.help)
        return;
    check_is_printed_alike(&call.chain);
    g_auto(GStrv) results = bp_make_output_names(call.inputs);
    g_assert(g_strv_length(results) == g_strv_length(call.inputs));
    if (bp_filter_takes_bands(call.chain.steps[0].filter))
        try_analysis(call.chain.steps[0], call.inputs);
}

static void try_request(const char *text, G_GNUC_UNUSED size_t size)
{
    BpRequest request, again;
    GError *error = NULL;
    if (!succeeded(bp_request_parse(&request, text, &error), &error))
        return;
    g_autofree char *printed = bp_request_print(&request);
    g_assert(bp_request_parse(&again, printed, NULL) && again.token == request.token);
    check_values_are_alike(&request.settings, &again.settings);
}

static void try_replies(const char *text, G_GNUC_UNUSED size_t size)
{
    BpReply reply = {0}, again = {0};
    if (!bp_reply_find(&reply, text, 7))
        return;
    g_autofree char *printed = bp_reply_print(&reply);
    g_assert(bp_reply_find(&again, printed, 7) && again.status == reply.status);
    g_assert_cmpstr(again.error_message, ==, reply.error_message);
    g_assert_cmpstr(again.stats.summary, ==, reply.stats.summary);
}

void try_input(const char *bytes, size_t size)
{
    try_named_reader(
        (const Reader[]){{"call", try_call}, {"request", try_request}, {"replies", try_replies}, {NULL}}, bytes,
        size);
}

#include "engine/chain.h"

#include "engine/result.h"

#include <glib/gi18n-lib.h>

bool bp_chain_check(const BpChain *chain, GError **error)
{
    const char *raw_filter_name = nullptr;
    for (int i = 0; chain->count > 1 && i < chain->count; i++) {
        const BpSettings *step = &chain->steps[i];
        const BpFilter *filter = step->filter;
        if (filter->analyse) {
            g_set_error(error, BP_ERROR, BP_ERROR_SETTING, _("%s cannot be part of a chain"), filter->name);
            return false;
        }
        if (raw_filter_name && filter->get_value_kind(step) == BP_VALUES_PERCEPTUAL) {
            g_set_error(error, BP_ERROR, BP_ERROR_SETTING,
                        _("%s takes a picture, and with these settings %s gives plain numbers"), filter->name,
                        raw_filter_name);
            return false;
        }
        if (bp_result_is_raw(filter->get_result_info(step).kind))
            raw_filter_name = filter->name;
    }
    return true;
}

void bp_chain_set_device(BpChain *chain, BpDeviceChoice device)
{
    for (int i = 0; i < chain->count; i++)
        bp_settings_set(&chain->steps[i], &bp_param_device, device, nullptr);
}

BpDeviceChoice bp_chain_get_device(const BpChain *chain)
{
    return (BpDeviceChoice)bp_settings_get(chain->steps, &bp_param_device);
}

BpValueKind bp_chain_get_value_kind(const BpChain *chain)
{
    for (int i = 0; i < chain->count; i++)
        if (chain->steps[i].filter->get_value_kind(&chain->steps[i]) == BP_VALUES_PERCEPTUAL)
            return BP_VALUES_PERCEPTUAL;
    return BP_VALUES_STORED;
}

BpResultInfo bp_chain_get_result_info(const BpChain *chain)
{
    BpResultInfo combined = {BP_RESULT_IMAGE, .depends_on_order_only = true};
    for (int i = 0; i < chain->count; i++) {
        BpResultInfo step_info = chain->steps[i].filter->get_result_info(&chain->steps[i]);
        combined.kind = step_info.kind == BP_RESULT_IMAGE ? combined.kind : step_info.kind;
        combined.drops_georeference |= step_info.drops_georeference;
        combined.depends_on_order_only &= step_info.depends_on_order_only;
    }
    return combined;
}

BpImage bp_chain_predict(const BpChain *chain, const BpImage *shape)
{
    BpImage predicted = *shape;
    for (int i = 0; i < chain->count; i++)
        predicted = bp_result_predict(&chain->steps[i], &predicted);
    return predicted;
}

void bp_chain_prepare(const BpChain *chain, const BpImage *shape)
{
    bp_predict_steps_seconds(chain->steps, chain->count, shape);
}

BpImage *bp_chain_run(const BpChain *chain, const BpImage *source, BpRunStats *stats, GError **error)
{
    return bp_run_steps(chain->steps, chain->count, source, nullptr, stats, error);
}

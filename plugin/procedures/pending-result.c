#include "plugin/procedures/pending-result.h"

#include <glib/gi18n-lib.h>

BpPendingResult *bp_pending_result_new(GimpDrawable *source, const BpRunRequest *request)
{
    BpPendingResult pending = {source, *request, .main_layer_count = 1, .below = source,
                               .input_paths = g_ptr_array_new_with_free_func(g_free)};
    return g_memdup2(&pending, sizeof pending);
}

void bp_pending_result_free(BpPendingResult *pending)
{
    g_clear_pointer(&pending->shape, gimp_item_delete);
    bp_scratch_image_clear(&pending->result);
    bp_scratch_image_clear(&pending->preview);
    g_clear_pointer(&pending->analysis_results, bp_results_free);
    g_ptr_array_unref(pending->input_paths);
    g_free(pending);
}

GimpImage *bp_pending_result_get_source_image(const BpPendingResult *pending)
{
    return gimp_item_get_image(GIMP_ITEM(pending->source));
}

bool bp_pending_result_is_masked(const BpPendingResult *pending)
{
    return !(pending->analysis_results && pending->analysis_results->selection_is_sample) &&
           !pending->preview.layer && !pending->is_reduced &&
           !gimp_selection_is_empty(bp_pending_result_get_source_image(pending));
}

char *bp_results_join_warnings(const BpResults *results)
{
    g_autoptr(GString) warnings = g_string_new(nullptr);

    for (guint i = 0; i < results->warnings->len; i++)
        g_string_append_printf(warnings, i ? "\n%s" : "%s", (const char *)results->warnings->pdata[i]);
    return g_utf8_make_valid(warnings->str, -1);
}

char *bp_format_layer_name(const char *kind, const char *source)
{
    /* TRANSLATORS: a new layer's name, from the kind of result and the source layer: "Regions (Background)" */
    return g_strdup_printf(_("%s (%s)"), kind, source);
}

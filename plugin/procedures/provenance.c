#include "plugin/procedures/provenance.h"

#include "plugin/procedures/sources.h"
#include "ui/layers.h"
#include "ui/parasite.h"

#define PARASITE "bipole-provenance"
#define GROUP "result"

void bp_provenance_store(GimpItem *result, const BpPendingResult *pending, GimpDrawable *const *sources)
{
    const BpSettings *settings = &pending->request.settings;
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autoptr(GPtrArray) ids = g_ptr_array_new();

    for (; *sources; sources++)
        g_ptr_array_add(ids, (void *)bp_drawable_to_id_string(*sources));
    g_key_file_set_string_list(file, GROUP, "sources", (const char *const *)ids->pdata, ids->len);
    g_key_file_set_string(file, GROUP, "filter", settings->filter->name);
    g_key_file_set_boolean(file, GROUP, "is-masked", bp_pending_result_is_masked(pending));
    g_key_file_set_boolean(file, GROUP, "is-picture",
                           settings->filter->get_result_info &&
                               settings->filter->get_result_info(settings).kind == BP_RESULT_IMAGE);

    g_autoptr(GimpParasite) parasite = bp_parasite_from_key_file(PARASITE, 0, file);
    gimp_item_attach_parasite(result, parasite);
}

void bp_redirection_clear(BpRedirection *redirection)
{
    g_clear_pointer(&redirection->sources, g_ptr_array_unref);
    g_clear_pointer(&redirection->results, g_hash_table_unref);
}

static bool should_redirect(GimpDrawable *result, GKeyFile *provenance, const BpFilter *filter, bool is_repeat)
{
    g_autofree char *filter_name = g_key_file_get_string(provenance, GROUP, "filter", nullptr);
    bool is_same_filter = g_strcmp0(filter_name, filter->name) == 0;

    if (is_repeat && is_same_filter && !g_key_file_get_boolean(provenance, GROUP, "is-picture", nullptr))
        return true;
    if (!g_key_file_get_boolean(provenance, GROUP, "is-masked", nullptr))
        return false;
    /* Another filter on the unmasked part is a chain, which the user may well intend. */
    return bp_get_mask_effect(result) >=
           (is_same_filter || filter->makes_selection ? BP_MASK_HIDES_PART : BP_MASK_HIDES_ALL);
}

/* False if one has been deleted, or `result` was copied to another image. */
static bool are_sources_present(char **ids, GimpDrawable *result)
{
    for (char **id = ids; *id; id++) {
        GimpDrawable *source = bp_drawable_from_id_string(*id);
        if (!source || gimp_item_get_image(GIMP_ITEM(source)) != gimp_item_get_image(GIMP_ITEM(result)))
            return false;
    }
    return *ids != nullptr;
}

/* `selected` is the drawable of the call that has led to `drawable`. */
static void add_source(BpRedirection *redirection, GimpDrawable *drawable, GimpDrawable *selected,
                       const BpFilter *filter, bool is_repeat)
{
    g_autoptr(GKeyFile) provenance = bp_parasite_to_key_file(gimp_item_get_parasite(GIMP_ITEM(drawable), PARASITE));
    g_auto(GStrv) ids = g_key_file_get_string_list(provenance, GROUP, "sources", nullptr, nullptr);

    if (ids && are_sources_present(ids, drawable) && should_redirect(drawable, provenance, filter, is_repeat)) {
        for (char **id = ids; *id; id++)
            add_source(redirection, bp_drawable_from_id_string(*id), selected, filter, false);
    } else if (!g_hash_table_contains(redirection->results, drawable)) {
        g_ptr_array_add(redirection->sources, drawable);
        g_hash_table_insert(redirection->results, drawable, selected);
    }
}

BpRedirection bp_redirect_sources(GimpDrawable *const *drawables, const BpFilter *filter, bool is_repeat)
{
    BpRedirection redirection = {g_ptr_array_new_null_terminated(1, nullptr, true),
                                 g_hash_table_new(nullptr, nullptr)};

    for (; *drawables; drawables++)
        add_source(&redirection, *drawables, *drawables, filter, is_repeat);
    return redirection;
}

GimpDrawable *bp_redirection_find_result(const BpRedirection *redirection, GimpDrawable *source)
{
    GimpDrawable *result = redirection->results ? g_hash_table_lookup(redirection->results, source) : nullptr;
    return result ? result : source;
}

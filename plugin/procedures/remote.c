#include "plugin/procedures/remote.h"

#include "plugin/procedures/pdb.h"

#include <glib/gi18n-lib.h>

/* GIMP can be queried only by creating a filter on a drawable. */
static bool accepts_operation(GimpDrawable *drawable, const char *operation)
{
    GimpDrawableFilter *filter = gimp_drawable_filter_new(drawable, operation, nullptr);
    return filter && gimp_drawable_filter_delete(filter);
}

bool bp_remote_is_loaded(GimpDrawable *drawable)
{
    static bool is_loaded;
    return is_loaded = is_loaded || accepts_operation(drawable, "bipole:stretch");
}

bool bp_remote_check_available(GimpDrawable *drawable)
{
    static bool is_available;
    is_available = is_available || accepts_operation(drawable, BP_CALL_OPERATION);
    if (is_available)
        return true;

    g_autofree char *rejection =
        g_strdup_printf(_("GIMP rejects one of Bipole's GEGL operations, so filters start more slowly. If Bipole "
                          "has just been updated, restart GIMP. GIMP reports: %s"),
                        gimp_pdb_get_last_error(gimp_get_pdb()));
    bp_notify_once(bp_remote_is_loaded(drawable)
                       ? rejection
                       : _("GIMP has not loaded Bipole's GEGL operations, so filters start more slowly and cannot "
                           "be kept editable. The command “bipole check” says why."));
    return false;
}

/* libgimp retains every filter's strings until the procedure ends, and a dialog creates two filters per preview. */
static void clear_string_properties(GimpDrawableFilter *call)
{
    g_object_set(gimp_drawable_filter_get_config(call), BP_CALL_REQUEST, nullptr, BP_CALL_REPLIES, nullptr, NULL);
}

static void send_request(const BpRequest *request, GimpDrawable *source, GimpDrawable *target)
{
    g_autofree char *text = bp_request_print(request);
    GimpDrawableFilter *call = gimp_drawable_filter_new(target, BP_CALL_OPERATION, nullptr);

    g_object_set(gimp_drawable_filter_get_config(call), BP_CALL_REQUEST, text, NULL);
    gimp_drawable_filter_set_aux_input(call, "aux", source);
    gimp_drawable_merge_filter(target, call);
    clear_string_properties(call);
}

static bool fetch_reply(guint32 token, GimpDrawable *drawable, BpReply *reply)
{
    g_autofree char *replies = nullptr;
    GimpDrawableFilter *call = gimp_drawable_filter_new(drawable, BP_CALL_OPERATION, nullptr);

    g_object_get(gimp_drawable_filter_get_config(call), BP_CALL_REPLIES, &replies, NULL);
    clear_string_properties(call);
    gimp_drawable_filter_delete(call);
    return replies && bp_reply_find(reply, replies, token);
}

bool bp_remote_call(const BpSettings *settings, GimpDrawable *source, GimpLayer *target, BpReply *reply,
                    GError **error)
{
    BpRequest request = {g_random_int(), *settings};

    send_request(&request, source, GIMP_DRAWABLE(target));
    if (!fetch_reply(request.token, GIMP_DRAWABLE(target), reply))
        return bp_set_error(error, BP_ERROR_OUTPUT,
                            _("GIMP did not run the filter. If Bipole has just been updated, restart GIMP"));

    bp_notify_once(reply->stats.warning);
    if (reply->status == BP_REPLY_FAILED) {
        g_autofree char *error_message = g_utf8_make_valid(reply->error_message, -1);
        g_set_error_literal(error, BP_ERROR, BP_ERROR_OUTPUT, error_message);
    }
    return reply->status != BP_REPLY_FAILED;
}

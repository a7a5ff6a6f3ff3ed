/* The client side of plugin/call.h. */
#pragma once

#include "plugin/call.h"

#include <libgimp/gimp.h>

/* Whether GIMP has loaded Bipole's GEGL module. The query needs a `drawable`, which may be any. */
bool bp_remote_is_loaded(GimpDrawable *drawable);

/* Whether GIMP accepts BP_CALL_OPERATION, which bp_remote_call() requires. If not, it warns once with the reason.
 */
bool bp_remote_check_available(GimpDrawable *drawable);

/* Filters `source` into `target`, a blank layer of its size, in GIMP's process. BP_REPLY_FAILED sets `error`. */
bool bp_remote_call(const BpSettings *settings, GimpDrawable *source, GimpLayer *target, BpReply *reply,
                    GError **error);

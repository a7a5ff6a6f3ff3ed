#include "io/decode-error.h"

#include "engine/error.h"

#include <glib/gi18n-lib.h>

static bool contains_pattern(const char *message, const char *pattern)
{
    return g_regex_match_simple(pattern, message, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool bp_is_out_of_memory_message(const char *message)
{
    return contains_pattern(message, "(insufficient|out of|not enough|allocate) memory|creat(e|ing) thread");
}

bool bp_fail_to_decode(GError **error, const char *library, const char *reason)
{
    int length = (int)strcspn(reason, "\n");
    if (bp_is_out_of_memory_message(reason))
        g_set_error(error, BP_ERROR, BP_ERROR_MEMORY, _("there is not enough memory to decode it"));
    else if (contains_pattern(reason, "^.*(unsupported|not (supported|implemented|allowed)|missing codec)"))
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("%s cannot decode this variant of the format (%.*s)"),
                    library, length, reason);
    else
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                    _("the file is cut short, damaged or of a kind that %s cannot decode (%.*s)"), library,
                    length ?: -1, length ? reason : _("no reason given"));
    return false;
}

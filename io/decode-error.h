/* The error for a file that a library could not decode. */
#pragma once

#include <glib.h>

/* Tells from the library's own `reason` whether memory ran out, the file uses a feature that the library lacks, or
 * it may be corrupt. `reason` may be empty. Returns false. */
bool bp_fail_to_decode(GError **error, const char *library, const char *reason);

/* Whether a library's message says that an allocation failed, such as that of a thread's stack. */
bool bp_is_out_of_memory_message(const char *message);

/* Every message is one translated line that names the cause. */
#pragma once

#include <glib.h>

#define BP_ERROR bp_error_quark()
GQuark bp_error_quark(void);

typedef enum {
    BP_ERROR_SETTING,   /* usage error: an unknown parameter, or a value out of range */
    BP_ERROR_INPUT,     /* the image cannot be read, or exceeds a limit */
    BP_ERROR_OUTPUT,    /* the result cannot be written to its destination */
    BP_ERROR_MEMORY,    /* the host or the device is out of memory */
    BP_ERROR_NO_DRIVER, /* this machine or this build has no CUDA at all */
    BP_ERROR_DEVICE,    /* the GPU is present, and failed */
    BP_ERROR_CANCELLED,
    BP_ERROR_TOO_SLOW, /* the GPU failed, and the CPU would exceed the caller's time limit */
} BpError;

/* Sets `error` and returns false. */
static inline bool bp_set_error(GError **error, BpError code, const char *message)
{
    g_set_error_literal(error, BP_ERROR, code, message);
    return false;
}

/* Replaces `substring`, such as a temporary file's name, in the message of `error`. */
void bp_error_replace(GError *error, const char *substring, const char *replacement);

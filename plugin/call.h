/* The protocol by which a procedure runs a filter in GIMP's process, where the CUDA context persists.
 *
 * GIMP lets a plug-in set an operation's properties and merge it into a layer, but returns neither errors nor
 * scalar outputs. So procedures use a private operation. It takes a serialized request, reads the source from its
 * `aux` pad, and stores a reply that any later instance can return. The public operations thus have no properties
 * but their parameters, which is all that XCF files and presets should hold. */
#pragma once

#include "engine/run.h"

/* GIMP gives users no action for an operation whose name starts with "gimp". A hidden category would do the same,
 * but GIMP 3.2 denies such an operation to plug-ins too. */
#define BP_CALL_OPERATION "gimp-bipole:call"
#define BP_CALL_REQUEST "request"
#define BP_CALL_REPLIES "replies" /* the most recent, one per line: procedures may run concurrently */

typedef struct {
    guint32 token;
    BpSettings settings;
} BpRequest;

typedef enum {
    BP_REPLY_DONE,
    BP_REPLY_TOO_SLOW,        /* on the available device, the job would freeze GIMP's window */
    BP_REPLY_FORMAT_MISMATCH, /* the layer cannot hold the result's raw values or colours */
    BP_REPLY_FAILED,
} BpReplyStatus;

typedef struct {
    guint32 token;
    BpReplyStatus status;
    BpImage result; /* its channels and sample type only */
    BpRunStats stats;
    char error_message[256];
} BpReply;

char *bp_request_print(const BpRequest *request);
bool bp_request_parse(BpRequest *request, const char *text, GError **error);

char *bp_reply_print(const BpReply *reply);

/* Finds the reply with `token` in `replies`, the value of BP_CALL_REPLIES. */
bool bp_reply_find(BpReply *reply, const char *replies, guint32 token);

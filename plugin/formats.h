/* Mapping between babl formats and BpImage layouts. */
#pragma once

#include "engine/result.h"

#include <babl/babl.h>

/* A babl format that the engine can work in: grey or RGB, straight alpha, one of its sample types. */
typedef struct {
    BpImage shape; /* without a size or pixels */
    BablModelFlag curve;
    const Babl *space;
} BpEncoding;

/* The cheapest encoding in which pixels of `format` are the `values` that a filter asks for. */
BpEncoding bp_encoding_from_format(const Babl *format, BpValueKind values);

const Babl *bp_encoding_get_format(const BpEncoding *encoding);

/* The double-precision format of `encoding`, if that is BP_F32 and `buffer_format` is double; otherwise nullptr. */
const Babl *bp_encoding_get_double_format(const BpEncoding *encoding, const Babl *buffer_format);

/* Whether `format` represents every value of type `sample` exactly. */
bool bp_format_can_represent(const Babl *format, BpSample sample);

/* Fails if `format` cannot represent the colours or raw values of `result`. */
bool bp_format_check_result(const Babl *format, BpResultKind kind, const BpImage *result, GError **error);

/* The precision-loss warning for reading pixels of `format` as `values`, or an empty string. */
const char *bp_format_describe_loss(const Babl *format, BpValueKind values);

#include "plugin/formats.h"

#include "engine/error.h"

#include <glib/gi18n-lib.h>

static const char *const sample_names[] = {[BP_U8] = "u8", [BP_U16] = "u16", [BP_U32] = "u32", [BP_F32] = "float"};

static bool has_type(const Babl *format, const char *type)
{
    return babl_format_get_type(format, 0) == babl_type(type);
}

static BpSample get_sample_type(const Babl *format)
{
    for (BpSample sample = BP_U8; sample < BP_F32; sample++)
        if (has_type(format, sample_names[sample]))
            return sample;
    return BP_F32;
}

static BpEncoding get_stored_encoding(const Babl *format)
{
    BablModelFlag prototype = babl_get_model_flags(format);
    BablModelFlag curve = prototype & (BABL_MODEL_FLAG_LINEAR | BABL_MODEL_FLAG_PERCEPTUAL);

    return (BpEncoding){
        .shape = {.colours = prototype & BABL_MODEL_FLAG_GRAY ? 1 : 3,
                  .has_alpha = babl_format_has_alpha(format),
                  .sample = get_sample_type(format)},
        .curve = curve && !babl_format_is_palette(format) ? curve : BABL_MODEL_FLAG_NONLINEAR,
        .space = babl_format_get_space(format),
    };
}

static bool is_srgb(const BpEncoding *encoding)
{
    if (encoding->curve == BABL_MODEL_FLAG_LINEAR)
        return false;
    if (encoding->shape.colours == 3)
        return encoding->space == babl_space("sRGB");

    /* Grey has no primaries, and GIMP gives it a space of its own. */
    const Babl *curve;
    babl_space_get(encoding->space, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, &curve,
                   nullptr, nullptr);
    return encoding->curve == BABL_MODEL_FLAG_PERCEPTUAL || curve == babl_trc("sRGB");
}

BpEncoding bp_encoding_from_format(const Babl *format, BpValueKind values)
{
    BpEncoding encoding = get_stored_encoding(format);
    if (values == BP_VALUES_STORED)
        return encoding;

    if (!is_srgb(&encoding)) {
        encoding.curve = BABL_MODEL_FLAG_NONLINEAR;
        encoding.space = babl_space("sRGB");
        encoding.shape.sample = BP_F32;
    }
    if (encoding.shape.sample == BP_U32)
        encoding.shape.sample = BP_F32;
    return encoding;
}

static const Babl *get_format_with_type(const BpEncoding *encoding, const char *type)
{
    const BpImage *shape = &encoding->shape;
    const char *curve_suffix = encoding->curve == BABL_MODEL_FLAG_LINEAR       ? ""
                               : encoding->curve == BABL_MODEL_FLAG_PERCEPTUAL ? "~"
                                                                               : "'";
    g_autofree char *colours = shape->colours == 1
                                   ? g_strconcat("Y", curve_suffix, NULL)
                                   : g_strconcat("R", curve_suffix, "G", curve_suffix, "B", curve_suffix, NULL);
    g_autofree char *name = g_strconcat(colours, shape->has_alpha ? "A " : " ", type, NULL);

    return babl_format_with_space(name, encoding->space);
}

const Babl *bp_encoding_get_format(const BpEncoding *encoding)
{
    return get_format_with_type(encoding, sample_names[encoding->shape.sample]);
}

const Babl *bp_encoding_get_double_format(const BpEncoding *encoding, const Babl *buffer_format)
{
    bool is_wider = encoding->shape.sample == BP_F32 && has_type(buffer_format, "double");
    return is_wider ? get_format_with_type(encoding, "double") : nullptr;
}

bool bp_format_can_represent(const Babl *format, BpSample sample)
{
    BpSample stored = get_sample_type(format);

    if (has_type(format, "half"))
        return sample == BP_U8;
    if (stored == BP_F32)
        return sample != BP_U32;
    return sample <= stored;
}

bool bp_format_check_result(const Babl *format, BpResultKind kind, const BpImage *result, GError **error)
{
    const char *reason = nullptr;

    if (result->colours > get_stored_encoding(format).shape.colours)
        reason = _("A grey image cannot hold the colours in this result");
    else if (bp_result_is_raw(kind) && !bp_format_can_represent(format, result->sample))
        reason = _("The image's precision cannot hold the numbers in this result");

    if (reason)
        g_set_error_literal(error, BP_ERROR, BP_ERROR_OUTPUT, reason);
    return !reason;
}

const char *bp_format_describe_loss(const Babl *format, BpValueKind values)
{
    return values == BP_VALUES_STORED && has_type(format, "double")
               ? _("Bipole works in 32-bit floating point, so the numbers of this 64-bit image are rounded to "
                   "about seven digits in the result.")
               : "";
}

#include "io/codecs.h"

#include "io/bitfield-bmp.h"
#include "io/modules.h"
#include "io/netpbm.h"
#include "io/transforms.h"

#include <glib/gi18n-lib.h>

static bool open_with_libvips(BpDecoder *decoder, BpImageHeader *header, GError **error)
{
    const BpVips *vips = bp_load_libvips(error);
    return vips && (decoder->pipeline = vips->open(decoder->file, decoder->options.is_perceptual, header, error));
}

static bool decode_with_libvips(BpDecoder *decoder, BpImage *image, GError **error)
{
    if (!bp_load_libvips(nullptr)->decode(image, g_steal_pointer(&decoder->pipeline), error))
        return false;
    if (decoder->file->type == BP_FILE_FITS)
        bp_replace_with_nan(image, (float)decoder->file->header.blank);
    return true;
}

static bool open_netpbm(BpDecoder *decoder, BpImageHeader *header, GError **error)
{
    size_t size;
    const void *bytes = g_bytes_get_data(decoder->file->contents, &size);
    BpNetpbmHeader netpbm;
    if (!bp_netpbm_parse_header(&netpbm, bytes, size))
        return bp_set_error(error, BP_ERROR_INPUT, _("the file is cut short, or its Netpbm header is invalid"));
    header->shape = bp_netpbm_get_shape(&netpbm);
    header->sample = (BpFileSample)header->shape.sample;
    if ((double)netpbm.max_value < bp_get_full_scale_double(header->shape.sample))
        header->white_level = (double)netpbm.max_value;
    return true;
}

static bool decode_netpbm(BpDecoder *decoder, BpImage *image, GError **error)
{
    size_t size;
    const void *bytes = g_bytes_get_data(decoder->file->contents, &size);
    BpNetpbmHeader netpbm;
    bp_netpbm_parse_header(&netpbm, bytes, size);
    return bp_netpbm_decode(image, &netpbm, bytes, size, error);
}

/* EXR's colours are linear light. A single channel is usually a measurement, such as depth. */
static bool open_exr(BpDecoder *decoder, BpImageHeader *header, GError **error)
{
    const BpExrModule *exr = bp_load_openexr(error);
    if (!exr || !exr->read_header(decoder->file->path, header, error))
        return false;
    if (header->shape.colours != 3)
        return true;
    const BpVips *vips = bp_load_libvips(error);
    return vips && (header->metadata.profile = vips->get_linear_profile());
}

static bool decode_exr(BpDecoder *decoder, BpImage *image, GError **error)
{
    if (!bp_load_openexr(nullptr)->decode(image, decoder->file->path, error))
        return false;
    if (image->has_alpha)
        bp_unpremultiply(image, 1);
    return true;
}

static bool open_bmp(BpDecoder *decoder, BpImageHeader *header, GError **)
{
    bp_bmp_describe(&decoder->file->header, header);
    return true;
}

static bool decode_bmp(BpDecoder *decoder, BpImage *image, GError **)
{
    bp_bmp_decode(image, &decoder->file->header, g_bytes_get_data(decoder->file->contents, nullptr));
    return true;
}

const BpCodec bp_codecs[] = {
    [BP_DECODER_LIBVIPS] = {open_with_libvips, decode_with_libvips},
    [BP_DECODER_NETPBM] = {open_netpbm, decode_netpbm},
    [BP_DECODER_OPENEXR] = {open_exr, decode_exr},
    [BP_DECODER_BITFIELD_BMP] = {open_bmp, decode_bmp},
};

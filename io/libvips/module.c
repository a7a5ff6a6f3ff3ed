#include "io/libvips/colour.h"
#include "io/libvips/decode.h"
#include "io/libvips/parts.h"

static void set_threads(int threads)
{
    bp_vips_start();
    vips_concurrency_set(threads);
}

const BpVips bp_vips_module = {
    .version = vips_version_string,
    .set_threads = set_threads,
    .has_loader = bp_vips_has_loader,
    .open = bp_vips_open,
    .append_srgb_conversion = bp_vips_append_srgb_conversion,
    .decode = bp_vips_decode,
    .close = g_object_unref,
    .find_space = bp_colour_find_space,
    .get_linear_profile = bp_colour_get_linear_profile,
    .convert_colours = bp_colour_convert_image,
    .encode = bp_vips_encode,
};

#include "io/libvips/colour.h"

#include <glib/gi18n-lib.h>

#define ICC_HEADER_SIZE 128

/* babl converts on any thread, but does not guard all its lists of spaces and formats. */
static GMutex lists;
#define LOCK_LISTS() G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lists)

static void start_babl(void)
{
    static gsize started;
    if (g_once_init_enter(&started)) {
        babl_init();
        g_once_init_leave(&started, true);
    }
}

/* Grey has no primaries, so its curve alone decides. */
static bool is_srgb(const Babl *space)
{
    const Babl *curve;
    babl_space_get(space, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, &curve, nullptr,
                   NULL);
    return babl_space_is_gray(space) ? curve == babl_trc("sRGB") : space == babl_space("sRGB");
}

const Babl *bp_colour_find_space(GBytes *profile, int colours)
{
    if (!profile || g_bytes_get_size(profile) < ICC_HEADER_SIZE)
        return nullptr;

    start_babl();
    LOCK_LISTS();
    const char *why_not;
    const Babl *space = babl_space_from_icc(g_bytes_get_data(profile, NULL), (int)g_bytes_get_size(profile),
                                            BABL_ICC_INTENT_RELATIVE_COLORIMETRIC, &why_not);
    if (!space || is_srgb(space))
        return nullptr;
    int described = babl_space_is_gray(space) ? 1 : babl_space_is_cmyk(space) ? BP_CMYK_COLOURS : 3;
    return described == colours ? space : nullptr;
}

const Babl *bp_colour_get_format(const BpImage *shape, const Babl *space)
{
    static const char *const types[] = {[BP_U8] = "u8", [BP_U16] = "u16", [BP_U32] = "u32", [BP_F32] = "float"};
    const char *prototype = shape->colours == 1 ? "Y'" : shape->colours == 3 ? "R'G'B'" : "CMYK";
    g_autofree char *name = g_strconcat(prototype, shape->has_alpha ? "A " : " ", types[shape->sample], NULL);

    start_babl();
    LOCK_LISTS();
    return babl_format_with_space(name, space);
}

static int convert_region(VipsRegion *out, void *sequence, G_GNUC_UNUSED void *source, void *fish,
                          G_GNUC_UNUSED gboolean *stop)
{
    VipsRegion *in = sequence;
    const VipsRect *area = &out->valid;
    if (vips_region_prepare(in, area))
        return -1;

    for (int y = area->top; y < VIPS_RECT_BOTTOM(area); y++)
        babl_process(fish, VIPS_REGION_ADDR(in, area->left, y), VIPS_REGION_ADDR(out, area->left, y), area->width);
    return 0;
}

bool bp_colour_convert(VipsImage **image, const Babl *from, const BpImage *shape, const Babl *space)
{
    VipsImage *in = *image;
    VipsImage *out = *image = vips_image_new();
    vips_object_local(out, in);
    if (vips_image_pipelinev(out, VIPS_DEMAND_STYLE_THINSTRIP, in, NULL))
        return false;

    out->Bands = bp_image_get_channel_count(shape);
    out->BandFmt = bp_vips_get_format(shape->sample);
    out->Type = bp_vips_get_interpretation(shape);
    const Babl *to = bp_colour_get_format(shape, space);
    LOCK_LISTS();
    const Babl *fish = babl_fish(from, to);
    return vips_image_generate(out, vips_start_one, convert_region, vips_stop_one, in, (void *)fish) == 0;
}

bool bp_colour_convert_image(BpImage *to, const Babl *to_space, const BpImage *from, const Babl *from_space,
                             GError **error)
{
    bp_vips_start();
    g_autoptr(VipsImage) image = bp_vips_wrap(from), view = bp_vips_wrap(to);
    return (image && view && bp_colour_convert(&image, bp_colour_get_format(from, from_space), to, to_space) &&
            vips_image_write(image, view) == 0) ||
           bp_vips_fail(error, BP_ERROR_INPUT, _("its colours cannot be converted"));
}

GBytes *bp_colour_get_linear_profile(void)
{
    start_babl();
    LOCK_LISTS();
    int size;
    const char *profile = babl_space_get_icc(babl_space("scRGB"), &size);
    return g_bytes_new(profile, size);
}

#include "io/libvips/common.h"

#include "engine/device.h"
#include "io/decode-error.h"

#include <glib/gi18n-lib.h>

static _Thread_local bool skipped_data;

/* Most warnings are about harmless tags, or repeat an error. But when a TIFF is cut inside its colour profile, a
 * warning is all that libtiff gives. */
static void record_warning(G_GNUC_UNUSED const char *domain, G_GNUC_UNUSED GLogLevelFlags level,
                           const char *message, G_GNUC_UNUSED void *data)
{
    skipped_data |= strstr(message, "IO error") != nullptr;
}

bool bp_vips_pop_skipped_data(void)
{
    bool skipped = skipped_data;
    skipped_data = false;
    return skipped;
}

void bp_vips_start(void)
{
    static gsize started;
    if (!g_once_init_enter(&started))
        return;

    g_log_set_handler("VIPS", G_LOG_LEVEL_WARNING, record_warning, NULL);
    if (VIPS_INIT("bipole"))
        vips_error_exit(NULL);
    vips_concurrency_set(bp_devices_get_thread_count()); /* libvips' own count ignores a container's quota */
    vips_cache_set_max(0); /* every image passes once, and a cache would keep its file open */
    g_once_init_leave(&started, true);
}

bool bp_vips_fail(GError **error, BpError code, const char *what)
{
    g_autofree char *log = vips_error_buffer_copy();
    /* Why a write failed comes on a line of its own. */
    char *reason = (code == BP_ERROR_OUTPUT ? strstr(log, "system error: ") : NULL) ?: log;
    if (bp_is_out_of_memory_message(log))
        return bp_set_error(error, BP_ERROR_MEMORY, _("there is not enough memory for libvips to process it"));
    reason[strcspn(reason, "\n")] = '\0';
    g_set_error(error, BP_ERROR, code, *reason ? "%s (%s)" : "%s", what, reason);
    return false;
}

VipsInterpretation bp_vips_get_interpretation(const BpImage *image)
{
    if (image->colours == 3)
        return image->sample == BP_U16 ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB;
    return image->sample == BP_U16 ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W;
}

VipsImage *bp_vips_wrap(const BpImage *image)
{
    VipsImage *view =
        vips_image_new_from_memory(image->pixels, bp_image_get_bytes(image), image->width, image->height,
                                   bp_image_get_channel_count(image), bp_vips_get_format(image->sample));
    if (view)
        view->Type = bp_vips_get_interpretation(image);
    return view;
}

VipsBandFormat bp_vips_get_format(BpSample sample)
{
    static const VipsBandFormat formats[] = {
        [BP_U8] = VIPS_FORMAT_UCHAR,
        [BP_U16] = VIPS_FORMAT_USHORT,
        [BP_U32] = VIPS_FORMAT_UINT,
        [BP_F32] = VIPS_FORMAT_FLOAT,
    };
    return formats[sample];
}

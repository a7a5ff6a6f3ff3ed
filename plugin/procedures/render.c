#include "plugin/procedures/render.h"

#include "plugin/buffers.h"
#include "plugin/formats.h"
#include "plugin/procedures/layer-metadata.h"
#include "plugin/procedures/remote.h"
#include "plugin/procedures/shapes.h"
#include "plugin/procedures/sources.h"
#include "plugin/procedures/split.h"
#include "plugin/procedures/stretch.h"
#include "plugin/procedures/worker.h"

#include <glib/gi18n-lib.h>

/* The pixels to filter: the source's own, or those of a flattened copy. */
typedef struct {
    GimpDrawable *drawable;
    BpScratchImage flattened;
} Input;

static void input_clear(Input *input)
{
    bp_scratch_image_clear(&input->flattened);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Input, input_clear)

static bool input_open(Input *input, GimpDrawable *source, BpValueKind values, GError **error)
{
    input->drawable = source;
    if (!bp_drawable_is_computed(source, values) && !bp_drawable_get_applied_mask(source))
        return true;
    if (!bp_scratch_image_init_flattened(&input->flattened, source, values, error))
        return false;
    input->drawable = GIMP_DRAWABLE(input->flattened.layer);
    return true;
}

static BpResultInfo get_result_info(const BpPendingResult *pending)
{
    return pending->request.settings.filter->get_result_info(&pending->request.settings);
}

/* Lines for a selection, a mask or a path need one channel, and for a path only one bit. */
static bool create_grey_target(BpPendingResult *pending, GError **error)
{
    bool is_8_bit =
        pending->request.output == BP_OUTPUT_PATHS ||
        gimp_image_get_precision(bp_pending_result_get_source_image(pending)) <= GIMP_PRECISION_U8_PERCEPTUAL;
    BpImage grey = {.colours = 1, .sample = is_8_bit ? BP_U8 : BP_F32};
    return bp_scratch_image_init_blank_with_shape(&pending->result, pending->source, &grey, error);
}

static bool create_target(BpPendingResult *pending, bool has_alpha, GError **error)
{
    if (pending->request.output != BP_OUTPUT_LAYER)
        return create_grey_target(pending, error);
    pending->needs_new_image =
        gimp_image_get_base_type(bp_pending_result_get_source_image(pending)) == GIMP_INDEXED;
    return bp_scratch_image_init_blank(&pending->result, pending->source, has_alpha, error);
}

static bool create_wider_target(BpPendingResult *pending, const BpImage *shape, GError **error)
{
    pending->needs_new_image = true;
    return bp_scratch_image_init_blank_with_shape(&pending->result, pending->source, shape, error);
}

static bool call_gimp(const BpPendingResult *pending, const Input *input, BpReply *reply, GError **error)
{
    return bp_remote_call(&pending->request.settings, input->drawable, pending->result.layer, reply, error);
}

static bool render_in_gimp(BpPendingResult *pending, const Input *input, bool *is_too_slow, GError **error)
{
    BpResultInfo result = get_result_info(pending);
    bool has_alpha =
        result.adds_alpha || (result.kind == BP_RESULT_IMAGE && gimp_drawable_has_alpha(input->drawable));
    BpReply reply;

    if (!create_target(pending, has_alpha, error) || !call_gimp(pending, input, &reply, error))
        return false;
    if (reply.status == BP_REPLY_FORMAT_MISMATCH &&
        (!create_wider_target(pending, &reply.result, error) || !call_gimp(pending, input, &reply, error)))
        return false;

    pending->stats = reply.stats;
    *is_too_slow = reply.status == BP_REPLY_TOO_SLOW;
    return true;
}

static BpImage *read_input(const Input *input, BpValueKind values, const Babl **format, GError **error)
{
    g_autoptr(GeglBuffer) buffer = gimp_drawable_get_buffer(input->drawable);
    *format = gegl_buffer_get_format(buffer);
    return bp_buffer_read(buffer, gegl_buffer_get_extent(buffer), values, error);
}

BpImage *bp_read_drawable_image(GimpDrawable *source, BpValueKind values, GError **error)
{
    g_auto(Input) input = {0};
    const Babl *format;
    return input_open(&input, source, values, error) ? read_input(&input, values, &format, error) : nullptr;
}

static bool write_result(BpPendingResult *pending, const BpBufferResult *result, GError **error)
{
    const BpImage *image = result->image;

    if (!create_target(pending, image->has_alpha, error))
        return false;
    const Babl *format = gimp_drawable_get_format(GIMP_DRAWABLE(pending->result.layer));
    if (!bp_format_check_result(format, get_result_info(pending).kind, image, nullptr) &&
        !create_wider_target(pending, image, error))
        return false;

    g_autoptr(GeglBuffer) buffer = gimp_drawable_get_buffer(GIMP_DRAWABLE(pending->result.layer));
    return bp_buffer_write(buffer, gegl_buffer_get_extent(buffer), result, error);
}

typedef struct {
    BpPendingResult *pending;
    const BpImage *source;
} FilterContext;

static void *run_filter(void *data, const BpProgressCallback *progress_callback, GError **error)
{
    const FilterContext *context = data;
    return bp_run(&context->pending->request.settings, context->source, progress_callback, &context->pending->stats,
                  error);
}

static bool render_in_process(BpPendingResult *pending, Input *input, const BpProgressCallback *progress_callback,
                              GError **error)
{
    const BpSettings *settings = &pending->request.settings;
    const Babl *format;

    bp_start_gegl();
    g_autoptr(BpImage) source = read_input(input, settings->filter->get_value_kind(settings), &format, error);

    /* GIMP's Cancel button kills the plug-in, which would leave hidden images behind. */
    input_clear(input);
    bp_scratch_image_clear(&pending->result);

    g_autoptr(BpImage) result =
        source ? bp_worker_run(run_filter, &(FilterContext){pending, source}, progress_callback, error) : nullptr;
    if (!result)
        return false;

    bp_notify_once(pending->stats.warning);
    return write_result(pending, &(BpBufferResult){result, settings, format}, error);
}

/* An image result in the source's stored values is still the same band, and needs the same display stretch. */
static void finish_layer(BpPendingResult *pending)
{
    const BpSettings *settings = &pending->request.settings;
    GimpLayer *layer = pending->result.layer;
    GeglRectangle bounds = bp_drawable_get_bounds(pending->source);
    g_autofree char *source_name = gimp_item_get_name(GIMP_ITEM(pending->source));
    g_autofree char *name = bp_format_layer_name(_(get_result_info(pending).name), source_name);

    pending->has_raw_values = bp_result_is_raw(get_result_info(pending).kind);
    gimp_item_set_name(GIMP_ITEM(layer), name);
    gimp_layer_set_offsets(layer, bounds.x, bounds.y);
    if (get_result_info(pending).kind == BP_RESULT_IMAGE &&
        settings->filter->get_value_kind(settings) == BP_VALUES_STORED) {
        bp_layer_metadata_copy(pending->source, GIMP_DRAWABLE(layer));
        bp_stretch_copy(pending->source, GIMP_DRAWABLE(layer));
    }
}

BpPendingResult *bp_render_drawable(GimpDrawable *source, const BpRunRequest *request,
                                    const BpProgressCallback *progress_callback, GError **error)
{
    g_auto(Input) input = {0};
    if (!bp_check_source(source, error) || !bp_check_output(source, request->output, error) ||
        !input_open(&input, source, request->settings.filter->get_value_kind(&request->settings), error))
        return nullptr;

    g_autoptr(BpPendingResult) pending = bp_pending_result_new(source, request);
    bool needs_local_run = true;
    if (bp_remote_check_available(source) && !render_in_gimp(pending, &input, &needs_local_run, error))
        return nullptr;

    if (needs_local_run && !render_in_process(pending, &input, progress_callback, error))
        return nullptr;
    bp_warn_about_rounding(source, request->settings.filter->get_value_kind(&request->settings));
    finish_layer(pending);
    if (get_result_info(pending).is_split && !bp_split_into_layers(pending, progress_callback, error))
        return nullptr;

    if (request->output != BP_OUTPUT_LAYER) {
        pending->shape =
            bp_shape_new(GIMP_DRAWABLE(pending->result.layer), source, request, progress_callback, error);
        if (!pending->shape)
            return nullptr;
    }
    return g_steal_pointer(&pending);
}

#include "batch/filter-item.h"

#include "batch/ground-truth.h"
#include "batch/preview.h"
#include "batch/temp-files.h"

/* For the memory estimate: the source, the result, the result in the file's colour space, and the encoded file. */
#define IMAGE_COPY_COUNT 4

static BpTarget choose_target(const BpItem *item, const BpOutputImage *output)
{
    return bp_item_get_target(item, item->batch->options->format ?: bp_output_choose_format(output));
}

/* Validates the output before the pixels are decoded. */
static bool check_output(const BpItem *item, const BpInput *input, GError **error)
{
    const BpChain *chain = &item->batch->options->chain;
    BpImage predicted = bp_chain_predict(chain, &input->shape);
    BpOutputImage output = {&predicted, bp_chain_get_result_info(chain), &input->storage};
    g_auto(BpTarget) target = choose_target(item, &output);
    return bp_item_check_target(item, &target, error) && bp_output_check(&target, &output, error);
}

BpInput *bp_item_open_input(BpItem *item, size_t copy_count, GError **error)
{
    const BpChain *chain = &item->batch->options->chain;
    BpReadOptions read_options = {bp_chain_get_value_kind(chain),
                                  !chain->steps[0].filter->analyse &&
                                      bp_chain_get_result_info(chain).depends_on_order_only,
                                  .detects_fill = true};
    gint64 start = g_get_monotonic_time();
    BpInput *input = bp_input_open(item->paths, item->path_count, read_options, error);
    bp_item_add_phase_time(item, BP_READING, start);
    if (input)
        bp_item_reserve_memory(item, copy_count * bp_input_estimate_size(input));
    return input;
}

typedef struct {
    const BpChain *chain;
    BpImage shape;
} DeviceRequest;

static void *open_device(void *data)
{
    const DeviceRequest *request = data;
    bp_chain_prepare(request->chain, &request->shape);
    return nullptr;
}

/* Starting CUDA takes about as long as decoding a large photograph, so the two run concurrently. */
static BpImage *read_while_device_opens(BpItem *item, BpInput *input, GError **error)
{
    DeviceRequest request = {&item->batch->options->chain, input->shape};
    GThread *device_thread = g_thread_new("open-device", open_device, &request);
    gint64 start = g_get_monotonic_time();
    BpImage *source = bp_input_read(input, error);
    bp_item_add_phase_time(item, BP_READING, start);
    g_thread_join(device_thread);
    return source;
}

static bool write_result(BpItem *item, const BpOutputImage *output, const BpRunStats *stats, GError **error)
{
    gint64 start = g_get_monotonic_time();
    g_auto(BpTarget) target = choose_target(item, output);
    bp_item_set_run_stats(item, stats);
    if (!bp_item_reserve_target(item, &target, "", error))
        return false;
    g_auto(BpTarget) temp_file = bp_temp_files_get_target(item, &target);
    bool succeeded = bp_output_write(&temp_file, output, target.path, item->manifest->warnings, error);
    bp_item_add_phase_time(item, BP_WRITING, start);
    return succeeded;
}

bool bp_item_filter(BpItem *item, GError **error)
{
    const BpChain *chain = &item->batch->options->chain;
    BpResultInfo result = bp_chain_get_result_info(chain);
    g_autoptr(BpInput) input = bp_item_open_input(item, IMAGE_COPY_COUNT, error);
    if (!input || !check_output(item, input, error))
        return false;
    g_autoptr(BpImage) source = read_while_device_opens(item, input, error);
    if (!source)
        return false;
    bp_append_strings(item->manifest->warnings, input->storage.header->warnings);

    BpRunStats stats;
    g_autoptr(BpImage) image = bp_chain_run(chain, source, &stats, error);
    if (!image) {
        g_prefix_error(error, "%s: ", input->name);
        return false;
    }
    return write_result(item, &(BpOutputImage){image, result, &input->storage}, &stats, error) &&
           bp_preview_write_image(item, BP_PREVIEW_BEFORE, source, BP_RESULT_IMAGE, error) &&
           bp_preview_write_image(item, BP_PREVIEW_AFTER, image, result.kind, error) &&
           bp_ground_truth_score_item(item, image, error);
}

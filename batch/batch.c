#include "batch/batch.h"

#include "batch/analysis-item.h"
#include "batch/cache-key.h"
#include "batch/filter-item.h"
#include "batch/listing.h"
#include "batch/names.h"
#include "batch/report.h"
#include "batch/stacking.h"
#include "engine/signals.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

/* From this many images per shard, CUDA's start-up time pays off at any image size. */
#define GPU_WARMUP_MIN_IMAGES 8

#define LOCK_POLL_MICROSECONDS 200000

static void batch_clear(BpBatch *batch)
{
    g_strfreev(batch->paths);
    g_strfreev(batch->names);
    g_free(batch->cache_key);
    for (int i = 0; i < BP_MAX_PARAMS; i++)
        g_clear_pointer(&batch->scenes[i], bp_scene_free);
    bp_path_registry_clear(&batch->guard);
    g_clear_pointer(&batch->lock, bp_directory_lock_close);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BpBatch, batch_clear)

bool bp_item_process(BpItem *item, GError **error)
{
    return (item->batch->options->chain.steps[0].filter->analyse ? bp_item_analyse : bp_item_filter)(item, error);
}

static bool prepare_batch(BpBatch *batch, const BpFrontEnd *front_end, GError **error)
{
    const BpBatchOptions *options = batch->options;
    g_autoptr(GPtrArray) skipped = g_ptr_array_new_with_free_func(g_free);
    batch->paths = bp_list_input_images(options, front_end->process_item != nullptr, skipped, error);
    for (guint i = 0; i < skipped->len; i++)
        front_end->on_warning(skipped->pdata[i], front_end->user_data);
    if (!batch->paths)
        return false;
    batch->names = bp_make_output_names(batch->paths);
    batch->item_count = options->stack ? 1 : (int)g_strv_length(batch->paths);
    batch->cache_key = bp_batch_digest_settings(batch);
    for (char **path = batch->paths; *path; path++)
        bp_path_registry_add_input(&batch->guard, *path);

    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    bool succeeded = bp_check_implied_stack(options, batch->paths, warnings, error) &&
                     bp_batch_read_image_params(batch, warnings, error);
    for (guint i = 0; i < warnings->len; i++)
        front_end->on_warning(warnings->pdata[i], front_end->user_data);
    return succeeded && (!options->report || bp_html_report_check_ownership(options, error));
}

static bool fail_to_create_directory(const BpBatchOptions *options, GError **error)
{
    g_set_error(error, BP_ERROR, BP_ERROR_OUTPUT, _("%s: cannot make this folder, or write in it: %s"),
                options->output, g_strerror(errno));
    return false;
}

static bool create_directory(const BpBatchOptions *options, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(options->output, name, NULL);
    return (g_mkdir_with_parents(path, 0777) == 0 && g_access(path, W_OK) == 0) ||
           fail_to_create_directory(options, error);
}

/* Concurrent batches with different settings would leave a mixture of results. One item has its own lock. */
static bool lock_directory(BpBatch *batch, const BpFrontEnd *front_end, GError **error)
{
    g_autofree char *settings = bp_batch_options_format_settings(batch->options);
    if (batch->item_count == 1 || bp_directory_lock_try_share(batch->lock, settings))
        return true;
    g_autofree char *message =
        g_strdup_printf(_("%s: a batch with other settings is writing to this directory"), batch->options->output);
    if (!front_end->waits_for_lock)
        return bp_set_error(error, BP_ERROR_OUTPUT, message);
    g_autofree char *warning = g_strdup_printf(_("%s; waiting for it to end"), message);
    front_end->on_warning(warning, front_end->user_data);
    while (!bp_directory_lock_try_share(batch->lock, settings))
        g_usleep(LOCK_POLL_MICROSECONDS);
    return true;
}

static bool open_output_directory(BpBatch *batch, const BpFrontEnd *front_end, GError **error)
{
    const BpBatchOptions *options = batch->options;
    if (!options->output_is_directory)
        return true;
    if (!create_directory(options, "", error) ||
        (options->report && !create_directory(options, BP_PREVIEW_DIRECTORY, error)))
        return false;
    g_autofree char *report_path = g_build_filename(options->output, BP_REPORT_FILE_NAME, NULL);
    if (options->report && !bp_path_registry_reserve(&batch->guard, report_path, nullptr, error))
        return false;
    g_autofree char *manifest_directory = g_build_filename(options->output, BP_MANIFEST_DIRECTORY, NULL);
    batch->lock = bp_directory_lock_open(manifest_directory);
    return batch->lock ? lock_directory(batch, front_end, error) : fail_to_create_directory(options, error);
}

/* Runs concurrently with loading libvips and decoding the first image. Multiband analyses may stay on the CPU, so
 * they do not start the GPU here. */
static void *start_gpu(void *user_data)
{
    const BpChain *chain = user_data;
    GError *error = nullptr;
    if (bp_chain_get_device(chain) != BP_DEVICE_CPU && !bp_filter_takes_bands(chain->steps[0].filter))
        bp_device_describe(BP_DEVICE_CUDA, bp_chain_get_device(chain) == BP_DEVICE_CUDA ? &error : nullptr);
    return error;
}

static double get_elapsed_seconds(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

static bool is_manifest_newer_than(const BpItem *item, gint64 real_time)
{
    g_autofree char *path = bp_item_get_manifest_path(item, "");
    struct stat status;
    return stat(path, &status) == 0 &&
           status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000 > real_time;
}

static bool process_items(BpBatch *batch, const BpShard *shard, const BpFrontEnd *front_end, BpBatchStats *stats,
                          BpFailures *failures, GError **error)
{
    gint64 start = g_get_monotonic_time(), real_start = g_get_real_time();
    GThread *gpu_thread = nullptr;
    if (batch->item_count / shard->count >= GPU_WARMUP_MIN_IMAGES) {
        bp_devices_keep_warm();
        gpu_thread = g_thread_new("start-gpu", start_gpu, (void *)&batch->options->chain);
    }
    g_autoptr(BpQueue) queue =
        bp_queue_start(batch, shard->rank, shard->count, front_end->process_item ?: bp_item_process);
    GError *gpu_error = gpu_thread ? g_thread_join(gpu_thread) : nullptr;
    if (gpu_error) {
        g_propagate_error(error, gpu_error);
        return false;
    }

    int local_completed_count = 0;
    bool should_continue = true;
    for (BpItem *item; should_continue && (item = bp_queue_wait_next(queue)); bp_item_free(item)) {
        if (item->error)
            g_hash_table_insert(failures, GINT_TO_POINTER(item->index), g_strdup(item->error->message));
        else
            ++*(item->is_up_to_date ? &stats->up_to_date_count : &stats->processed_count);
        stats->concurrently_processed_count += item->is_up_to_date && is_manifest_newer_than(item, real_start);
        int completed_count = g_atomic_int_add(shard->completed_count ?: &local_completed_count, 1) + 1;
        BpBatchProgress progress = {completed_count, batch->item_count, stats->up_to_date_count * shard->count,
                                    get_elapsed_seconds(start)};
        should_continue = !bp_signal_is_pending() && front_end->on_item_done(item, &progress, front_end->user_data);
    }
    if (!should_continue)
        g_set_error_literal(error, BP_ERROR, BP_ERROR_CANCELLED, _("Stopped. Another run will do the rest."));
    return should_continue;
}

/* The digest includes the chain and the item names, because one run's ranks may execute several commands. */
static char *get_rendezvous_directory(const BpBatch *batch, const BpShard *shard)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA1);
    bp_digest_text(digest, shard->run_id);
    g_autofree char *arguments = bp_chain_format_arguments(&batch->options->chain);
    bp_digest_text(digest, arguments);
    for (char **name = batch->names; *name; name++)
        bp_digest_text(digest, *name);
    return g_strdup_printf("%s/" BP_MANIFEST_DIRECTORY "/run-%s", batch->options->output,
                           g_checksum_get_string(digest));
}

static bool finish_batch(BpBatch *batch, const BpShard *shard, BpFailures *failures, gint64 start,
                         BpBatchStats *stats, GError **error)
{
    g_autofree char *rendezvous_directory = get_rendezvous_directory(batch, shard);
    bool is_last;
    if (!bp_shard_finish(shard, rendezvous_directory, failures, &is_last, error))
        return false;
    if (!is_last)
        return true;
    stats->failed_count = (int)g_hash_table_size(failures);
    if (!batch->options->report)
        return true;

    BpScore score = {0};
    if (!bp_html_report_write(batch, &(BpBatchRunInfo){failures, shard->count, get_elapsed_seconds(start)}, &score,
                              error))
        return false;
    stats->has_report = true;
    stats->ods = score.image_count ? bp_score_compute_ods(&score) : NAN;
    stats->ois = score.image_count ? bp_compute_f_measure(score.per_image_best) : NAN;
    return true;
}

bool bp_batch_run(const BpBatchOptions *options, const BpShard *shard, const BpFrontEnd *front_end,
                  BpBatchStats *stats, GError **error)
{
    gint64 start = g_get_monotonic_time();
    g_auto(BpBatch) batch = {options, .guard = bp_path_registry_new(options->chain.steps)};
    g_autoptr(GHashTable) failures = bp_failures_new();
    *stats = (BpBatchStats){.ods = NAN, .ois = NAN};
    return prepare_batch(&batch, front_end, error) && open_output_directory(&batch, front_end, error) &&
           process_items(&batch, shard, front_end, stats, failures, error) &&
           finish_batch(&batch, shard, failures, start, stats, error);
}

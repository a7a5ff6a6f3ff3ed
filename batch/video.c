#include "batch/video.h"

#include "batch/frames.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>

#define MAX_FRAMES_IN_FLIGHT 6
#define PIPE_BYTES (1 << 20) /* Linux's unprivileged maximum; the default costs a wake-up per 64 KB */

typedef struct {
    int number;
    BpImage *image;
} Frame;

/* Each phase has one thread, so frames keep their order. */
typedef struct {
    const BpChain *chain;
    FILE *output;
    BpVideoStats *stats;
    GThreadPool *compute_pool, *write_pool;
    GAsyncQueue *free_frames; /* frames without an image */
    GError *errors[BP_PHASE_COUNT];
    int has_failed;
} Video;

static void finish_phase(Video *video, BpPhase phase, gint64 start, const Frame *frame)
{
    video->stats->milliseconds[phase] += (double)(g_get_monotonic_time() - start) / 1000;
    if (video->errors[phase]) {
        g_prefix_error(&video->errors[phase], _("frame %d: "), frame->number);
        g_atomic_int_set(&video->has_failed, true);
    }
}

static void write_frame(void *task, void *data)
{
    Frame *frame = task;
    Video *video = data;
    gint64 start = g_get_monotonic_time();
    if (frame->image && !video->errors[BP_WRITING]) {
        video->stats->frame_count += bp_frame_write(video->output, frame->image, &video->errors[BP_WRITING]);
        finish_phase(video, BP_WRITING, start, frame);
    }
    g_clear_pointer(&frame->image, bp_image_free);
    g_async_queue_push(video->free_frames, frame);
}

static void compute_frame(void *task, void *data)
{
    Frame *frame = task;
    Video *video = data;
    g_autoptr(BpImage) source = g_steal_pointer(&frame->image);
    gint64 start = g_get_monotonic_time();
    if (!video->errors[BP_COMPUTING]) {
        BpRunStats run_stats, *last_stats = &video->stats->run_stats;
        frame->image = bp_chain_run(video->chain, source, &run_stats, &video->errors[BP_COMPUTING]);
        g_strlcat(run_stats.warning, last_stats->warning, sizeof run_stats.warning);
        *last_stats = run_stats;
        finish_phase(video, BP_COMPUTING, start, frame);
    }
    g_thread_pool_push(video->write_pool, frame, nullptr);
}

static void read_frames(Video *video, FILE *input)
{
    for (int number = 1; !g_atomic_int_get(&video->has_failed); number++) {
        Frame *frame = g_async_queue_pop(video->free_frames);
        gint64 start = g_get_monotonic_time();
        *frame = (Frame){number, bp_frame_read(input, &video->errors[BP_READING])};
        finish_phase(video, BP_READING, start, frame);
        if (!frame->image)
            return;
        g_thread_pool_push(video->compute_pool, frame, nullptr);
    }
}

bool bp_video_run(const BpChain *chain, FILE *input, FILE *output, BpVideoStats *stats, GError **error)
{
    *stats = (BpVideoStats){0};
    fcntl(fileno(input), F_SETPIPE_SZ, PIPE_BYTES);
    fcntl(fileno(output), F_SETPIPE_SZ, PIPE_BYTES);
    bp_devices_keep_warm();

    Frame frames[MAX_FRAMES_IN_FLIGHT];
    g_autoptr(GAsyncQueue) free_frames = g_async_queue_new();
    for (int i = 0; i < MAX_FRAMES_IN_FLIGHT; i++)
        g_async_queue_push(free_frames, &frames[i]);
    Video video = {chain, output, stats, .free_frames = free_frames};
    video.compute_pool = g_thread_pool_new(compute_frame, &video, 1, true, nullptr);
    video.write_pool = g_thread_pool_new(write_frame, &video, 1, true, nullptr);
    read_frames(&video, input);
    g_thread_pool_free(video.compute_pool, false, true);
    g_thread_pool_free(video.write_pool, false, true);

    /* Reports the error of the last phase that failed, since it belongs to the earliest frame. */
    g_autoptr(GError) first_error = nullptr;
    for (int phase = 0; phase < BP_PHASE_COUNT; phase++)
        if (video.errors[phase]) {
            g_clear_error(&first_error);
            first_error = video.errors[phase];
        }
    if (!first_error && stats->frame_count == 0)
        g_set_error_literal(&first_error, BP_ERROR, BP_ERROR_INPUT, _("the stream holds no frame"));
    if (!first_error)
        return true;
    g_propagate_error(error, g_steal_pointer(&first_error));
    return false;
}

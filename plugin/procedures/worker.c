#include "plugin/procedures/worker.h"

#include <libgimp/gimp.h>
#include <stdatomic.h>

#define PROGRESS_INTERVAL (20 * G_TIME_SPAN_MILLISECOND)

typedef struct {
    BpWorkerFunc func;
    void *data;
    GError **error;

    _Atomic double fraction;
    atomic_bool is_cancelled;
    GAsyncQueue *finished;
} WorkerContext;

static bool store_progress(double fraction, void *data)
{
    WorkerContext *context = data;
    context->fraction = fraction;
    return !context->is_cancelled;
}

static void *run_worker(void *data)
{
    WorkerContext *context = data;
    void *result = context->func(context->data, &(BpProgressCallback){store_progress, context}, context->error);

    g_async_queue_push(context->finished, context);
    return result;
}

void *bp_worker_run(BpWorkerFunc func, void *data, const BpProgressCallback *progress_callback, GError **error)
{
    g_autoptr(GAsyncQueue) finished = g_async_queue_new();
    WorkerContext context = {func, data, error, .finished = finished};

    bp_devices_set_thread_count(gimp_get_num_processors());
    GThread *thread = g_thread_new("bipole", run_worker, &context);
    do {
        if (!progress_callback->report_progress(context.fraction, progress_callback->data))
            context.is_cancelled = true;
    } while (!g_async_queue_timeout_pop(finished, PROGRESS_INTERVAL));
    return g_thread_join(thread);
}

/* A job is hundreds of short stages. The caller therefore waits only for tasks, never for a thread that the system
 * has not scheduled: with OpenMP's barriers, a busy machine makes a small image ten times slower. */
#include "cpu/threads.h"

#include "cpu/resource-limits.h"

#include <glib.h>

#define MAX_THREADS 256
#define SPIN_MICROSECONDS 200 /* the next stage usually comes sooner than a sleeping thread could wake */

/* A thread that decrements `unclaimed_count` may read `batch`, which cannot change until its task has finished. */
static struct {
    void (*task)(const void *data, int index);
    const void *data;
    int count;
} batch;
static int unclaimed_count, unfinished_count;

static GMutex mutex;
static GCond has_work;
static int requested_threads, worker_count;

int bp_cpu_get_thread_count(void)
{
    static int core_count;
    if (!g_atomic_int_get(&core_count))
        g_atomic_int_set(&core_count, (int)g_get_num_processors());
    int requested = g_atomic_int_get(&requested_threads);
    int quota = bp_get_resource_limits().max_threads; /* GIMP's preference ignores the quota too */
    return MIN(requested > 0 ? requested : core_count, MIN(quota, MAX_THREADS));
}

void bp_cpu_set_thread_count(int thread_count)
{
    g_atomic_int_set(&requested_threads, thread_count);
}

static void run_tasks(void)
{
    for (int remaining; (remaining = g_atomic_int_get(&unclaimed_count)) > 0;)
        if (g_atomic_int_compare_and_exchange(&unclaimed_count, remaining, remaining - 1)) {
            batch.task(batch.data, batch.count - remaining);
            g_atomic_int_add(&unfinished_count, -1);
        }
}

static bool has_task_for_worker(int worker_index)
{
    return g_atomic_int_get(&unclaimed_count) > 0 && worker_index < bp_cpu_get_thread_count();
}

static void wait_for_task(int worker_index)
{
    for (gint64 deadline = g_get_monotonic_time() + SPIN_MICROSECONDS; g_get_monotonic_time() < deadline;
         g_thread_yield())
        if (has_task_for_worker(worker_index))
            return;
    g_mutex_lock(&mutex);
    while (!has_task_for_worker(worker_index))
        g_cond_wait(&has_work, &mutex);
    g_mutex_unlock(&mutex);
}

static void *run_worker(void *worker_index)
{
    for (;;) {
        wait_for_task(GPOINTER_TO_INT(worker_index));
        run_tasks();
    }
    return nullptr;
}

/* If a thread cannot be created, the others run its tasks. */
static void wake_workers(int requested)
{
    while (worker_count < requested) {
        GThread *thread = g_thread_try_new("bipole", run_worker, GINT_TO_POINTER(++worker_count), nullptr);
        if (thread)
            g_thread_unref(thread);
    }
    g_mutex_lock(&mutex);
    g_cond_broadcast(&has_work);
    g_mutex_unlock(&mutex);
}

void bp_cpu_parallel_for(int count, void (*task)(const void *data, int index), const void *data)
{
    batch.task = task;
    batch.data = data;
    batch.count = count;
    g_atomic_int_set(&unfinished_count, count);
    g_atomic_int_set(&unclaimed_count, count);
    if (count > 1)
        wake_workers(MIN(count, bp_cpu_get_thread_count()) - 1);
    run_tasks();
    while (g_atomic_int_get(&unfinished_count) > 0)
        g_thread_yield();
}

#include "batch/queue.h"

#include "batch/ground-truth.h"
#include "batch/memory-budget.h"
#include "batch/preview.h"
#include "batch/report.h"
#include "batch/temp-files.h"

#define MAX_THREADS 32
#define MAX_LOOKAHEAD 256 /* the number of items that are queued ahead of the awaited one */

typedef struct {
    int index;
    BpItem *item; /* NULL until it is processed */
} Slot;

struct BpQueue {
    BpBatch *batch;
    BpProcessItemFunc *process_item;
    int next_index, step;
    bool is_concurrent;
    GThreadPool *thread_pool;
    GQueue slots;
    GMutex lock;
    GCond item_done;
    GRWLock retry_lock;
};

static bool commit_item(BpItem *item, GError **error)
{
    if (item->batch->options->output_is_directory) {
        bp_html_report_remove_if_stale(item);
        bp_previews_remove(item);
    }
    return bp_temp_files_commit(item, error) && bp_previews_commit(item, error);
}

static void update_item(const BpQueue *queue, BpItem *item)
{
    bool was_killed = bp_temp_files_discard(item); /* perhaps between the renames of an image and of its sidecars */
    item->is_up_to_date = !was_killed && bp_item_outputs_are_up_to_date(item) && bp_previews_are_up_to_date(item) &&
                          bp_ground_truth_is_up_to_date(item);
    if (item->is_up_to_date) {
        bp_item_reserve_previous_outputs(item);
        return;
    }
    if (queue->process_item(item, &item->error))
        commit_item(item, &item->error);
    bp_temp_files_discard(item);
    bp_memory_budget_release(item->reserved_bytes);
}

static BpItem *try_item(const BpQueue *queue, int index)
{
    BpBatch *batch = queue->batch;
    if (batch->lock)
        bp_directory_lock_acquire_item(batch->lock, batch->names[index]);
    BpItem *item = bp_item_new(batch, index);
    update_item(queue, item);
    if (batch->lock)
        bp_directory_lock_release_item(batch->lock, batch->names[index]);
    return item;
}

/* Whether to retry `item` exclusively: libvips has one error buffer for all threads, and other items may have used
 * up the memory. */
static bool may_be_concurrency_error(const BpItem *item)
{
    return (g_error_matches(item->error, BP_ERROR, BP_ERROR_INPUT) ||
            g_error_matches(item->error, BP_ERROR, BP_ERROR_MEMORY)) &&
           g_file_test(item->batch->paths[item->index], G_FILE_TEST_IS_REGULAR);
}

static void run_slot(void *task, void *data)
{
    Slot *slot = task;
    BpQueue *queue = data;
    g_rw_lock_reader_lock(&queue->retry_lock);
    BpItem *item = try_item(queue, slot->index);
    g_rw_lock_reader_unlock(&queue->retry_lock);

    if (queue->is_concurrent && may_be_concurrency_error(item)) {
        bp_item_release_reserved_paths(item);
        bp_item_free(item);
        g_rw_lock_writer_lock(&queue->retry_lock);
        item = try_item(queue, slot->index);
        g_rw_lock_writer_unlock(&queue->retry_lock);
    }
    g_mutex_lock(&queue->lock);
    slot->item = item;
    g_cond_signal(&queue->item_done);
    g_mutex_unlock(&queue->lock);
}

static void fill_queue(BpQueue *queue)
{
    for (; queue->next_index < queue->batch->item_count && queue->slots.length < MAX_LOOKAHEAD;
         queue->next_index += queue->step) {
        Slot *slot = g_memdup2(&(Slot){queue->next_index}, sizeof *slot);
        g_queue_push_tail(&queue->slots, slot);
        g_thread_pool_push(queue->thread_pool, slot, nullptr);
    }
}

BpQueue *bp_queue_start(BpBatch *batch, int first, int step, BpProcessItemFunc *process_item)
{
    int item_count = bp_div_up(batch->item_count, step),
        thread_count = MIN(MIN(bp_devices_get_thread_count() + 2, MAX_THREADS), item_count);
    BpQueue *queue = g_new(BpQueue, 1);
    *queue = (BpQueue){batch, process_item, first, step, .is_concurrent = thread_count > 1};
    g_mutex_init(&queue->lock);
    g_cond_init(&queue->item_done);
    g_rw_lock_init(&queue->retry_lock);
    if (queue->is_concurrent)
        bp_io_set_threads(bp_div_up(bp_devices_get_thread_count(), thread_count));
    queue->thread_pool = g_thread_pool_new_full(run_slot, queue, nullptr, thread_count, true, nullptr);
    fill_queue(queue);
    return queue;
}

BpItem *bp_queue_wait_next(BpQueue *queue)
{
    g_autofree Slot *slot = g_queue_pop_head(&queue->slots);
    if (!slot)
        return nullptr;
    fill_queue(queue);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&queue->lock);
    while (!slot->item)
        g_cond_wait(&queue->item_done, &queue->lock);
    return slot->item;
}

static void slot_free(void *data)
{
    g_autofree Slot *slot = data;
    g_clear_pointer(&slot->item, bp_item_free);
}

void bp_queue_free(BpQueue *queue)
{
    g_thread_pool_free(queue->thread_pool, true, true);
    g_queue_clear_full(&queue->slots, slot_free);
    g_mutex_clear(&queue->lock);
    g_cond_clear(&queue->item_done);
    g_rw_lock_clear(&queue->retry_lock);
    g_free(queue);
}

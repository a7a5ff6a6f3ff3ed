/* The work queue. One thread reads, computes and writes each item. Only computing is serialised on the device, so
 * the three phases of different items overlap. */
#pragma once

#include "batch/item.h"

typedef bool BpProcessItemFunc(BpItem *item, GError **error);

typedef struct BpQueue BpQueue;

/* Starts processing the items with the indices `first`, `first + step`, and so on. */
BpQueue *bp_queue_start(BpBatch *batch, int first, int step, BpProcessItemFunc *process_item);

/* Waits for the next item in index order, and transfers its ownership. Returns NULL after the last. */
BpItem *bp_queue_wait_next(BpQueue *queue);

/* Waits for the running items, and cancels the pending ones. */
void bp_queue_free(BpQueue *queue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BpQueue, bp_queue_free)

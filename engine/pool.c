#include "engine/pool.h"

#include "engine/backends.h"

#include <glib.h>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#define MAX_IDLE_BYTES ((size_t)768 << 20)
#define MAX_PINNED_BYTES ((size_t)4 << 30) /* the kernel can neither swap nor compact them */
#define HUGE_PAGE_BYTES ((size_t)2 << 20)
#define CACHE_LINE_BYTES 64

typedef struct {
    void *memory;
    size_t size;
    const BpBackend *pinning_backend;
} Block;

static GMutex mutex;
static GQueue busy_blocks, idle_blocks; /* idle blocks, oldest first */
static size_t idle_bytes;

/* There are eight size classes per power of two, so that images of similar sizes share blocks. */
static size_t round_to_size_class(size_t size)
{
    size_t step = MAX(((size_t)1 << g_bit_storage(size)) / 16, CACHE_LINE_BYTES);
    return (size / step + 1) * step;
}

static void *allocate_memory(size_t size, const BpBackend *pinning_backend)
{
    if (pinning_backend)
        return pinning_backend->allocate_pinned(size);
    void *memory;
    if (posix_memalign(&memory, size >= HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : CACHE_LINE_BYTES, size))
        return nullptr;
    if (size >= HUGE_PAGE_BYTES)
        madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

static void trim_to(size_t bytes)
{
    while (idle_bytes > bytes) {
        g_autofree Block *block = g_queue_pop_head(&idle_blocks);
        idle_bytes -= block->size;
        ASAN_UNPOISON_MEMORY_REGION(block->memory, block->size);
        (block->pinning_backend ? block->pinning_backend->free_pinned : free)(block->memory);
    }
}

/* Of the best-fitting idle blocks, returns the most recently freed one: it may still be in the CPU cache. */
static Block *reuse_block(size_t size, const BpBackend *pinning_backend)
{
    Block *best = nullptr;
    for (GList *link = idle_blocks.tail; link; link = link->prev) {
        Block *block = link->data;
        if (block->pinning_backend == pinning_backend && block->size >= size &&
            block->size < (best ? best->size : 3 * size))
            best = block;
    }
    if (best) {
        g_queue_remove(&idle_blocks, best);
        idle_bytes -= best->size;
    }
    return best;
}

static size_t count_busy_pinned_bytes(void)
{
    size_t bytes = 0;
    for (const GList *link = busy_blocks.head; link; link = link->next) {
        const Block *block = link->data;
        bytes += block->pinning_backend ? block->size : 0;
    }
    return bytes;
}

/* Idle blocks and pinned blocks in use are each limited to a quarter of the host's memory, too. */
static Block *create_block(size_t size, const BpBackend *pinning_backend)
{
    size_t host_limit = bp_backend_open(BP_DEVICE_CPU, nullptr)->get_available_memory() / 4;
    if (pinning_backend && count_busy_pinned_bytes() + size > MIN(MAX_PINNED_BYTES, host_limit))
        return nullptr;

    trim_to(MIN(MAX_IDLE_BYTES, host_limit));
    Block block = {allocate_memory(size, pinning_backend), size, pinning_backend};
    if (!block.memory) {
        trim_to(0);
        block.memory = allocate_memory(size, pinning_backend);
    }
    return block.memory ? g_memdup2(&block, sizeof block) : nullptr;
}

static Block *find_or_create_block(size_t size, const BpBackend *pinning_backend)
{
    Block *block = reuse_block(size, pinning_backend);
    return block ? block : create_block(size, pinning_backend);
}

void *bp_pool_alloc(size_t size, const BpBackend *pinning_backend)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    Block *block = pinning_backend ? find_or_create_block(round_to_size_class(size), pinning_backend) : nullptr;
    if (!block && !(block = find_or_create_block(round_to_size_class(size), nullptr)))
        return nullptr;
    g_queue_push_head(&busy_blocks, block);
    ASAN_POISON_MEMORY_REGION(block->memory, block->size);
    ASAN_UNPOISON_MEMORY_REGION(block->memory, size);
    return block->memory;
}

static int compare_block_address(const void *block, const void *memory)
{
    return ((const Block *)block)->memory != memory;
}

void bp_pool_free(void *memory)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    GList *link = g_queue_find_custom(&busy_blocks, memory, compare_block_address);
    Block *block = link->data;
    g_queue_unlink(&busy_blocks, link);
    g_queue_push_tail_link(&idle_blocks, link);
    idle_bytes += block->size;
    ASAN_POISON_MEMORY_REGION(block->memory, block->size);
}

void bp_pool_trim(void)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    trim_to(0);
}

/* Locks between the processes that write to one output directory. They are byte-range locks on one file, so the
 * kernel releases them when a process is killed. On a file system without locks, every request succeeds. */
#pragma once

#include <glib.h>

typedef struct BpDirectoryLock BpDirectoryLock;

/* Creates `directory` and the lock file in it. Returns NULL and sets errno on failure. */
BpDirectoryLock *bp_directory_lock_open(const char *directory);

/* Releases all locks. The last process removes the lock file, and `directory` if that is then empty. */
void bp_directory_lock_close(BpDirectoryLock *lock);

/* Shares the directory with the processes that pass the same `settings`. Returns false while others hold it. */
[[nodiscard]] bool bp_directory_lock_try_share(BpDirectoryLock *lock, const char *settings);

/* Blocks until no other process works on the item `name`. Any thread may call these, with different names. */
void bp_directory_lock_acquire_item(BpDirectoryLock *lock, const char *name);
void bp_directory_lock_release_item(BpDirectoryLock *lock, const char *name);

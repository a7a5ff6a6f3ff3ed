#include "batch/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

#define HASH_DIGITS 15
#define RANGE_SIZE ((off_t)1 << 4 * HASH_DIGITS)

/* Offsets in the lock file, which stays empty. */
#define PRESENCE_BYTE 0              /* read-locked by every process that has the file open */
#define MUTEX_BYTE 1                 /* makes testing and locking SETTINGS_RANGE atomic */
#define SETTINGS_RANGE RANGE_SIZE    /* one byte for each hash of settings, read-locked */
#define ITEMS_RANGE (2 * RANGE_SIZE) /* one byte for each hash of an item's name, write-locked */

struct BpDirectoryLock {
    char *directory, *path;
    int descriptor;
};

static off_t hash_to_offset(const char *text)
{
    g_autofree char *digits = g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, -1);
    digits[HASH_DIGITS] = '\0';
    return g_ascii_strtoll(digits, nullptr, 16);
}

/* Returns false only if another process holds a conflicting lock. */
static bool lock_byte(int descriptor, int command, short type, off_t offset)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
    return TEMP_FAILURE_RETRY(fcntl(descriptor, command, &range)) == 0 || (errno != EAGAIN && errno != EACCES);
}

static bool is_range_locked(int descriptor, off_t start, off_t end)
{
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = end - start};
    return start < end && fcntl(descriptor, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

static bool is_same_file(int descriptor, const char *path)
{
    struct stat opened, named;
    return fstat(descriptor, &opened) == 0 && stat(path, &named) == 0 && opened.st_ino == named.st_ino;
}

/* Retries if the last process to close the lock removes the file or the directory concurrently. */
static int open_lock_file(const char *directory, const char *path)
{
    while (g_mkdir(directory, 0777) == 0 || errno == EEXIST) {
        g_autofd int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (descriptor < 0 && (errno != ENOENT || g_file_test(directory, G_FILE_TEST_IS_SYMLINK)))
            return -1;
        if (descriptor >= 0 && lock_byte(descriptor, F_OFD_SETLKW, F_RDLCK, PRESENCE_BYTE) &&
            is_same_file(descriptor, path))
            return g_steal_fd(&descriptor);
    }
    return -1;
}

BpDirectoryLock *bp_directory_lock_open(const char *directory)
{
    g_autofree char *path = g_build_filename(directory, "lock", NULL);
    int descriptor = open_lock_file(directory, path);
    if (descriptor < 0)
        return nullptr;
    BpDirectoryLock lock = {g_strdup(directory), g_steal_pointer(&path), descriptor};
    return g_memdup2(&lock, sizeof lock);
}

void bp_directory_lock_close(BpDirectoryLock *lock)
{
    lock_byte(lock->descriptor, F_OFD_SETLK, F_UNLCK, PRESENCE_BYTE);
    if (lock_byte(lock->descriptor, F_OFD_SETLK, F_WRLCK, PRESENCE_BYTE) &&
        is_same_file(lock->descriptor, lock->path))
        g_unlink(lock->path);
    close(lock->descriptor);
    g_rmdir(lock->directory);
    g_free(lock->directory);
    g_free(lock->path);
    g_free(lock);
}

bool bp_directory_lock_try_share(BpDirectoryLock *lock, const char *settings)
{
    off_t offset = SETTINGS_RANGE + hash_to_offset(settings);
    lock_byte(lock->descriptor, F_OFD_SETLKW, F_WRLCK, MUTEX_BYTE);
    bool is_shared = !is_range_locked(lock->descriptor, SETTINGS_RANGE, offset) &&
                     !is_range_locked(lock->descriptor, offset + 1, SETTINGS_RANGE + RANGE_SIZE) &&
                     lock_byte(lock->descriptor, F_OFD_SETLK, F_RDLCK, offset);
    lock_byte(lock->descriptor, F_OFD_SETLK, F_UNLCK, MUTEX_BYTE);
    return is_shared;
}

void bp_directory_lock_acquire_item(BpDirectoryLock *lock, const char *name)
{
    lock_byte(lock->descriptor, F_OFD_SETLKW, F_WRLCK, ITEMS_RANGE + hash_to_offset(name));
}

void bp_directory_lock_release_item(BpDirectoryLock *lock, const char *name)
{
    lock_byte(lock->descriptor, F_OFD_SETLK, F_UNLCK, ITEMS_RANGE + hash_to_offset(name));
}

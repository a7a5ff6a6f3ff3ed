/* The one way in which Bipole creates or replaces a file: it appears whole, by a rename, or not at all.
 *
 *     g_autoptr(BpAtomicWrite) write = bp_atomic_write_new();
 *     const char *temp_path = bp_atomic_write_add(write, path, error);
 *     return temp_path && encode(temp_path, error) && bp_atomic_write_commit(write, error);
 *
 * Errors do not name the file, except those of bp_file_save(). */
#pragma once

#include <glib.h>

typedef struct BpAtomicWrite BpAtomicWrite;

/* Defers terminating signals until bp_atomic_write_free(). A slow encoder should
 * poll bp_signal_is_pending() and stop early. */
BpAtomicWrite *bp_atomic_write_new(void);

/* Removes all temporary files. */
void bp_atomic_write_free(BpAtomicWrite *write);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BpAtomicWrite, bp_atomic_write_free)

/* Returns the path at which to create the new contents of `path`: "output" plus the suffix of `path`, in a new
 * directory that only the user can enter. The caller may put scratch files in that directory. If `path` is a
 * symbolic link, its target is replaced. Add an image first, and then its header or sidecars. */
[[nodiscard]] const char *bp_atomic_write_add(BpAtomicWrite *write, const char *path, GError **error);

/* The same, and creates the temporary file with `size` bytes of `contents`. */
[[nodiscard]] bool bp_atomic_write_add_contents(BpAtomicWrite *write, const char *path, const void *contents,
                                                size_t size, GError **error);

/* Calls bp_files_replace() on the added files, which must all have been created. */
[[nodiscard]] bool bp_atomic_write_commit(BpAtomicWrite *write, GError **error);

/* An atomic write of a document, such as a table, which gets an output mark. Errors begin with `path`. */
[[nodiscard]] bool bp_file_save(const char *path, const void *contents, size_t size, GError **error);

typedef struct {
    char *source;      /* a finished file in a private directory, which the caller removes afterwards */
    char *destination; /* on the same file system; a symbolic link here is itself replaced */
} BpRename;

/* Renames an image, `renames[0]`, and the files that describe it. Each takes over the owner, mode and ACL of the
 * file that it replaces. An old header never describes the new image, and its stale sidecars are removed. */
[[nodiscard]] bool bp_files_replace(const BpRename *renames, size_t count, GError **error);

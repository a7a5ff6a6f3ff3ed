#include "io/atomic-write.h"

#include "engine/signals.h"
#include "io/output-mark.h"
#include "io/paths.h"
#include "io/sidecars.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <linux/limits.h>
#include <sys/xattr.h>

#define ACL_ATTRIBUTE "system.posix_acl_access"
#define MAX_LINK_DEPTH 40

struct BpAtomicWrite {
    GArray *renames; /* of BpRename */
    char *link_path; /* the first file's path, if that is a symbolic link */
};

static bool copy_acl(const char *path, int descriptor)
{
    g_autofree char *acl = g_malloc(XATTR_SIZE_MAX);
    ssize_t size = getxattr(path, ACL_ATTRIBUTE, acl, XATTR_SIZE_MAX);
    if (size > 0)
        return fsetxattr(descriptor, ACL_ATTRIBUTE, acl, size, 0) == 0;
    fremovexattr(descriptor, ACL_ATTRIBUTE); /* inherited from the directory's default ACL */
    return true;
}

/* Gives the source the destination's permissions, and flushes it so that a power cut cannot lose both versions. */
static bool prepare_replacement(const BpRename *rename)
{
    struct stat old;
    if (stat(rename->destination, &old) != 0 || !S_ISREG(old.st_mode))
        return true;
    g_autofd int descriptor = open(rename->source, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;

    /* Only root may change the owner. If the group cannot be kept, the new group gets no more than all others. */
    bool keeps_group = fchown(descriptor, old.st_uid, old.st_gid) == 0 || fchown(descriptor, -1, old.st_gid) == 0;
    mode_t mode = old.st_mode & ACCESSPERMS;
    if (!copy_acl(rename->destination, descriptor) || !keeps_group)
        mode &= ~S_IRWXG | (mode & S_IRWXO) << 3;
    fchmod(descriptor, mode); /* fails on file systems without modes, such as FAT */
    return fsync(descriptor) == 0;
}

static char *get_backup_path(const BpRename *rename, size_t index)
{
    g_autofree char *directory = g_path_get_dirname(rename->source);
    return g_strdup_printf("%s/.replaced-%zu", directory, index);
}

/* Moves the old header or sidecars away first, and back if the image cannot be renamed. Sets errno on failure. */
static bool replace_image(const BpRename *renames, size_t count)
{
    size_t index = 1;
    for (; index < count; index++) {
        g_autofree char *backup = get_backup_path(&renames[index], index);
        if (g_file_test(renames[index].destination, G_FILE_TEST_IS_REGULAR) &&
            g_rename(renames[index].destination, backup) != 0)
            break;
    }
    if (index == count && g_rename(renames->source, renames->destination) == 0)
        return true;

    int cause = errno;
    while (--index > 0) {
        g_autofree char *backup = get_backup_path(&renames[index], index);
        g_rename(backup, renames[index].destination);
    }
    errno = cause;
    return false;
}

/* Unlike realpath(), it accepts a target that does not exist yet. Sets errno on failure. */
static char *resolve_links(const char *path)
{
    g_autofree char *resolved = g_strdup(path);
    for (int depth = 0; depth < MAX_LINK_DEPTH; depth++) {
        g_autofree char *target = g_file_read_link(resolved, nullptr), *directory = g_path_get_dirname(resolved);
        if (!target)
            return g_steal_pointer(&resolved);
        g_free(resolved);
        resolved = g_path_is_absolute(target) ? g_strdup(target) : g_build_filename(directory, target, NULL);
    }
    errno = ELOOP;
    return nullptr;
}

/* Removes `sidecars`, except those that `renames` provides. */
static void remove_stale_sidecars(char *const *sidecars, const BpRename *renames, size_t count)
{
    for (; *sidecars; sidecars++) {
        g_autofree char *resolved = resolve_links(*sidecars);
        bool is_provided = false;
        for (size_t i = 1; i < count; i++)
            is_provided |= g_strcmp0(resolved, renames[i].destination) == 0;
        if (!is_provided)
            g_unlink(*sidecars);
    }
}

bool bp_files_replace(const BpRename *renames, size_t count, GError **error)
{
    for (size_t i = 0; i < count; i++)
        if (!prepare_replacement(&renames[i]))
            return bp_path_fail_to_write(error);

    g_auto(GStrv) stale_sidecars = bp_sidecars_find_stale(renames->destination);
    if (!replace_image(renames, count))
        return bp_path_fail_to_write(error);
    remove_stale_sidecars(stale_sidecars, renames, count);
    for (size_t i = 1; i < count; i++)
        if (g_rename(renames[i].source, renames[i].destination) != 0)
            return bp_path_fail_to_write(error);
    return true;
}

static void discard_rename(void *data)
{
    BpRename *rename = data;
    g_autofree char *directory = g_path_get_dirname(rename->source);
    if (g_rmdir(directory) != 0)
        bp_remove_directory_tree(directory);
    g_free(rename->source);
    g_free(rename->destination);
}

BpAtomicWrite *bp_atomic_write_new(void)
{
    bp_signals_hold();
    BpAtomicWrite *write = g_new0(BpAtomicWrite, 1);
    write->renames = g_array_new(false, false, sizeof(BpRename));
    g_array_set_clear_func(write->renames, discard_rename);
    return write;
}

void bp_atomic_write_free(BpAtomicWrite *write)
{
    g_array_unref(write->renames);
    g_free(write->link_path);
    g_free(write);
    bp_signals_release();
}

const char *bp_atomic_write_add(BpAtomicWrite *write, const char *path, GError **error)
{
    g_autofree char *destination = resolve_links(path);
    g_autofree char *parent = destination ? g_path_get_dirname(destination) : nullptr;
    g_autofree char *directory = parent ? g_build_filename(parent, ".bipole-XXXXXX", NULL) : nullptr;
    if (!directory || !g_mkdtemp(directory)) {
        bp_path_fail_to_write(error);
        return nullptr;
    }
    if (write->renames->len == 0 && !g_str_equal(destination, path))
        write->link_path = g_strdup(path);
    const char *suffix = bp_path_get_suffix(path);
    BpRename rename = {g_strconcat(directory, "/output", *suffix ? "." : "", suffix, NULL),
                       g_steal_pointer(&destination)};
    g_array_append_val(write->renames, rename);
    return rename.source;
}

bool bp_atomic_write_add_contents(BpAtomicWrite *write, const char *path, const void *contents, size_t size,
                                  GError **error)
{
    const char *temp_path = bp_atomic_write_add(write, path, error);
    if (!temp_path)
        return false;
    FILE *file = fopen(temp_path, "wxe");
    bool is_written = file && (size == 0 || fwrite(contents, size, 1, file) == 1);
    return (file && fclose(file) == 0 && is_written) || bp_path_fail_to_write(error);
}

bool bp_atomic_write_commit(BpAtomicWrite *write, GError **error)
{
    const BpRename *renames = &g_array_index(write->renames, BpRename, 0);
    /* GDAL looks for sidecars next to a link, not next to its target. */
    g_auto(GStrv) link_sidecars = write->link_path ? bp_sidecars_find_stale(write->link_path) : nullptr;
    if (!bp_files_replace(renames, write->renames->len, error))
        return false;
    if (link_sidecars)
        remove_stale_sidecars(link_sidecars, renames, write->renames->len);
    return true;
}

bool bp_file_save(const char *path, const void *contents, size_t size, GError **error)
{
    g_autoptr(BpAtomicWrite) write = bp_atomic_write_new();
    if (bp_atomic_write_add_contents(write, path, contents, size, error)) {
        bp_output_mark_write(g_array_index(write->renames, BpRename, 0).source, path, "");
        if (bp_atomic_write_commit(write, error))
            return true;
    }
    g_prefix_error(error, "%s: ", path);
    return false;
}

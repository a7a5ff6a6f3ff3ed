#include "io/output-mark.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdint.h>
#include <sys/xattr.h>

/* Its value is "SIGNATURE/OWNER". */
#define MARK_ATTRIBUTE "user.bipole.output"
#define MAX_MARK_SIZE 1024

/* The signature that `contents_path` has under the name of `path`. */
static char *format_signature(const char *contents_path, const char *path)
{
    struct stat status;
    if (stat(contents_path, &status) != 0)
        return g_strdup("");
    g_autofree char *name = g_path_get_basename(path);
    return g_strdup_printf("%s/%jd/%jd.%09ld", name, (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec,
                           status.st_mtim.tv_nsec);
}

char *bp_file_get_signature(const char *path)
{
    return format_signature(path, path);
}

static char *get_state_path(const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *real_directory = realpath(directory, nullptr);
    g_autofree char *real_path = g_build_filename(real_directory ?: directory, name, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, real_path, -1);
    return g_build_filename(g_get_user_state_dir(), "bipole", "marks", hash, NULL);
}

void bp_output_mark_write(const char *temp_path, const char *path, const char *owner)
{
    g_autofree char *signature = format_signature(temp_path, path);
    g_autofree char *mark = g_strconcat(signature, "/", owner, NULL);
    if (setxattr(temp_path, MARK_ATTRIBUTE, mark, strlen(mark), 0) == 0 || errno != ENOTSUP)
        return;
    g_autofree char *state_path = get_state_path(path), *state_directory = g_path_get_dirname(state_path);
    g_mkdir_with_parents(state_directory, 0700);
    g_file_set_contents(state_path, mark, -1, nullptr);
}

static char *load_mark(const char *path)
{
    char value[MAX_MARK_SIZE], *mark = nullptr;
    ssize_t size = getxattr(path, MARK_ATTRIBUTE, value, sizeof value);
    if (size >= 0)
        return g_strndup(value, size);
    g_autofree char *state_path = get_state_path(path);
    g_file_get_contents(state_path, &mark, nullptr, nullptr);
    return mark;
}

char *bp_output_mark_read(const char *path)
{
    g_autofree char *mark = load_mark(path), *signature = bp_file_get_signature(path);
    size_t length = strlen(signature);
    bool is_valid = mark && length > 0 && g_str_has_prefix(mark, signature) && mark[length] == '/';
    return is_valid ? g_strdup(mark + length + 1) : nullptr;
}

#include "cpu/resource-limits.h"

#include <glib.h>
#include <math.h>
#include <unistd.h>

/* Fields of a line of /proc/self/cgroup, and of /proc/self/mountinfo before and after its " - ". */
enum { CGROUP_CONTROLLERS = 1, CGROUP_PATH, CGROUP_FIELD_COUNT };
enum { MOUNT_ROOT = 3, MOUNT_POINT };
enum { MOUNT_TYPE, MOUNT_OPTIONS = 2 };

/* No fields if the file is missing. */
static GStrv read_fields(const char *directory, const char *name, const char *separator)
{
    g_autofree char *path = g_strconcat(directory, "/", name, NULL), *text = nullptr;
    return g_strsplit(g_file_get_contents(path, &text, nullptr, nullptr) ? text : "", separator, -1);
}

/* Infinite if the field is missing, "max" or -1. */
static double read_limit(const char *directory, const char *name, guint field_index)
{
    g_auto(GStrv) fields = read_fields(directory, name, " ");
    double value = field_index < g_strv_length(fields) ? g_ascii_strtod(fields[field_index], nullptr) : 0;
    return value > 0 ? value : INFINITY;
}

/* fmin() ignores the NaN that a quota without a period gives. */
static void apply_cgroup(BpResourceLimits *limits, const char *directory, bool is_v2)
{
    double bytes = read_limit(directory, is_v2 ? "memory.max" : "memory.limit_in_bytes", 0);
    double quota = read_limit(directory, is_v2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    double period = read_limit(directory, is_v2 ? "cpu.max" : "cpu.cfs_period_us", is_v2 ? 1 : 0);
    limits->memory_bytes = (size_t)fmin(bytes, (double)limits->memory_bytes);
    limits->max_threads = (int)fmax(fmin(ceil(quota / period), limits->max_threads), 1);
}

/* Applies the cgroup at `path` and its ancestors, as far as a mount of the subtree `mount_root` shows them. */
static void apply_ancestors(BpResourceLimits *limits, const char *mount_point, const char *mount_root,
                            const char *path, bool is_v2)
{
    size_t root_length = g_str_equal(mount_root, "/") ? 0 : strlen(mount_root);
    if (strncmp(path, mount_root, root_length) != 0 || (path[root_length] && path[root_length] != '/'))
        return;
    g_autofree char *directory = g_strconcat(mount_point, path + root_length, NULL);
    for (char *slash;; *slash = '\0') {
        apply_cgroup(limits, directory, is_v2);
        if (!(slash = strrchr(directory + strlen(mount_point), '/')))
            return;
    }
}

static bool lists_controller(const char *list, const char *controller)
{
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    return g_strv_contains((const char *const *)names, controller);
}

/* Whether a mount holds the hierarchy of `controllers`, and that may limit memory or processor time. */
static bool is_relevant_mount(char **file_system, const char *controllers)
{
    if (!*controllers)
        return g_str_equal(file_system[MOUNT_TYPE], "cgroup2");
    const char *options = file_system[MOUNT_OPTIONS];
    return g_str_equal(file_system[MOUNT_TYPE], "cgroup") &&
           ((lists_controller(controllers, "memory") && lists_controller(options, "memory")) ||
            (lists_controller(controllers, "cpu") && lists_controller(options, "cpu")));
}

static void apply_mount(BpResourceLimits *limits, const char *root, const char *mount_line, char **cgroup_lines)
{
    const char *separator = strstr(mount_line, " - cgroup");
    if (!separator)
        return;
    g_auto(GStrv) mount = g_strsplit(mount_line, " ", -1);
    g_auto(GStrv) file_system = g_strsplit(separator + strlen(" - "), " ", -1);
    if (g_strv_length(mount) <= MOUNT_POINT || g_strv_length(file_system) <= MOUNT_OPTIONS)
        return;
    g_autofree char *mount_root = g_strcompress(mount[MOUNT_ROOT]), *unescaped = g_strcompress(mount[MOUNT_POINT]);
    g_autofree char *mount_point = g_strconcat(root, unescaped, NULL);
    for (char **line = cgroup_lines; *line; line++) {
        g_auto(GStrv) cgroup = g_strsplit(*line, ":", CGROUP_FIELD_COUNT);
        if (g_strv_length(cgroup) == CGROUP_FIELD_COUNT &&
            is_relevant_mount(file_system, cgroup[CGROUP_CONTROLLERS]))
            apply_ancestors(limits, mount_point, mount_root, cgroup[CGROUP_PATH], !*cgroup[CGROUP_CONTROLLERS]);
    }
}

BpResourceLimits bp_read_resource_limits(const char *root)
{
    BpResourceLimits limits = {(size_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), INT_MAX};
    g_auto(GStrv) cgroup_lines = read_fields(root, "proc/self/cgroup", "\n");
    g_auto(GStrv) mount_lines = read_fields(root, "proc/self/mountinfo", "\n");
    for (char **line = mount_lines; *line; line++)
        apply_mount(&limits, root, *line, cgroup_lines);
    return limits;
}

BpResourceLimits bp_get_resource_limits(void)
{
    static BpResourceLimits limits;
    static gsize is_read;
    if (g_once_init_enter(&is_read)) {
        limits = bp_read_resource_limits("");
        g_once_init_leave(&is_read, true);
    }
    return limits;
}

/* Limits from mock copies of /proc/self and /sys/fs/cgroup. */
#include "cpu/resource-limits.h"

#include <glib.h>
#include <unistd.h>

#define V2_MOUNT "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
#define V1_MOUNTS(root)                                                                  \
    "24 1 8:1 / / rw - ext4 /dev/sda1 rw\n"                                              \
    "31 24 0:27 " root " /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n" \
    "32 24 0:28 " root " /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"

typedef struct {
    const char *name, *cgroup, *mountinfo;
    const char *files[6][2];   /* a path below /sys/fs/cgroup, and its contents */
    BpResourceLimits expected; /* 0 for no limit */
} TestCase;

static const TestCase test_cases[] = {
    {"no-cgroups", "", ""},
    {"v2-container",
     "0::/\n",
     V2_MOUNT,
     {{"memory.max", "300000000\n"}, {"cpu.max", "150000 100000\n"}},
     {300000000, 2}},
    {"v2-unlimited", "0::/a\n", V2_MOUNT, {{"a/memory.max", "max\n"}, {"a/cpu.max", "max 100000\n"}}},
    {"v2-ancestor",
     "0::/job:7/step/task\n",
     V2_MOUNT,
     {{"job:7/memory.max", "200000000\n"},
      {"job:7/step/memory.max", "400000000\n"},
      {"job:7/step/task/memory.max", "max\n"},
      {"job:7/step/cpu.max", "5000 100000\n"},
      {"other/memory.max", "1000\n"}},
     {200000000, 1}},
    {"v1-container",
     "4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n0::/\n",
     V1_MOUNTS("/docker/abc"),
     {{"memory/memory.limit_in_bytes", "100000000\n"},
      {"cpu,cpuacct/cpu.cfs_quota_us", "150000\n"},
      {"cpu,cpuacct/cpu.cfs_period_us", "50000\n"}},
     {100000000, 3}},
    {"v1-unlimited",
     "4:memory:/\n3:cpu,cpuacct:/a\n2:cpuset:/b\n",
     V1_MOUNTS("/"),
     {{"memory/memory.limit_in_bytes", "9223372036854771712\n"},
      {"memory/a/memory.limit_in_bytes", "1000\n"},
      {"cpu,cpuacct/a/cpu.cfs_quota_us", "-1\n"},
      {"cpu,cpuacct/a/cpu.cfs_period_us", "100000\n"},
      {"cpu,cpuacct/b/cpu.cfs_quota_us", "100000\n"},
      {"cpu,cpuacct/b/cpu.cfs_period_us", "100000\n"}}},
    {"v1-mount-of-another-cgroup",
     "4:memory:/abc\n",
     V1_MOUNTS("/ab"),
     {{"memory/memory.limit_in_bytes", "1000\n"}}},
};

static void create_file(const char *root, const char *parent, const char *name, const char *contents)
{
    g_autofree char *path = g_build_filename(root, parent, name, NULL), *directory = g_path_get_dirname(path);
    g_assert_no_errno(g_mkdir_with_parents(directory, 0700));
    g_assert_true(g_file_set_contents(path, contents, -1, nullptr));
}

static void test_limits(const void *data)
{
    const TestCase *test_case = data;
    const char *root = g_get_user_cache_dir(); /* temporary, by G_TEST_OPTION_ISOLATE_DIRS */
    create_file(root, "proc/self", "cgroup", test_case->cgroup);
    create_file(root, "proc/self", "mountinfo", test_case->mountinfo);
    for (size_t i = 0; i < G_N_ELEMENTS(test_case->files) && test_case->files[i][0]; i++)
        create_file(root, "sys/fs/cgroup", test_case->files[i][0], test_case->files[i][1]);

    BpResourceLimits actual = bp_read_resource_limits(root);
    size_t physical_bytes = (size_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    g_assert_cmpuint(actual.memory_bytes, ==, test_case->expected.memory_bytes ?: physical_bytes);
    g_assert_cmpint(actual.max_threads, ==, test_case->expected.max_threads ?: INT_MAX);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(test_cases); i++) {
        g_autofree char *path = g_strconcat("/resource-limits/", test_cases[i].name, NULL);
        g_test_add_data_func(path, &test_cases[i], test_limits);
    }
    return g_test_run();
}

/* A process has one CUDA context, on its first visible GPU. So each worker has only its own GPU visible. */
#include "cli/workers.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define VISIBLE_GPUS "CUDA_VISIBLE_DEVICES"

/* Open MPI comes first, since mpirun may itself run under Slurm. A batch script has SLURM_NTASKS too, although it
 * is one process; only srun sets the step's count. */
static const struct {
    const char *rank, *count, *local_rank;
    const char *run_id[4];   /* together they identify the run */
    const char *interactive; /* set in the shell of srun --pty, which is task 0 and the only one that runs */
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK", {"PMIX_NAMESPACE"}},
    {"SLURM_PROCID",
     "SLURM_STEP_NUM_TASKS",
     "SLURM_LOCALID",
     {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT"},
     "SLURM_PTY_PORT"},
};

static int get_env_int(const char *variable)
{
    guint64 value = 0;
    g_ascii_string_to_unsigned(g_getenv(variable) ?: "", 10, 0, INT_MAX, &value, nullptr);
    return (int)value;
}

static BpShard get_launcher_shard(int *local_rank)
{
    for (size_t i = 0; i < G_N_ELEMENTS(launchers); i++) {
        int rank = get_env_int(launchers[i].rank), count = get_env_int(launchers[i].count);
        if (rank >= count || (rank == 0 && launchers[i].interactive && g_getenv(launchers[i].interactive)))
            continue;
        g_autoptr(GString) run_id = g_string_new(nullptr);
        for (const char *const *variable = launchers[i].run_id; *variable; variable++)
            g_string_append_printf(run_id, "%s ", g_getenv(*variable) ?: "");
        *local_rank = get_env_int(launchers[i].local_rank);
        return (BpShard){rank, count, g_intern_string(run_id->str)};
    }
    return BP_SINGLE_SHARD;
}

/* Counts in a child process, because a process that has initialised CUDA can neither fork nor change its GPU. */
static int count_gpus(void)
{
    pid_t child = fork();
    if (child == 0)
        _exit(bp_devices_count_gpus());
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : 0;
}

/* `gpu_index` is an index into CUDA_VISIBLE_DEVICES, if the user or Slurm has set it. */
static void set_visible_gpu(int gpu_index)
{
    const char *visible = g_getenv(VISIBLE_GPUS);
    g_auto(GStrv) names = g_strsplit(visible ?: "", ",", -1);
    g_autofree char *index_text = g_strdup_printf("%d", gpu_index);
    g_setenv(VISIBLE_GPUS,
             !visible                                ? index_text
             : gpu_index < (int)g_strv_length(names) ? names[gpu_index]
                                                     : "",
             true);
}

static void select_device(BpBatchOptions *options, const char *device)
{
    bool is_cpu = g_str_equal(device, "cpu");
    bp_chain_set_device(&options->chain, is_cpu ? BP_DEVICE_CPU : BP_DEVICE_CUDA);
    if (!is_cpu)
        set_visible_gpu((int)strtol(device, nullptr, 10));
}

/* Without a GPU it lists index 0, so that one worker reports the error. */
static void list_all_gpus(BpBatchOptions *options)
{
    g_autoptr(GStrvBuilder) gpu_indices = g_strv_builder_new();
    for (int i = 0, count = count_gpus(); i < MAX(count, 1); i++) {
        g_autofree char *gpu_index = g_strdup_printf("%d", i);
        g_strv_builder_add(gpu_indices, gpu_index);
    }
    g_strfreev(options->devices);
    options->devices = g_strv_builder_end(gpu_indices);
}

static void select_local_device(BpBatchOptions *options, int local_rank)
{
    if (options->devices) {
        select_device(options, options->devices[local_rank % g_strv_length(options->devices)]);
    } else if (local_rank > 0 && bp_chain_get_device(&options->chain) != BP_DEVICE_CPU) {
        int count = count_gpus();
        if (count > 1)
            set_visible_gpu(local_rank % count);
    }
}

static BpExitStatus wait_for_workers(BpExitStatus worst_status)
{
    for (int status; wait(&status) > 0;) {
        if (WIFSIGNALED(status))
            bp_print_warning(_("a worker was ended: %s"), g_strsignal(WTERMSIG(status)));
        worst_status = MAX(worst_status, WIFEXITED(status) ? (BpExitStatus)WEXITSTATUS(status) : BP_EXIT_FAILURE);
    }
    return worst_status;
}

static BpExitStatus fork_worker_per_device(BpBatchOptions *options, BpProcessMainFunc *worker)
{
    g_autofree char *run_id = g_uuid_string_random();
    int *completed_count =
        mmap(nullptr, sizeof *completed_count, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    BpShard shard = {0, (int)g_strv_length(options->devices), run_id,
                     completed_count == MAP_FAILED ? nullptr : completed_count};
    bp_devices_set_thread_count(bp_div_up(bp_devices_get_thread_count(), shard.count));

    for (pid_t parent = getpid(); shard.rank < shard.count; shard.rank++) {
        pid_t child = fork();
        if (child < 0) {
            bp_print_warning(_("a worker cannot be started: %s"), g_strerror(errno));
            return wait_for_workers(BP_EXIT_FAILURE);
        }
        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            select_device(options, options->devices[shard.rank]);
            return getppid() == parent ? worker(options, &shard) : BP_EXIT_FAILURE;
        }
    }
    return wait_for_workers(BP_EXIT_SUCCESS);
}

BpExitStatus bp_workers_run(BpBatchOptions *options, BpProcessMainFunc *worker)
{
    bool has_multiple_items = options->output_is_directory && !options->stack &&
                              (options->inputs[1] || g_file_test(options->inputs[0], G_FILE_TEST_IS_DIR));
    int local_rank = 0;
    BpShard shard = get_launcher_shard(&local_rank);
    if (options->devices && g_str_equal(options->devices[0], "all"))
        list_all_gpus(options);
    if (has_multiple_items && shard.count == 1 && options->devices && options->devices[1])
        return fork_worker_per_device(options, worker);

    select_local_device(options, local_rank);
    if (has_multiple_items && !options->alone && shard.rank == 0 && shard.count > 1)
        bp_print_warning(_("%d ranks share the input files; with --alone, this process takes all of them"),
                         shard.count);
    return worker(options, has_multiple_items && !options->alone ? &shard : &BP_SINGLE_SHARD);
}

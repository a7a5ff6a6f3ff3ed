#include "cli/video.h"

#include "batch/video.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

BpExitStatus bp_run_on_video(const BpBatchOptions *options, const BpShard *)
{
    if (isatty(STDOUT_FILENO)) {
        bp_print_warning("%s", _("frames are not for a terminal; send them to a pipe or a file"));
        return BP_EXIT_USAGE_ERROR;
    }
    FILE *input = g_str_equal(options->inputs[0], "-") ? stdin : fopen(options->inputs[0], "re");
    if (!input) {
        bp_print_warning("%s: %s", options->inputs[0], g_strerror(errno));
        return BP_EXIT_FAILURE;
    }

    BpVideoStats stats;
    g_autoptr(GError) error = nullptr;
    bool succeeded = bp_video_run(&options->chain, input, stdout, &stats, &error);
    fclose(input);
    if (*stats.run_stats.warning)
        bp_print_warning("%s", stats.run_stats.warning);
    if (succeeded && options->timing)
        bp_print_timing(stats.milliseconds, stats.run_stats.device);
    return succeeded ? BP_EXIT_SUCCESS : bp_print_error(error);
}

/* The command's output. Each message is one line: control characters, as in file names, are replaced. */
#pragma once

#include "batch/manifest.h"
#include "batch/progress.h"

typedef enum { BP_EXIT_SUCCESS, BP_EXIT_FAILURE, BP_EXIT_USAGE_ERROR } BpExitStatus;

/* Prints to standard output. */
void bp_print_line(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Flushes standard output, and records a failure for bp_check_stdout(). */
void bp_flush_stdout(void);

/* Reports an error if any write to standard output has failed. */
BpExitStatus bp_check_stdout(void);

/* Prints to standard error, with the prefix "bipole: ". */
void bp_print_warning(const char *format, ...) G_GNUC_PRINTF(1, 2);

void bp_print_warnings(const GPtrArray *lines);

/* Uses a decimal point in every locale, for scripts. */
void bp_print_timing(const double milliseconds[BP_PHASE_COUNT], const char *device);

/* Draws a progress bar on the last line if standard error is a terminal. A NULL `progress` erases it. */
void bp_show_progress(const BpBatchProgress *progress);

/* Prints `error` and returns the corresponding exit status. */
BpExitStatus bp_print_error(const GError *error);

/* Running a filter: the engine's interface for front ends. Thread-safe; jobs are serialised. */
#pragma once

#include "engine/device.h"
#include "engine/error.h"
#include "engine/settings.h"

struct BpProgressCallback {
    /* Called between stages, on the calling thread, with `progress` from 0 to 1. Return false to cancel. */
    bool (*report_progress)(double progress, void *data);
    void *data;
};

typedef struct {
    const char *device;                           /* "cpu" or "cuda" */
    const char *device_name;                      /* for display */
    double compute_ms;                            /* includes transfers, but not the wait for other jobs */
    char summary[128];                            /* such as "14 regions"; may be empty */
    double scalar_outputs[BP_MAX_SCALAR_OUTPUTS]; /* in the order of the filter's `scalar_outputs` */
    char warning[256]; /* why `auto` fell back to the CPU; set once per cause in a process */
} BpRunStats;

/* Rejects a `source` whose size or format the filter does not support. */
bool bp_check_source_image(const BpSettings *settings, const BpImage *source, GError **error);

/* `source` may point to any host memory, and is only read. `progress_callback` may be nullptr. */
BpImage *bp_run(const BpSettings *settings, const BpImage *source, const BpProgressCallback *progress_callback,
                BpRunStats *stats, GError **error);

/* bp_run() for a thread that must not block. If the GPU fails and the CPU would need more than `max_cpu_seconds`,
 * the error is BP_ERROR_TOO_SLOW. */
BpImage *bp_run_with_cpu_limit(const BpSettings *settings, const BpImage *source, double max_cpu_seconds,
                               BpRunStats *stats, GError **error);

/* Estimates the run time of bp_run(). Opens the device that bp_run() would choose, and reads no pixels. */
double bp_predict_seconds(const BpSettings *settings, const BpImage *shape);

/* The same two functions for several filters in one job, on the device of the first: see engine/chain.h. */
BpImage *bp_run_steps(const BpSettings *steps, int count, const BpImage *source,
                      const BpProgressCallback *progress_callback, BpRunStats *stats, GError **error);
double bp_predict_steps_seconds(const BpSettings *steps, int count, const BpImage *shape);

/* A part of an analysis that runs on a device. It may run again on the CPU, if the GPU fails. */
typedef struct {
    void (*run)(BpJob *job, void *data);
    void *data;
    BpCost cost;
    size_t transfer_bytes;  /* to the device and back */
    bool is_lightweight;    /* even a warm GPU is used only if its estimated time is lower */
    double max_cpu_seconds; /* for the fallback to the CPU; 0 for no limit */
} BpWork;

/* Runs `work` on the device that `settings` select, and adds its time to `stats->compute_ms`. */
bool bp_run_work(const BpSettings *settings, const BpWork *work, const BpProgressCallback *progress_callback,
                 BpRunStats *stats, GError **error);

/* One run of a filter on one device: its memory, its launches and its first error.
 *
 * After an error or a cancel every call here is a no-op, so a filter lists its stages without checking each.
 * It need only check where the host would use what the device computed: see bp_job_read(). */
#pragma once

#include "engine/backend.h"
#include "engine/run.h"

/* Blocks until other jobs have ended. `progress_callback` may be nullptr. */
BpJob *bp_job_start(const BpBackend *backend, const BpProgressCallback *progress_callback, BpRunStats *stats);

/* Waits for the device, frees the job and all its memory, and propagates its error. */
bool bp_job_end(BpJob *job, GError **error);

const BpBackend *bp_job_get_backend(const BpJob *job);
bool bp_job_has_failed(const BpJob *job);

/* Allocates uninitialised device memory. Free it early to lower the peak; bp_job_end() frees the rest. */
void *bp_job_allocate(BpJob *job, size_t size);
void *bp_job_allocate_zeros(BpJob *job, size_t size);
BpPlanes bp_job_allocate_planes(BpJob *job, int width, int height, int count);
BpImage bp_job_allocate_image(BpJob *job, BpImage shape);
void bp_job_free(BpJob *job, const void *memory);

/* Allocates uninitialised host memory that the job owns. Returns nullptr if the job has failed. */
void *bp_job_allocate_host(BpJob *job, size_t size);

/* The same for a staging buffer for device transfers. It is pinned while the GPU is kept warm. */
void *bp_job_allocate_staging(BpJob *job, size_t size);

/* Makes `host` readable by the device. The CPU back end does not copy it, so it must outlive its use. */
void *bp_job_import(BpJob *job, const void *host, size_t size);
BpImage bp_job_import_image(BpJob *job, const BpImage *host);

/* Copies `memory` to `host`. Returns false if the job has failed. */
bool bp_job_read(BpJob *job, void *host, const void *memory, size_t size);

/* The same into host memory that the job owns. Returns nullptr if the job has failed. */
void *bp_job_fetch(BpJob *job, const void *memory, size_t size);

/* Moves `image` to host memory that the caller owns. Returns nullptr if the job has failed. */
BpImage *bp_job_export_image(BpJob *job, const BpImage *image);

void bp_job_launch(BpJob *job, int kernel, BpGrid grid, const void *args);
void bp_job_run_fft(BpJob *job, BpFftBatch batch);

/* Reports `progress` from 0 to 1. This is the job's cancellation point. */
void bp_job_report_progress(BpJob *job, double progress);

void bp_job_set_summary(BpJob *job, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Sets the values of the filter's `scalar_outputs`. */
void bp_job_set_scalar_outputs(BpJob *job, const double *values, int count);

/* Fails the job with BP_ERROR_INPUT, for settings that are invalid for the image. */
void bp_job_fail(BpJob *job, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* An LRU cache of two blocks of host memory, for later jobs on the same device. `block` must belong to the job, and
 * `digest` must cover all that its contents depend on. */
void bp_job_cache_insert(BpJob *job, uint64_t digest, void *block);
void *bp_job_cache_lookup(const BpJob *job, uint64_t digest);
void bp_job_cache_clear(void);

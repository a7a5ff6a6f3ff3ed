/* Device selection, and the state that devices keep between jobs. */
#pragma once

#include "engine/filter.h"

typedef enum { BP_DEVICE_AUTO, BP_DEVICE_CPU, BP_DEVICE_CUDA } BpDeviceChoice;

/* Every filter lists this parameter. */
extern const BpParam bp_param_device;

/* Opens `device` and returns its display name. Returns nullptr and sets `error` if it cannot be used. */
const char *bp_device_describe(BpDeviceChoice device, GError **error);

/* Counts the visible GPUs. A process uses the first. CUDA reads $CUDA_VISIBLE_DEVICES no later than this call. */
int bp_devices_count_gpus(void);

/* Declares that this process will run many jobs, so that starting CUDA and pinning memory pay off. Without it,
 * `auto` chooses the CPU when that would finish before CUDA had started. */
void bp_devices_keep_warm(void);

/* Frees pooled memory and cached hierarchies. Call it when the process becomes idle. */
void bp_devices_release_memory(void);

/* The default, 0, is one thread per core. */
void bp_devices_set_thread_count(int thread_count);
int bp_devices_get_thread_count(void);

/* Opening the back ends. Front ends use engine/device.h instead. */
#pragma once

#include "engine/backend.h"
#include "engine/device.h"

/* The GPU is opened once; later calls return the cached back end or error. */
const BpBackend *bp_backend_open(BpDeviceChoice device, GError **error);

/* Whether CUDA's start-up time can be ignored: it has already started, or will serve many jobs. */
bool bp_backend_is_gpu_start_amortised(void);

/* Returns the GPU if it is open and kept warm, or nullptr. */
const BpBackend *bp_backend_get_warm_gpu(void);

/* Overrides the back end of `device`: with an older instruction set, or with one that injects faults. */
void bp_backend_replace(BpDeviceChoice device, const BpBackend *backend);

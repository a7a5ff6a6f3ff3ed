/* The CPU back end. Its kernels are built once per instruction set. */
#pragma once

#include "engine/backend.h"

/* Returns the back ends that this processor supports, fastest first from `rank` 0, then nullptr. */
const BpBackend *bp_cpu_get_backend(int rank);

/* The files in this directory are built once per instruction set, with BP_ISA naming it. */
#pragma once

#include "cpu/tiles.h"
#include "engine/vector.h"

#include <glib.h>

/* The definition of a kernel for the table: BP_CPU_KERNEL(name) = {function, tile width, tile height}. */
#define BP_CPU_KERNEL(name) const BpCpuKernel BP_FOR_ISA(bp_kernel_##name)

#define BP_ALIGNED _Alignas(BP_VECTOR_BYTES)

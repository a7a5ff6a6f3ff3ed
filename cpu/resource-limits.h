/* The memory and processor time that this process may use: the machine's, or less in a container or a Slurm job. */
#pragma once

#include <stddef.h>

typedef struct {
    size_t memory_bytes; /* the physical memory, or the lowest cgroup limit */
    int max_threads;     /* the lowest cgroup CPU quota in cores, rounded up; INT_MAX without one */
} BpResourceLimits;

/* Reads them on the first call. */
BpResourceLimits bp_get_resource_limits(void);

/* Reads cgroup v1 and v2 through /proc/self, with `root` prepended to every path. */
BpResourceLimits bp_read_resource_limits(const char *root);

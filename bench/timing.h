/* Shared code of the timing programs. */
#pragma once

#include "cpu/backend.h"
#include "filters/common/quickselect.h"
#include "tests/core/harness.h"

#define MAX_RUNS 200

static inline double get_time_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* After one run to warm up, of at least three. */
static inline double time_median_ms(double (*measure)(const void *data), const void *data, double seconds)
{
    float times[MAX_RUNS];
    measure(data);
    int runs = 0;
    for (double end = get_time_ms() + seconds * 1000; runs < 3 || (runs < MAX_RUNS && get_time_ms() < end); runs++)
        times[runs] = (float)measure(data);
    return bp_quickselect(times, runs, runs / 2);
}

/* "cpu" is the best CPU code, and any other name is part of a device's. */
static inline bool is_chosen(const Device *device, const char *name)
{
    if (g_str_equal(name, "cpu"))
        return device->backend == bp_cpu_get_backend(0);
    return device->backend && strstr(device->name, name);
}

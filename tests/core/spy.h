/* A back end that passes all work on to another, and counts it, times it or fails it on the way. */
#pragma once

#include "tests/core/harness.h"

typedef struct {
    BpBackend backend;
    const BpBackend *real;

    int failing_call;    /* this call fails, counted from 1 over all that can; 0 for none */
    bool (*fails)(void); /* if set, replaces failing_call */
    size_t available;    /* the free memory that it reports; 0 for the real value */
    size_t memory_limit; /* the maximum of allocated bytes; 0 for no limit */
    bool lacks_fft;
    enum { AUTOMATIC, ALWAYS, NEVER } fast_path_modes[BP_KERNEL_COUNT]; /* on fast paths */
    bool times_kernels; /* it waits for each, which slows the whole */

    int calls, launches[BP_KERNEL_COUNT];
    double kernel_ms[BP_KERNEL_COUNT];
    size_t bytes, peak_bytes;
} Spy;

/* There is one spy, and this resets it. It poses as a GPU, so a CPU behind it is put through all the copies too. */
Spy *spy_on(const BpBackend *real);

const char *get_kernel_name(int kernel);

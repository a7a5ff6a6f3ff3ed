/* The engine's interface to a device. Work is queued in order, and may still be running when a call returns. A call
 * that can fail returns nullptr on success, or a static error string. */
#pragma once

#include "engine/kernel.h"

/* A batch of tiles of real numbers, and their half spectra with rows of width / 2 + 1 complex numbers. */
typedef struct {
    int width, height, count;
    bool inverse; /* overwrites `spectra`, and is unnormalised: its result is scaled by width x height */
    float *tiles, *spectra;
} BpFftBatch;

typedef struct {
    const char *name, *description;
    bool is_host;                  /* its memory is host memory, and its calls are synchronous */
    int (*get_thread_count)(void); /* nullptr for a GPU, which is given all the work at once */

    size_t (*get_available_memory)(void);
    const char *(*allocate)(void **memory, size_t size);
    void (*free)(void *memory);
    void (*trim)(void);

    /* Page-locked host memory, which the device copies at full speed. Returns nullptr on failure. */
    void *(*allocate_pinned)(size_t size);
    void (*free_pinned)(void *memory);

    /* `destination` or `source` may be host memory, which can be reused as soon as the call returns. */
    const char *(*copy)(void *destination, const void *source, size_t size);
    const char *(*clear)(void *memory, size_t size);

    /* `kernel` is a BpKernel, and `args` its struct: see filters/kernels.h. */
    const char *(*launch)(int kernel, BpGrid grid, const void *args);
    bool (*supports_fast_path)(int kernel, const void *args); /* whether it is implemented and faster for `args` */
    bool (*has_fft)(void);
    const char *(*run_fft)(const BpFftBatch *batch);
    const char *(*finish)(void);
} BpBackend;

/* Why the GPU cannot be used. */
typedef struct {
    const char *reason;
    bool has_driver, is_out_of_memory;
} BpCudaOpenError;

/* The two symbols of the CUDA module. BpCudaOpen returns nullptr and sets `open_error` on failure. */
typedef const BpBackend *BpCudaOpen(BpCudaOpenError *open_error);
typedef int BpCudaCount(void);

/* Relaxed atomics for kernels. A launch's results are only read by the next launch, so nothing needs ordering. */
#pragma once

#include "engine/portable.h"

typedef unsigned long long BpUint64;

#ifdef __CUDACC__
#define bp_atomic_add atomicAdd
#define bp_atomic_add_double atomicAdd
#define bp_atomic_max atomicMax
#define bp_atomic_cas atomicCAS
#define bp_atomic_load(address) __nv_atomic_load_n(address, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE)
#define bp_atomic_store(address, value) \
    __nv_atomic_store_n(address, value, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE)
#else
#define bp_atomic_add(address, value) __atomic_fetch_add(address, value, __ATOMIC_RELAXED)
#define bp_atomic_load(address) __atomic_load_n(address, __ATOMIC_RELAXED)
#define bp_atomic_store(address, value) __atomic_store_n(address, value, __ATOMIC_RELAXED)

/* Compare-and-swap. Returns the previous value. */
#define bp_atomic_cas __sync_val_compare_and_swap

BP_DEVICE void bp_atomic_max(int *address, int value)
{
    int expected = bp_atomic_load(address);
    while (expected < value &&
           !__atomic_compare_exchange_n(address, &expected, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

BP_DEVICE void bp_atomic_add_double(double *address, double value)
{
    double expected, sum;
    __atomic_load(address, &expected, __ATOMIC_RELAXED);
    do
        sum = expected + value;
    while (!__atomic_compare_exchange(address, &expected, &sum, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
}
#endif

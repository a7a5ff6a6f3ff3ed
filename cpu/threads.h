/* The thread pool of the CPU back end. */
#pragma once

int bp_cpu_get_thread_count(void);
void bp_cpu_set_thread_count(int thread_count);

/* Calls task(data, index) for each index below `count`, and returns when all have finished. Not reentrant. */
void bp_cpu_parallel_for(int count, void (*task)(const void *data, int index), const void *data);

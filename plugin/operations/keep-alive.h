/* Keeps the CUDA context alive in GIMP's process, and frees pooled memory after IDLE_SECONDS without a job. */
#pragma once

/* Call before each job. Keeps the devices initialised, applies GIMP's thread count, and restarts the idle timer. */
void bp_keep_alive_renew(void);

/* Assigns a batch to processes and devices: this process alone, one child per listed device, or one MPI or Slurm
 * rank. */
#pragma once

#include "batch/options.h"
#include "batch/shard.h"
#include "cli/messages.h"

typedef BpExitStatus BpProcessMainFunc(const BpBatchOptions *options, const BpShard *shard);

/* Must be called before any thread is started. It also returns in the child processes that it forks. */
BpExitStatus bp_workers_run(BpBatchOptions *options, BpProcessMainFunc *worker);

/* Runs a batch on files and directories, and prints its results. */
#pragma once

#include "cli/workers.h"

BpProcessMainFunc bp_run_on_files;

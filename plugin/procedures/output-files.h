/* Writes the output files of an analysis. Each write is atomic, and never replaces an input. */
#pragma once

#include "plugin/procedures/pending-result.h"

bool bp_write_output_file(const BpPendingResult *pending, const BpParam *param, const char *path, GError **error);

/* Writes the files whose paths the settings give. None is written if any path is rejected. */
bool bp_write_requested_output_files(const BpPendingResult *pending, GError **error);

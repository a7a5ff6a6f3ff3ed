/* A procedure's return values. */
#pragma once

#include "plugin/procedures/pending-result.h"

void bp_declare_return_values(GimpProcedure *procedure, const BpFilter *filter);

/* `items` is nullptr-terminated, and `first` is the pending result of `items[0]`. */
GimpValueArray *bp_return_success(GimpProcedure *procedure, GimpItem **items, const BpPendingResult *first);

/* Takes ownership of `error`. If it is nullptr, the status is GIMP_PDB_CANCEL. */
GimpValueArray *bp_return_failure(GimpProcedure *procedure, GError *error);

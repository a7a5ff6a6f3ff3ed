/* Whether several input files are the bands of one scene, for a filter that stacks its inputs by default. */
#pragma once

#include "batch/options.h"

/* Fails with a usage error if `options` stacks `paths` only by default, and could equally mean one result per
 * file. */
[[nodiscard]] bool bp_check_implied_stack(const BpBatchOptions *options, char *const *paths, GPtrArray *warnings,
                                          GError **error);

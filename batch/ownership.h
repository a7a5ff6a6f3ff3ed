/* Which existing files an item may replace or remove: those that the user named, and Bipole's own unchanged
 * outputs. In an output directory the item's manifest lists those. Next to a single output, they carry a mark. */
#pragma once

#include "batch/item.h"

/* For a single output: a manifest with the signatures of the secondary outputs from a previous run. */
BpManifest *bp_find_previous_outputs(const BpBatchOptions *options);

/* Whether all files in the item's previous manifest are unchanged. */
bool bp_are_previous_outputs_intact(const BpItem *item);

/* These fail if writing would replace a file that the item does not own, unless --overwrite is given. */
[[nodiscard]] bool bp_check_target_ownership(const BpItem *item, const BpTarget *target, GError **error);
[[nodiscard]] bool bp_check_output_file_ownership(const BpItem *item, const char *path, GError **error);

/* Adds to the new manifest the signatures of its `output_files`, and of the previous outputs that still exist. */
void bp_manifest_add_owned_files(BpItem *item);

/* Removes the previous outputs that the new manifest has in no format, unless they are inputs of this batch. */
void bp_remove_stale_outputs(BpItem *item);

/* Crash-safe writing of an item's output files.
 *
 * The files are written to a hidden temporary directory of the item. Their signatures are then saved in its
 * manifest, and only then are they renamed. So after a run is killed, the next one can identify both the files that
 * were committed and those that are missing. */
#pragma once

#include "batch/item.h"

/* Whether the previous outputs are intact and have the current cache key. */
bool bp_item_outputs_are_up_to_date(const BpItem *item);

/* Prevents other items from overwriting the previous outputs. */
void bp_item_reserve_previous_outputs(BpItem *item);

/* Fails if `target` is an input, another item's output, or a file that `item` does not own (batch/ownership.h). */
bool bp_item_check_target(const BpItem *item, const BpTarget *target, GError **error);

/* Checks `target` like bp_item_check_target(), and reserves its paths for `item`. */
bool bp_item_reserve_target(BpItem *item, const BpTarget *target, const char *title, GError **error);

/* Checks and reserves the `path` of a non-image output file, such as a table. */
bool bp_item_reserve_output_file(BpItem *item, const char *path, GError **error);

/* Prevents `input_path` from being reserved as an output. */
void bp_item_protect_input(BpItem *item, const char *input_path);

/* Releases `item->reserved_paths`, before a retry. */
void bp_item_release_reserved_paths(BpItem *item);

/* Creates the temporary directory if it is missing, and returns the path of `name` in it. */
char *bp_temp_files_get_path(const BpItem *item, const char *name);

/* The temporary target for the reserved `target`. A single output without secondary ones is written in place. */
BpTarget bp_temp_files_get_target(const BpItem *item, const BpTarget *target);

/* A plain rename, for Bipole's internal files. */
bool bp_temp_file_rename(const char *temp_file, const char *path, GError **error);

/* Saves the manifest, removes stale outputs, and then renames the temporary files. */
bool bp_temp_files_commit(BpItem *item, GError **error);

/* Removes the temporary directory, and its path from `item->error`. Returns whether it existed. */
bool bp_temp_files_discard(BpItem *item);

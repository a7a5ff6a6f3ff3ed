/* Commits a pending result to the user's image, or as a new image. */
#pragma once

#include "plugin/procedures/pending-result.h"

/* Adds the result to the source's image, in the requested output mode. A layer goes above its source, masked by the
 * selection; an editable one holds the source's pixels under a live filter. All three functions append the new
 * items to `items`, this one even if it then fails. */
bool bp_commit_result(const BpPendingResult *pending, bool editable, GPtrArray *items, GError **error);

/* Inserts items that preview the result and that bp_remove_item() can remove. */
void bp_insert_preview(const BpPendingResult *pending, GPtrArray *items);

/* Makes the result's scratch image an ordinary image, with the source's resolution and georeference. */
void bp_commit_result_as_image(BpPendingResult *pending, GPtrArray *items);

/* Fails with the reason if the result of `request` cannot be kept editable. */
bool bp_check_editable(GimpDrawable *source, const BpRunRequest *request, GError **error);

/* JPEG previews of an item's source and result. They are written only with --report. */
#pragma once

#include "batch/item.h"

typedef enum { BP_PREVIEW_BEFORE, BP_PREVIEW_AFTER } BpPreviewSide;

/* The path relative to the output directory. */
char *bp_preview_get_name(const BpItem *item, BpPreviewSide side);

bool bp_preview_write_image(const BpItem *item, BpPreviewSide side, const BpImage *image, BpResultKind kind,
                            GError **error);
bool bp_preview_write_map(const BpItem *item, BpPreviewSide side, const BpMap *map, GError **error);

/* Whether both previews exist, or no report is requested. */
bool bp_previews_are_up_to_date(const BpItem *item);

/* Removes the previews of the previous result, before it is replaced. */
void bp_previews_remove(const BpItem *item);
bool bp_previews_commit(const BpItem *item, GError **error);

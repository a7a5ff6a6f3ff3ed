/* The files of a batch that only GIMP can read or write. */
#pragma once

#include "batch/queue.h"

extern const BpFormat bp_format_xcf;

bool bp_needs_gimp(const char *path);

/* Fails if the results of these options cannot be layers. */
bool bp_check_xcf_options(const BpBatchOptions *options, GError **error);

/* The path of the temporary TIFF file that bp_item_import() writes. */
char *bp_item_get_import_path(const BpItem *item);

/* Both call GIMP. The second writes a temporary XCF file: the source's layers, and above them each filter's. */
BpProcessItemFunc bp_item_import, bp_item_write_xcf;

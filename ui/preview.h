/* The canvas preview: the result's items, inserted into the image without undo steps. */
#pragma once

#include <libgimp/gimp.h>

typedef struct {
    GimpImage *image;
    GPtrArray *items; /* nullptr while there are none in the image */
    bool is_on_canvas;

    /* GIMP lets the user save or export meanwhile, and does not tell plug-ins. So the image's files are polled. */
    guint poll_source;
    char *xcf_signature, *export_signature;
    bool is_in_xcf; /* the XCF file holds `items` */
} BpPreview;

/* Adds items to the image, and to `items`. */
typedef void (*BpAddItemsFunc)(void *data, GPtrArray *items);

/* Does nothing while earlier items are in the image. */
void bp_preview_show(BpPreview *preview, BpAddItemsFunc add_items, void *data);

/* Removes the items from the image. The canvas shows them until GIMP's next redraw. */
void bp_preview_remove_items(BpPreview *preview);

void bp_preview_hide(BpPreview *preview);

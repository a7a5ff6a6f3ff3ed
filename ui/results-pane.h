/* The pane of an analysis dialog that shows warnings and tables, and saves output files. */
#pragma once

#include "ui/dialog.h"

#include <gtk/gtk.h>

typedef struct {
    GtkWidget *widget;
    GtkTextBuffer *text;
    GtkContainer *buttons;
    const BpDialogClient *client;
} BpResultsPane;

BpResultsPane bp_results_pane_new(const BpDialogClient *client);

/* A nullptr `result` clears the pane, which must happen before the client frees the displayed result. */
void bp_results_pane_show(const BpResultsPane *pane, const BpDialogResult *result);

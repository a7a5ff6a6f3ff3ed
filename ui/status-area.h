/* The dialog's status area: the result summary with device and time, the progress, or the error. */
#pragma once

#include "ui/dialog.h"

#include <gtk/gtk.h>

typedef struct {
    GtkWidget *widget;
    GtkWidget *stop_button; /* the button beside the progress bar */
    GtkWidget *headline, *detail, *progress;
} BpStatusArea;

BpStatusArea bp_status_area_new(void);

void bp_status_area_clear(const BpStatusArea *status);
void bp_status_area_show_progress(const BpStatusArea *status, double fraction);
/* `warnings` is an array of strings, or nullptr. */
void bp_status_area_show_result(const BpStatusArea *status, const BpRunRequest *request,
                                const BpDialogResult *result, const GPtrArray *warnings);
void bp_status_area_show_error(const BpStatusArea *status, const GError *error);

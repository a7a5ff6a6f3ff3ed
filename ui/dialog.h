/* The dialog of a filter, made from its declaration. */
#pragma once

#include "engine/analysis.h"
#include "ui/preview.h"
#include "ui/run-request.h"

#include <gmodule.h>

typedef struct {
    BpRunStats stats;
    bool needs_new_image, has_raw_values;
    const BpResults *analysis_results; /* nullptr unless it is an analysis */
    const char *input_path;            /* output files default to its directory; may be empty */
    GimpDrawable *thumbnail_layer;     /* a map whose colours the canvas cannot show, or nullptr */
    bool is_group;
} BpDialogResult;

/* Callbacks into the procedure that opened the dialog. */
typedef struct {
    void *data;
    /* Computes and stores a result, replacing the previous one. */
    bool (*render)(void *data, const BpRunRequest *request, const BpProgressCallback *progress_callback,
                   BpDialogResult *result, GError **error);
    BpAddItemsFunc add_items; /* adds the stored result's items */
    bool (*check_editable)(void *data, const BpRunRequest *request, GError **error);
    bool (*save_output_file)(void *data, const BpParam *param, const char *path, GError **error);
} BpDialogClient;

/* Edits `config`. If it returns true, `client` holds the result for those settings. `image` is left unchanged. */
typedef bool BpDialogRunFunc(const BpFilter *filter, GimpProcedureConfig *config, GimpImage *image,
                             const BpDialogClient *client);

typedef struct {
    const char *title;
    const char *path;     /* the chooser starts in its directory; may be empty */
    const char *new_name; /* default name of a file to save; nullptr to open a file */
    bool is_directory;
} BpFileChooserOptions;

/* Runs a standalone file chooser. Returns the path, or nullptr if the user cancels. */
typedef char *BpFileDialogRunFunc(const BpFileChooserOptions *options);

/* The dialog is a module, so that a script's calls do not spend a quarter of their time on loading GTK. */
#define BP_DIALOG_MODULE "bipole-dialog.so"
G_MODULE_EXPORT BpDialogRunFunc bp_dialog_run;
G_MODULE_EXPORT BpFileDialogRunFunc bp_file_dialog_run;

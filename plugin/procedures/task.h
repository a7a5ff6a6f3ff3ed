/* One call of a procedure: a filter on each of the selected drawables, or an analysis of them all. */
#pragma once

#include "plugin/procedures/provenance.h"

typedef struct {
    GimpImage *image;
    GimpDrawable **sources;     /* ends with nullptr, and is not empty */
    BpRedirection redirection;  /* owns `sources`, after bp_task_redirect() */
    GPtrArray *pending_results; /* one for each source, or for an analysis just one, after bp_task_render() */
} BpTask;

void bp_task_clear(BpTask *task);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BpTask, bp_task_clear)

/* Replaces earlier results among its sources: see bp_redirect_sources(). */
void bp_task_redirect(BpTask *task, const BpFilter *filter, bool is_repeat);

bool bp_task_render(BpTask *task, const BpRunRequest *request, const BpProgressCallback *progress_callback,
                    GError **error);

/* Commits all results in one undo step, or none. Returns a nullptr-terminated array of their items. */
GimpItem **bp_task_commit(BpTask *task, bool editable, GError **error);

/* Runs the dialog, and returns true with the results rendered if the user accepts them. Cancel sets no error. */
bool bp_task_run_dialog(BpTask *task, const BpFilter *filter, GimpProcedureConfig *config, GError **error);

#include "plugin/procedures/progress.h"

#include <glib/gi18n-lib.h>
#include <libgimp/gimp.h>

bool bp_progress_bar_update(double fraction, void *bar)
{
    BpProgressBar *self = bar;

    if (!self->has_started)
        gimp_progress_init(self->title);
    self->has_started = true;
    gimp_progress_update(fraction);
    return true;
}

bool bp_nested_progress_update(double fraction, void *nested)
{
    const BpNestedProgress *self = nested;
    return self->parent->report_progress(self->from + fraction * (self->to - self->from), self->parent->data);
}

bool bp_update_progress(const BpProgressCallback *progress_callback, double fraction, GError **error)
{
    if (progress_callback->report_progress(fraction, progress_callback->data))
        return true;
    return bp_set_error(error, BP_ERROR_CANCELLED, _("Cancelled"));
}

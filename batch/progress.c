#include "batch/progress.h"

#include <glib/gi18n-lib.h>
#include <math.h>

char *bp_progress_describe(const BpBatchProgress *progress)
{
    int processed_count = progress->completed_count - progress->up_to_date_count;
    if (processed_count <= 0)
        return g_strdup_printf(_("%d of %d"), progress->completed_count, progress->item_count);
    int remaining_seconds =
        (int)ceil(progress->seconds / processed_count * (progress->item_count - progress->completed_count));
    /* Translators: files that are done, all files, and the minutes and seconds that the rest will take. */
    return g_strdup_printf(_("%d of %d, %d:%02d left"), progress->completed_count, progress->item_count,
                           remaining_seconds / 60, remaining_seconds % 60);
}

/* The precision-recall curve. Its SVG coordinates are integers, so no locale can add a decimal comma. */
#include "batch/html.h"
#include "batch/report.h"

#include <glib/gi18n-lib.h>

#define PLOT_SIZE 1000

static int recall_to_x(double recall)
{
    return (int)lround(PLOT_SIZE * recall);
}

static int precision_to_y(double precision)
{
    return (int)lround(PLOT_SIZE * (1 - precision));
}

static void add_axes(FILE *stream)
{
    for (int tenths = 0; tenths <= 10; tenths += 2) {
        double fraction = tenths / 10.0;
        bp_html_printf(stream, "<path class=grid d='M%d 0V%dM0 %dH%d'/>", recall_to_x(fraction), PLOT_SIZE,
                       precision_to_y(fraction), PLOT_SIZE);
        bp_html_printf(stream, "<text x=%d y=%d>%.1f</text><text x=-60 y=%d>%.1f</text>\n", recall_to_x(fraction),
                       PLOT_SIZE + 60, fraction, precision_to_y(fraction) + 15, fraction);
    }
    bp_html_printf(stream, "<text x=%d y=%d>%s</text><text transform='translate(-130 %d) rotate(-90)'>%s</text>\n",
                   PLOT_SIZE / 2, PLOT_SIZE + 130, _("Recall"), PLOT_SIZE / 2, _("Precision"));
}

void bp_html_report_add_score(FILE *stream, const BpScore *score)
{
    bp_html_printf(stream,
                   "<section id=score><h2>%s</h2><svg role=img aria-label=\"%s\" viewBox='-180 -40 %d %d'>\n",
                   _("Score"), _("Precision and recall"), PLOT_SIZE + 230, PLOT_SIZE + 190);
    add_axes(stream);
    fputs("<polyline points='", stream);
    for (const BpBoundaryCounts *counts = score->per_threshold; counts < score->per_threshold + BP_THRESHOLD_COUNT;
         counts++)
        if (counts->ground_truth_matched > 0)
            bp_html_printf(stream, "%d,%d ", recall_to_x(counts->ground_truth_matched / counts->ground_truth_total),
                           precision_to_y(counts->predicted_matched / counts->predicted_total));
    fputs("'/>\n", stream);

    int threshold = bp_find_best_threshold(score->per_threshold);
    BpBoundaryCounts best = score->per_threshold[threshold];
    if (best.ground_truth_matched > 0)
        bp_html_printf(stream, "<circle r=16 cx=%d cy=%d />",
                       recall_to_x(best.ground_truth_matched / best.ground_truth_total),
                       precision_to_y(best.predicted_matched / best.predicted_total));
    bp_html_printf(stream, "</svg><table>\n<tr><th>ODS<td class=chosen>%.4f\n<tr><th>OIS<td>%.4f\n",
                   bp_score_compute_ods(score), bp_compute_f_measure(score->per_image_best));
    bp_html_printf(stream, "<tr><th>%s<td>%.2f\n<tr><th>%s<td>%d\n</table></section>\n", _("Threshold"),
                   bp_get_boundary_threshold(threshold), _("Pictures"), score->image_count);
}

#include "filters/calibrate/sensors/sun.h"

#include <glib.h>
#include <math.h>

#define J2000_EPOCH 946728000 /* in seconds since 1970 */

/* A two-term series for the orbit, which is within 6e-5 of the values in Landsat's metadata. */
double bp_compute_sun_distance(const char *date, const char *time)
{
    g_autofree char *text = g_strdup_printf("%sT%.8sZ", date ? date : "", time ? time : "12:00:00");
    g_autoptr(GDateTime) timestamp = g_date_time_new_from_iso8601(text, nullptr);
    if (!timestamp)
        return NAN;
    double days = (double)(g_date_time_to_unix(timestamp) - J2000_EPOCH) / 86400;
    double anomaly = (357.529 + .98560028 * days) * G_PI / 180;
    return 1.00014 - .01671 * cos(anomaly) - .00014 * cos(2 * anomaly);
}

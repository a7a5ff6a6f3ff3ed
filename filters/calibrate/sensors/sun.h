#pragma once

/* Returns the Earth-Sun distance in astronomical units, at a `date` such as 1988-08-14 and a `time` such as
 * 13:00:47.3 in UT. `time` defaults to noon. Returns NaN if they cannot be parsed. */
double bp_compute_sun_distance(const char *date, const char *time);

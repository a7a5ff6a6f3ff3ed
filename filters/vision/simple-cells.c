#include "filters/vision/simple-cells.h"

#include <glib.h>

#define SIGMA_ACROSS 1.0
#define SIGMA_ALONG 1.4
#define RADIANS_PER_PIXEL 1.25
#define FIELD_AREA (BP_FIELD_SIDE * BP_FIELD_SIDE)

static void store_l1_normalised(const double *field, float *taps)
{
    double total = 0;
    for (int i = 0; i < FIELD_AREA; i++)
        total += fabs(field[i]);
    for (int i = 0; i < FIELD_AREA; i++)
        taps[i] = (float)(field[i] / total);
}

static void make_gabor_pair(double angle, float *odd_taps, float *even_taps)
{
    double envelope[FIELD_AREA], odd[FIELD_AREA], even[FIELD_AREA], envelope_sum = 0, even_sum = 0;
    for (int i = 0; i < FIELD_AREA; i++) {
        int x = i % BP_FIELD_SIDE - BP_FIELD_RADIUS, y = i / BP_FIELD_SIDE - BP_FIELD_RADIUS;
        double along = x * cos(angle) + y * sin(angle), across = y * cos(angle) - x * sin(angle);
        envelope[i] = exp(-(pow(across / SIGMA_ACROSS, 2) + pow(along / SIGMA_ALONG, 2)) / 2);
        odd[i] = envelope[i] * sin(across * RADIANS_PER_PIXEL);
        even[i] = envelope[i] * cos(across * RADIANS_PER_PIXEL);
        envelope_sum += envelope[i];
        even_sum += even[i];
    }
    /* Removes the DC component, so that uniform input gives no response. */
    for (int i = 0; i < FIELD_AREA; i++)
        even[i] -= envelope[i] * even_sum / envelope_sum;
    store_l1_normalised(odd, odd_taps);
    store_l1_normalised(even, even_taps);
}

BpBank bp_get_simple_cell_bank(void)
{
    static float taps[BP_CELL_ORIENTATION_COUNT][2][FIELD_AREA];
    static gsize is_initialised;
    if (g_once_init_enter(&is_initialised)) {
        for (int o = 0; o < BP_CELL_ORIENTATION_COUNT; o++)
            make_gabor_pair(G_PI * o / BP_CELL_ORIENTATION_COUNT, taps[o][0], taps[o][1]);
        g_once_init_leave(&is_initialised, 1);
    }
    return (BpBank){BP_FIELD_RADIUS, BP_FIELD_COUNT, (const float *)taps};
}

BpFoldedBank bp_fold_bank(BpBank bank)
{
    static const struct {
        int field;
        float symmetry_in_x;
    } parts[BP_FIELD_PART_COUNT] = {
        [BP_0_EO] = {0, 1},  [BP_0_EE] = {1, 1},   [BP_90_OE] = {4, -1}, [BP_90_EE] = {5, 1},
        [BP_45_EO] = {2, 1}, [BP_45_OE] = {2, -1}, [BP_45_EE] = {3, 1},  [BP_45_OO] = {3, -1},
    };
    BpFoldedBank folded;
    for (int part = 0; part < BP_FIELD_PART_COUNT; part++)
        for (int dy = 0; dy <= BP_FIELD_RADIUS; dy++) {
            int centre = parts[part].field * FIELD_AREA + FIELD_AREA / 2 + dy * BP_FIELD_SIDE;
            for (int dx = 0; dx <= BP_FIELD_RADIUS; dx++)
                folded.taps[dy][dx][part] =
                    (bank.taps[centre + dx] + parts[part].symmetry_in_x * bank.taps[centre - dx]) / 2;
        }
    return folded;
}

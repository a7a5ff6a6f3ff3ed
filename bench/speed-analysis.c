#include "bench/speed-analysis.h"

#include "bench/timing.h"
#include "engine/analysis.h"

#define ROWS_AT_ONCE 64

typedef struct {
    const BpSettings *settings;
    BpInputs inputs;
} Case;

/* Some maps compute their rows only as they are stored. */
static void compute_rows(const BpScene *scene)
{
    g_autofree float *scratch = g_new(float, (size_t)ROWS_AT_ONCE * scene->width);
    for (int band = 0; band < bp_scene_get_band_count(scene); band++)
        for (int top = 0; top < scene->height; top += ROWS_AT_ONCE)
            bp_band_get_rows(bp_scene_get_band(scene, band), top, MIN(ROWS_AT_ONCE, scene->height - top), scratch,
                             NULL);
}

static double time_once_ms(const void *data)
{
    const Case *c = data;
    g_autoptr(GError) error = NULL;
    bp_job_cache_clear();
    double start = get_time_ms();
    g_autoptr(BpResults) results = bp_analyse(c->settings, &c->inputs, NULL, &error);
    g_assert_no_error(error);
    for (guint i = 0; i < results->maps->len; i++)
        compute_rows(((const BpMap *)results->maps->pdata[i])->scene);
    return get_time_ms() - start;
}

static void add_channels(BpScene *scene, const BpImage *image)
{
    for (int channel = 0; channel < image->colours; channel++) {
        BpImage *band = &bp_scene_add_band(scene, "band", image->sample, NULL)->image;
        FOR_EACH_PIXEL (band, x, y)
            set_sample(band, x, y, 0, get_sample(image, x, y, channel));
    }
}

static BpImage *select_middle(int width, int height)
{
    BpImage *selection = new_image(width, height, 1, BP_U8);
    FOR_EACH_PIXEL (selection, x, y)
        set_sample(selection, x, y, 0, 255 * (abs(2 * x - width) < width / 2 && abs(2 * y - height) < height / 2));
    return selection;
}

double time_analysis_ms(const BpSettings *settings, const BpImage *image, bool is_selected, double seconds)
{
    g_autoptr(BpScene) scene = bp_scene_new(image->width, image->height);
    g_autoptr(BpImage) selection = is_selected ? select_middle(image->width, image->height) : NULL;
    Case c = {settings, {scene, .selection = selection}};
    if (bp_filter_takes_bands(settings->filter))
        add_channels(scene, image);
    else
        c.inputs.image = image;
    return time_median_ms(time_once_ms, &c, seconds);
}

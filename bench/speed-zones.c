/* Times prediction or the KNN filter, from bands on the device to a map and its confidence there. It prints
 * milliseconds, for bench/run.
 *
 *   speed-zones DEVICE WIDTH HEIGHT FILE predict CLASSIFIER    FILE holds planes of 16-bit numbers
 *   speed-zones DEVICE WIDTH HEIGHT FILE knn LAMBDA            FILE holds planes of floats, the guide first
 */
#include "bench/timing.h"
#include "filters/common/nodata.h"
#include "filters/knn/neighbours.h"
#include "filters/zones/maps.h"

typedef struct {
    const BpBackend *backend;
    BpBands bands;
    const BpClassifier *classifier; /* NULL for the filter */
    BpNeighbourhood neighbourhood;
} Case;

static double device_ms(const void *data)
{
    const Case *c = data;
    BpJob *job = bp_job_start(c->backend, NULL, NULL);
    BpDeviceBands device_bands = bp_device_bands_import(job, c->bands);
    g_autoptr(BpClassifier) identity_scaling = bp_classifier_new(BP_METHOD_AUTO, device_bands.count, 0);
    BpPlanes planes = c->classifier
                          ? (BpPlanes){0}
                          : bp_extract_features(job, identity_scaling, device_bands, (BpProgressRange){0});
    const float *class_numbers = bp_import_class_numbers(job, NULL, BP_MAX_CLASSES);
    BpPrediction prediction = bp_prediction_new(job, c->bands.scene, BP_U8, true);
    c->backend->finish();

    double start = get_time_ms();
    if (c->classifier)
        bp_predict(job, c->classifier, device_bands, class_numbers, prediction, (BpProgressRange){0});
    else
        bp_apply_knn_filter(job, c->neighbourhood, bp_planes_slice(planes, 0, 1), BP_UNBOUNDED,
                            bp_planes_slice(planes, 1, planes.count - 1), class_numbers, prediction,
                            (BpProgressRange){0});
    c->backend->finish();
    double ms = get_time_ms() - start;
    g_assert_true(bp_job_end(job, NULL));
    return ms;
}

static BpScene *read_planes(const char *path, int width, int height, BpSample sample)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    BpScene *scene = bp_scene_new(width, height);
    while (bp_scene_get_bytes(scene) < g_mapped_file_get_length(file)) {
        const char *plane = g_mapped_file_get_contents(file) + bp_scene_get_bytes(scene);
        const BpImage *image = &bp_scene_add_band(scene, "", sample, NULL)->image;
        memcpy(image->pixels, plane, bp_image_get_bytes(image));
    }
    return scene;
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 7);
    bool predicts = g_str_equal(argv[5], "predict");
    g_autoptr(BpScene) scene = read_planes(argv[4], (int)g_ascii_strtoll(argv[2], NULL, 10),
                                           (int)g_ascii_strtoll(argv[3], NULL, 10), predicts ? BP_U16 : BP_F32);
    g_autofree double *nodata = bp_scene_get_band_nodata(scene);
    g_auto(BpBands) bands = bp_bands_new(scene, nodata);
    g_autoptr(GError) error = NULL;
    g_autoptr(BpClassifier) classifier = predicts ? bp_classifier_load(argv[6], &error) : NULL;
    g_assert_no_error(error);
    for (const Device *device = get_all_devices(); device->name; device++) {
        Case c = {device->backend, bands, classifier, {40, g_ascii_strtod(argv[6], NULL)}};
        if (is_chosen(device, argv[1]))
            g_print("%.4f\n", time_median_ms(device_ms, &c, .5));
    }
    return 0;
}

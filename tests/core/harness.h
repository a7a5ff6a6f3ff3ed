/* Shared by the tests and the benchmark: every back end, seeded images, and ways to run a filter. */
#pragma once

#include "engine/backends.h"
#include "filters/catalogue.h"
#include "filters/launch.h"

/* The GPU, then each instruction set that this processor has. */
typedef struct {
    const char *name;
    const BpBackend *backend; /* NULL if there is no GPU */
} Device;

/* Ends with an empty entry. */
const Device *get_all_devices(void);

/* Registers a test once per device. Without a GPU, that one reports a skip. */
void add_device_test(const char *path, void (*test)(const BpBackend *backend));

/* How often a property test repeats: less under BIPOLE_TEST_QUICK, which is for the sanitizers. */
int get_repeat_count(int usual);
bool is_quick(void);

/* Whether its floats equal those of bp_cpu_get_backend(0) to the bit. SSE2 has no fused multiply-add. */
bool matches_reference_rounding(const BpBackend *backend);

/* Settings from text such as "thin=false detail=0.2". */
BpSettings parse_settings(const char *filter, const char *assignments);

/* Runs a filter that must succeed. */
BpImage *run_filter(const BpBackend *backend, const char *filter, const char *assignments, const BpImage *source);

BpImage *new_image(int width, int height, int channels, BpSample sample);

/* Overlapping discs of random colours, with a little noise. Alpha, if any, is opaque. */
BpImage *random_scene(GRand *random, int width, int height, int channels, BpSample sample);

/* Normally distributed, with mean 0 and standard deviation 1. */
double gaussian_noise(GRand *random);

/* In stored values. */
double get_sample(const BpImage *image, int x, int y, int channel);
void set_sample(BpImage *image, int x, int y, int channel, double value);

void assert_images_equal(const BpImage *a, const BpImage *b);

/* The largest difference between two images of one shape, in stored values. */
double get_max_difference(const BpImage *a, const BpImage *b);

#define FOR_EACH_PIXEL(image, x, y)           \
    for (int y = 0; y < (image)->height; y++) \
        for (int x = 0; x < (image)->width; x++)

/* For a hierarchy that goes by strength alone. */
BpPlanes make_empty_colours(BpJob *job);

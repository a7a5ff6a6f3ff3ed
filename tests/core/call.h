/* Calling an analysis, for the tests and the benchmark. */
#pragma once

#include "engine/analysis.h"
#include "tests/core/spy.h"

/* A call owns its images. */
typedef struct {
    BpSettings settings;
    BpInputs inputs;
    BpResults *results;
} Call;

Call make_call(const BpBackend *backend, const char *filter, const char *assignments, BpScene *source);
void call_clear(Call *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Call, call_clear)

void use_backend(Call *call, const BpBackend *backend);

/* Gives a parameter its image, and returns that. */
BpScene *set_input(Call *call, const char *name, BpScene *scene);

/* Runs the call and asserts that it succeeds. */
void run_analysis(Call *call);

/* Asserts that the call fails with a message that contains `cause`. */
void assert_fails(Call *call, const char *cause);

const BpBand *get_result_band(const Call *call, int map, int band);

/* Integers from `low` to `high`. */
BpScene *make_noise_scene(GRand *random, int width, int height, int bands, BpSample sample, int low, int high);

static inline BpImage *get_band_image(const BpScene *scene, int band)
{
    return &bp_scene_get_band(scene, band)->image;
}

#include "filters/vision/boundaries.h"

#include "filters/vision/weights.h"

/* The weights were trained on images with a reflected border of MARGIN, and sizes rounded up to SIZE_STEP. */
#define MARGIN 16
#define SIZE_STEP 32
G_STATIC_ASSERT(MARGIN + SIZE_STEP <= BP_MAX_MODEL_PADDING);

/* Bounds the receptive field radius, so tiled and untiled runs are bit-identical. */
#define HALO 464
G_STATIC_ASSERT(HALO % SIZE_STEP == MARGIN); /* makes every window a multiple of SIZE_STEP */
#define MIN_TILE_SIZE 1536

#define BYTES_PER_PIXEL 160
#define SPECTRAL_BYTES_PER_PIXEL (BYTES_PER_PIXEL + sizeof(float) * BP_RETINA_PLANE_COUNT * BP_FIELD_COUNT)

/* The fraction of the run time that one iteration takes at each scale. The finest scale takes the remainder. */
static const double iteration_time_fractions[BP_SCALE_COUNT] = {0, .09, .055, .025, .005};

typedef struct {
    BpJob *job;
    const float *weights;
    BpBank bank;
    BpFoldedBank folded_bank;
    BpConvolutionMethod method;
    double progress, progress_per_tile;
    const BpLayerHook *hook;
    BpBox window, valid_box; /* of the tile */
} Model;

static void call_hook(const Model *model, BpModelStage stage, int scale, const BpInputFeatures *features,
                      BpActivations activations)
{
    if (model->hook)
        model->hook->callback(
            model->job, &(BpLayerOutput){stage, scale, model->window, model->valid_box, features, activations},
            model->hook->user_data);
}

static void add_progress(Model *model, double fraction)
{
    model->progress += fraction * model->progress_per_tile;
    bp_job_report_progress(model->job, model->progress);
}

static BpActivations allocate_activations(Model *model, int width, int height, int channel_count)
{
    return (BpActivations){
        bp_job_allocate_planes(model->job, width, height, BP_CELL_ORIENTATION_COUNT * channel_count).values, width,
        height};
}

static BpGrid get_activation_grid(BpActivations activations)
{
    return bp_make_grid(activations.width, activations.height);
}

static void add_type1_cells(BpJob *job, BpPlanes retina)
{
    BpPlanes difference = bp_job_allocate_planes(job, retina.width, retina.height, 1);
    BP_LAUNCH(job, subtract_surround, bp_make_plane_grid(retina), retina, difference);
    BP_LAUNCH(job, compute_type1_cells, bp_make_plane_grid(retina), difference, retina);
    bp_job_free(job, difference.values);
}

static BpPlanes downsample_retina(BpJob *job, BpPlanes fine)
{
    BpPlanes coarse = bp_job_allocate_planes(job, fine.width / 2, fine.height / 2, BP_RETINA_PLANE_COUNT);
    BP_LAUNCH(job, downsample_2x, ((BpGrid){coarse.width, coarse.height, BP_CONTRAST}), fine, coarse);
    add_type1_cells(job, coarse);
    return coarse;
}

static BpInputFeatures compute_features(Model *model, BpPlanes retina, int scale)
{
    BpInputFeatures features = {retina, .bank = model->folded_bank,
                                .weights = model->weights + bp_weights.complex_cells[scale]};
    if (model->method == BP_CONVOLUTION_FFT)
        features.responses = bp_bank_apply(model->job, retina, model->bank, model->method);
    for (BpModelStage stage = BP_TYPE2_CELLS; stage <= BP_SIMPLE_CELLS; stage++)
        call_hook(model, stage, scale, &features, (BpActivations){nullptr});
    return features;
}

static BpActivations compute_complex_cells(Model *model, const BpInputFeatures *features, BpActivations finer,
                                           int scale)
{
    int stride = scale == 0 ? 2 : 1;
    BpActivations activations = allocate_activations(model, features->retina.width / stride,
                                                     features->retina.height / stride, BP_CHANNEL_COUNT(scale));
    BP_LAUNCH(model->job, compute_complex_cells, bp_make_plane_grid(features->retina), *features, finer,
              activations, scale);
    call_hook(model, BP_COMPLEX_CELLS, scale, nullptr, activations);
    return activations;
}

/* The iterations ping-pong between `activations` and a scratch array. */
static void run_iterations(Model *model, BpActivations activations, int scale,
                           const int weights[BP_ITERATION_COUNT])
{
    G_STATIC_ASSERT(BP_ITERATION_COUNT % 2 == 0);
    BpActivations arrays[2] = {
        activations, allocate_activations(model, activations.width, activations.height, BP_CHANNEL_COUNT(scale))};
    for (int iteration = 0; iteration < BP_ITERATION_COUNT; iteration++) {
        BP_LAUNCH(model->job, run_iteration, get_activation_grid(activations), arrays[iteration % 2],
                  arrays[1 - iteration % 2], model->weights + weights[iteration], scale, iteration);
        add_progress(model, iteration_time_fractions[scale]);
    }
    bp_job_free(model->job, arrays[1].values);
}

/* Recursively runs the upward pass from `scale` to the coarsest scale, then the downward pass. Returns the feedback
 * for scale - 1. */
static BpActivations run_scale(Model *model, BpPlanes finer_retina, BpActivations finer, int scale)
{
    BpJob *job = model->job;
    BpPlanes retina = downsample_retina(job, finer_retina);
    BpInputFeatures features = compute_features(model, retina, scale);
    BpActivations activations = compute_complex_cells(model, &features, finer, scale);
    bp_job_free(job, features.responses.values);
    if (scale == 1)
        bp_job_free(job, finer.values);
    run_iterations(model, activations, scale, bp_weights.up[scale]);
    call_hook(model, BP_UPWARD_ITERATIONS, scale, nullptr, activations);

    if (scale + 1 < BP_SCALE_COUNT) {
        BpActivations coarser_feedback = run_scale(model, retina, activations, scale + 1);
        BP_LAUNCH(job, fuse_feedback, get_activation_grid(activations), coarser_feedback, activations, scale);
        bp_job_free(job, coarser_feedback.values);
        call_hook(model, BP_FUSION, scale, nullptr, activations);
        run_iterations(model, activations, scale, bp_weights.down[scale]);
        call_hook(model, BP_DOWNWARD_ITERATIONS, scale, nullptr, activations);
    }
    bp_job_free(job, retina.values);

    BpActivations feedback =
        allocate_activations(model, activations.width, activations.height, BP_CHANNEL_COUNT(scale - 1));
    BP_LAUNCH(job, project_feedback, get_activation_grid(activations), activations, feedback,
              model->weights + bp_weights.project[scale - 1], scale - 1);
    bp_job_free(job, activations.values);
    return feedback;
}

static void run_tile(Model *model, BpPlanes type2, BpPlanes strength)
{
    BpJob *job = model->job;
    const BpBox window = model->window;
    BpPlanes retina =
        bp_job_allocate_planes(job, window.right - window.left, window.bottom - window.top, BP_RETINA_PLANE_COUNT);
    BP_LAUNCH(job, pad_window, ((BpGrid){retina.width, retina.height, BP_CONTRAST}), type2, retina, window.left,
              window.top);
    add_type1_cells(job, retina);
    BpInputFeatures features = compute_features(model, retina, 0);
    BpActivations finest = compute_complex_cells(model, &features, (BpActivations){nullptr}, 0);
    add_progress(model, .15);

    BpActivations feedback = run_scale(model, retina, finest, 1);
    BP_LAUNCH(job, read_out, bp_make_plane_grid(retina), features, feedback, model->weights + bp_weights.read_out,
              strength, model->valid_box, window.left, window.top);
    add_progress(model, .15);
    bp_job_free(job, feedback.values);
    bp_job_free(job, features.responses.values);
    bp_job_free(job, retina.values);
}

static int get_padded_size(int size)
{
    return bp_round_up(size, SIZE_STEP) + 2 * MARGIN;
}

/* One axis of the image, split into `tile_count` equal tiles. */
typedef struct {
    int size, tile_count;
} TiledAxis;

static int get_tile_size(TiledAxis axis)
{
    return bp_round_up(bp_div_up(axis.size, axis.tile_count), SIZE_STEP);
}

static int get_window_size(TiledAxis axis)
{
    return MIN(get_tile_size(axis) + 2 * HALO, get_padded_size(axis.size));
}

static size_t get_tile_bytes(TiledAxis x_axis, TiledAxis y_axis, BpConvolutionMethod method)
{
    size_t bytes_per_pixel = method == BP_CONVOLUTION_FFT ? SPECTRAL_BYTES_PER_PIXEL : BYTES_PER_PIXEL;
    return bytes_per_pixel * get_window_size(x_axis) * get_window_size(y_axis);
}

/* Adds tiles along the longer axis until a tile needs at most half of the free device memory. */
static void choose_tile_counts(const Model *model, TiledAxis *x_axis, TiledAxis *y_axis)
{
    size_t available = 0;
    while (MAX(get_window_size(*x_axis), get_window_size(*y_axis)) > MIN_TILE_SIZE) {
        if (!available)
            available = bp_job_get_backend(model->job)->get_available_memory();
        if (get_tile_bytes(*x_axis, *y_axis, model->method) <= available / 2)
            return;
        (get_window_size(*x_axis) > get_window_size(*y_axis) ? x_axis : y_axis)->tile_count++;
    }
}

size_t bp_boundaries_get_min_bytes(int width, int height)
{
    return (size_t)BYTES_PER_PIXEL * MIN(get_padded_size(width), MIN_TILE_SIZE) *
           MIN(get_padded_size(height), MIN_TILE_SIZE);
}

static BpBox get_tile_window(BpBox valid_box, BpPlanes image)
{
    return (BpBox){MAX(valid_box.left - HALO, -MARGIN), MAX(valid_box.top - HALO, -MARGIN),
                   MIN(bp_round_up(valid_box.right, SIZE_STEP) + HALO, get_padded_size(image.width) - MARGIN),
                   MIN(bp_round_up(valid_box.bottom, SIZE_STEP) + HALO, get_padded_size(image.height) - MARGIN)};
}

BpPlanes bp_detect_boundaries(BpJob *job, BpPlanes srgb, BpConvolutionMethod method, const BpLayerHook *hook,
                              double start_progress, double end_progress)
{
    BpBank bank = bp_get_simple_cell_bank();
    Model model = {job,
                   bp_job_import(job, bp_weights.values, sizeof(float) * bp_weights.count),
                   bank,
                   bp_fold_bank(bank),
                   bp_bank_choose_method(job, bank, method),
                   start_progress,
                   .hook = hook};
    BpPlanes raw_strength = bp_job_allocate_planes(job, srgb.width, srgb.height, 1);
    if (bp_job_has_failed(job))
        return raw_strength;
    BP_LAUNCH(job, compute_type2_cells, bp_make_plane_grid(srgb), srgb);

    TiledAxis x_axis = {srgb.width, 1}, y_axis = {srgb.height, 1};
    choose_tile_counts(&model, &x_axis, &y_axis);
    model.progress_per_tile = (end_progress - start_progress) / (x_axis.tile_count * y_axis.tile_count);
    for (int y = 0; y < srgb.height; y += get_tile_size(y_axis))
        for (int x = 0; x < srgb.width; x += get_tile_size(x_axis)) {
            model.valid_box = (BpBox){x, y, MIN(x + get_tile_size(x_axis), srgb.width),
                                      MIN(y + get_tile_size(y_axis), srgb.height)};
            model.window = get_tile_window(model.valid_box, srgb);
            run_tile(&model, srgb, raw_strength);
        }

    BpPlanes strength = bp_job_allocate_planes(job, srgb.width, srgb.height, 1);
    BP_LAUNCH(job, smooth_strength, bp_make_plane_grid(strength), raw_strength, strength);
    bp_job_free(job, raw_strength.values);
    bp_job_free(job, model.weights);
    return strength;
}

#include "filters/zones/predict.h"

#include "filters/common/labels.h"

/* Progress is reported, and cancellation checked, between launches. */
#define CORE_SECONDS_PER_LAUNCH .4
#define GPU_CORES 16                           /* the throughput of a small GPU, in CPU cores */
#define PIXEL_ALIGNMENT 4096                   /* a multiple of the vector width, and enough for all threads */
#define MAX_PROBABILITIES_PER_LAUNCH (1 << 25) /* on the CPU, where page faults can outlast the arithmetic */

/* Enough pixels to fill a large GPU, unless their scratch memory would exceed MAX_SCRATCH_FLOATS. */
#define MAX_SCRATCH_PIXELS (1 << 17)
#define MAX_SCRATCH_FLOATS (1 << 26)

BpDeviceBands bp_device_bands_import(BpJob *job, BpBands bands)
{
    BpDeviceBands device_bands = {bp_job_allocate_host(job, sizeof(BpDeviceBand) * bands.count), bands.count,
                                  bands.scene->width, bands.scene->height};
    for (int i = 0; device_bands.items && i < device_bands.count; i++) {
        const BpInputBand *input = &bands.items[i];
        BpImage image = bp_job_import_image(job, &input->band->image);
        device_bands.items[i] =
            (BpDeviceBand){image.pixels, image.sample, (float)input->nodata, (float)input->fill};
    }
    return device_bands;
}

static float *allocate_floats(BpJob *job, size_t count)
{
    float *floats = bp_job_allocate_host(job, sizeof(float) * MAX(count, 1));
    return floats ? memset(floats, 0, sizeof(float) * count) : nullptr;
}

static const float *import_floats(BpJob *job, const float *floats, size_t count)
{
    return count ? bp_job_import(job, floats, sizeof(float) * count) : nullptr;
}

const float *bp_import_class_numbers(BpJob *job, const GArray *classes, int count)
{
    float *class_numbers = allocate_floats(job, count);
    for (int i = 0; class_numbers && i < count; i++)
        class_numbers[i] = (float)(classes ? bp_classes_get(classes, i)->number : i + 1);
    return import_floats(job, class_numbers, count);
}

static const float *import_row(BpJob *job, BpMatrix row)
{
    float *floats = allocate_floats(job, row.column_count);
    for (int i = 0; floats && i < row.column_count; i++)
        floats[i] = (float)row.values[i];
    return import_floats(job, floats, row.column_count);
}

/* `sizes` partitions the rows into groups, each of which starts a block. Padding rows are zero. */
static const float *import_blocks(BpJob *job, BpMatrix matrix, BpMatrix sizes)
{
    BpMatrix groups = sizes.row_count ? sizes : (BpMatrix){1, 1, &(double){matrix.row_count}};
    float *blocks = allocate_floats(job, (size_t)(matrix.row_count + BP_BLOCK_ROWS * groups.column_count) *
                                             matrix.column_count);
    size_t padded_row = 0;
    for (int group = 0, row = 0; blocks && group < groups.column_count; group++) {
        for (int end = row + (int)groups.values[group]; row < end; row++, padded_row++)
            for (int column = 0; column < matrix.column_count; column++)
                blocks[(padded_row / BP_BLOCK_ROWS * matrix.column_count + column) * BP_BLOCK_ROWS +
                       padded_row % BP_BLOCK_ROWS] = (float)bp_matrix_get_row(matrix, row)[column];
        padded_row = bp_round_up((int)padded_row, BP_BLOCK_ROWS);
    }
    return import_floats(job, blocks, padded_row * matrix.column_count);
}

static const int *import_first_blocks(BpJob *job, BpMatrix sizes)
{
    size_t size = sizeof(int) * (sizes.column_count + 1);
    int *first_blocks = bp_job_allocate_host(job, size);
    for (int c = 0; first_blocks && c <= sizes.column_count; c++)
        first_blocks[c] = c ? first_blocks[c - 1] + bp_div_up((int)sizes.values[c - 1], BP_BLOCK_ROWS) : 0;
    return bp_job_import(job, first_blocks, size);
}

static const BpDeviceBand *import_band_descriptors(BpJob *job, const BpClassifier *classifier,
                                                   BpDeviceBands device_bands)
{
    BpDeviceBand *scaled = bp_job_allocate_host(job, sizeof *scaled * device_bands.count);
    for (int i = 0; scaled && i < device_bands.count; i++) {
        scaled[i] = device_bands.items[i];
        scaled[i].centre = (float)classifier->centre.values[i];
        scaled[i].scale = (float)classifier->scale.values[i];
        scaled[i].may_have_nodata =
            scaled[i].sample == BP_F32 || !isnan(scaled[i].nodata) || !isnan(scaled[i].fill);
    }
    return bp_job_import(job, scaled, sizeof *scaled * device_bands.count);
}

double bp_estimate_predict_seconds(const BpClassifier *classifier, size_t area)
{
    const BpClassifier *c = classifier;
    double product_count =
        (double)c->projection.row_count * c->projection.column_count +
        (double)c->weights.row_count * (c->weights.column_count + c->coefficients.column_count + 8);
    return (double)area * (product_count * 3e-11 +
                           (bp_classifier_get_band_count(c) + c->class_count + c->constants.column_count) * 4e-10);
}

static void launch_classify(BpJob *job, const BpClassifier *classifier, BpDeviceBands device_bands,
                            struct bp_classify_args args, BpProgressRange progress)
{
    args.device_bands = import_band_descriptors(job, classifier, device_bands);
    args.band_count = device_bands.count;
    args.feature_count = bp_classifier_get_feature_count(classifier);
    args.projection = import_blocks(job, classifier->projection, (BpMatrix){0});
    args.area = device_bands.width * device_bands.height;

    double max_pixels = CORE_SECONDS_PER_LAUNCH / bp_estimate_predict_seconds(classifier, 1);
    if (!bp_job_get_backend(job)->is_host) {
        int slot_count = bp_count_feature_slots(&args) + bp_count_score_slots(&args);
        args.scratch_pixel_count = MIN(MIN(args.area, MAX_SCRATCH_PIXELS), MAX_SCRATCH_FLOATS / slot_count);
        args.scratch_pixel_count = bp_round_up(args.scratch_pixel_count, BP_GROUP_PIXELS);
        args.scratch = bp_job_allocate(job, sizeof(float) * slot_count * args.scratch_pixel_count);
        max_pixels = fmax(GPU_CORES * max_pixels, args.scratch_pixel_count);
    } else if (args.prediction.probabilities && args.class_count) {
        max_pixels = fmin(max_pixels, (double)MAX_PROBABILITIES_PER_LAUNCH / args.class_count);
    }
    int step = bp_round_up((int)fmin(max_pixels + 1, args.area), PIXEL_ALIGNMENT);
    for (; args.first_pixel < args.area; args.first_pixel += step) {
        bp_job_report_progress(job, progress.from + (progress.to - progress.from) * args.first_pixel / args.area);
        bp_job_launch(job, BP_KERNEL_classify, bp_make_grid(MIN(step, args.area - args.first_pixel), 1), &args);
    }
    bp_job_free(job, args.scratch);
}

void bp_predict(BpJob *job, const BpClassifier *classifier, BpDeviceBands device_bands, const float *class_numbers,
                BpPrediction prediction, BpProgressRange progress)
{
    struct bp_classify_args args = {
        .class_count = classifier->class_count,
        .scoring = bp_classifier_get_scoring(classifier),
        .weights = import_blocks(job, classifier->weights, classifier->sizes),
        .first_blocks = import_first_blocks(job, classifier->sizes),
        .coefficients = classifier->coefficients.row_count
                            ? import_blocks(job, classifier->coefficients, classifier->sizes)
                            : nullptr,
        .constants = import_row(job, classifier->constants),
        .class_numbers = class_numbers,
        .prediction = prediction,
    };
    launch_classify(job, classifier, device_bands, args, progress);
}

BpPlanes bp_extract_features(BpJob *job, const BpClassifier *classifier, BpDeviceBands device_bands,
                             BpProgressRange progress)
{
    BpPlanes planes = bp_job_allocate_planes(job, device_bands.width, device_bands.height,
                                             bp_classifier_get_feature_count(classifier));
    launch_classify(
        job, classifier, device_bands,
        (struct bp_classify_args){.scoring = BP_SCORE_NONE, .prediction = {.probabilities = planes.values}},
        progress);
    return planes;
}

#include "plugin/procedures/fingerprint.h"

#include "filters/common/nodata.h"
#include "plugin/formats.h"
#include "plugin/procedures/pdb.h"
#include "plugin/procedures/precision.h"

/* Width, height, step, checksum, and the bits of each sample. */
#define SERIALIZED_TYPE "(iiitau)"

enum { MAX_STEP = 64 };

/* A crop is located only if it spans three samples each way. Small layers get about 128x128 samples; large ones a
 * step of 8, until that would give more than 512x512. */
static int choose_step(int width, int height)
{
    double side = sqrt((double)width * height);
    return (int)fmax(fmin(ceil(side / 128), 8), ceil(side / 512));
}

static BpFingerprint *allocate_fingerprint(int width, int height, int step, GimpPrecision precision)
{
    int column_count = bp_div_up(width, step), row_count = bp_div_up(height, step);
    double full_scale = bp_precision_get_full_scale(precision);
    BpFingerprint *fingerprint = g_malloc(sizeof *fingerprint + sizeof(float) * column_count * row_count);

    *fingerprint = (BpFingerprint){precision,
                                   width,
                                   height,
                                   step,
                                   column_count,
                                   row_count,
                                   full_scale > 1 ? (float)(.5 / full_scale) : FLT_MIN};
    return fingerprint;
}

BpFingerprint *bp_fingerprint_new(int width, int height, GimpPrecision precision)
{
    return allocate_fingerprint(width, height, choose_step(width, height), precision);
}

static BpEncoding get_float_encoding(GeglBuffer *buffer, GimpPrecision precision)
{
    BpEncoding encoding = bp_encoding_from_format(gegl_buffer_get_format(buffer), BP_VALUES_STORED);

    encoding.shape.sample = BP_F32;
    if (bp_precision_is_linear(precision))
        encoding.curve = BABL_MODEL_FLAG_LINEAR;
    else if (encoding.curve == BABL_MODEL_FLAG_LINEAR)
        encoding.curve = BABL_MODEL_FLAG_NONLINEAR;
    return encoding;
}

/* Reads every `step`th pixel of every `step`th row of `area`. */
static void read_grid(GeglBuffer *buffer, GimpPrecision precision, GeglRectangle area, int step, float *intensities)
{
    BpEncoding encoding = get_float_encoding(buffer, precision);
    const Babl *format = bp_encoding_get_format(&encoding);
    int channel_count = bp_image_get_channel_count(&encoding.shape), colour_count = encoding.shape.colours;
    g_autofree float *row = g_new(float, (size_t)area.width *channel_count);

    for (int y = area.y; y < area.y + area.height; y += step) {
        gegl_buffer_get(buffer, GEGL_RECTANGLE(area.x, y, area.width, 1), 1, format, row, GEGL_AUTO_ROWSTRIDE,
                        GEGL_ABYSS_NONE);
        for (int x = 0; x < area.width; x += step) {
            const float *pixel = row + x * channel_count;
            float intensity = colour_count == 1 ? pixel[0] : (pixel[0] + pixel[1] + pixel[2]) / 3;
            bool is_transparent = encoding.shape.has_alpha && pixel[colour_count] <= 0;
            *intensities++ = isfinite(intensity) && !is_transparent ? intensity : BP_NO_INTENSITY;
        }
    }
}

BpImage *bp_read_intensities(GeglBuffer *buffer, GimpPrecision precision, GError **error)
{
    const GeglRectangle *extent = gegl_buffer_get_extent(buffer);
    BpImage *intensities = bp_image_new(&(BpImage){extent->width, extent->height, 1, false, BP_F32}, error);
    if (intensities)
        read_grid(buffer, precision, *extent, 1, intensities->pixels);
    return intensities;
}

BpView bp_view_from_intensities(const BpImage *intensities, int orientation)
{
    int width = intensities->width, height = intensities->height;
    BpView view = orientation & BP_TRANSPOSE ? (BpView){intensities->pixels, width, 1, height, width, orientation}
                                             : (BpView){intensities->pixels, 1, width, width, height, orientation};
    if (orientation & BP_FLIP_X) {
        view.origin += (view.width - 1) * view.x_stride;
        view.x_stride = -view.x_stride;
    }
    if (orientation & BP_FLIP_Y) {
        view.origin += (view.height - 1) * view.y_stride;
        view.y_stride = -view.y_stride;
    }
    return view;
}

guint64 bp_view_compute_checksum(const BpView *view, const BpFingerprint *fingerprint)
{
    constexpr guint64 fnv_basis = 0xcbf29ce484222325;
    constexpr guint64 fnv_prime = 0x100000001b3;
    guint64 checksum = fnv_basis;

    for (int y = 0; y < view->height; y++)
        for (int x = 0; x < view->width; x++)
            if (!bp_fingerprint_is_equal(fingerprint, fingerprint->samples[0], bp_view_get(view, x, y)))
                checksum = (checksum ^ ((guint64)y * view->width + x)) * fnv_prime;
    return checksum;
}

/* `grid` is in columns and rows of samples. */
static int count_edges(const BpFingerprint *fingerprint, GeglRectangle grid)
{
    int count = 0;
    for (int row = 0; row < grid.height; row++) {
        const float *sample = fingerprint->samples + (grid.y + row) * fingerprint->column_count + grid.x;
        for (int column = 0; column < grid.width; column++, sample++) {
            count += column > 0 && !bp_fingerprint_is_equal(fingerprint, *sample, sample[-1]);
            count += row > 0 && !bp_fingerprint_is_equal(fingerprint, *sample, sample[-fingerprint->column_count]);
        }
    }
    return count;
}

bool bp_fingerprint_is_symmetric(const BpFingerprint *fingerprint)
{
    bool varies_in_x = false, varies_in_y = false;
    for (int row = 0; row < fingerprint->row_count && !varies_in_x; row++)
        varies_in_x = count_edges(fingerprint, (GeglRectangle){0, row, fingerprint->column_count, 1});
    for (int column = 0; column < fingerprint->column_count && !varies_in_y; column++)
        varies_in_y = count_edges(fingerprint, (GeglRectangle){column, 0, 1, fingerprint->row_count});
    return !varies_in_x || !varies_in_y;
}

static void add_checksum(BpFingerprint *fingerprint, GeglBuffer *buffer)
{
    GeglRectangle grid = {0, 0, fingerprint->column_count, fingerprint->row_count};
    if (count_edges(fingerprint, grid) >= BP_MIN_EDGE_COUNT)
        return;

    g_autoptr(BpImage) intensities = bp_read_intensities(buffer, fingerprint->precision, nullptr);
    if (intensities) {
        BpView view = bp_view_from_intensities(intensities, 0);
        fingerprint->checksum = bp_view_compute_checksum(&view, fingerprint);
    }
}

void bp_fingerprint_sample_rows(BpFingerprint *fingerprint, GeglBuffer *buffer, int top, int row_count)
{
    int first_row = bp_div_up(top, fingerprint->step), y = first_row * fingerprint->step;

    read_grid(buffer, fingerprint->precision, (GeglRectangle){0, y, fingerprint->width, top + row_count - y},
              fingerprint->step, fingerprint->samples + first_row * fingerprint->column_count);
    if (top + row_count == fingerprint->height)
        add_checksum(fingerprint, buffer);
}

BpFingerprint *bp_fingerprint_from_layer(GimpDrawable *layer, GimpPrecision precision)
{
    bp_start_gegl();
    g_autoptr(GeglBuffer) buffer = gimp_drawable_get_buffer(layer);
    BpFingerprint *fingerprint =
        bp_fingerprint_new(gegl_buffer_get_width(buffer), gegl_buffer_get_height(buffer), precision);

    bp_fingerprint_sample_rows(fingerprint, buffer, 0, fingerprint->height);
    return fingerprint;
}

BpFingerprint *bp_fingerprint_from_bands(const BpScene *scene, int first, int band_count, GimpPrecision precision)
{
    BpFingerprint *fingerprint = bp_fingerprint_new(scene->width, scene->height, precision);
    float *sample = fingerprint->samples;

    for (size_t y = 0; y < (size_t)scene->height; y += fingerprint->step)
        for (size_t x = 0; x < (size_t)scene->width; x += fingerprint->step) {
            double intensity = 0;
            for (int i = first; i < first + band_count; i++) {
                const BpBand *band = bp_scene_get_band(scene, i);
                intensity += bp_band_get_value(band, y * scene->width + x, band->nodata) /
                             bp_get_full_scale_double(band->image.sample) / band_count;
            }
            *sample++ = isnan(intensity) ? BP_NO_INTENSITY : (float)intensity;
        }
    return fingerprint;
}

bool bp_fingerprint_verify_area(const BpFingerprint *fingerprint, GeglBuffer *buffer, const GeglRectangle *area)
{
    int step = fingerprint->step;
    GeglRectangle grid = {bp_div_up(area->x, step), bp_div_up(area->y, step)};
    grid.width = bp_div_up(area->x + area->width, step) - grid.x;
    grid.height = bp_div_up(area->y + area->height, step) - grid.y;
    if (count_edges(fingerprint, grid) < BP_MIN_EDGE_COUNT)
        return false;

    g_autofree float *actual = g_new(float, grid.width *grid.height);
    GeglRectangle pixels = {grid.x * step, grid.y * step, (grid.width - 1) * step + 1,
                            (grid.height - 1) * step + 1};
    read_grid(buffer, fingerprint->precision, pixels, step, actual);
    for (int row = 0; row < grid.height; row++) {
        const float *expected = fingerprint->samples + (grid.y + row) * fingerprint->column_count + grid.x;
        for (int column = 0; column < grid.width; column++)
            if (!bp_fingerprint_is_equal(fingerprint, expected[column], actual[row * grid.width + column]))
                return false;
    }
    return true;
}

GBytes *bp_fingerprint_serialize(const BpFingerprint *fingerprint)
{
    GVariant *samples = g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, fingerprint->samples,
                                                  bp_fingerprint_count_samples(fingerprint), sizeof(float));
    g_autoptr(GVariant) variant = g_variant_ref_sink(g_variant_new(
        "(iiit@au)", fingerprint->width, fingerprint->height, fingerprint->step, fingerprint->checksum, samples));
    return g_variant_get_data_as_bytes(variant);
}

BpFingerprint *bp_fingerprint_deserialize(GBytes *bytes, GimpPrecision precision)
{
    g_autoptr(GVariant) variant =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(SERIALIZED_TYPE), bytes, false));
    g_autoptr(GVariant) samples = nullptr;
    int width, height, step;
    guint64 checksum;
    g_variant_get(variant, "(iiit@au)", &width, &height, &step, &checksum, &samples);
    if (width < 1 || height < 1 || !bp_image_check_size(width, height, nullptr) || step < 1 || step > MAX_STEP)
        return nullptr;

    gsize sample_count;
    const void *data = g_variant_get_fixed_array(samples, &sample_count, sizeof(float));
    if (sample_count != (gsize)bp_div_up(width, step) * bp_div_up(height, step))
        return nullptr;

    BpFingerprint *fingerprint = allocate_fingerprint(width, height, step, precision);
    fingerprint->checksum = checksum;
    memcpy(fingerprint->samples, data, sample_count * sizeof(float));
    return fingerprint;
}

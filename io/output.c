#include "io/output.h"

#include "io/bands.h"
#include "io/encoder.h"
#include "io/inheritance.h"
#include "io/transforms.h"

#include <glib/gi18n-lib.h>

/* How far floats may leave 0..1 and still fit an integer type: half a level of 8 bits. */
static constexpr float RANGE_TOLERANCE = .5f / 255;

/* How a result becomes a file of one format. */
typedef struct {
    BpEncoding encoding;
    bool is_narrowed; /* a display result, reduced to the depth of the format */
    bool is_expanded; /* its white level became the type's maximum, since the format cannot record one */
} Plan;

/* Measurements are never narrowed. */
static bool is_for_display(const BpOutputImage *output)
{
    const BpStorage *source = output->source;
    if (output->result.kind != BP_RESULT_IMAGE)
        return output->result.kind == BP_RESULT_LINES;
    return source->values == BP_VALUES_PERCEPTUAL &&
           !bp_band_has_physical_scale(bp_scene_get_band(source->header, 0)) &&
           (source->encoding.sample <= BP_FILE_F32 || source->encoding.sample == BP_FILE_F64);
}

static BpEncoding get_natural_encoding(const BpOutputImage *output)
{
    const BpStorage *source = output->source;
    BpEncoding encoding = source->encoding;
    BpFileSample sample = encoding.sample;
    switch (output->result.kind) {
    case BP_RESULT_LABELS:
        return (BpEncoding){(BpFileSample)output->image->sample, .nodata = 0};
    case BP_RESULT_DATA:
        return (BpEncoding){(BpFileSample)output->image->sample, .nodata = NAN};
    case BP_RESULT_LINES:
        return (BpEncoding){sample == BP_FILE_U8 || sample == BP_FILE_I8     ? BP_FILE_U8
                            : sample == BP_FILE_U16 || sample == BP_FILE_I16 ? BP_FILE_U16
                                                                             : BP_FILE_F32,
                            .nodata = NAN};
    default:
        break;
    }
    /* Shades between the few levels of a bitmap need the whole type. Signed integers cannot hold added alpha. */
    if (source->values == BP_VALUES_PERCEPTUAL && encoding.white_level < UINT8_MAX && isnan(encoding.nodata))
        encoding.white_level = 0;
    bool adds_integer_alpha =
        source->values == BP_VALUES_PERCEPTUAL && output->image->has_alpha && sample != BP_FILE_F64;
    if (sample > BP_FILE_F32 && (adds_integer_alpha || !bp_geo_get_version(nullptr)))
        encoding.sample = BP_FILE_F32;
    return encoding;
}

static Plan plan_output(const BpFormat *format, const BpOutputImage *output)
{
    Plan plan = {get_natural_encoding(output)};
    BpEncoding *encoding = &plan.encoding;
    plan.is_narrowed = !bp_format_holds_sample(format, encoding->sample) && is_for_display(output);
    plan.is_expanded = encoding->white_level && !format->holds_georeference;
    if (plan.is_narrowed)
        *encoding = (BpEncoding){(BpFileSample)format->max_sample, .nodata = NAN};
    if (plan.is_expanded)
        encoding->white_level = 0;

    /* ENVI has no mask, and holds NaN. */
    if (format == &bp_formats[BP_FORMAT_ENVI] && output->result.kind == BP_RESULT_IMAGE && output->source->mask &&
        isnan(encoding->nodata) && !bp_file_sample_is_float(encoding->sample) && !encoding->rank_tables) {
        encoding->white_level = bp_get_white_level(encoding);
        encoding->sample = BP_FILE_F32;
    }
    return plan;
}

static BpScene *inherit_header(const BpOutputImage *output)
{
    return bp_inherit_header(output->source->header, output->image, output->result);
}

const BpFormat *bp_output_choose_format(const BpOutputImage *output)
{
    g_autoptr(BpScene) header = inherit_header(output);
    bool has_missing_pixels = output->source->has_missing_pixels && !output->result.drops_georeference;
    return bp_format_choose(output->image, get_natural_encoding(output).sample, output->result.kind,
                            has_missing_pixels || bp_header_needs_geotiff(header) ||
                                !bp_libvips_holds_resolution(&bp_formats[BP_FORMAT_PNG], &header->metadata));
}

bool bp_output_check(const BpTarget *target, const BpOutputImage *output, GError **error)
{
    const BpFormat *format = target->format;
    if (bp_format_check(format, output->image, plan_output(format, output).encoding.sample, output->result.kind,
                        error) &&
        (format->options || bp_geo_get_version(error)))
        return true;
    g_prefix_error(error, "%s: ", target->path);
    return false;
}

static bool check_unit_range(const BpImage *image, const BpTarget *target, GError **error)
{
    const float *samples = image->pixels;
    for (size_t i = 0, count = bp_image_get_area(image) * bp_image_get_channel_count(image); i < count; i++)
        if (samples[i] < -RANGE_TOLERANCE || samples[i] > 1 + RANGE_TOLERANCE) {
            g_set_error(error, BP_ERROR, BP_ERROR_OUTPUT,
                        _("%s: %s cannot hold values outside 0 to 1, such as %g; write a .tif file"), target->path,
                        target->format->name, samples[i]);
            return false;
        }
    return true;
}

/* Sets `*stored` to the result in the file's colour space and numbers. Leaves it null if the result has those. */
static bool convert_samples(const BpOutputImage *output, const Plan *plan, const Babl *space, BpImage **stored,
                            GError **error)
{
    const BpEncoding *encoding = &plan->encoding;
    const BpImage *image = output->image;
    const BpSample sample = bp_get_memory_sample(encoding->sample);
    if (space) {
        bool is_direct = !encoding->white_level && !output->source->mask;
        if (!(image = *stored = bp_convert_colours(image, nullptr, is_direct ? sample : BP_F32, space, error)))
            return false;
    }
    bool is_normalised = output->source->values == BP_VALUES_PERCEPTUAL;
    double white_level =
        is_normalised ? bp_get_full_scale_double(image->sample) : bp_get_white_level(&output->source->encoding);
    double gain = is_normalised || plan->is_expanded ? bp_get_white_level(encoding) / white_level : 1;
    if (is_normalised && output->result.kind == BP_RESULT_IMAGE && image->colours == 1 &&
        !isnan(encoding->nodata) && !bp_file_sample_is_float(encoding->sample)) {
        if (!bp_image_replace(stored, bp_rescale(image, BP_F32, gain, 0, error)))
            return false;
        bp_avoid_nodata(*stored, encoding->nodata, sample == BP_F32 ? NAN : bp_get_white_level(encoding));
        image = *stored;
        gain = 1;
    }
    if (bp_result_is_raw(output->result.kind) || encoding->rank_tables || (gain == 1 && sample == image->sample))
        return true;
    return bp_image_replace(stored,
                            bp_rescale(image, sample, gain, isnan(encoding->nodata) ? 0 : encoding->nodata, error));
}

/* Every grey of a drawing has a meaning, so none can stand for nodata. */
static const BpImage *choose_mask(const BpOutputImage *output, const BpEncoding *encoding)
{
    bool marks_missing_pixels =
        !isnan(encoding->nodata) || output->image->has_alpha ||
        (bp_file_sample_is_float(encoding->sample) && output->result.kind != BP_RESULT_LINES);
    return marks_missing_pixels || output->result.drops_georeference ? nullptr : output->source->mask;
}

bool bp_output_write(const BpTarget *target, const BpOutputImage *output, const char *name, GPtrArray *warnings,
                     GError **error)
{
    if (!bp_output_check(target, output, error))
        return false;
    const BpStorage *source = output->source;
    Plan plan = plan_output(target->format, output);
    g_autoptr(BpScene) header = inherit_header(output);
    bool is_picture = output->result.kind == BP_RESULT_IMAGE;

    /* Floats are often linear light, which 8 bits would band, so they stay in sRGB. */
    bool narrows_floats = plan.is_narrowed && bp_file_sample_is_float(source->encoding.sample);
    if (narrows_floats && source->space)
        g_clear_pointer(&header->metadata.profile, g_bytes_unref);
    g_autoptr(BpImage) stored = nullptr;
    if ((narrows_floats && is_picture && !check_unit_range(output->image, target, error)) ||
        !convert_samples(output, &plan, is_picture && !narrows_floats ? source->space : nullptr, &stored, error))
        return false;

    if (plan.is_expanded && warnings && !bp_get_packed_bit_depth(&source->encoding))
        g_ptr_array_add(
            warnings,
            g_strdup_printf(_("%s: the source's white, %g, is scaled to %g; a .tif file would keep the numbers"),
                            name, source->encoding.white_level, bp_get_white_level(&plan.encoding)));
    const BpImage *mask = choose_mask(output, &plan.encoding);
    bool loses_nodata =
        !target->format->holds_georeference && is_picture && source->mask && !output->image->has_alpha;
    if (warnings && (loses_nodata || (mask && target->format != &bp_formats[BP_FORMAT_TIFF])))
        bp_warn_of_loss(warnings, name, target->format, _("missing pixels"));
    plan.encoding.starts_with_rgb = header->is_colour || (is_picture && source->encoding.starts_with_rgb);
    for (int i = 0; !plan.encoding.rank_tables && i < bp_scene_get_band_count(header); i++)
        bp_scene_get_band(header, i)->nodata = plan.encoding.nodata;
    BpEncodeRequest request = {header,
                               stored ?: output->image,
                               {target->is_compressed, output->image->has_alpha, &plan.encoding, mask},
                               .needs_gdal = (source->has_missing_pixels || source->has_band_names) &&
                                             !output->result.drops_georeference,
                               name,
                               warnings};
    return bp_encode(target, &request, error);
}

bool bp_write_image(const BpTarget *target, const BpImage *image, const BpMetadata *metadata, GError **error)
{
    g_autoptr(BpScene) header = bp_scene_new(image->width, image->height);
    header->metadata = bp_metadata_copy(metadata);
    BpStorage source = {header, {(BpFileSample)image->sample, .nodata = NAN}, BP_VALUES_STORED};
    return bp_output_write(target, &(BpOutputImage){image, {BP_RESULT_IMAGE}, &source}, nullptr, nullptr, error);
}

#include "io/libvips/colour.h"
#include "io/libvips/decode.h"
#include "io/libvips/parts.h"

#include <glib/gi18n-lib.h>

static BpFileSample get_file_sample(const VipsImage *image)
{
    if (image->BandFmt == VIPS_FORMAT_CHAR || image->BandFmt == VIPS_FORMAT_SHORT)
        return image->BandFmt == VIPS_FORMAT_CHAR ? BP_FILE_I8 : BP_FILE_I16;
    BpSample sample = BP_U8;
    while (sample < BP_F32 && bp_vips_get_format(sample) != image->BandFmt)
        sample++;
    return (BpFileSample)sample;
}

/* libvips takes any band after the colours for alpha, where a TIFF says whether it is. */
static BpImage get_shape(const VipsImage *image, const BpImageFile *file)
{
    int colour_count = image->Type == VIPS_INTERPRETATION_CMYK ? BP_CMYK_COLOURS : image->Bands < 3 ? 1 : 3;
    bool has_alpha = image->Bands > colour_count &&
                     (file->type == BP_FILE_TIFF ? file->tiff.has_alpha : file->type != BP_FILE_FITS);
    return (BpImage){image->Xsize, image->Ysize, image->Bands - has_alpha, has_alpha,
                     bp_get_memory_sample(get_file_sample(image))};
}

/* The metadata field `name` without `prefix`, or null. */
static GBytes *copy_blob(VipsImage *image, const char *name, const char *prefix, size_t prefix_size)
{
    const void *data;
    size_t size;
    if (!vips_image_get_typeof(image, name) || vips_image_get_blob(image, name, &data, &size))
        return nullptr;
    size_t offset = size >= prefix_size && memcmp(data, prefix, prefix_size) == 0 ? prefix_size : 0;
    return size > offset ? g_bytes_new((const char *)data + offset, size - offset) : nullptr;
}

static GBytes *copy_profile(VipsImage *image)
{
    return copy_blob(image, VIPS_META_ICC_NAME, "", 0);
}

static bool convert_cmyk(VipsImage **image, const BpImageFile *file)
{
    BpImage shape = get_shape(*image, file);
    if (shape.colours != BP_CMYK_COLOURS || bp_vips_get_format(shape.sample) != (*image)->BandFmt)
        return false;
    g_autoptr(GBytes) profile = copy_profile(*image);
    const Babl *inks = bp_colour_get_format(&shape, bp_colour_find_space(profile, shape.colours));
    shape.colours = 3;
    return bp_colour_convert(image, inks, &shape, nullptr);
}

/* CMYK and Lab become sRGB, as GIMP edits neither. Radiance and LogLuv become linear RGB. Sets `*profile`. */
static bool convert_to_grey_or_rgb(VipsImage **image, const BpImageFile *file, GBytes **profile)
{
    if ((*image)->Coding == VIPS_CODING_RAD && !BP_VIPS_APPLY(vips_rad2float, image))
        return false;
    switch ((*image)->Type) {
    case VIPS_INTERPRETATION_CMYK:
        return convert_cmyk(image, file);
    case VIPS_INTERPRETATION_LAB:
    case VIPS_INTERPRETATION_LABQ:
    case VIPS_INTERPRETATION_LABS:
        return BP_VIPS_APPLY(vips_colourspace, image, VIPS_INTERPRETATION_RGB16);
    case VIPS_INTERPRETATION_XYZ:
        *profile = bp_colour_get_linear_profile();
        return BP_VIPS_APPLY(vips_colourspace, image, VIPS_INTERPRETATION_scRGB);
    default:
        *profile = file->type == BP_FILE_RADIANCE ? bp_colour_get_linear_profile() : copy_profile(*image);
        return true;
    }
}

/* libvips scales a grey TIFF of 1, 2 or 4 bits to 255. */
static bool restore_packed_samples(VipsImage **image, const BpTiffLayout *tiff, BpImageHeader *header)
{
    if (!tiff->bit_depth || tiff->bit_depth >= 8 || tiff->photometric > PHOTOMETRIC_MINISBLACK)
        return true;
    header->white_level = (1 << tiff->bit_depth) - 1;
    return BP_VIPS_APPLY(vips_rshift_const1, image, 8 - tiff->bit_depth);
}

/* A TIFF's metadata comes from its tags. libvips reports 1 pixel per millimetre where a format has no resolution.
 */
static void read_metadata(VipsImage *image, const BpImageFile *file, BpMetadata *metadata)
{
    if (file->type == BP_FILE_TIFF)
        return;
    if (image->Xres != 1 || file->type == BP_FILE_PNG) {
        metadata->resolution[0] = image->Xres;
        metadata->resolution[1] = image->Yres;
    }
    metadata->exif = copy_blob(image, VIPS_META_EXIF_NAME, "Exif\0", 6);
    metadata->xmp = copy_blob(image, VIPS_META_XMP_NAME, "", 0);
}

VipsImage *bp_vips_open(const BpImageFile *file, bool is_perceptual, BpImageHeader *header, GError **error)
{
    g_autoptr(VipsImage) image = bp_vips_load(file, error);
    if (!image)
        return nullptr;
    if (file->type == BP_FILE_FITS && !BP_VIPS_APPLY(vips_cast, &image, VIPS_FORMAT_FLOAT)) {
        bp_vips_fail_to_decode(error);
        return nullptr;
    }
    read_metadata(image, file, &header->metadata);
    header->page_count = file->type == BP_FILE_JPEG_2000 ? 1 : vips_image_get_n_pages(image); /* not its levels */

    if (convert_to_grey_or_rgb(&image, file, &header->metadata.profile) &&
        (is_perceptual || restore_packed_samples(&image, &file->tiff, header))) {
        header->shape = get_shape(image, file);
        header->sample = get_file_sample(image);
        VipsBandFormat format = bp_vips_get_format(header->shape.sample);
        if (image->BandFmt == format || BP_VIPS_APPLY(vips_cast, &image, format))
            return g_steal_pointer(&image);
    }
    bp_vips_fail(error, BP_ERROR_INPUT, _("its colours cannot be converted to RGB"));
    return nullptr;
}

bool bp_vips_append_srgb_conversion(VipsImage **pipeline, BpImage *shape, const Babl *space, GError **error)
{
    const Babl *stored_format = bp_colour_get_format(shape, space);
    shape->sample = BP_F32;
    return bp_colour_convert(pipeline, stored_format, shape, nullptr) || bp_vips_fail_to_decode(error);
}

bool bp_vips_decode(BpImage *image, VipsImage *pipeline, GError **error)
{
    g_autoptr(VipsImage) source = pipeline, view = bp_vips_wrap(image);
    return (view && vips_image_write(source, view) == 0) || bp_vips_fail_to_decode(error);
}

#include "io/image-file.h"

#include "engine/backends.h"
#include "engine/error.h"
#include "io/bitfield-bmp.h"
#include "io/sidecars.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <sys/mman.h>

enum { PIPE_CHUNK_BYTES = 64 << 10 };

/* libvips 8.17 rejects a compressed strip of 50 MB or more. */
static constexpr size_t MAX_LIBVIPS_BLOCK_BYTES = 48'000'000;

void bp_image_file_free(BpImageFile *file)
{
    bp_metadata_clear(&file->metadata);
    g_bytes_unref(file->contents);
    g_clear_fd(&file->descriptor, nullptr);
    g_free(file->path);
    g_free(file->name);
    g_free(file);
}

static bool fail_with_errno(GError **error)
{
    return bp_set_error(error, errno == ENOMEM ? BP_ERROR_MEMORY : BP_ERROR_INPUT, g_strerror(errno));
}

static bool check_type(BpFileType type, GError **error)
{
    if (bp_file_type_is_readable(type))
        return true;
    if (type != BP_FILE_UNKNOWN) {
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                    _("only GIMP opens %s files: use Filters > Bipole > Batch there, or export a TIFF"),
                    bp_get_file_type_name(type));
        return false;
    }
    g_autoptr(GString) names = g_string_new(nullptr);
    for (type++; bp_file_type_is_readable(type); type++)
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", bp_get_file_type_name(type));
    g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                _("not a picture in a known format (%s); Filters > Bipole > Batch in GIMP opens more"), names->str);
    return false;
}

/* `bytes` are the file's first `size` bytes. Pass UINT64_MAX if `file_size` is not known yet. */
static bool parse_start(BpImageFile *file, const void *bytes, size_t size, guint64 file_size, GError **error)
{
    if (size == 0)
        return bp_set_error(error, BP_ERROR_INPUT, _("the file is empty"));
    file->type = bp_detect_content_type(bytes, size, file->name);
    file->header = bp_parse_file_header(file->type, bytes, size);
    return check_type(file->type, error) && bp_check_file_header(&file->header, file_size, error);
}

/* Fills `chunk` unless the pipe ends first. Returns the size read, or -1. */
static ssize_t read_chunk(int pipe, char *chunk)
{
    ssize_t size = 0;
    for (ssize_t count; size < PIPE_CHUNK_BYTES && (count = read(pipe, chunk + size, PIPE_CHUNK_BYTES - size));
         size += count)
        if (count < 0)
            return -1;
    return size;
}

/* Decoders seek, so a pipe is copied to a file in memory. Its header is checked first, as it may never end. */
static bool copy_pipe(BpImageFile *file, int pipe, GError **error)
{
    g_autofree char *chunk = g_malloc(PIPE_CHUNK_BYTES);
    ssize_t size = read_chunk(pipe, chunk);
    if (size >= 0 && !parse_start(file, chunk, size, UINT64_MAX, error))
        return false;
    if (size < 0 || (file->descriptor = memfd_create("pipe", MFD_CLOEXEC)) < 0)
        return fail_with_errno(error);
    const size_t limit = bp_backend_open(BP_DEVICE_CPU, nullptr)->get_available_memory();
    for (size_t total = 0; size > 0; size = read_chunk(pipe, chunk)) {
        errno = ENOMEM;
        if ((total += size) > limit || write(file->descriptor, chunk, size) != size)
            return fail_with_errno(error);
    }
    g_free(file->path);
    file->path = g_strdup_printf("/proc/self/fd/%d", file->descriptor);
    return size == 0 || fail_with_errno(error);
}

static bool map_contents(BpImageFile *file, GError **error)
{
    g_autofd int descriptor = open(file->name, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return fail_with_errno(error);
    if (S_ISDIR(status.st_mode))
        return bp_set_error(error, BP_ERROR_INPUT, _("this is a folder; name a picture in it"));
    if (S_ISREG(status.st_mode))
        file->descriptor = g_steal_fd(&descriptor);
    else if (!copy_pipe(file, descriptor, error))
        return false;
    g_autoptr(GMappedFile) mapping = g_mapped_file_new_from_fd(file->descriptor, false, error);
    return mapping && (file->contents = g_mapped_file_get_bytes(mapping));
}

BpImageFile *bp_image_file_open(const char *path, GError **error)
{
    BpImageFile initial = {g_strdup(path), g_strdup(path), -1, bp_detect_file_type(path)};
    g_autoptr(BpImageFile) file = g_memdup2(&initial, sizeof initial);
    if (file->type == BP_FILE_ENVI) {
        file->has_gdal_metadata = true;
        return g_steal_pointer(&file);
    }

    if (!map_contents(file, error))
        return nullptr;
    size_t size;
    const void *bytes = g_bytes_get_data(file->contents, &size);
    if (!parse_start(file, bytes, size, size, error))
        return nullptr;
    if (file->type == BP_FILE_TIFF && bp_read_tiff_tags(file->path, file->contents, &file->tiff, &file->metadata) &&
        file->tiff.is_camera_raw && !check_type(BP_FILE_CAMERA_RAW, error))
        return nullptr;
    file->has_gdal_metadata =
        file->tiff.has_gdal_tags || file->header.has_metadata_box ||
        (bp_file_type_is_geospatial(file->type) && bp_image_file_suits(file, BP_DECODER_GDAL)) ||
        bp_sidecars_exist(path, BP_SIDECAR_GEOREFERENCE | BP_SIDECAR_MASK);
    return g_steal_pointer(&file);
}

/* libvips decodes other layouts wrongly or not at all. */
static bool libvips_decodes_tiff(const BpImageFile *file)
{
    const BpTiffLayout *tiff = &file->tiff;
    if (tiff->is_planar || tiff->is_sparse ||
        (tiff->compression != COMPRESSION_NONE && tiff->block_size > MAX_LIBVIPS_BLOCK_BYTES))
        return false;
    int bits = tiff->bit_depth, colour_count = tiff->channel_count - tiff->has_alpha;
    bool is_unsigned = tiff->sample_format == SAMPLEFORMAT_UINT;
    bool is_packed = is_unsigned && tiff->channel_count == 1 && (bits == 1 || bits == 2 || bits == 4);
    bool is_8_or_16_bit = (bits == 8 || bits == 16) && (is_unsigned || tiff->sample_format == SAMPLEFORMAT_INT);
    bool is_plain = is_8_or_16_bit || (is_unsigned && bits == 32) ||
                    (tiff->sample_format == SAMPLEFORMAT_IEEEFP && (bits == 16 || bits == 32));
    switch (tiff->photometric) {
    case PHOTOMETRIC_MINISBLACK:
        return is_packed || (is_plain && (colour_count == 1 || !tiff->has_alpha));
    case PHOTOMETRIC_MINISWHITE:
        return bp_image_file_is_inverted(file) && (is_packed || (is_8_or_16_bit && tiff->channel_count == 1));
    case PHOTOMETRIC_RGB:
        return is_plain && colour_count == 3;
    case PHOTOMETRIC_PALETTE:
        return is_packed || (bits == 8 && colour_count == 1);
    case PHOTOMETRIC_SEPARATED:
        return tiff->is_cmyk && is_unsigned && is_8_or_16_bit;
    case PHOTOMETRIC_YCBCR:
        return bits == 8 && (tiff->compression == COMPRESSION_JPEG || tiff->compression == COMPRESSION_OJPEG);
    default:
        return true;
    }
}

static bool suits_libvips(const BpImageFile *file)
{
    const BpFileHeader *header = &file->header;
    switch (file->type) {
    case BP_FILE_TIFF: /* libvips reports why libtiff cannot open a file */
        return !file->tiff.channel_count || libvips_decodes_tiff(file);
    case BP_FILE_JPEG_2000: /* it scales other depths, crops at an offset, fails on a palette, and takes any second
                               or fourth channel for alpha */
        return !header->width || header->is_subsampled ||
               ((header->bit_depth == 8 || header->bit_depth == 16) && !header->is_signed && !header->has_offset &&
                !header->has_palette && (header->channel_count == 1 || header->channel_count == 3));
    case BP_FILE_BMP:
        return !bp_bmp_has_bitfields(header);
    case BP_FILE_FITS: /* GDAL clips scaled samples to their stored type, and takes at most three axes */
        return header->is_scaled || header->has_extra_axes;
    case BP_FILE_GIF:
    case BP_FILE_HEIF:
    case BP_FILE_JPEG:
    case BP_FILE_JPEG_XL:
    case BP_FILE_PNG:
    case BP_FILE_RADIANCE:
    case BP_FILE_WEBP:
        return true;
    default:
        return false;
    }
}

static bool suits_gdal(const BpImageFile *file)
{
    switch (file->type) {
    case BP_FILE_TIFF: /* GDAL reduces Lab and LogLuv to 8 bits, and adds alpha to old-style JPEG */
        return !suits_libvips(file) || (file->tiff.channel_count && file->tiff.photometric <= PHOTOMETRIC_YCBCR &&
                                        file->tiff.compression != COMPRESSION_OJPEG);
    case BP_FILE_JPEG_2000:
        return !file->header.is_subsampled;
    case BP_FILE_FITS:
        return !suits_libvips(file);
    default:
        return bp_file_type_is_geospatial(file->type) || file->type == BP_FILE_TGA;
    }
}

bool bp_image_file_suits(const BpImageFile *file, BpDecoderId decoder)
{
    switch (decoder) {
    case BP_DECODER_LIBVIPS:
        return suits_libvips(file);
    case BP_DECODER_GDAL:
        return suits_gdal(file);
    case BP_DECODER_NETPBM:
        return file->type == BP_FILE_NETPBM;
    case BP_DECODER_OPENEXR:
        return file->type == BP_FILE_EXR;
    default:
        return bp_bmp_has_bitfields(&file->header);
    }
}

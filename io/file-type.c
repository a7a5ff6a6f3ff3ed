#include "io/file-type.h"

#include "io/paths.h"

#include <fcntl.h>
#include <glib/gstdio.h>

#define SIGNATURE(type, offset, bytes) {BP_FILE_##type, offset, sizeof bytes - 1, bytes}

/* The first match counts. DICOM leads, since its preamble may hold a TIFF header. */
static const struct {
    BpFileType type;
    size_t offset, size;
    const char *bytes;
} signatures[] = {
    SIGNATURE(DICOM, 128, "DICM"),
    SIGNATURE(ERDAS, 0, "EHFA_HEADER_TAG"),
    SIGNATURE(EXR, 0, "v/1\x01"),
    SIGNATURE(FITS, 0, "SIMPLE  ="),
    SIGNATURE(GIF, 0, "GIF87a"),
    SIGNATURE(GIF, 0, "GIF89a"),
    SIGNATURE(HEIF, 4, "ftypavi"),
    SIGNATURE(HEIF, 4, "ftyphei"),
    SIGNATURE(HEIF, 4, "ftyphev"),
    SIGNATURE(HEIF, 4, "ftypmif1"),
    SIGNATURE(HEIF, 4, "ftypmsf1"),
    SIGNATURE(CAMERA_RAW, 4, "ftypcrx"),
    SIGNATURE(CAMERA_RAW, 0, "II*\0\x10\0\0\0CR"),
    SIGNATURE(JPEG, 0, "\xff\xd8\xff"),
    SIGNATURE(JPEG_2000, 0, "\0\0\0\x0cjP  "),
    SIGNATURE(JPEG_2000, 0, "\xff\x4f\xff\x51"),
    SIGNATURE(JPEG_XL, 0, "\0\0\0\x0cJXL "),
    SIGNATURE(JPEG_XL, 0, "\xff\x0a"),
    SIGNATURE(PNG, 0, "\x89PNG"),
    SIGNATURE(PSD, 0, "8BPS"),
    SIGNATURE(RADIANCE, 0, "#?RADIANCE"),
    SIGNATURE(RADIANCE, 0, "#?RGBE"),
    SIGNATURE(TIFF, 0, "II*\0"),
    SIGNATURE(TIFF, 0, "II+\0"),
    SIGNATURE(TIFF, 0, "MM\0*"),
    SIGNATURE(TIFF, 0, "MM\0+"),
    SIGNATURE(WEBP, 8, "WEBP"),
    SIGNATURE(XCF, 0, "gimp xcf "),
};

static const char *const camera_raw_suffixes[] = {"3fr", "arw", "cr2", "dng", "erf", "iiq", "nef",
                                                  "nrw", "orf", "pef", "raf", "rw2", "srw", nullptr};

/* The signature is followed by a comment, a number or PAM's first keyword. */
static bool is_netpbm(const char *bytes, size_t size)
{
    if (size < 4 || bytes[0] != 'P' || !bytes[1] || !strchr("1234567Ff", bytes[1]))
        return false;
    size_t offset = 2;
    while (offset < size - 1 && g_ascii_isspace(bytes[offset]))
        offset++;
    char first = bytes[offset];
    return first == '#' || (offset > 2 && (bytes[1] == '7' ? g_ascii_isupper(first) : g_ascii_isdigit(first)));
}

/* The header's size at offset 14 is below 256, which rules out text that begins with "BM". */
static bool is_bmp(const char *bytes, size_t size)
{
    return size >= 18 && memcmp(bytes, "BM", 2) == 0 && memcmp(bytes + 15, "\0\0\0", 3) == 0;
}

BpFileType bp_detect_content_type(const void *bytes, size_t size, const char *name)
{
    BpFileType type = is_netpbm(bytes, size) ? BP_FILE_NETPBM : is_bmp(bytes, size) ? BP_FILE_BMP : BP_FILE_UNKNOWN;
    for (size_t i = 0; !type && i < G_N_ELEMENTS(signatures); i++)
        if (size >= signatures[i].offset + signatures[i].size &&
            memcmp((const char *)bytes + signatures[i].offset, signatures[i].bytes, signatures[i].size) == 0)
            type = signatures[i].type;

    if ((!type || type == BP_FILE_TIFF) && bp_path_has_suffix(name, camera_raw_suffixes))
        return BP_FILE_CAMERA_RAW;
    return !type && bp_path_has_suffix(name, (const char *[]){"tga", nullptr}) ? BP_FILE_TGA : type;
}

BpFileType bp_detect_file_type(const char *path)
{
    char start[BP_SIGNATURE_BYTES];
    g_autofd int descriptor = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t size = descriptor < 0 ? -1 : read(descriptor, start, sizeof start);
    BpFileType type = size > 0 ? bp_detect_content_type(start, size, path) : BP_FILE_UNKNOWN;

    /* Raw samples can resemble a short signature. ERDAS shares ENVI's suffix, and has a long one. */
    g_autofree char *envi_header = type == BP_FILE_ERDAS ? nullptr : bp_envi_find_header(path);
    return envi_header ? BP_FILE_ENVI : type;
}

const char *bp_get_file_type_name(BpFileType type)
{
    static const char *const names[BP_FILE_TYPE_COUNT] = {
        [BP_FILE_BMP] = "BMP",
        [BP_FILE_ENVI] = "ENVI",
        [BP_FILE_ERDAS] = "ERDAS Imagine",
        [BP_FILE_EXR] = "OpenEXR",
        [BP_FILE_FITS] = "FITS",
        [BP_FILE_GIF] = "GIF",
        [BP_FILE_HEIF] = "HEIF/AVIF",
        [BP_FILE_JPEG] = "JPEG",
        [BP_FILE_JPEG_2000] = "JPEG 2000",
        [BP_FILE_JPEG_XL] = "JPEG XL",
        [BP_FILE_NETPBM] = "Netpbm",
        [BP_FILE_PNG] = "PNG",
        [BP_FILE_RADIANCE] = "Radiance HDR",
        [BP_FILE_TGA] = "TGA",
        [BP_FILE_TIFF] = "TIFF",
        [BP_FILE_WEBP] = "WebP",
        [BP_FILE_DICOM] = "DICOM",
        [BP_FILE_PSD] = "Photoshop",
        [BP_FILE_XCF] = "XCF",
        [BP_FILE_CAMERA_RAW] = "camera raw",
    };
    return names[type];
}

#include "io/file-header.h"

#include "engine/error.h"
#include "io/bands.h"
#include "io/netpbm.h"

#include <glib/gi18n-lib.h>

typedef struct {
    const uint8_t *bytes;
    guint64 size;
    bool is_little_endian;
} File;

static bool contains_range(File file, guint64 offset, guint64 length)
{
    return offset <= file.size && length <= file.size - offset;
}

static bool has_tag(File file, guint64 offset, const char tag[static 4])
{
    return contains_range(file, offset, 4) && memcmp(file.bytes + offset, tag, 4) == 0;
}

/* Returns 0 beyond the end of the file. */
static guint64 read_integer(File file, guint64 offset, int length)
{
    guint64 number = 0;
    for (int i = 0; i < length && contains_range(file, offset, length); i++)
        number = number << 8 | file.bytes[offset + (file.is_little_endian ? length - 1 - i : i)];
    return number;
}

static BpFileHeader parse_png(File file)
{
    return has_tag(file, 12, "IHDR") ? (BpFileHeader){read_integer(file, 16, 4), read_integer(file, 20, 4)}
                                     : (BpFileHeader){};
}

static BpFileHeader parse_bmp(File file)
{
    enum { UNCOMPRESSED = 0, BITFIELDS = 3, ALPHA_BITFIELDS = 6, INFO_SIZE = 40, INFO_WITH_ALPHA_SIZE = 56 };
    file.is_little_endian = true;
    guint64 info_size = read_integer(file, 14, 4), compression = read_integer(file, 30, 4);
    if (info_size < INFO_SIZE) /* the oldest header, whose sides have 16 bits */
        return (BpFileHeader){};
    gint64 height = (int32_t)read_integer(file, 22, 4);
    BpFileHeader header = {read_integer(file, 18, 4), llabs(height), .bit_depth = (int)read_integer(file, 28, 2)};

    bool has_masks = compression == BITFIELDS || compression == ALPHA_BITFIELDS;
    if (!header.width || !height ||
        !(has_masks ? header.bit_depth == 16 || header.bit_depth == 32
                    : compression == UNCOMPRESSED && header.bit_depth == 16))
        return header;
    bool has_alpha_mask = has_masks && (compression == ALPHA_BITFIELDS || info_size >= INFO_WITH_ALPHA_SIZE);
    for (int c = 0; c < 3 + has_alpha_mask; c++)
        header.bmp.masks[c] = has_masks ? read_integer(file, 54 + 4 * c, 4) : 0x7c00U >> 5 * c;
    for (int axis = 0; axis < 2; axis++)
        header.bmp.pixels_per_metre[axis] = read_integer(file, 38 + 4 * axis, 4);
    header.bmp.pixel_offset = read_integer(file, 10, 4);
    header.bmp.row_size = (header.width * header.bit_depth + 31) / 32 * 4;
    header.bmp.is_top_down = height < 0;
    header.min_file_size = header.bmp.pixel_offset + header.bmp.row_size * header.height;
    return header;
}

/* Huffman coding takes at least one bit for each block of 8x8 pixels. */
static BpFileHeader parse_jpeg(File file)
{
    enum { BASELINE = 0xffc0, PROGRESSIVE = 0xffc2, SCAN = 0xffda };
    guint64 offset = 2;
    for (guint64 marker;
         (marker = read_integer(file, offset, 2)) >= BASELINE && marker != SCAN && marker != 0xffff;) {
        if (marker <= PROGRESSIVE) {
            guint64 height = read_integer(file, offset + 5, 2), width = read_integer(file, offset + 7, 2);
            return (BpFileHeader){width, height, .min_file_size = width * height / (8 * 8) / CHAR_BIT};
        }
        offset += 2 + read_integer(file, offset + 2, 2);
    }
    return (BpFileHeader){};
}

/* The SIZ segment of a JPEG 2000 codestream at `start`. Each tile has a header of its own. */
static BpFileHeader parse_codestream(File file, guint64 start)
{
    enum { TILE_HEADER_BYTES = 14, SIGN_FLAG = 0x80, FULL_SAMPLING = 0x0101 };
    guint64 sides[2], tile_count = 1;
    for (int i = 0; i < 2; i++) {
        guint64 offset = start + 8 + 4 * i, end = read_integer(file, offset, 4);
        sides[i] = end - MIN(read_integer(file, offset + 8, 4), end);
        tile_count *= sides[i] / MAX(read_integer(file, offset + 16, 4), 1);
    }
    BpFileHeader header = {sides[0], sides[1], read_integer(file, start + 40, 2), tile_count * TILE_HEADER_BYTES};
    header.has_offset = read_integer(file, start + 16, 8) != 0;
    for (guint64 channel = 0; channel < header.channel_count; channel++) {
        guint64 offset = start + 42 + 3 * channel, depth = read_integer(file, offset, 1);
        header.bit_depth = MAX(header.bit_depth, (int)depth % SIGN_FLAG + 1);
        header.is_signed |= depth >= SIGN_FLAG;
        header.is_subsampled |= read_integer(file, offset + 1, 2) != FULL_SAMPLING;
    }
    return header;
}

static BpFileHeader parse_jpeg_2000(File file)
{
    if (!has_tag(file, 4, "jP  "))
        return parse_codestream(file, 0);
    BpFileHeader header = {};
    bool has_metadata_box = false, has_palette = false;
    for (guint64 offset = 0, size = 8; size >= 8 && contains_range(file, offset, 8);
         offset += MIN(size, file.size)) {
        bool is_long = read_integer(file, offset, 4) == 1;
        if (has_tag(file, offset + 4, "jp2c") && !header.width)
            header = parse_codestream(file, offset + (is_long ? 16 : 8));
        has_metadata_box |= has_tag(file, offset + 4, "uuid") || has_tag(file, offset + 4, "asoc") ||
                            has_tag(file, offset + 4, "xml ");
        size = is_long ? read_integer(file, offset + 8, 8) : read_integer(file, offset, 4);
        if (has_tag(file, offset + 4, "jp2h") && contains_range(file, offset, size))
            has_palette = memmem(file.bytes + offset, size, "pclr", 4);
    }
    header.has_palette = has_palette;
    header.has_metadata_box = has_metadata_box;
    return header;
}

/* The cards up to the end of the first unit that has data. */
static BpFileHeader parse_fits(File file)
{
    enum { CARD_BYTES = 80, VALUE_OFFSET = 10 };
    double bits = 0, axis_count = 0, scale = 1, zero = 0, blank = NAN;
    for (guint64 offset = 0; contains_range(file, offset, CARD_BYTES); offset += CARD_BYTES) {
        g_autofree char *card = g_strndup((const char *)file.bytes + offset, CARD_BYTES);
        if (g_str_has_prefix(card, "END ") && axis_count > 0)
            break;
        double *field = g_str_has_prefix(card, "BITPIX  =")   ? &bits
                        : g_str_has_prefix(card, "NAXIS   =") ? &axis_count
                        : g_str_has_prefix(card, "BSCALE  =") ? &scale
                        : g_str_has_prefix(card, "BZERO   =") ? &zero
                        : g_str_has_prefix(card, "BLANK   =") ? &blank
                                                              : nullptr;
        if (field) /* Fortran writes an exponent with D */
            *field = g_ascii_strtod(g_strdelimit(card + VALUE_OFFSET, "D", 'E'), nullptr);
    }
    bool is_unsigned = (bits == 16 || bits == 32) && zero == ldexp(1, (int)bits - 1);
    return (BpFileHeader){.is_scaled = scale != 1 || (zero != 0 && !is_unsigned),
                          .has_extra_axes = axis_count > 3,
                          .blank = blank * scale + zero};
}

static BpFileHeader parse_netpbm(File file)
{
    BpNetpbmHeader header;
    bool is_valid = bp_netpbm_parse_header(&header, file.bytes, file.size);
    return (BpFileHeader){header.width, header.height, header.channel_count,
                          is_valid ? bp_netpbm_get_min_size(&header) : 0};
}

/* The first page. A BigTIFF has longer counts and offsets. */
static BpFileHeader parse_tiff(File file)
{
    enum { WIDTH = 256, HEIGHT, CHANNELS = 277, SHORT = 3, LONG8 = 16 };
    file.is_little_endian = *file.bytes == 'I';
    const int word = read_integer(file, 2, 2) == '+' ? 8 : 4, count_length = word == 8 ? 8 : 2;
    guint64 directory = read_integer(file, word, word), count = read_integer(file, directory, count_length);
    BpFileHeader header = {};
    for (guint64 entry = directory + count_length; count-- && contains_range(file, entry, 4);
         entry += 4 + 2 * word) {
        guint64 tag = read_integer(file, entry, 2), type = read_integer(file, entry + 2, 2);
        guint64 *field = tag == WIDTH      ? &header.width
                         : tag == HEIGHT   ? &header.height
                         : tag == CHANNELS ? &header.channel_count
                                           : nullptr;
        if (field && type >= SHORT)
            *field = read_integer(file, entry + 4 + word, type == SHORT ? 2 : type == LONG8 ? word : 4);
    }
    return header;
}

BpFileHeader bp_parse_file_header(BpFileType type, const void *bytes, size_t size)
{
    static BpFileHeader (*const parsers[BP_FILE_TYPE_COUNT])(File) = {
        [BP_FILE_BMP] = parse_bmp,       [BP_FILE_FITS] = parse_fits,
        [BP_FILE_JPEG] = parse_jpeg,     [BP_FILE_JPEG_2000] = parse_jpeg_2000,
        [BP_FILE_NETPBM] = parse_netpbm, [BP_FILE_PNG] = parse_png,
        [BP_FILE_TIFF] = parse_tiff,
    };
    return parsers[type] ? parsers[type]((File){bytes, size}) : (BpFileHeader){};
}

bool bp_check_file_header(const BpFileHeader *header, guint64 file_size, GError **error)
{
    if (!header->width || !header->height)
        return true;
    if (!bp_image_check_size((gint64)MIN(header->width, G_MAXINT64), (gint64)MIN(header->height, G_MAXINT64),
                             error))
        return false;
    if (header->channel_count > BP_MAX_BANDS + 1) /* one may be alpha */
        return bp_reject_band_count((gint64)MIN(header->channel_count, G_MAXINT64), error);
    if (file_size >= header->min_file_size)
        return true;
    g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                _("the file is cut short: %zu bytes cannot hold the %d x %d pixels of its header"),
                (size_t)file_size, (int)header->width, (int)header->height);
    return false;
}

#include "io/netpbm.h"

#include "engine/double-samples.h"
#include "engine/error.h"

#include <glib/gi18n-lib.h>

typedef struct {
    const char *next, *end;
} Scanner;

static void skip_line(Scanner *scanner)
{
    while (scanner->next < scanner->end && *scanner->next != '\n' && *scanner->next != '\r')
        scanner->next++;
}

static void skip_space_and_comments(Scanner *scanner)
{
    while (scanner->next < scanner->end && (*scanner->next == '#' || g_ascii_isspace(*scanner->next)))
        if (*scanner->next++ == '#')
            skip_line(scanner);
}

/* Reads up to `max_digits` digits, and saturates instead of overflowing. */
static bool scan_number(Scanner *scanner, size_t max_digits, guint64 *number)
{
    skip_space_and_comments(scanner);
    size_t digit_count = 0;
    for (*number = 0; digit_count < max_digits && scanner->next < scanner->end && g_ascii_isdigit(*scanner->next);
         digit_count++)
        *number = MIN(*number, G_MAXINT64 / 100) * 10 + g_ascii_digit_value(*scanner->next++);
    return digit_count > 0;
}

static bool scan_field(Scanner *scanner, guint64 *number)
{
    return scan_number(scanner, SIZE_MAX, number);
}

static char *scan_word(Scanner *scanner)
{
    skip_space_and_comments(scanner);
    const char *start = scanner->next;
    while (scanner->next < scanner->end && !g_ascii_isspace(*scanner->next))
        scanner->next++;
    return g_strndup(start, scanner->next - start);
}

static bool is_text(const BpNetpbmHeader *header)
{
    return header->form <= '3';
}

static bool is_bitmap(const BpNetpbmHeader *header)
{
    return header->form == '1' || header->form == '4';
}

static bool is_float(const BpNetpbmHeader *header)
{
    return header->form == 'F' || header->form == 'f';
}

static bool parse_pam_fields(BpNetpbmHeader *header, Scanner *scanner)
{
    for (;;) {
        g_autofree char *key = scan_word(scanner);
        guint64 *field = g_str_equal(key, "WIDTH")    ? &header->width
                         : g_str_equal(key, "HEIGHT") ? &header->height
                         : g_str_equal(key, "DEPTH")  ? &header->channel_count
                         : g_str_equal(key, "MAXVAL") ? &header->max_value
                                                      : nullptr;
        if (g_str_equal(key, "TUPLTYPE")) {
            const char *start = scanner->next;
            skip_line(scanner);
            header->has_alpha |= g_strstr_len(start, scanner->next - start, "_ALPHA") != nullptr;
        } else if (!field || !scan_field(scanner, field)) {
            return g_str_equal(key, "ENDHDR");
        }
    }
}

static bool parse_fields(BpNetpbmHeader *header, Scanner *scanner)
{
    header->channel_count = strchr("36F", header->form) ? 3 : 1;
    header->max_value = 1;
    if (!scan_field(scanner, &header->width) || !scan_field(scanner, &header->height))
        return false;
    if (!is_float(header))
        return is_bitmap(header) || scan_field(scanner, &header->max_value);

    /* Only the scale's sign is applied: its magnitude is a unit. */
    g_autofree char *word = scan_word(scanner);
    double scale = g_ascii_strtod(word, nullptr);
    header->is_little_endian = scale < 0;
    return isnormal(scale);
}

bool bp_netpbm_parse_header(BpNetpbmHeader *header, const void *bytes, size_t size)
{
    const char *text = bytes;
    Scanner scanner = {text + 2, text + size};
    *header = (BpNetpbmHeader){text[1]};
    if (!(header->form == '7' ? parse_pam_fields : parse_fields)(header, &scanner))
        return false;
    if (scanner.next < scanner.end && *scanner.next == '#')
        skip_line(&scanner);
    if (scanner.next == scanner.end || !g_ascii_isspace(*scanner.next))
        return false;
    header->size = ++scanner.next - text;

    /* One whitespace character ends the header. After CR, an LF is not a sample if it would be a byte too many. */
    bool has_crlf = scanner.next < scanner.end && scanner.next[-1] == '\r' && *scanner.next == '\n';
    header->size += has_crlf && size > bp_netpbm_get_min_size(header);
    return header->width && header->height && header->channel_count > header->has_alpha && header->max_value &&
           header->max_value <= UINT16_MAX;
}

static BpSample get_sample_type(const BpNetpbmHeader *header)
{
    return is_float(header) ? BP_F32 : header->max_value > UINT8_MAX ? BP_U16 : BP_U8;
}

BpImage bp_netpbm_get_shape(const BpNetpbmHeader *header)
{
    return (BpImage){(int)header->width, (int)header->height, (int)header->channel_count - header->has_alpha,
                     header->has_alpha, get_sample_type(header)};
}

guint64 bp_netpbm_get_min_size(const BpNetpbmHeader *header)
{
    guint64 sample_size = is_text(header) ? 1 : bp_get_sample_size(get_sample_type(header));
    guint64 row_size =
        header->form == '4' ? (header->width + 7) / 8 : header->width * header->channel_count * sample_size;
    return header->size + row_size * header->height;
}

static bool decode_text(BpImage *image, const BpNetpbmHeader *header, Scanner scanner)
{
    for (size_t i = 0, count = bp_image_get_area(image) * header->channel_count; i < count; i++) {
        guint64 value;
        if (!scan_number(&scanner, is_bitmap(header) ? 1 : SIZE_MAX, &value) || value > header->max_value)
            return false;
        bp_store_double(image->pixels, image->sample, i, (double)(is_bitmap(header) ? !value : value));
    }
    return true;
}

static void decode_bits(BpImage *image, const uint8_t *bits)
{
    uint8_t *sample = image->pixels;
    for (int y = 0; y < image->height; y++, bits += bp_div_up(image->width, 8))
        for (int x = 0; x < image->width; x++)
            *sample++ = !(bits[x / 8] << x % 8 & 0x80);
}

/* PFM stores the bottom row first. */
static void decode_floats(BpImage *image, const uint8_t *rows, bool is_little_endian)
{
    size_t row_size = bp_image_get_row_bytes(image);
    for (int y = image->height - 1; y >= 0; y--, rows += row_size) {
        uint32_t *row = memcpy((char *)image->pixels + y * row_size, rows, row_size);
        for (size_t i = 0; i < row_size / sizeof *row; i++)
            row[i] = is_little_endian ? GUINT32_FROM_LE(row[i]) : GUINT32_FROM_BE(row[i]);
    }
}

static void decode_words(BpImage *image, const uint8_t *bytes)
{
    uint16_t *samples = image->pixels;
    for (size_t i = 0, count = bp_image_get_bytes(image) / sizeof *samples; i < count; i++)
        samples[i] = (uint16_t)(bytes[2 * i] << 8 | bytes[2 * i + 1]);
}

bool bp_netpbm_decode(BpImage *image, const BpNetpbmHeader *header, const void *bytes, size_t size, GError **error)
{
    const void *samples = (const char *)bytes + header->size;
    if (is_text(header)) {
        if (!decode_text(image, header, (Scanner){samples, (const char *)bytes + size})) {
            g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                        _("the file is cut short, or has a sample that is not a number from 0 to %d"),
                        (int)header->max_value);
            return false;
        }
    } else if (is_bitmap(header)) {
        decode_bits(image, samples);
    } else if (is_float(header)) {
        decode_floats(image, samples, header->is_little_endian);
    } else if (image->sample == BP_U16) {
        decode_words(image, samples);
    } else {
        memcpy(image->pixels, samples, bp_image_get_bytes(image));
    }
    return true;
}

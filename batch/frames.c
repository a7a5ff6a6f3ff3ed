#include "batch/frames.h"

#include "engine/error.h"

#include <errno.h>
#include <glib/gi18n-lib.h>

#define TOKEN_SIZE 24

/* Also consumes one whitespace character after the token. Returns "" at the end of the stream. */
static const char *read_token(FILE *stream, char token[TOKEN_SIZE])
{
    int length = 0;
    for (int character; length < TOKEN_SIZE - 1 && (character = getc(stream)) != EOF;) {
        for (bool is_comment = character == '#'; is_comment && character != '\n' && character != EOF;)
            character = getc(stream);
        if (character != EOF && !g_ascii_isspace(character))
            token[length++] = character ? (char)character : '?';
        else if (length > 0)
            break;
    }
    token[length] = '\0';
    return token;
}

/* Returns 0 if the next token is not a number. */
static gint64 read_number(FILE *stream)
{
    char token[TOKEN_SIZE];
    guint64 number = 0;
    g_ascii_string_to_unsigned(read_token(stream, token), 10, 0, G_MAXINT64, &number, nullptr);
    return (gint64)number;
}

enum { WIDTH, HEIGHT, DEPTH, MAXVAL, FIELD_COUNT };

static bool read_named_fields(FILE *stream, gint64 fields[FIELD_COUNT])
{
    static const char *const names[] = {"WIDTH", "HEIGHT", "DEPTH", "MAXVAL"};
    char token[TOKEN_SIZE];
    while (!g_str_equal(read_token(stream, token), "ENDHDR")) {
        int field = 0;
        while (field < FIELD_COUNT && !g_str_equal(token, names[field]))
            field++;
        if (field == FIELD_COUNT && !g_str_equal(token, "TUPLTYPE"))
            return false;
        gint64 number = read_number(stream);
        if (field < FIELD_COUNT)
            fields[field] = number;
    }
    return true;
}

static bool read_header(FILE *stream, const char *magic, gint64 fields[FIELD_COUNT])
{
    if (g_str_equal(magic, "P5") || g_str_equal(magic, "P6")) {
        fields[WIDTH] = read_number(stream);
        fields[HEIGHT] = read_number(stream);
        fields[MAXVAL] = read_number(stream);
        fields[DEPTH] = magic[1] == '5' ? 1 : 3;
    } else if (!g_str_equal(magic, "P7") || !read_named_fields(stream, fields)) {
        return false;
    }
    return fields[DEPTH] >= 1 && fields[DEPTH] <= 4 &&
           (fields[MAXVAL] == UINT8_MAX || fields[MAXVAL] == UINT16_MAX);
}

static void swap_bytes(BpImage *frame)
{
    uint16_t *samples = frame->pixels;
    for (size_t i = 0, count = frame->sample == BP_U16 ? bp_image_get_bytes(frame) / 2 : 0; i < count; i++)
        samples[i] = GUINT16_FROM_BE(samples[i]);
}

static BpImage *set_read_error(FILE *stream, const char *message, GError **error)
{
    if (ferror(stream) || message)
        g_set_error_literal(error, BP_ERROR, BP_ERROR_INPUT, ferror(stream) ? g_strerror(errno) : message);
    return nullptr;
}

BpImage *bp_frame_read(FILE *stream, GError **error)
{
    char magic[TOKEN_SIZE];
    gint64 fields[FIELD_COUNT] = {0};
    if (!*read_token(stream, magic))
        return set_read_error(stream, nullptr, error);
    if (!read_header(stream, magic, fields))
        return set_read_error(
            stream, _("not a raw PPM, PGM or PAM picture of 8 or 16 bits; give FFmpeg -f image2pipe -c:v ppm"),
            error);
    if (!bp_image_check_size(fields[WIDTH], fields[HEIGHT], error))
        return nullptr;
    BpImage shape = {(int)fields[WIDTH], (int)fields[HEIGHT], fields[DEPTH] < 3 ? 1 : 3, fields[DEPTH] % 2 == 0,
                     fields[MAXVAL] == UINT8_MAX ? BP_U8 : BP_U16};
    g_autoptr(BpImage) frame = bp_image_new(&shape, error);
    if (!frame)
        return nullptr;
    if (fread(frame->pixels, bp_image_get_bytes(frame), 1, stream) != 1)
        return set_read_error(stream, _("it is cut short"), error);
    swap_bytes(frame);
    return g_steal_pointer(&frame);
}

bool bp_frame_write(FILE *stream, BpImage *frame, GError **error)
{
    int max_value = frame->sample == BP_U8 ? UINT8_MAX : UINT16_MAX;
    if (frame->has_alpha)
        fprintf(stream, "P7\nWIDTH %d\nHEIGHT %d\nDEPTH %d\nMAXVAL %d\nTUPLTYPE %s_ALPHA\nENDHDR\n", frame->width,
                frame->height, bp_image_get_channel_count(frame), max_value,
                frame->colours == 1 ? "GRAYSCALE" : "RGB");
    else
        fprintf(stream, "P%d\n%d %d\n%d\n", frame->colours == 1 ? 5 : 6, frame->width, frame->height, max_value);
    swap_bytes(frame);
    if (fwrite(frame->pixels, bp_image_get_bytes(frame), 1, stream) == 1 && fflush(stream) == 0)
        return true;
    g_set_error(error, BP_ERROR, BP_ERROR_OUTPUT, _("it cannot be written: %s"), g_strerror(errno));
    return false;
}

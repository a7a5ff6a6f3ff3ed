#include "io/exr/module.h"

#include "engine/error.h"
#include "io/decode-error.h"

#include <glib/gi18n-lib.h>
#include <openexr.h>

typedef struct {
    exr_context_t context;
    exr_storage_t storage;
    exr_attr_box2i_t window;
    const exr_attr_chlist_t *channels;
    int *slots; /* for each of the file's channels, its index in a decoded pixel, or -1 */
    BpImage shape;
} ExrFile;

static void close_file(ExrFile *file)
{
    exr_finish(&file->context);
    g_free(file->slots);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ExrFile, close_file)

static bool check_result(exr_result_t result, GError **error)
{
    return result == EXR_ERR_SUCCESS || bp_fail_to_decode(error, "OpenEXR", exr_get_default_error_message(result));
}

static void ignore_message(exr_const_context_t, exr_result_t, const char *)
{
}

/* The index of the channel named `layer` followed by `letter`, or -1. */
static int find_channel(const ExrFile *file, const char *layer, char letter)
{
    g_autofree char *name = g_strdup_printf("%s%c", layer, letter);
    for (int i = 0; i < file->channels->num_channels; i++)
        if (g_ascii_strcasecmp(file->channels->entries[i].name.str, name) == 0)
            return i;
    return -1;
}

/* Selects the channels `letters` of `layer` and its alpha, if it has all those. */
static bool select_channels(ExrFile *file, const char *layer, const char *letters)
{
    for (const char *letter = letters; *letter; letter++)
        if (find_channel(file, layer, *letter) < 0)
            return false;
    for (; *letters; letters++)
        file->slots[find_channel(file, layer, *letters)] = file->shape.colours++;
    int alpha = find_channel(file, layer, 'A');
    if ((file->shape.has_alpha = alpha >= 0))
        file->slots[alpha] = file->shape.colours;
    return true;
}

/* RGB, else luminance, else the first layer with RGB ("Combined.R"), else every channel. */
static void choose_channels(ExrFile *file)
{
    int count = file->channels->num_channels;
    file->slots = memset(g_new(int, count), -1, count * sizeof(int));
    if (select_channels(file, "", "RGB") || select_channels(file, "", "Y"))
        return;
    for (int i = 0; i < count; i++) {
        const char *name = file->channels->entries[i].name.str, *dot = strrchr(name, '.');
        g_autofree char *layer = dot ? g_strndup(name, dot + 1 - name) : nullptr;
        if (layer && select_channels(file, layer, "RGB"))
            return;
    }
    for (int i = 0; i < count; i++)
        file->slots[i] = file->shape.colours++;
}

static bool open_file(ExrFile *file, const char *path, GError **error)
{
    exr_context_initializer_t options = EXR_DEFAULT_CONTEXT_INITIALIZER;
    options.error_handler_fn = ignore_message;
    if (!check_result(exr_start_read(&file->context, path, &options) ?:
                      exr_get_storage(file->context, 0, &file->storage) ?:
                      exr_get_data_window(file->context, 0, &file->window) ?:
                      exr_get_channels(file->context, 0, &file->channels), error))
        return false;

    bool is_flat = file->storage == EXR_STORAGE_SCANLINE || file->storage == EXR_STORAGE_TILED;
    for (int i = 0; i < file->channels->num_channels; i++)
        is_flat &= file->channels->entries[i].x_sampling == 1 && file->channels->entries[i].y_sampling == 1;
    if (!is_flat)
        return bp_set_error(
            error, BP_ERROR_INPUT,
            _("deep and chroma-subsampled EXR files are not read: use Filters > Bipole > Batch in GIMP"));

    gint64 width = (gint64)file->window.max.x - file->window.min.x + 1;
    gint64 height = (gint64)file->window.max.y - file->window.min.y + 1;
    file->shape = (BpImage){(int)width, (int)height, .sample = BP_F32};
    choose_channels(file);
    return bp_image_check_size(width, height, error);
}

static bool read_header(const char *path, BpImageHeader *header, GError **error)
{
    g_auto(ExrFile) file = {};
    if (!open_file(&file, path, error))
        return false;
    header->shape = file.shape;
    header->sample = BP_FILE_F32;
    header->skipped_channel_count = file.channels->num_channels - bp_image_get_channel_count(&file.shape);
    return check_result(exr_get_count(file.context, &header->page_count), error);
}

/* Decodes a tile or a block of rows to a plane for each channel in `planes`. OpenEXR 3.2 can interleave them
 * itself, but then ignores the order that is asked for if there are four of half precision. */
static exr_result_t decode_chunk(const ExrFile *file, const exr_chunk_info_t *chunk, float *planes)
{
    exr_decode_pipeline_t pipeline = EXR_DECODE_PIPELINE_INITIALIZER;
    exr_result_t result = exr_decoding_initialize(file->context, 0, chunk, &pipeline);
    for (int i = 0; result == EXR_ERR_SUCCESS && i < pipeline.channel_count; i++) {
        exr_coding_channel_info_t *channel = &pipeline.channels[i];
        size_t area = (size_t)chunk->width * chunk->height;
        channel->decode_to_ptr = file->slots[i] < 0 ? nullptr : (uint8_t *)(planes + file->slots[i] * area);
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_pixel_stride = sizeof(float);
        channel->user_line_stride = (int32_t)sizeof(float) * chunk->width;
    }
    result = result ?: exr_decoding_choose_default_routines(file->context, 0, &pipeline);
    result = result ?: exr_decoding_run(file->context, 0, &pipeline);
    exr_decoding_destroy(file->context, &pipeline);
    return result;
}

/* Reads the chunk whose top left pixel is at (`x`, `y`) in `image`. */
static exr_result_t read_chunk(const ExrFile *file, const exr_chunk_info_t *chunk, BpImage *image, int x, int y)
{
    const int channel_count = bp_image_get_channel_count(image);
    g_autofree float *planes = g_try_new0(float, (size_t)chunk->width * chunk->height * channel_count);
    exr_result_t result = planes ? decode_chunk(file, chunk, planes) : EXR_ERR_OUT_OF_MEMORY;
    const float *sample = planes;
    for (int c = 0; result == EXR_ERR_SUCCESS && c < channel_count; c++)
        for (size_t row = y; row < (size_t)y + chunk->height; row++)
            for (int column = x; column < x + chunk->width; column++)
                ((float *)image->pixels)[(row * image->width + column) * channel_count + c] = *sample++;
    return result;
}

static bool decode(BpImage *image, const char *path, GError **error)
{
    g_auto(ExrFile) file = {};
    if (!open_file(&file, path, error))
        return false;
    bool is_tiled = file.storage == EXR_STORAGE_TILED;
    int32_t chunk_width = image->width, chunk_height = 1;
    exr_result_t result = is_tiled ? exr_get_tile_sizes(file.context, 0, 0, 0, &chunk_width, &chunk_height)
                                   : exr_get_scanlines_per_chunk(file.context, 0, &chunk_height);
    for (int y = 0; result == EXR_ERR_SUCCESS && y < image->height; y += chunk_height)
        for (int x = 0; result == EXR_ERR_SUCCESS && x < image->width; x += chunk_width) {
            exr_chunk_info_t chunk;
            result = is_tiled ? exr_read_tile_chunk_info(file.context, 0, x / chunk_width, y / chunk_height, 0, 0,
                                                         &chunk)
                              : exr_read_scanline_chunk_info(file.context, 0, file.window.min.y + y, &chunk);
            result = result ?: read_chunk(&file, &chunk, image, x, y);
        }
    return check_result(result, error);
}

const BpExrModule bp_exr_module = {read_header, decode};

#include "plugin/buffers.h"

#include "engine/double-samples.h"
#include "plugin/formats.h"

#include <stdatomic.h>

/* A copy of `area` between `buffer` and `image`, whose first pixel is at (`x`, `y`) in the buffer. */
typedef struct Transfer Transfer;
struct Transfer {
    GeglBuffer *buffer;
    GeglRectangle area;
    const BpImage *image;
    int x, y;
    BpEncoding encoding;
    void (*copy_block)(const Transfer *transfer, const GeglRectangle *block);

    const Babl *format, *double_format;
    GeglRectangle tiles; /* `area`, aligned to tile boundaries */
    int block_width, block_height, column_count, block_count;
    atomic_int next_block;
};

/* Blocks are runs of whole tiles, so that no two threads wait for the same tile. */
enum { TILES_PER_BLOCK = 8 };

static void copy_blocks(int, int, void *data)
{
    Transfer *transfer = data;

    for (int index; (index = transfer->next_block++) < transfer->block_count;) {
        GeglRectangle block = {transfer->tiles.x + index % transfer->column_count * transfer->block_width,
                               transfer->tiles.y + index / transfer->column_count * transfer->block_height,
                               transfer->block_width, transfer->block_height};
        gegl_rectangle_intersect(&block, &block, &transfer->area);
        transfer->copy_block(transfer, &block);
    }
}

static void copy_in_parallel(Transfer *transfer)
{
    g_object_get(transfer->buffer, "tile-width", &transfer->block_width, "tile-height", &transfer->block_height,
                 NULL);
    gegl_rectangle_align_to_buffer(&transfer->tiles, &transfer->area, transfer->buffer,
                                   GEGL_RECTANGLE_ALIGNMENT_SUPERSET);
    transfer->block_width *= TILES_PER_BLOCK;
    transfer->column_count = bp_div_up(transfer->tiles.width, transfer->block_width);
    transfer->block_count = transfer->column_count * (transfer->tiles.height / transfer->block_height);
    transfer->format = bp_encoding_get_format(&transfer->encoding);
    transfer->double_format =
        bp_encoding_get_double_format(&transfer->encoding, gegl_buffer_get_format(transfer->buffer));
    gegl_parallel_distribute(transfer->block_count, copy_blocks, transfer);
}

static void *get_pixel_address(const Transfer *transfer, int x, int y)
{
    const BpImage *image = transfer->image;
    size_t index = (size_t)(y - transfer->y) * image->width + (x - transfer->x);

    return (char *)image->pixels + index * bp_image_get_channel_count(image) * bp_get_sample_size(image->sample);
}

/* Doubles are cast here, in both directions: babl may convert through another colour model, which changes the last
 * digits. */
static void read_block(const Transfer *transfer, const GeglRectangle *block)
{
    if (!transfer->double_format) {
        gegl_buffer_get(transfer->buffer, block, 1, transfer->format,
                        get_pixel_address(transfer, block->x, block->y), bp_image_get_row_bytes(transfer->image),
                        GEGL_ABYSS_NONE);
        return;
    }
    size_t sample_count = (size_t)block->width * babl_format_get_n_components(transfer->double_format);
    g_autofree double *doubles = g_new(double, sample_count * block->height);
    gegl_buffer_get(transfer->buffer, block, 1, transfer->double_format, doubles, GEGL_AUTO_ROWSTRIDE,
                    GEGL_ABYSS_NONE);
    for (int y = 0; y < block->height; y++) {
        float *row = get_pixel_address(transfer, block->x, block->y + y);
        for (size_t i = 0; i < sample_count; i++)
            row[i] = (float)doubles[y * sample_count + i];
    }
}

static void set_block(const Transfer *transfer, const GeglRectangle *block, const char *pixels, size_t row_size)
{
    if (!transfer->double_format) {
        gegl_buffer_set(transfer->buffer, block, 0, transfer->format, pixels, (int)row_size);
        return;
    }
    size_t sample_count = (size_t)block->width * babl_format_get_n_components(transfer->double_format);
    g_autofree double *doubles = g_new(double, sample_count * block->height);
    for (int y = 0; y < block->height; y++)
        for (size_t i = 0; i < sample_count; i++)
            doubles[y * sample_count + i] = ((const float *)(pixels + y * row_size))[i];
    gegl_buffer_set(transfer->buffer, block, 0, transfer->double_format, doubles, GEGL_AUTO_ROWSTRIDE);
}

static void write_block(const Transfer *transfer, const GeglRectangle *block)
{
    set_block(transfer, block, get_pixel_address(transfer, block->x, block->y),
              bp_image_get_row_bytes(transfer->image));
}

/* Skips all-zero blocks: a blank buffer is already zero, and every written tile costs a transfer to GIMP. */
static void write_block_if_nonzero(const Transfer *transfer, const GeglRectangle *block)
{
    size_t size = bp_image_get_row_bytes(transfer->image) / transfer->image->width * block->width;
    for (int y = block->y; y < block->y + block->height; y++) {
        const char *row = get_pixel_address(transfer, block->x, y);
        if (*row || memcmp(row, row + 1, size - 1) != 0) {
            write_block(transfer, block);
            return;
        }
    }
}

/* babl rescales values when it converts the sample type, so raw values are converted to the buffer's layout
 * here. */
static void write_raw_block(const Transfer *transfer, const GeglRectangle *block)
{
    const BpImage from = *transfer->image;
    BpImage to = transfer->encoding.shape;
    to.width = block->width;
    to.height = block->height;
    g_autofree char *pixels = g_malloc0(bp_image_get_bytes(&to));

    for (int y = 0; y < to.height; y++) {
        const void *source_row = get_pixel_address(transfer, block->x, block->y + y);
        void *row = pixels + y * bp_image_get_row_bytes(&to);

        for (int channel = 0; channel < bp_image_get_channel_count(&to); channel++) {
            bool is_alpha = channel == to.colours;
            int source_channel = is_alpha ? from.colours : bp_min(channel, from.colours - 1);

            for (int x = 0; x < to.width; x++)
                bp_store_double(row, to.sample, x * bp_image_get_channel_count(&to) + channel,
                                is_alpha && !from.has_alpha
                                    ? bp_get_full_scale_double(to.sample)
                                    : bp_load_double(source_row, from.sample,
                                                     x * bp_image_get_channel_count(&from) + source_channel));
        }
    }
    set_block(transfer, block, pixels, bp_image_get_row_bytes(&to));
}

BpImage bp_buffer_get_shape(GeglBuffer *source, const GeglRectangle *area, BpValueKind values)
{
    BpImage shape = bp_encoding_from_format(gegl_buffer_get_format(source), values).shape;
    shape.width = area->width;
    shape.height = area->height;
    return shape;
}

BpImage *bp_buffer_read(GeglBuffer *source, const GeglRectangle *area, BpValueKind values, GError **error)
{
    if (!bp_image_check_size(area->width, area->height, error))
        return nullptr;

    BpEncoding encoding = bp_encoding_from_format(gegl_buffer_get_format(source), values);
    BpImage shape = bp_buffer_get_shape(source, area, values);
    BpImage *image = bp_image_new(&shape, error);
    if (image)
        copy_in_parallel(&(Transfer){source, *area, image, area->x, area->y, encoding, read_block});
    return image;
}

void bp_buffer_write_rows(GeglBuffer *target, int top, const BpImage *rows, BpValueKind values)
{
    BpEncoding encoding = bp_encoding_from_format(gegl_buffer_get_format(target), values);
    encoding.shape = *rows;
    copy_in_parallel(
        &(Transfer){target, {0, top, rows->width, rows->height}, rows, 0, top, encoding, write_block_if_nonzero});
}

bool bp_buffer_write(GeglBuffer *target, const GeglRectangle *area, const BpBufferResult *result, GError **error)
{
    const BpFilter *filter = result->settings->filter;
    const Babl *target_format = gegl_buffer_get_format(target);
    BpResultKind kind = filter->get_result_info(result->settings).kind;
    Transfer transfer = {target, *area, result->image, result->x, result->y};

    if (!bp_format_check_result(target_format, kind, result->image, error))
        return false;
    if (bp_result_is_raw(kind)) {
        transfer.encoding = bp_encoding_from_format(target_format, BP_VALUES_STORED);
        transfer.copy_block = write_raw_block;
    } else {
        transfer.encoding =
            kind == BP_RESULT_LINES
                ? bp_encoding_from_format(target_format, BP_VALUES_PERCEPTUAL)
                : bp_encoding_from_format(result->source_format, filter->get_value_kind(result->settings));
        transfer.encoding.shape = *result->image;
        transfer.copy_block = write_block;
    }
    copy_in_parallel(&transfer);
    return true;
}

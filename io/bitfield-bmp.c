#include "io/bitfield-bmp.h"

/* The mask without its trailing zeros: the channel's maximum. */
static uint32_t get_maximum(uint32_t mask)
{
    return mask ? mask >> __builtin_ctz(mask) : 0;
}

bool bp_bmp_has_bitfields(const BpFileHeader *header)
{
    for (size_t c = 0; c < G_N_ELEMENTS(header->bmp.masks); c++)
        if (header->bmp.masks[c] && (header->bit_depth == 16 || get_maximum(header->bmp.masks[c]) != UINT8_MAX))
            return true;
    return false;
}

void bp_bmp_describe(const BpFileHeader *header, BpImageHeader *description)
{
    BpSample sample = BP_U8;
    for (size_t c = 0; c < G_N_ELEMENTS(header->bmp.masks); c++)
        sample = get_maximum(header->bmp.masks[c]) > UINT8_MAX ? BP_U16 : sample;
    description->shape = (BpImage){(int)header->width, (int)header->height, 3, header->bmp.masks[3] != 0, sample};
    description->sample = (BpFileSample)sample;
    for (int axis = 0; axis < 2 && header->bmp.pixels_per_metre[0] && header->bmp.pixels_per_metre[1]; axis++)
        description->metadata.resolution[axis] = header->bmp.pixels_per_metre[axis] / 1000.;
}

void bp_bmp_decode(BpImage *image, const BpFileHeader *header, const uint8_t *bytes)
{
    const int pixel_size = header->bit_depth / CHAR_BIT, channel_count = bp_image_get_channel_count(image);
    for (int c = 0; c < channel_count; c++) {
        const uint32_t mask = header->bmp.masks[c];
        const double gain = mask ? bp_get_full_scale_double(image->sample) / mask : 0;
        for (size_t y = 0, index = c; y < header->height; y++) {
            size_t row = header->bmp.is_top_down ? y : header->height - 1 - y;
            const uint8_t *pixel = bytes + header->bmp.pixel_offset + row * header->bmp.row_size;
            for (int x = 0; x < image->width; x++, pixel += pixel_size, index += channel_count) {
                uint32_t word = pixel[0] | pixel[1] << 8;
                word |= pixel_size == 4 ? pixel[2] << 16 | (uint32_t)pixel[3] << 24 : 0;
                bp_store_double(image->pixels, image->sample, index, (word & mask) * gain + .5);
            }
        }
    }
}

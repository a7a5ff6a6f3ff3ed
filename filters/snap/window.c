#include "filters/snap/window.h"

#include "filters/common/labels.h"

/* Up to this radius the window is constant, so the model's cached result stays valid. */
#define DEFAULT_RADIUS_PERCENT 10
#define MARGIN_FACTOR 1.5
#define FEATHER_MARGIN 12

BpBox bp_get_selection_window(const BpImage *selection, double radius_percent)
{
    const int width = selection->width, height = selection->height;
    BpBox box = {width, height, 0, 0};
    size_t area = 0;
    for (int y = 0; y < height; y++) {
        const uint8_t *row = (const uint8_t *)selection->pixels + (size_t)y * width;
        int count = 0, left = width, right = 0;
        for (int x = 0; x < width; x++) {
            bool is_selected = row[x] >= BP_SELECTION_THRESHOLD;
            count += is_selected;
            left = bp_min(left, is_selected ? x : width);
            right = bp_max(right, is_selected ? x + 1 : 0);
        }
        if (count)
            box = (BpBox){MIN(box.left, left), MIN(box.top, y), MAX(box.right, right), y + 1};
        area += count;
    }
    if (!area)
        return (BpBox){0, 0, width, height};
    int margin = (int)(MARGIN_FACTOR * fmax(radius_percent, DEFAULT_RADIUS_PERCENT) / 100 * sqrt((double)area)) +
                 FEATHER_MARGIN;
    return (BpBox){MAX(box.left - margin, 0), MAX(box.top - margin, 0), MIN(box.right + margin, width),
                   MIN(box.bottom + margin, height)};
}

static char *get_pixel_address(const BpImage *image, int x, int y)
{
    return (char *)image->pixels + y * bp_image_get_row_bytes(image) +
           x * (bp_image_get_row_bytes(image) / image->width);
}

BpImage *bp_window_crop(const BpImage *image, BpBox window, GError **error)
{
    BpImage shape = *image;
    shape.width = window.right - window.left;
    shape.height = window.bottom - window.top;
    BpImage *cropped = bp_image_new(&shape, error);
    for (int y = 0; cropped && y < cropped->height; y++)
        memcpy(get_pixel_address(cropped, 0, y), get_pixel_address(image, window.left, window.top + y),
               bp_image_get_row_bytes(cropped));
    return cropped;
}

BpImage *bp_window_paste(const BpImage *cropped, BpBox window, const BpImage *prototype, GError **error)
{
    BpImage *image = bp_image_new(prototype, error);
    if (!image)
        return nullptr;
    memset(image->pixels, 0, bp_image_get_bytes(image));
    for (int y = 0; y < cropped->height; y++)
        memcpy(get_pixel_address(image, window.left, window.top + y), get_pixel_address(cropped, 0, y),
               bp_image_get_row_bytes(cropped));
    return image;
}

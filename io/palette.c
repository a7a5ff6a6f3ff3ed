#include "io/palette.h"

#include "engine/error.h"
#include "io/bands.h"

#include <glib/gi18n-lib.h>
#include <png.h>

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(png_image, png_image_free)

bool bp_png_has_palette(const char *path)
{
    g_auto(png_image) png = {.version = PNG_IMAGE_VERSION};
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) && png_image_begin_read_from_file(&png, path) &&
           png.format & PNG_FORMAT_FLAG_COLORMAP;
}

static BpScene *fail(const png_image *png, GError **error)
{
    g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("the file is cut short or damaged (%s)"), png->message);
    return nullptr;
}

BpScene *bp_png_read_indices(const char *path, GError **error)
{
    g_auto(png_image) png = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&png, path))
        return fail(&png, error);
    g_autoptr(BpScene) scene = bp_scene_new((int)png.width, (int)png.height);
    BpBand *band = bp_scene_add_band(scene, "", BP_U8, error);
    if (!band)
        return nullptr;

    uint8_t palette[BP_MAX_CLASSES + 1][4] = {0}, *numbers = band->image.pixels;
    png.format = PNG_FORMAT_RGBA_COLORMAP;
    if (!png_image_finish_read(&png, nullptr, numbers, 0, palette))
        return fail(&png, error);
    for (size_t i = 0, area = bp_image_get_area(&band->image); i < area; i++)
        numbers[i] = palette[numbers[i]][3] ? numbers[i] : 0;
    for (int number = 1; number <= BP_MAX_CLASSES; number++) {
        const uint8_t *colour = palette[number];
        g_autofree char *name = g_strdup_printf("%d", number);
        bp_band_add_class(band, number, name, colour[0] << 16 | colour[1] << 8 | colour[2]);
    }
    bp_band_drop_absent_classes(band);
    bp_bands_set_source_path(scene, path);
    return g_steal_pointer(&scene);
}

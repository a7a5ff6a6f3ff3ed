/* What io/ reads by itself, before and after the libraries that decode pixels. */
#include "filters/common/labels.h"
#include "io/bitfield-bmp.h"
#include "io/geo.h"
#include "io/image-file.h"
#include "io/netpbm.h"
#include "io/palette.h"
#include "io/paths.h"
#include "io/pixel-size.h"
#include "tests/fuzz/harness.h"

#include <png.h>

static void try_sniffing(const char *bytes, size_t size)
{
    const char *path = write_scratch_file("picture", bytes, size);
    g_autofree void *exact = g_memdup2(bytes, size); /* so that ASan sees a read past the end */
    GError *error = NULL;
    BpFileType type = bp_detect_content_type(exact, size, "picture");
    BpFileHeader header = bp_parse_file_header(type, exact, size);
    BpNetpbmHeader netpbm;
    if (succeeded(bp_check_file_header(&header, size, &error), &error) && type == BP_FILE_NETPBM &&
        bp_netpbm_parse_header(&netpbm, exact, size)) {
        BpImage shape = bp_netpbm_get_shape(&netpbm);
        g_autoptr(BpImage) image = bp_image_new(&shape, nullptr);
        succeeded(bp_netpbm_decode(image, &netpbm, exact, size, &error), &error);
    }
    if (bp_bmp_has_bitfields(&header) && bp_check_file_header(&header, size, nullptr)) {
        BpImageHeader description = {};
        bp_bmp_describe(&header, &description);
        g_autoptr(BpImage) image = bp_image_new(&description.shape, nullptr);
        bp_bmp_decode(image, &header, exact);
    }
    g_autoptr(BpImageFile) file = bp_image_file_open(path, &error);
    g_assert(!succeeded(file, &error) || file->type == type);
}

/* A TIFF's image description, from ImageJ or OME. */
static void try_description(const char *bytes, size_t)
{
    double resolution[2];
    bp_find_resolution((double[]){2, 2}, 0, bytes, resolution);
    g_assert(isfinite(resolution[0]) && resolution[0] >= 0 && !resolution[0] == !resolution[1]);
}

/* The count of colours less one, each as RGBA, and a row of pixels. libpng gets a valid file of them. */
static void try_palette(const char *bytes, size_t size)
{
    size_t colours = (uint8_t)*bytes + 1, start = 1 + 4 * colours;
    if (size <= start)
        return;
    const uint8_t *palette = (const uint8_t *)bytes + 1;
    g_autofree uint8_t *indices = g_malloc0(size - start);
    for (size_t i = start; i < size; i++)
        indices[i - start] = (uint8_t)bytes[i] % colours;
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = size - start,
                     .height = 1,
                     .format = PNG_FORMAT_RGBA_COLORMAP,
                     .colormap_entries = colours};
    const char *path = write_scratch_file("labels.png", "", 0);
    png_image_write_to_file(&png, path, false, indices, 0, palette);

    g_assert(bp_png_has_palette(path));
    g_autoptr(BpScene) scene = bp_png_read_indices(path, NULL);
    const BpBand *band = bp_scene_get_band(scene, 0);
    for (size_t i = 0; i < size - start; i++) {
        const uint8_t *colour = palette + 4 * indices[i], number = ((const uint8_t *)band->image.pixels)[i];
        g_assert(number == (colour[3] ? indices[i] : 0));
        g_assert(!number || bp_classes_find_by_number(band->classes, number)->colour ==
                                (uint32_t)(colour[0] << 16 | colour[1] << 8 | colour[2]));
    }
}

static void check_band(const BpBand *band)
{
    g_assert(g_utf8_validate(band->name, -1, NULL) && g_utf8_validate(band->unit ?: "", -1, NULL));
    for (guint i = 0; band->classes && i < band->classes->len; i++)
        g_assert(bp_classes_get(band->classes, i)->colour <= 0xffffff);
}

/* With the notes, names and classes that it holds. */
static void try_envi_header(const char *bytes, size_t size)
{
    static const uint8_t cube[96] = {1, 2, 3, 0, 255, 4, 0, 7};
    write_scratch_file("cube.img", cube, sizeof cube);
    const char *path = write_scratch_file("cube.hdr", bytes, size);
    if (bp_detect_file_type(path) != BP_FILE_ENVI)
        return;
    GError *error = NULL;
    g_autoptr(BpScene) scene = bp_geo_read(path, NULL, &error);
    if (!succeeded(scene, &error))
        return;
    g_assert(bp_scene_get_bytes(scene) <= sizeof cube * sizeof(float));
    for (int i = 0; i < bp_scene_get_band_count(scene); i++)
        check_band(bp_scene_get_band(scene, i));
}

/* From a file's name to those of its side files. */
static void try_name(const char *bytes, G_GNUC_UNUSED size_t size)
{
    g_autofree char *name = g_strdelimit(g_strdup(bytes), "/", '_');
    g_autofree char *path = g_build_filename(get_scratch_path("absent"), name, NULL);
    g_autofree char *stem = bp_path_strip_suffix(path);
    g_assert(g_str_has_prefix(path, stem) && g_str_has_suffix(path, bp_path_get_suffix(path)));
    g_autofree char *data = bp_envi_get_data_path(path), *header = bp_envi_get_header_path(path);
    g_assert(!g_str_equal(data, header));
}

void try_input(const char *bytes, size_t size)
{
    try_named_reader((const Reader[]){{"sniff", try_sniffing},
                                      {"description", try_description},
                                      {"palette", try_palette},
                                      {"envi", try_envi_header},
                                      {"name", try_name},
                                      {NULL}},
                     bytes, size);
}

#include "io/scenes.h"

#include "io/bands.h"
#include "io/decoder.h"
#include "io/palette.h"

#include <glib/gi18n-lib.h>

/* In pixels. Files of one grid differ by rounding, and by up to a pixel if their writers disagree on its origin. */
static constexpr double NEGLIGIBLE_OFFSET = .25;
static constexpr double MAX_OFFSET = 1.5;

static BpScene *read_file(const char *path, BpEncoding *encoding, GError **error)
{
    g_autoptr(BpDecoder) decoder =
        bp_decoder_open(path, (BpDecodeOptions){BP_PALETTE_INDICES, .needs_bands = true}, error);
    BpScene *scene = decoder ? bp_decoder_read_bands(decoder, error) : nullptr;
    if (scene)
        *encoding = decoder->encoding;
    else
        g_prefix_error(error, "%s: ", path);
    return scene;
}

/* The largest distance between the same corner of two scenes, in pixels of the first. */
static double measure_offset(const BpScene *scene, const double *other)
{
    const double *own = scene->georeference.transform;
    double distance = 0;
    for (int corner = 0; corner < 4; corner++) {
        double x = corner % 2 ? scene->width : 0, y = corner / 2 ? scene->height : 0, difference[2];
        for (int axis = 0, i = 0; axis < 2; axis++, i += 3)
            difference[axis] =
                own[i] - other[i] + (own[i + 1] - other[i + 1]) * x + (own[i + 2] - other[i + 2]) * y;
        distance = fmax(distance, hypot(difference[0], difference[1]));
    }
    return distance / hypot(own[1], own[4]);
}

bool bp_scene_check_alignment(BpScene *scene, const BpScene *other, GError **error)
{
    if (!bp_georeference_has_transform(&scene->georeference) ||
        !bp_georeference_has_transform(&other->georeference) || scene->width != other->width ||
        scene->height != other->height)
        return true;
    const char *name = bp_scene_get_band_count(scene) ? bp_scene_get_band(scene, 0)->path : _("the source");
    const char *other_name = bp_scene_get_band(other, 0)->path;
    double offset = measure_offset(scene, other->georeference.transform);
    if (bp_geo_measure_system_shift(&scene->georeference, other->georeference.crs) > MAX_OFFSET) {
        g_set_error(
            error, BP_ERROR, BP_ERROR_INPUT,
            _("%s: its coordinate system differs from that of %s; resample it onto that grid, as gdalwarp does"),
            other_name, name);
        return false;
    }
    if (offset > MAX_OFFSET) {
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                    _("%s: it lies up to %.0f pixels from %s; resample it onto that grid, as gdalwarp does"),
                    other_name, offset, name);
        return false;
    }
    if (offset > NEGLIGIBLE_OFFSET)
        g_ptr_array_add(scene->warnings,
                        g_strdup_printf(_("%s does not lie where %s does; they are matched pixel for pixel"),
                                        other_name, name));
    return true;
}

/* The bands of a stack share only their geometry. */
static bool append_bands(BpScene *scene, BpScene *more, const char *path, GError **error)
{
    if (!bp_scene_check_alignment(scene, more, error))
        return false;
    if (!bp_scene_join(scene, more, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    if (!bp_georeference_is_known(&scene->georeference)) {
        scene->georeference = more->georeference;
        more->georeference.crs = nullptr;
    }
    bp_metadata_merge(&scene->metadata, &more->metadata);
    BpMetadata geometry = bp_metadata_copy_geometry(&scene->metadata);
    bp_metadata_clear(&scene->metadata);
    scene->metadata = geometry;
    return true;
}

BpScene *bp_scene_read_stack(const char *const *paths, int count, BpEncoding *encoding, bool *is_uniform,
                             GError **error)
{
    g_autoptr(BpScene) scene = read_file(paths[0], encoding, error);
    if (!scene)
        return nullptr;
    *is_uniform = true;
    bool shares_nodata = true;
    for (int i = 1; i < count; i++) {
        BpEncoding next;
        g_autoptr(BpScene) more = read_file(paths[i], &next, error);
        if (!more || !append_bands(scene, more, paths[i], error))
            return nullptr;
        *is_uniform &= next.sample == encoding->sample;
        shares_nodata &= bp_is_same_nodata(next.nodata, encoding->nodata);
        encoding->white_level = next.white_level == encoding->white_level ? next.white_level : 0;
        encoding->starts_with_rgb = false;
    }
    if (!*is_uniform)
        *encoding = (BpEncoding){(BpFileSample)bp_bands_get_widest_sample(scene), .nodata = encoding->nodata};
    if (!shares_nodata) /* only NaN can mark the missing pixels of each band */
        *encoding = (BpEncoding){BP_FILE_F32, .nodata = NAN};
    return g_steal_pointer(&scene);
}

BpScene *bp_scene_read(const char *const *paths, int count, GError **error)
{
    return bp_scene_read_stack(paths, count, &(BpEncoding){}, &(bool){}, error);
}

BpScene *bp_scene_read_labels(const char *path, GError **error)
{
    if (!bp_png_has_palette(path))
        return bp_scene_read(&path, 1, error);
    g_autoptr(BpImageFile) file = bp_image_file_open(path, error);
    BpScene *scene = file ? bp_png_read_indices(path, error) : nullptr;
    if (!scene)
        g_prefix_error(error, "%s: ", path);
    return scene;
}

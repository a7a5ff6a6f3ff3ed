#include "engine/scene.h"

#include "engine/error.h"
#include "engine/pool.h"

#include <glib/gi18n-lib.h>

static void band_free(void *data)
{
    BpBand *band = data;
    g_clear_pointer(&band->image.pixels, bp_pool_free);
    g_free(band->name);
    g_free(band->path);
    g_free(band->unit);
    g_strfreev(band->metadata);
    g_clear_pointer(&band->classes, g_array_unref);
    if (band->free_user_data)
        band->free_user_data(band->user_data);
    g_free(band);
}

BpScene *bp_scene_new(int width, int height)
{
    BpScene scene = {width, height, g_ptr_array_new_with_free_func(band_free),
                     .warnings = g_ptr_array_new_with_free_func(g_free)};
    return g_memdup2(&scene, sizeof scene);
}

BpScene *bp_scene_new_like(const BpScene *prototype)
{
    BpScene *scene = bp_scene_new(prototype->width, prototype->height);
    scene->georeference = prototype->georeference;
    scene->georeference.crs = g_strdup(prototype->georeference.crs);
    scene->metadata = bp_metadata_copy_geometry(&prototype->metadata);
    return scene;
}

void bp_scene_free(BpScene *scene)
{
    g_ptr_array_unref(scene->bands);
    g_ptr_array_unref(scene->warnings);
    g_free(scene->georeference.crs);
    bp_metadata_clear(&scene->metadata);
    g_free(scene);
}

static BpImage get_band_shape(const BpScene *scene, BpSample sample)
{
    return (BpImage){scene->width, scene->height, 1, false, sample};
}

static BpBand *append_band(BpScene *scene, const char *name, BpImage image)
{
    BpBand *band = g_memdup2(&(BpBand){image, NAN, g_strdup(name)}, sizeof *band);
    g_ptr_array_add(scene->bands, band);
    return band;
}

BpBand *bp_scene_adopt_band(BpScene *scene, const char *name, BpImage *image)
{
    BpBand *band = append_band(scene, name, *image);
    g_free(image);
    return band;
}

BpBand *bp_scene_add_band(BpScene *scene, const char *name, BpSample sample, GError **error)
{
    BpImage shape = get_band_shape(scene, sample), *image = bp_image_new(&shape, error);
    return image ? bp_scene_adopt_band(scene, name, image) : nullptr;
}

BpBand *bp_scene_add_computed_band(BpScene *scene, const char *name, BpSample sample, BpComputeRows compute,
                                   void *user_data, GDestroyNotify free_user_data)
{
    BpBand *band = append_band(scene, name, get_band_shape(scene, sample));
    band->compute = compute;
    band->user_data = user_data;
    band->free_user_data = free_user_data;
    return band;
}

bool bp_scene_join(BpScene *scene, BpScene *other, GError **error)
{
    if (other->width != scene->width || other->height != scene->height) {
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("“%s” is %dx%d pixels, and “%s” is %dx%d"),
                    bp_scene_get_band(other, 0)->name, other->width, other->height,
                    bp_scene_get_band(scene, 0)->name, scene->width, scene->height);
        return false;
    }
    if (bp_scene_get_band_count(scene) + bp_scene_get_band_count(other) > BP_MAX_BANDS) {
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("There are more bands than the limit of %d"), BP_MAX_BANDS);
        return false;
    }
    scene->is_colour = bp_scene_get_band_count(scene) == 0 && other->is_colour;
    while (bp_scene_get_band_count(other))
        g_ptr_array_add(scene->bands, g_ptr_array_steal_index(other->bands, 0));
    while (other->warnings->len)
        g_ptr_array_add(scene->warnings, g_ptr_array_steal_index(other->warnings, 0));
    return true;
}

size_t bp_scene_get_bytes(const BpScene *scene)
{
    size_t size = 0;
    for (int i = 0; i < bp_scene_get_band_count(scene); i++)
        size += bp_image_get_bytes(&bp_scene_get_band(scene, i)->image);
    return size;
}

/* GIMP's conversion from grey to RGB leaves floats unequal in their last digits. */
static bool are_nearly_equal(const BpImage *a, const BpImage *b)
{
    if (a->sample != BP_F32 || b->sample != BP_F32)
        return a->sample == b->sample && memcmp(a->pixels, b->pixels, bp_image_get_bytes(a)) == 0;

    const float *first = a->pixels, *other = b->pixels;
    for (size_t i = 0; i < bp_image_get_area(a); i++)
        if (fabsf(first[i] - other[i]) > 1e-4f * fabsf(first[i]) || !isnan(first[i]) != !isnan(other[i]))
            return false;
    return true;
}

bool bp_scene_is_grey(const BpScene *scene)
{
    for (int i = 1; i < bp_scene_get_band_count(scene); i++)
        if (!are_nearly_equal(&bp_scene_get_band(scene, 0)->image, &bp_scene_get_band(scene, i)->image))
            return false;
    return true;
}

const void *bp_band_get_rows(const BpBand *band, int top, int row_count, void *scratch, GError **error)
{
    if (band->image.pixels)
        return (const char *)band->image.pixels + top * bp_image_get_row_bytes(&band->image);
    return band->compute(band->user_data, top, row_count, scratch, error) ? scratch : nullptr;
}

static void class_clear(void *class)
{
    g_free(((BpClass *)class)->name);
}

void bp_classes_add(GArray **classes, int number, const char *name, uint32_t colour)
{
    if (!*classes) {
        *classes = g_array_new(false, false, sizeof(BpClass));
        g_array_set_clear_func(*classes, class_clear);
    }
    g_array_append_vals(*classes, &(BpClass){number, g_strdup(name), colour}, 1);
}

GArray *bp_classes_copy(const GArray *classes)
{
    GArray *copy = nullptr;
    for (guint i = 0; classes && i < classes->len; i++) {
        const BpClass *class = &g_array_index(classes, BpClass, i);
        bp_classes_add(&copy, class->number, class->name, class->colour);
    }
    return copy;
}

#include "batch/preview.h"

#include "batch/temp-files.h"
#include "batch/thumbnail.h"
#include "io/bands.h"
#include "io/interleave.h"

#include <glib/gstdio.h>

#define MAX_PREVIEW_SIDE 1200

static const BpFormat jpeg = {"JPEG", {"jpg"}, "Q=85", BP_U8, MAX_PREVIEW_SIDE};

static const char *const suffixes[] = {[BP_PREVIEW_BEFORE] = "-before.jpg", [BP_PREVIEW_AFTER] = "-after.jpg"};

char *bp_preview_get_name(const BpItem *item, BpPreviewSide side)
{
    return g_strconcat(BP_PREVIEW_DIRECTORY "/", item->key, suffixes[side], NULL);
}

static char *get_preview_path(const BpItem *item, BpPreviewSide side)
{
    g_autofree char *name = bp_preview_get_name(item, side);
    return bp_item_get_output_path(item, name);
}

static char *get_temp_path(const BpItem *item, BpPreviewSide side)
{
    g_autofree char *name = g_strconcat(item->key, suffixes[side], NULL);
    return bp_temp_files_get_path(item, name);
}

bool bp_preview_write_image(const BpItem *item, BpPreviewSide side, const BpImage *image, BpResultKind kind,
                            GError **error)
{
    if (!item->batch->options->report)
        return true;
    g_autoptr(BpImage) thumbnail = bp_make_thumbnail(image, kind, MAX_PREVIEW_SIDE, error);
    g_auto(BpTarget) temp_file = {get_temp_path(item, side), &jpeg};
    return thumbnail && bp_write_image(&temp_file, thumbnail, &(BpMetadata){}, error);
}

/* Returns the colours of `map` if it has any, otherwise its first band. */
static BpImage *map_to_image(const BpMap *map, GError **error)
{
    const BpScene *scene = map->scene;
    if (map->kind == BP_MAP_ZONES || map->kind == BP_MAP_COLOURS)
        return bp_zones_to_rgba(bp_scene_get_band(scene, 0), error);
    g_autoptr(GPtrArray) first_band = g_ptr_array_new_from_array(scene->bands->pdata, 1, nullptr, nullptr, nullptr);
    BpScene preview_scene = *scene;
    preview_scene.bands = scene->is_colour ? scene->bands : first_band;
    bool keeps_sample_type = map->kind == BP_MAP_LABELS || scene->is_colour;
    return bp_interleave(&preview_scene, keeps_sample_type ? bp_bands_get_widest_sample(&preview_scene) : BP_F32,
                         error);
}

bool bp_preview_write_map(const BpItem *item, BpPreviewSide side, const BpMap *map, GError **error)
{
    if (!item->batch->options->report)
        return true;
    g_autoptr(BpImage) image = map_to_image(map, error);
    BpResultKind kind = map->kind == BP_MAP_LABELS ? BP_RESULT_LABELS : BP_RESULT_DATA;
    return image && bp_preview_write_image(item, side, image, image->has_alpha ? BP_RESULT_IMAGE : kind, error);
}

bool bp_previews_are_up_to_date(const BpItem *item)
{
    g_autofree char *before = get_preview_path(item, BP_PREVIEW_BEFORE),
                    *after = get_preview_path(item, BP_PREVIEW_AFTER);
    return !item->batch->options->report ||
           (g_file_test(before, G_FILE_TEST_EXISTS) && g_file_test(after, G_FILE_TEST_EXISTS));
}

void bp_previews_remove(const BpItem *item)
{
    for (BpPreviewSide side = BP_PREVIEW_BEFORE; side <= BP_PREVIEW_AFTER; side++) {
        g_autofree char *path = get_preview_path(item, side);
        g_unlink(path);
    }
}

bool bp_previews_commit(const BpItem *item, GError **error)
{
    for (BpPreviewSide side = BP_PREVIEW_BEFORE; side <= BP_PREVIEW_AFTER && item->batch->options->report; side++) {
        g_autofree char *temp_file = get_temp_path(item, side), *path = get_preview_path(item, side);
        if (!bp_temp_file_rename(temp_file, path, error))
            return false;
    }
    return true;
}

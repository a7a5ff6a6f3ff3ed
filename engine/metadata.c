#include "engine/metadata.h"

static GBytes *ref_bytes(GBytes *bytes)
{
    return bytes ? g_bytes_ref(bytes) : nullptr;
}

BpMetadata bp_metadata_copy_geometry(const BpMetadata *source)
{
    return (BpMetadata){
        .resolution = {source->resolution[0], source->resolution[1]},
        .control_points = source->control_points ? g_array_ref(source->control_points) : nullptr,
        .control_crs = g_strdup(source->control_crs),
        .rpc = g_strdupv(source->rpc),
    };
}

BpMetadata bp_metadata_copy(const BpMetadata *source)
{
    BpMetadata copy = bp_metadata_copy_geometry(source);
    copy.items = g_strdupv(source->items);
    copy.profile = ref_bytes(source->profile);
    copy.exif = ref_bytes(source->exif);
    copy.xmp = ref_bytes(source->xmp);
    return copy;
}

void bp_metadata_merge(BpMetadata *metadata, BpMetadata *other)
{
    if (!metadata->resolution[0])
        memcpy(metadata->resolution, other->resolution, sizeof other->resolution);
    if (!metadata->control_points) {
        metadata->control_points = g_steal_pointer(&other->control_points);
        metadata->control_crs = g_steal_pointer(&other->control_crs);
    }
    metadata->rpc = metadata->rpc ?: g_steal_pointer(&other->rpc);
    metadata->items = metadata->items ?: g_steal_pointer(&other->items);
    metadata->profile = metadata->profile ?: g_steal_pointer(&other->profile);
    metadata->exif = metadata->exif ?: g_steal_pointer(&other->exif);
    metadata->xmp = metadata->xmp ?: g_steal_pointer(&other->xmp);
}

void bp_metadata_clear(BpMetadata *metadata)
{
    g_clear_pointer(&metadata->control_points, g_array_unref);
    g_free(metadata->control_crs);
    g_strfreev(metadata->rpc);
    g_strfreev(metadata->items);
    g_bytes_unref(metadata->profile);
    g_bytes_unref(metadata->exif);
    g_bytes_unref(metadata->xmp);
    *metadata = (BpMetadata){};
}

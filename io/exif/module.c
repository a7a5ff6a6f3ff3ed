#include "io/exif/module.h"

#include <gexiv2/gexiv2.h>

/* An allowlist, since the other tags of Exif.Image describe the file's layout. Exif.GPSInfo, Exif.Thumbnail and the
 * makers' notes, which hold previews and locations too, match nothing. */
static constexpr char KEPT_EXIF_TAGS[] =
    "^Exif\\.(Image\\.(Artist|Copyright|DateTime|DocumentName|ImageDescription|Make|Model|Rating.*|Software|XP.*)$"
    "|Iop\\.Interoperability|Photo\\.(?!0x|InteroperabilityTag|MakerNote|Pixel.Dimension|Subject(Area|Location)))";

/* Drone makers and editors each have a namespace for the location, so these match in any. */
static constexpr char DROPPED_XMP_TAGS[] =
    "GPS|Latitude|Longt?itude|Altitude|Location|Geo(tag|name|loc)|[.:/](City|State|Country|Province|Lat|Lon|Lng)\\b"
    "|CiAdr|dc\\.coverage|CountryCode|CountryName|ProvinceState|WorldRegion|Thumbnail|Preview|MakerNote|"
    "Orientation|HasExtendedXMP"
    "|^Xmp\\.(GImage|GDepth|GCamera|G?Container|hdrgm|crs|darktable)\\."
    "|^Xmp\\.(tiff\\.(Image(Width|Length)|BitsPerSample|Compression|.*Resolution.*)|exif\\.Pixel.Dimension)";

/* ImageJ, OME and tifffile describe the pages of the source there. */
static constexpr char LAYOUT_DESCRIPTIONS[] = "^(ImageJ=|<\\?xml|<OME|\\{)";

typedef GExiv2Metadata Tags;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tags, g_object_unref)

/* Exiv2's XMP toolkit is not thread-safe. */
static GMutex exiv2_mutex;

[[gnu::constructor]] static void start_gexiv2(void)
{
    gexiv2_initialize();
    gexiv2_log_set_level(GEXIV2_LOG_LEVEL_MUTE);
}

static Tags *parse_tags(GBytes *bytes, GError **error)
{
    g_autoptr(Tags) tags = gexiv2_metadata_new();
    return gexiv2_metadata_open_buf(tags, g_bytes_get_data(bytes, nullptr), (glong)g_bytes_get_size(bytes), error)
               ? g_steal_pointer(&tags)
               : nullptr;
}

static GBytes *filter_xmp(GBytes *xmp, GError **error)
{
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&exiv2_mutex);
    g_autoptr(Tags) tags = parse_tags(xmp, error);
    if (!tags)
        return nullptr;
    g_autoptr(GRegex) dropped = g_regex_new(DROPPED_XMP_TAGS, G_REGEX_CASELESS | G_REGEX_RAW, 0, nullptr);
    g_auto(GStrv) keys = gexiv2_metadata_get_xmp_tags(tags);
    g_autoptr(GError) failure = nullptr;
    for (char **key = keys; *key && !failure; key++)
        if (g_regex_match(dropped, *key, 0, nullptr))
            gexiv2_metadata_try_clear_tag(tags, *key, &failure);
    if (failure) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return nullptr;
    }
    char *packet = gexiv2_metadata_try_generate_xmp_packet(tags, GEXIV2_USE_COMPACT_FORMAT, 0, error);
    return packet ? g_bytes_new_take(packet, strlen(packet)) : nullptr;
}

static bool embed_exif(GBytes *exif, const char *path, GError **error)
{
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&exiv2_mutex);
    g_autoptr(Tags) source = parse_tags(exif, error), target = gexiv2_metadata_new();
    g_autofree char *absolute_path =
        g_canonicalize_filename(path, nullptr); /* Exiv2 would open "http://a" as a URL */
    if (!source || !gexiv2_metadata_open_path(target, absolute_path, error))
        return false;

    g_autoptr(GRegex) kept = g_regex_new(KEPT_EXIF_TAGS, G_REGEX_RAW, 0, nullptr);
    g_auto(GStrv) keys = gexiv2_metadata_get_exif_tags(source);
    bool has_changed = false;
    for (char **key = keys; *key; key++) {
        g_autofree char *value = g_regex_match(kept, *key, 0, nullptr)
                                     ? gexiv2_metadata_try_get_tag_string(source, *key, nullptr)
                                     : nullptr;
        if (value && !g_regex_match_simple(LAYOUT_DESCRIPTIONS, value, G_REGEX_RAW, 0))
            has_changed |= gexiv2_metadata_try_set_tag_string(target, *key, value, nullptr);
    }
    return !has_changed || gexiv2_metadata_save_file(target, absolute_path, error);
}

const BpExifModule bp_exif_module = {filter_xmp, embed_exif};

#include "io/sidecars.h"

#include "io/paths.h"

#include <fcntl.h>
#include <glib/gstdio.h>

typedef struct {
    const char *ending;
    BpSidecarKinds kind;
    const char *signature; /* the file's first bytes, where unrelated programs use the same ending */
} SidecarRule;

#define ERDAS_SIGNATURE "EHFA_HEADER_TAG"

/* Appended to the image's full name. */
static const SidecarRule name_rules[] = {
    {".aux.xml", BP_SIDECAR_METADATA}, {".aux", BP_SIDECAR_METADATA, ERDAS_SIGNATURE},
    {".msk", BP_SIDECAR_MASK},         {".msk.ovr", BP_SIDECAR_OVERVIEWS},
    {".ovr", BP_SIDECAR_OVERVIEWS},
};

/* Appended to the image's name without its suffix. */
static const SidecarRule stem_rules[] = {
    {".wld", BP_SIDECAR_TRANSFORM},  {".tab", BP_SIDECAR_TRANSFORM, "!table"},
    {".prj", BP_SIDECAR_PROJECTION}, {".aux", BP_SIDECAR_METADATA, ERDAS_SIGNATURE},
    {".rpb", BP_SIDECAR_RPC},        {".rpc", BP_SIDECAR_RPC},
    {"_rpc.txt", BP_SIDECAR_RPC},
};

/* Data sets that Bipole does not read, and that have sidecars named after their stem. */
static const char *const foreign_suffixes[] = {"shp", "asc", "flt", "xyz", "las",  "laz", "dxf", "dwg", "ecw",
                                               "sid", "ntf", "vrt", "grd", "sdat", "pdf", "svg", "xcf", nullptr};

static char *(*const case_converters[])(const char *, gssize) = {g_ascii_strdown, g_ascii_strup};

static bool has_signature(const char *path, const char *signature)
{
    char start[sizeof ERDAS_SIGNATURE] = "";
    g_autofd int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    return descriptor >= 0 && read(descriptor, start, sizeof start - 1) > 0 &&
           g_ascii_strncasecmp(start, signature, strlen(signature)) == 0;
}

/* Adds `prefix` with the rule's ending in lower and in upper case, where such a file exists. */
static void add_matches(GPtrArray *sidecars, const char *prefix, const SidecarRule *rule, BpSidecarKinds kinds)
{
    for (size_t i = 0; (rule->kind & kinds) && i < G_N_ELEMENTS(case_converters); i++) {
        g_autofree char *ending = case_converters[i](rule->ending, -1);
        g_autofree char *path = g_strconcat(prefix, ending, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && (!rule->signature || has_signature(path, rule->signature)))
            g_ptr_array_add(sidecars, g_steal_pointer(&path));
    }
}

static void add_name_sidecars(GPtrArray *sidecars, const char *image_path, BpSidecarKinds kinds)
{
    for (size_t i = 0; i < G_N_ELEMENTS(name_rules); i++)
        add_matches(sidecars, image_path, &name_rules[i], kinds);
}

/* GDAL derives two world file suffixes from the image's: tif gives tfw and tifw. */
static void add_world_files(GPtrArray *sidecars, const char *stem, const char *suffix, BpSidecarKinds kinds)
{
    size_t length = strlen(suffix);
    if (length < 2)
        return;
    bool is_jpeg_2000 = g_ascii_strcasecmp(suffix, "jp2") == 0;
    char short_ending[] = {'.', suffix[0], suffix[length - 1], 'w', '\0'};
    g_autofree char *long_ending = g_strconcat(".", suffix, "w", NULL);
    add_matches(sidecars, stem, &(SidecarRule){short_ending, BP_SIDECAR_TRANSFORM}, kinds);
    if (length > 2)
        add_matches(sidecars, stem, &(SidecarRule){long_ending, BP_SIDECAR_TRANSFORM}, kinds);
    if (is_jpeg_2000 || g_ascii_strcasecmp(suffix, "jpeg") == 0)
        add_matches(sidecars, stem, &(SidecarRule){".jpw", BP_SIDECAR_TRANSFORM}, kinds);
}

static void add_stem_sidecars(GPtrArray *sidecars, const char *image_path, BpSidecarKinds kinds)
{
    g_autofree char *stem = bp_path_strip_suffix(image_path);
    add_world_files(sidecars, stem, bp_path_get_suffix(image_path), kinds);
    for (size_t i = 0; i < G_N_ELEMENTS(stem_rules); i++)
        add_matches(sidecars, stem, &stem_rules[i], kinds);
}

static GPtrArray *create_path_list(void)
{
    return g_ptr_array_new_null_terminated(1, g_free, true);
}

static void add_sidecars(GPtrArray *sidecars, const char *image_path, BpSidecarKinds kinds)
{
    add_name_sidecars(sidecars, image_path, kinds);
    add_stem_sidecars(sidecars, image_path, kinds);
}

GStrv bp_sidecars_find(const char *image_path, BpSidecarKinds kinds)
{
    GPtrArray *sidecars = create_path_list();
    add_sidecars(sidecars, image_path, kinds);
    return (GStrv)g_ptr_array_free(sidecars, false);
}

bool bp_sidecars_exist(const char *image_path, BpSidecarKinds kinds)
{
    g_auto(GStrv) sidecars = bp_sidecars_find(image_path, kinds);
    return sidecars[0] != nullptr;
}

static void exclude_sidecars_of(GPtrArray *sidecars, const char *other_path)
{
    g_auto(GStrv) shared = bp_sidecars_find(other_path, BP_SIDECAR_ANY);
    for (guint i = sidecars->len; i-- > 0;)
        if (g_strv_contains((const char *const *)shared, sidecars->pdata[i]))
            g_ptr_array_remove_index(sidecars, i);
}

/* Removes from `sidecars` those that also belong to a file with the stem of `image_path` and one of `suffixes`. */
static void exclude_shared(GPtrArray *sidecars, const char *image_path, const char *const *suffixes)
{
    g_autofree char *stem = bp_path_strip_suffix(image_path);
    for (; *suffixes && sidecars->len > 0; suffixes++)
        for (size_t i = 0; i < G_N_ELEMENTS(case_converters); i++) {
            g_autofree char *suffix = case_converters[i](*suffixes, -1);
            g_autofree char *sibling = g_strconcat(stem, *suffix ? "." : "", suffix, NULL);
            if (!g_str_equal(sibling, image_path) && g_file_test(sibling, G_FILE_TEST_IS_REGULAR))
                exclude_sidecars_of(sidecars, sibling);
        }
}

GStrv bp_sidecars_find_stale(const char *image_path)
{
    GPtrArray *sidecars = create_path_list();
    if (bp_path_has_image_suffix(image_path)) {
        /* A .prj file without its image describes nothing, and other programs use that suffix for projects. */
        bool image_exists = g_file_test(image_path, G_FILE_TEST_EXISTS);
        add_stem_sidecars(sidecars, image_path, BP_SIDECAR_ANY & ~(image_exists ? 0 : BP_SIDECAR_PROJECTION));
        exclude_shared(sidecars, image_path, bp_image_suffixes);
        exclude_shared(sidecars, image_path, bp_envi_data_suffixes);
        exclude_shared(sidecars, image_path, foreign_suffixes);
    }
    add_name_sidecars(sidecars, image_path, BP_SIDECAR_ANY);
    return (GStrv)g_ptr_array_free(sidecars, false);
}

GStrv bp_list_image_files(const char *path)
{
    char *header = bp_envi_find_header(path);
    char *data = (header ? bp_envi_find_data(path, nullptr) : nullptr) ?: g_strdup(path);
    GPtrArray *files = create_path_list();
    g_ptr_array_add(files, data);
    if (header)
        g_ptr_array_add(files, header);
    add_sidecars(files, data, BP_SIDECAR_ANY);
    return (GStrv)g_ptr_array_free(files, false);
}

#include "batch/manifest.h"

#include "io/sidecars.h"

#include <glib/gstdio.h>

#define MANIFEST_TYPE "(ayayayayaayaayaayaayaayaayaayaaydddad)"
#define MANIFEST_FORMAT "(^ay^ay^ay^ay^aay^aay^aay^aay^aay^aay^aay^aayddd@ad)"
#define DOUBLES_PER_COUNTS (sizeof(BpBoundaryCounts) / sizeof(double))

enum { FILES, TITLES, SIGNATURES, OUTPUT_FILES, DEPENDENCIES, WARNINGS, MESSAGES, TABLES, LIST_COUNT };

static GPtrArray *wrap_strv(GStrv strings)
{
    return g_ptr_array_new_take_null_terminated((void **)strings, g_free);
}

static BpManifest *deserialize_manifest(GBytes *bytes)
{
    g_autoptr(GVariant) variant =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(MANIFEST_TYPE), bytes, false));
    g_autoptr(GVariant) counts = nullptr;
    GStrv lists[LIST_COUNT];
    BpManifest *manifest = g_new0(BpManifest, 1);
    double *times = manifest->milliseconds;
    g_variant_get(variant, MANIFEST_FORMAT, &manifest->cache_key, &manifest->summary, &manifest->device_name,
                  &manifest->ground_truth_digest, &lists[FILES], &lists[TITLES], &lists[SIGNATURES],
                  &lists[OUTPUT_FILES], &lists[DEPENDENCIES], &lists[WARNINGS], &lists[MESSAGES], &lists[TABLES],
                  &times[0], &times[1], &times[2], &counts);
    manifest->files = wrap_strv(lists[FILES]);
    manifest->titles = wrap_strv(lists[TITLES]);
    manifest->signatures = wrap_strv(lists[SIGNATURES]);
    manifest->output_files = wrap_strv(lists[OUTPUT_FILES]);
    manifest->dependencies = wrap_strv(lists[DEPENDENCIES]);
    manifest->warnings = wrap_strv(lists[WARNINGS]);
    manifest->messages = wrap_strv(lists[MESSAGES]);
    manifest->tables = wrap_strv(lists[TABLES]);

    size_t count;
    const double *values = g_variant_get_fixed_array(counts, &count, sizeof *values);
    manifest->counts = g_array_new(false, false, sizeof(BpBoundaryCounts));
    if (count == BP_THRESHOLD_COUNT * DOUBLES_PER_COUNTS)
        g_array_append_vals(manifest->counts, values, BP_THRESHOLD_COUNT);
    return manifest;
}

BpManifest *bp_manifest_new(void)
{
    g_autoptr(GBytes) empty = g_bytes_new_static("", 0);
    return deserialize_manifest(empty);
}

void bp_manifest_free(BpManifest *manifest)
{
    GPtrArray *lists[] = {manifest->files,        manifest->titles,   manifest->signatures, manifest->output_files,
                          manifest->dependencies, manifest->warnings, manifest->messages,   manifest->tables};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    g_array_unref(manifest->counts);
    g_free(manifest->cache_key);
    g_free(manifest->summary);
    g_free(manifest->device_name);
    g_free(manifest->ground_truth_digest);
    g_free(manifest);
}

BpManifest *bp_manifest_load(const char *path)
{
    char *contents;
    size_t size;
    if (!g_file_get_contents(path, &contents, &size, nullptr))
        return bp_manifest_new();
    g_autoptr(GBytes) bytes = g_bytes_new_take(contents, size);
    g_autoptr(BpManifest) manifest = deserialize_manifest(bytes);
    bool is_valid =
        manifest->titles->len == manifest->files->len && manifest->signatures->len >= manifest->files->len;
    return is_valid ? g_steal_pointer(&manifest) : bp_manifest_new();
}

bool bp_manifest_save(const BpManifest *manifest, const char *path, GError **error)
{
    const double *times = manifest->milliseconds;
    GVariant *counts = g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, manifest->counts->data,
                                                 manifest->counts->len * DOUBLES_PER_COUNTS, sizeof(double));
    g_autoptr(GVariant) variant = g_variant_ref_sink(g_variant_new(
        MANIFEST_FORMAT, manifest->cache_key, manifest->summary, manifest->device_name,
        manifest->ground_truth_digest, manifest->files->pdata, manifest->titles->pdata, manifest->signatures->pdata,
        manifest->output_files->pdata, manifest->dependencies->pdata, manifest->warnings->pdata,
        manifest->messages->pdata, manifest->tables->pdata, times[0], times[1], times[2], counts));
    return g_file_set_contents_full(path, g_variant_get_data(variant), (gssize)g_variant_get_size(variant),
                                    G_FILE_SET_CONTENTS_NONE, 0666, error);
}

void bp_digest_text(GChecksum *digest, const char *text)
{
    g_checksum_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

void bp_digest_file(GChecksum *digest, const char *path)
{
    g_auto(GStrv) files = bp_list_image_files(path);
    for (char **file = files; *file; file++) {
        struct stat status = {0};
        stat(*file, &status);
        /* The ctime distinguishes a replaced file that has the same size and mtime. */
        const int64_t fields[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                                  status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
        g_autofree char *name = g_path_get_basename(*file);
        bp_digest_text(digest, name);
        g_checksum_update(digest, (const guchar *)fields, sizeof fields);
    }
}

#include "batch/stacking.h"

#include "io/paths.h"

#include <glib/gi18n-lib.h>

/* B4, band_8a, ch02, 865nm or a spectral range's name, as a word of a file's stem. */
#define BAND_PATTERN                                                                           \
    "(?<![a-z0-9])((b|ch|channel)[-_ ]?[0-9]+a?|[0-9]+[-_ ]?nm|coastal|blue|green|yellow|red|" \
    "(red[-_]?edge|nir|swir|lwir|tir)[0-9]*)(?![a-z0-9])|band[-_ ]?[0-9]+a?"

/* The path without its suffix and without the band's name, or NULL if its stem names no band. */
static char *get_scene_name(const GRegex *band_regex, const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path), *stem = bp_path_get_stem(path);
    g_autofree char *remainder = g_regex_replace_literal(band_regex, stem, -1, 0, "", 0, nullptr);
    return g_str_equal(remainder, stem) ? nullptr : g_strconcat(directory, "/", remainder, NULL);
}

static bool differ_only_in_band_name(char *const *paths)
{
    g_autoptr(GRegex) band_regex = g_regex_new(BAND_PATTERN, G_REGEX_CASELESS | G_REGEX_RAW, 0, nullptr);
    g_autofree char *first = get_scene_name(band_regex, paths[0]);
    for (char *const *path = paths + 1; first && *path; path++) {
        g_autofree char *scene_name = get_scene_name(band_regex, *path);
        if (g_strcmp0(scene_name, first) != 0)
            return false;
    }
    return first != nullptr;
}

/* Labels, such as training samples, are drawn on one scene. */
static bool has_labels(const BpSettings *settings)
{
    for (const BpParam *const *param = settings->filter->params; *param; param++)
        if ((*param)->type == BP_PARAM_LABELS && bp_settings_is_set(settings, *param))
            return true;
    return false;
}

bool bp_check_implied_stack(const BpBatchOptions *options, char *const *paths, GPtrArray *warnings, GError **error)
{
    if (!options->stack_is_implied || !options->output_is_directory || !paths[1])
        return true;
    guint file_count = g_strv_length((char **)paths);
    if (!has_labels(options->chain.steps) && !differ_only_in_band_name(paths)) {
        g_set_error(error, BP_ERROR, BP_ERROR_SETTING,
                    _("give --stack if the %u input files are the bands of one scene, or --no-stack for one result "
                      "per file"),
                    file_count);
        return false;
    }
    g_ptr_array_add(warnings, g_strdup_printf(_("the %u input files are read as the bands of one scene; --no-stack "
                                                "gives one result per file"),
                                              file_count));
    return true;
}

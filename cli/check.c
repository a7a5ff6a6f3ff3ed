#include "cli/check.h"

#include "cli/messages.h"
#include "engine/device.h"
#include "io/formats.h"
#include "io/geo.h"
#include "io/modules.h"
#include "plugin/call.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <gmodule.h>

#define OPERATIONS_MODULE "bipole-operations.so"

/* A package is linked into the system directories, and any other build into the user's. */
#ifndef BP_SYSTEM_PLUG_INS
#define BP_SYSTEM_PLUG_INS nullptr
#define BP_SYSTEM_OPERATIONS nullptr
#endif

G_GNUC_PRINTF(2, 3) static void print_status(const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *status = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    bp_print_line("%s%*s%s", label, (int)MAX(12 - g_utf8_strlen(label, -1), 1), "", status);
}

static void print_advice(const char *advice)
{
    print_status("", "%s", advice);
}

static void check_cufft(void)
{
    g_autofree char *library = g_strdup_printf("libcufft.so.%d", BP_CUDA_SERIES - 1);
    if (g_module_open(library, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL)) {
        print_status("cuFFT", "%s", _("found"));
        return;
    }
    print_status("cuFFT", "%s", _("not on the library path; without it the GPU convolves directly"));
    print_advice(_("Install cuFFT from the CUDA toolkit, or add its folder to LD_LIBRARY_PATH."));
}

static void check_devices(void)
{
    g_autoptr(GError) error = nullptr;
    print_status(_("CPU"), "%s", bp_device_describe(BP_DEVICE_CPU, nullptr));
    const char *gpu = bp_device_describe(BP_DEVICE_CUDA, &error);
    if (gpu) {
        print_status(_("GPU"), "%s", gpu);
        check_cufft();
        return;
    }

    print_status(_("GPU"), _("not in use: %s"), error->message);
    if (g_getenv("CUDA_VISIBLE_DEVICES"))
        print_advice(_("CUDA_VISIBLE_DEVICES is set, and may hide the card."));
    if (g_error_matches(error, BP_ERROR, BP_ERROR_NO_DRIVER))
        print_advice(_(
            "For an NVIDIA card, install its driver. From source, add the CUDA toolkit and run install.sh again."));
    else
        print_status("", _("See whether nvidia-smi lists the card, and a driver for CUDA %d or later."),
                     BP_CUDA_SERIES);
}

/* Returns the first match of `pattern` in `text`, or NULL. */
static char *find_match(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 0) : nullptr;
}

/* Returns a version such as "3.0.4", or NULL. */
static char *query_version(const char *program)
{
    const char *command[] = {program, "--version", nullptr};
    g_autofree char *output = nullptr;
    if (!g_spawn_sync(nullptr, (char **)command, nullptr, G_SPAWN_STDERR_TO_DEV_NULL, nullptr, nullptr, &output,
                      nullptr, nullptr, nullptr))
        return nullptr;
    return find_match(output, "\\d+\\.\\d+\\.\\d+");
}

static bool check_plug_in(const char *gimp_version)
{
    g_autofree char *series = g_strndup(gimp_version, strrchr(gimp_version, '.') - gimp_version);
    g_autofree char *default_profile = g_build_filename(g_get_user_config_dir(), "GIMP", series, NULL);
    const char *profile_override = g_getenv("GIMP3_DIRECTORY");
    g_autofree char *profile = g_canonicalize_filename(profile_override ?: default_profile, g_get_home_dir());
    g_autofree char *directory = g_strdup(BP_SYSTEM_PLUG_INS) ?: g_build_filename(profile, "plug-ins", NULL);
    g_autofree char *path = g_build_filename(directory, "bipole", "bipole", NULL);

    if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE)) {
        print_status(_("Plug-in"), "%s", path);
        return true;
    }
    print_status(_("Plug-in"), _("not at %s"), path);
    print_advice(_("Run install.sh as this user."));
    return false;
}

static bool check_operations(void)
{
    g_autofree char *default_directory =
        g_strdup(BP_SYSTEM_OPERATIONS) ?: g_build_filename(g_get_user_data_dir(), "gegl-0.4", "plug-ins", NULL);
    const char *path_override = g_getenv("GEGL_PATH");
    const char *search_path = path_override ?: default_directory;

    g_auto(GStrv) directories = g_strsplit(search_path, G_SEARCHPATH_SEPARATOR_S, -1);
    for (char **directory = directories; *directory; directory++) {
        g_autofree char *path = g_build_filename(*directory, OPERATIONS_MODULE, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS)) {
            print_status(_("Operations"), "%s", path);
            return true;
        }
    }
    print_status(_("Operations"), _("not in %s; the filters run in the plug-in, which is slower"), search_path);
    if (path_override)
        print_status("", _("GEGL_PATH is set: add %s to it."), default_directory);
    else
        print_advice(_("Run install.sh as this user."));
    return false;
}

/* Runs Script-Fu in GIMP, with a temporary gimprc that turns the update check off and leaves the user's unchanged.
 * If the script fails, `error` has GIMP's reason. */
static bool run_script_fu(const char *program, const char *script, GError **error)
{
    g_autofree char *gimprc = nullptr, *log = nullptr;
    g_autofd int descriptor = g_file_open_tmp("bipole-gimprc-XXXXXX", &gimprc, error);
    if (descriptor < 0)
        return false;

    const char *command[] = {
        program,      "--no-interface", "--new-instance", "--no-data",
        "--no-fonts", "--gimprc",       gimprc,           "--batch-interpreter=plug-in-script-fu-eval",
        "--batch",    script,           "--quit",         nullptr};
    int status;
    bool has_run = g_file_set_contents(gimprc, "(check-updates no)\n", -1, error) &&
                   g_spawn_sync(nullptr, (char **)command, nullptr, G_SPAWN_STDOUT_TO_DEV_NULL, nullptr, nullptr,
                                nullptr, &log, &status, error);
    g_remove(gimprc);
    if (!has_run)
        return false;

    g_autofree char *reason = status ? find_match(log, "gimp-drawable-filter-new\\W*\\n(\\w+: )?\\K.+") : nullptr;
    return reason ? bp_set_error(error, BP_ERROR_INPUT, reason) : g_spawn_check_wait_status(status, error);
}

/* The module's file can exist while GIMP fails to load it, or rejects its operation. */
static void check_call_operation(const char *program)
{
    g_autoptr(GError) error = nullptr;
    if (run_script_fu(program,
                      "(let* ((image (car (gimp-image-new 1 1 RGB)))"
                      "       (layer (car (gimp-layer-new image \"\" 1 1 RGB-IMAGE 100 LAYER-MODE-NORMAL))))"
                      "  (gimp-image-insert-layer image layer 0 0)"
                      "  (gimp-drawable-filter-new layer \"" BP_CALL_OPERATION "\" \"\"))",
                      &error)) {
        print_status(_("Filters"), "%s", _("run in GIMP's process"));
        return;
    }
    print_status(_("Filters"), _("run in the plug-in, which is slower: %s"), error->message);
    print_advice(_("Run install.sh as this user."));
}

static void check_gimp(void)
{
    g_autofree char *program = g_find_program_in_path("gimp-console") ?: g_find_program_in_path("gimp");
    g_autofree char *version = program ? query_version(program) : nullptr;
    if (version && g_str_has_prefix(version, "3.")) {
        print_status("GIMP", "%s, %s", version, program);
        bool has_plug_in = check_plug_in(version);
        if (check_operations() && has_plug_in)
            check_call_operation(program);
        return;
    }

    if (version)
        print_status("GIMP", _("%s, %s; the plug-in needs GIMP 3"), version, program);
    else
        print_status("GIMP", "%s", _("not found"));
    print_advice(_("This command works without it. install.sh sets up GIMP 3."));
}

static void check_formats(void)
{
    g_autoptr(GError) error = nullptr;
    const BpVips *vips = bp_load_libvips(&error);
    if (!vips) {
        print_status("libvips", _("not in use: %s"), error->message);
        print_advice(_("Run install.sh as this user."));
        return;
    }
    g_autofree char *present = bp_list_readable_formats(true);
    g_autofree char *absent = bp_list_readable_formats(false);
    g_autofree char *written = bp_format_list_suffixes();
    print_status("libvips", "%s", vips->version());
    print_status(_("Reads"), "%s", present);
    if (*absent)
        print_status("", _("For %s, install GDAL and libvips' optional modules."), absent);
    print_status(_("Writes"), "%s", written);
}

static void check_gdal(void)
{
    g_autoptr(GError) error = nullptr;
    const char *version = bp_geo_get_version(&error);
    if (version) {
        print_status("GDAL", _("%s, for GeoTIFF, JPEG 2000, ENVI, FITS, TGA and rare TIFF layouts"), version);
        return;
    }
    print_status("GDAL", _("not in use: %s"), error->message);
    print_advice(
        _("Without it, georeferences and nodata are ignored, some files are not read, and neither jp2 nor img "
          "is written."));
    print_advice(
        _("Install GDAL 3.8 or later. From source, add its headers (libgdal-dev) and run install.sh again."));
}

void bp_check_print(void)
{
    print_status("Bipole", "%s", BP_VERSION);
    check_devices();
    check_gimp();
    check_formats();
    check_gdal();
}

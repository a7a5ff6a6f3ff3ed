/* The bipole command. */
#include "cli/check.h"
#include "cli/files.h"
#include "cli/help.h"
#include "cli/video.h"
#include "filters/catalogue.h"
#include "io/babl-lut.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <locale.h>
#include <unistd.h>

static BpExitStatus run_filter(char **arguments)
{
    g_auto(BpBatchOptions) options = {0};
    g_autoptr(GError) error = nullptr;
    if (!bp_batch_options_parse(&options, arguments, &error) ||
        (!options.help && !bp_batch_options_validate(&options, &error)))
        return bp_print_error(error);
    if (options.help) {
        bp_help_print_filter(options.chain.steps[options.chain.count - 1].filter);
        return BP_EXIT_SUCCESS;
    }
    bp_print_warnings(options.warnings);
    return bp_workers_run(&options, options.is_video ? bp_run_on_video : bp_run_on_files);
}

static void print_version(void)
{
    bp_print_line("bipole %s", BP_VERSION);
}

static const struct {
    const char *name;
    void (*print)(void);
} info_commands[] = {
    {"check", bp_check_print},      {"--version", print_version},     {"--help", bp_help_print_overview},
    {"-h", bp_help_print_overview}, {"help", bp_help_print_overview},
};

static BpExitStatus run_info_command(char **arguments)
{
    for (size_t i = 0; i < G_N_ELEMENTS(info_commands); i++) {
        if (!g_str_equal(arguments[0], info_commands[i].name))
            continue;
        if (arguments[1]) {
            bp_print_warning(_("%s takes no arguments; see bipole --help"), arguments[0]);
            return BP_EXIT_USAGE_ERROR;
        }
        info_commands[i].print();
        return BP_EXIT_SUCCESS;
    }
    bp_print_warning(_("there is no filter '%s'; bipole --help lists them"), arguments[0]);
    return BP_EXIT_USAGE_ERROR;
}

/* Otherwise an output file could get the descriptor of a closed stream, and messages would be written into it. */
static void reserve_standard_descriptors(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
}

int main(int argc, char **argv)
{
    reserve_standard_descriptors();
    bp_disable_babl_lut();
    setlocale(LC_ALL, "");
    setlocale(LC_NUMERIC, "C"); /* options take a decimal point, so printed numbers must have one too */
    bindtextdomain(GETTEXT_PACKAGE, BP_COMMAND_LOCALEDIR);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");

    if (argc < 2) {
        bp_print_warning("%s", _("name a filter; bipole --help lists them"));
        return BP_EXIT_USAGE_ERROR;
    }
    BpExitStatus status = bp_filter_find(argv[1]) ? run_filter(argv + 1) : run_info_command(argv + 1);
    return (int)(status == BP_EXIT_SUCCESS ? bp_check_stdout() : status);
}

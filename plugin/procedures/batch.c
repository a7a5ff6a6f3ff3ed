#include "plugin/procedures/batch.h"

#include "plugin/procedures/batch-files.h"
#include "plugin/procedures/batch-run.h"
#include "plugin/procedures/menu.h"
#include "plugin/procedures/return-values.h"
#include "ui/config.h"

#include <glib/gi18n-lib.h>

#define TITLE N_("Batch")
#define AUTOMATIC "auto"

enum { RETURN_MADE = 1, RETURN_KEPT, RETURN_PAGE };

static const BpParam format = {
    .name = BP_BATCH_FORMAT,
    .label = N_("For_mat"),
    .help = N_(
        "Automatic is PNG, or TIFF for what PNG cannot hold. XCF keeps the source, with a layer for each filter"),
    .type = BP_PARAM_CHOICE,
    .choices = (const BpChoice[]){{AUTOMATIC, N_("Automatic")},
                                  {"png", "PNG"},
                                  {"tif", "TIFF"},
                                  {"jpg", "JPEG"},
                                  {"webp", "WebP"},
                                  {"xcf", N_("XCF with layers")},
                                  {nullptr}},
};

static char *get_text(GObject *config, const char *name)
{
    char *text;
    g_object_get(config, name, &text, NULL);
    return text ?: g_strdup("");
}

/* Expands a leading ~. Returns nullptr if the property is empty or not a local path. */
static char *get_path(GObject *config, const char *name)
{
    g_autofree char *text = get_text(config, name);
    g_autoptr(GFile) file = g_file_parse_name(text);
    return *text && g_file_is_native(file) ? g_file_get_path(file) : nullptr;
}

static bool parse_filters(BpBatchOptions *options, GObject *config, GError **error)
{
    g_autofree char *filters = get_text(config, BP_BATCH_FILTERS);
    g_auto(GStrv) argv = nullptr;
    if (!*filters)
        return bp_set_error(error, BP_ERROR_SETTING, _("Add a filter"));
    if (!g_shell_parse_argv(filters, nullptr, &argv, error) || !bp_batch_options_parse(options, argv, error))
        return false;
    return !(options->help || options->devices || options->output || *options->inputs) ||
           bp_set_error(error, BP_ERROR_SETTING,
                        _("The filters cannot name inputs, an output or a list of devices"));
}

static bool apply_choices(BpBatchOptions *options, GObject *config, GError **error)
{
    g_autofree char *suffix = get_text(config, format.name), *device = get_text(config, bp_param_device.name);
    if (!g_str_equal(device, AUTOMATIC) &&
        bp_settings_parse(options->chain.steps, bp_param_device.name, device, nullptr))
        bp_chain_set_device(&options->chain, bp_chain_get_device(&options->chain));
    options->report |= bp_config_get_boolean(config, BP_BATCH_REPORT);
    options->overwrite |= bp_config_get_boolean(config, BP_BATCH_OVERWRITE);

    if (g_str_equal(suffix, bp_format_xcf.suffixes[0])) {
        options->format = &bp_format_xcf;
        return bp_check_xcf_options(options, error);
    }
    options->format = g_str_equal(suffix, AUTOMATIC) ? options->format : bp_format_find(suffix, nullptr);
    return true;
}

static bool read_options(BpBatchOptions *options, GObject *config, GError **error)
{
    g_autofree char *input = get_path(config, BP_BATCH_INPUT), *output = get_path(config, BP_BATCH_OUTPUT);
    if (!input || !output)
        return bp_set_error(error, BP_ERROR_SETTING, _("Name a folder of pictures, and another for the results"));
    if (!parse_filters(options, config, error))
        return false;
    g_strfreev(options->inputs);
    options->inputs = g_strdupv((char *[]){input, nullptr});
    options->output = g_build_filename(output, "/", NULL);
    return apply_choices(options, config, error) && bp_batch_options_validate(options, error);
}

static bool run_config(GObject *config, BpBatchProgressFunc *on_progress, void *data, BpBatchOutcome *outcome,
                       GError **error)
{
    g_auto(BpBatchOptions) options = {0};
    return read_options(&options, config, error) &&
           bp_run_batch_in_gimp(&options, on_progress, data, outcome, error);
}

static char *run_for_dialog(GObject *config, const BpChain *chain, BpBatchProgressFunc *on_progress, void *data,
                            char **report_path)
{
    g_autofree char *filters = bp_chain_format_arguments(chain);
    g_auto(BpBatchOutcome) outcome = {0};
    g_autoptr(GError) error = nullptr;

    g_object_set(config, BP_BATCH_FILTERS, filters, NULL);
    if (!run_config(config, on_progress, data, &outcome, &error))
        return g_utf8_make_valid(error->message, -1);
    *report_path = g_strdup(outcome.report_path);
    return g_strdup(outcome.text);
}

static GimpValueArray *run_dialog(GimpProcedure *procedure, GObject *config)
{
    GError *error = nullptr;
    g_auto(BpBatchOptions) last_options = {0};
    if (!parse_filters(&last_options, config, nullptr))
        last_options.chain.count = 0;

    BpBatchDialogRunFunc *run_batch_dialog = bp_load_dialog_symbol("bp_batch_dialog_run", &error);
    return run_batch_dialog && run_batch_dialog(config, &last_options.chain, run_for_dialog)
               ? gimp_procedure_new_return_values(procedure, GIMP_PDB_SUCCESS, nullptr)
               : bp_return_failure(procedure, error);
}

static bool show_progress(double fraction, const char *text, void *)
{
    gimp_progress_set_text(text);
    gimp_progress_update(fraction);
    return true;
}

static GimpValueArray *run_procedure(GimpProcedure *procedure, GimpProcedureConfig *config, void *)
{
    GimpRunMode mode;
    bp_set_pdb_error_handler(procedure);
    bp_start_gegl();
    g_object_get(config, "run-mode", &mode, NULL);
    if (mode == GIMP_RUN_INTERACTIVE)
        return run_dialog(procedure, G_OBJECT(config));

    g_auto(BpBatchOutcome) outcome = {0};
    GError *error = nullptr;
    gimp_progress_init(_(TITLE));
    if (run_config(G_OBJECT(config), show_progress, nullptr, &outcome, &error) && outcome.counts.failed_count > 0)
        g_set_error_literal(&error, BP_ERROR, BP_ERROR_INPUT, outcome.text);
    if (error)
        return bp_return_failure(procedure, error);
    if (outcome.has_warnings)
        gimp_message(outcome.text);

    GimpValueArray *values = gimp_procedure_new_return_values(procedure, GIMP_PDB_SUCCESS, nullptr);
    g_value_set_int(gimp_value_array_index(values, RETURN_MADE), outcome.counts.processed_count);
    g_value_set_int(gimp_value_array_index(values, RETURN_KEPT), outcome.counts.up_to_date_count);
    g_value_set_string(gimp_value_array_index(values, RETURN_PAGE), outcome.report_path ?: "");
    return values;
}

static void declare_arguments(GimpProcedure *procedure)
{
    const GParamFlags flags = G_PARAM_READWRITE;

    gimp_procedure_add_enum_argument(procedure, "run-mode", _("Run mode"), _("Whether to open the dialog"),
                                     GIMP_TYPE_RUN_MODE, GIMP_RUN_NONINTERACTIVE, flags);
    gimp_procedure_add_string_argument(procedure, BP_BATCH_INPUT, _("P_ictures"),
                                       _("The path of a folder of pictures, or of one picture"), "", flags);
    gimp_procedure_add_string_argument(procedure, BP_BATCH_OUTPUT, _("Res_ults"),
                                       _("The path of the folder for the results. It is made if need be"), "",
                                       flags);
    gimp_procedure_add_string_argument(procedure, BP_BATCH_FILTERS, _("Filters"),
                                       _("As the command takes them: median --radius 3 --then canny"), "contours",
                                       flags);
    bp_config_declare_param(procedure, &format);
    bp_config_declare_param(procedure, &bp_param_device);
    gimp_procedure_add_boolean_argument(procedure, BP_BATCH_REPORT, _("_Write a report"),
                                        _("A page with every result beside its source: index.html"), false, flags);
    gimp_procedure_add_boolean_argument(procedure, BP_BATCH_OVERWRITE, _("_Overwrite other files"),
                                        _("Also replace files that are not earlier results of the same picture"),
                                        false, flags | GIMP_PARAM_DONT_SERIALIZE);
}

GimpProcedure *bp_batch_procedure_new(GimpPlugIn *plug_in, const char *name)
{
    GimpProcedure *procedure =
        gimp_procedure_new(plug_in, name, GIMP_PDB_PROC_TYPE_PLUGIN, run_procedure, nullptr, nullptr);
    const GParamFlags flags = G_PARAM_READWRITE;

    declare_arguments(procedure);
    gimp_procedure_add_int_return_value(procedure, "made", _("Made"), _("How many pictures were filtered"), 0,
                                        G_MAXINT, 0, flags);
    gimp_procedure_add_int_return_value(procedure, "kept", _("Kept"), _("How many results were up to date"), 0,
                                        G_MAXINT, 0, flags);
    gimp_procedure_add_string_return_value(procedure, "page", _("Page"), _("The path of the report, if any"), "",
                                           flags);
    bp_menu_add(procedure, BP_BATCH, TITLE, N_("Filter a folder of pictures"),
                N_("Runs a filter, or several one after another, on every picture in a folder. A file that fails "
                   "does not stop the rest, and another run does only what is left."));
    gimp_procedure_set_sensitivity_mask(procedure, GIMP_PROCEDURE_SENSITIVE_ALWAYS);
    return procedure;
}

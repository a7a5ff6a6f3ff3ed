/* Parses command-line arguments into BpBatchOptions, and formats a chain as arguments. */
#include "batch/options.h"

#include "filters/catalogue.h"

#include <glib/gi18n-lib.h>

#define STEP_SEPARATOR "--then"

/* The unparsed values of one step's options. */
typedef struct {
    char *format;
    GStrv inputs;
    char *params[BP_MAX_PARAMS];
} RawOptions;

static void raw_options_clear(RawOptions *raw)
{
    g_free(raw->format);
    g_strfreev(raw->inputs);
    for (int i = 0; i < BP_MAX_PARAMS; i++)
        g_free(raw->params[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RawOptions, raw_options_clear)

static void set_if_given(char **setting, char *value)
{
    if (value)
        g_set_str(setting, value);
}

static bool read_options(BpBatchOptions *options, const BpFilter *filter, RawOptions *raw, GStrv *argv,
                         GError **error)
{
    g_autofree char *output = nullptr, *ground_truth_directory = nullptr;
    const GOptionEntry common[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output},
        {"format", 0, 0, G_OPTION_ARG_STRING, &raw->format},
        {"stack", 0, 0, G_OPTION_ARG_NONE, &options->stack},
        {"no-stack", 0, 0, G_OPTION_ARG_NONE, &options->no_stack},
        {"compress", 0, 0, G_OPTION_ARG_NONE, &options->compress},
        {"overwrite", 0, 0, G_OPTION_ARG_NONE, &options->overwrite},
        {"report", 0, 0, G_OPTION_ARG_NONE, &options->report},
        {"truth", 0, 0, G_OPTION_ARG_FILENAME, &ground_truth_directory},
        {"alone", 0, 0, G_OPTION_ARG_NONE, &options->alone},
        {"timing", 0, 0, G_OPTION_ARG_NONE, &options->timing},
        {"help", 'h', 0, G_OPTION_ARG_NONE, &options->help},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &raw->inputs},
        G_OPTION_ENTRY_NULL,
    };
    GOptionEntry declared[BP_MAX_PARAMS + 1] = {0};
    for (int i = 0; filter->params[i]; i++) {
        GOptionArg type = filter->params[i]->type > BP_PARAM_TEXT ? G_OPTION_ARG_FILENAME : G_OPTION_ARG_STRING;
        declared[i] = (GOptionEntry){filter->params[i]->name, 0, 0, type, &raw->params[i]};
    }

    g_autoptr(GOptionContext) context = g_option_context_new(nullptr);
    g_option_context_set_help_enabled(context, false);
    g_option_context_add_main_entries(context, common, nullptr);
    g_option_context_add_main_entries(context, declared, nullptr);
    bool succeeded = g_option_context_parse_strv(context, argv, error);
    set_if_given(&options->output, output);
    set_if_given(&options->ground_truth_directory, ground_truth_directory);
    return succeeded;
}

/* --device applies to the whole chain, whichever step it is given with. */
static bool apply_device(BpBatchOptions *options, const char *text, GError **error)
{
    g_clear_pointer(&options->devices, g_strfreev);
    if (bp_settings_parse(options->chain.steps, bp_param_device.name, text, nullptr))
        return true;
    if (g_regex_match_simple("^(all|(cpu|[0-9]{1,3})(,(cpu|[0-9]{1,3})){0,63})\\z", text, 0, 0)) {
        options->devices = g_strsplit(text, ",", -1);
        return true;
    }
    g_set_error(error, BP_ERROR, BP_ERROR_SETTING,
                _("device cannot be “%s”: it takes auto, cpu, cuda, all, or GPUs' numbers such as 0,1"), text);
    return false;
}

static bool apply_params(BpBatchOptions *options, BpSettings *step, const RawOptions *raw, GError **error)
{
    const BpParam *const *params = step->filter->params;
    for (int i = 0; params[i]; i++) {
        const char *text = raw->params[i];
        if (text && !(params[i] == &bp_param_device ? apply_device(options, text, error)
                                                    : bp_settings_parse(step, params[i]->name, text, error)))
            return false;
    }
    for (int i = 0; params[i]; i++)
        if (raw->params[i] && params[i]->is_enabled && !params[i]->is_enabled(step))
            g_ptr_array_add(options->warnings,
                            g_strdup_printf(_("--%s has no effect with these settings"), params[i]->name));
    return true;
}

static bool add_step(BpBatchOptions *options, GStrv *argv, GStrvBuilder *inputs, GError **error)
{
    const char *name = **argv ?: "";
    const BpFilter *filter = bp_filter_find(name);
    if (!filter) {
        g_set_error(error, BP_ERROR, BP_ERROR_SETTING, _("there is no filter '%s'; bipole --help lists them"),
                    name);
        return false;
    }
    if (options->chain.count == BP_MAX_STEPS) {
        g_set_error(error, BP_ERROR, BP_ERROR_SETTING, _("a chain may have %d filters"), BP_MAX_STEPS);
        return false;
    }
    BpSettings *step = &options->chain.steps[options->chain.count++];
    *step = bp_settings_get_defaults(filter);

    g_auto(RawOptions) raw = {0};
    if (!read_options(options, filter, &raw, argv, error))
        return false;
    if (raw.inputs)
        g_strv_builder_addv(inputs, (const char **)raw.inputs);
    return options->help || (apply_params(options, step, &raw, error) &&
                             (!raw.format || (options->format = bp_format_find(raw.format, error))));
}

/* Returns the arguments before the next STEP_SEPARATOR, and advances `*arguments`. After "--", no argument is a
 * separator. */
static GStrv split_next_step(char ***arguments)
{
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    for (bool is_option = true; **arguments && !(is_option && g_str_equal(**arguments, STEP_SEPARATOR));
         ++*arguments) {
        is_option &= !g_str_equal(**arguments, "--");
        g_strv_builder_add(argv, **arguments);
    }
    return g_strv_builder_end(argv);
}

bool bp_batch_options_parse(BpBatchOptions *options, char **arguments, GError **error)
{
    *options = (BpBatchOptions){.warnings = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GStrvBuilder) inputs = g_strv_builder_new();
    do {
        g_auto(GStrv) argv = split_next_step(&arguments);
        if (!add_step(options, &argv, inputs, error))
            return false;
    } while (*arguments++ && !options->help);

    options->inputs = g_strv_builder_end(inputs);
    if (options->stack && options->no_stack && !options->help)
        return bp_set_error(error, BP_ERROR_SETTING, _("--stack and --no-stack exclude each other"));
    options->stack_is_implied =
        options->chain.steps[0].filter->stacks_inputs && !options->stack && !options->no_stack;
    options->stack |= options->stack_is_implied;
    bp_chain_set_device(&options->chain, bp_chain_get_device(&options->chain));
    return options->help || bp_chain_check(&options->chain, error);
}

static void append_step(GString *command_line, const BpSettings *step)
{
    const BpSettings defaults = bp_settings_get_defaults(step->filter);
    g_string_append(command_line, step->filter->name);
    for (int i = 0; step->filter->params[i]; i++) {
        const BpParam *param = step->filter->params[i];
        if (param == &bp_param_device || (step->values[i] == defaults.values[i] && !*step->texts[i]))
            continue;
        g_autofree char *value =
            *step->texts[i] ? g_shell_quote(step->texts[i]) : bp_param_format(param, step->values[i]);
        g_string_append_printf(command_line, " --%s %s", param->name, value + (*value == '#'));
    }
}

char *bp_chain_format_arguments(const BpChain *chain)
{
    GString *command_line = g_string_new(nullptr);
    for (int i = 0; i < chain->count; i++)
        append_step(g_string_append(command_line, i ? " " STEP_SEPARATOR " " : ""), &chain->steps[i]);
    return g_string_free_and_steal(command_line);
}

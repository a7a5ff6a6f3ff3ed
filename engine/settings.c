#include "engine/settings.h"

#include "engine/error.h"

#include <glib/gi18n-lib.h>

static const BpChoice boolean_choices[] = {{"false"}, {"true"}, {nullptr}};

/* Returns nullptr for a numeric parameter. */
static const BpChoice *get_choices(const BpParam *param)
{
    return param->type == BP_PARAM_BOOLEAN ? boolean_choices : param->choices;
}

int bp_param_get_index(const BpFilter *filter, const BpParam *param)
{
    int index = 0;
    for (; filter->params[index] != param; index++)
        g_assert(filter->params[index]);
    return index;
}

static bool is_valid_value(const BpParam *param, double value)
{
    if (param->type != BP_PARAM_REAL && value != floor(value))
        return false;
    if (param->type == BP_PARAM_COLOUR)
        return value >= 0 && value <= 0xffffff;
    const BpChoice *choices = get_choices(param);
    if (!choices)
        return value >= param->minimum && value <= param->maximum;
    int count = 0;
    while (choices[count].name)
        count++;
    return value >= 0 && value < count;
}

/* Seven digits keep 0.1 short, and nine tell any two floats apart. */
static char *format_number(double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if ((float)g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.7g", value), nullptr) != (float)value)
        g_ascii_formatd(text, sizeof text, "%.9g", value);
    return g_strdup(text);
}

static bool set_invalid_value_error(const BpParam *param, const char *text, GError **error)
{
    g_autofree char *range = bp_param_describe_range(param);
    g_set_error(error, BP_ERROR, BP_ERROR_SETTING,
                get_choices(param)                ? _("%s cannot be “%s”: it takes one of %s")
                : param->type == BP_PARAM_COLOUR  ? _("%s cannot be “%s”: it takes a colour as %s")
                : param->type == BP_PARAM_INTEGER ? _("%s cannot be “%s”: it takes a whole number from %s")
                                                  : _("%s cannot be “%s”: it takes a number from %s"),
                param->name, text, range);
    return false;
}

/* XCF files keep reals in single precision. Rounding them here makes a reopened filter give the same pixels. */
static double round_for_storage(const BpParam *param, double value)
{
    return param->type == BP_PARAM_REAL ? CLAMP((float)value, param->minimum, param->maximum) : value;
}

BpSettings bp_settings_get_defaults(const BpFilter *filter)
{
    BpSettings settings = {filter};
    for (int i = 0; filter->params[i]; i++) {
        g_assert(i < BP_MAX_PARAMS);
        settings.values[i] = round_for_storage(filter->params[i], filter->params[i]->default_value);
        settings.texts[i] = g_intern_static_string("");
    }
    return settings;
}

double bp_settings_get(const BpSettings *settings, const BpParam *param)
{
    return settings->values[bp_param_get_index(settings->filter, param)];
}

bool bp_settings_set(BpSettings *settings, const BpParam *param, double value, GError **error)
{
    if (!is_valid_value(param, value)) {
        g_autofree char *text = format_number(value);
        return set_invalid_value_error(param, text, error);
    }
    settings->values[bp_param_get_index(settings->filter, param)] = round_for_storage(param, value);
    return true;
}

const char *bp_settings_get_text(const BpSettings *settings, const BpParam *param)
{
    return settings->texts[bp_param_get_index(settings->filter, param)];
}

void bp_settings_set_text(BpSettings *settings, const BpParam *param, const char *text)
{
    settings->texts[bp_param_get_index(settings->filter, param)] = g_intern_string(text ? text : "");
}

/* Returns NaN if `text` is not a number. */
static double parse_number(const char *text)
{
    char *end;
    double value = g_ascii_strtod(text, &end);
    return end == text || *end ? NAN : value;
}

GArray *bp_settings_get_numbers(const BpSettings *settings, const BpParam *param, GError **error)
{
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(double));
    g_auto(GStrv) tokens = g_strsplit_set(bp_settings_get_text(settings, param), ",;: \t\r\n", -1);
    for (char **token = tokens; *token; token++) {
        double number = parse_number(*token);
        if (isfinite(number)) {
            g_array_append_val(numbers, number);
        } else if (**token) {
            g_set_error(error, BP_ERROR, BP_ERROR_SETTING, _("%s takes numbers, and “%s” is none"), param->name,
                        *token);
            return nullptr;
        }
    }
    return g_steal_pointer(&numbers);
}

static double parse_colour(const char *text)
{
    const char *digits = text + (*text == '#');
    size_t count = strspn(digits, "0123456789abcdefABCDEF");
    if (digits[count] || (count != 3 && count != 6))
        return NAN;
    int colour = 0;
    for (size_t i = 0; i < 6; i++)
        colour = 16 * colour + g_ascii_xdigit_value(digits[i * count / 6]);
    return colour;
}

/* Returns NaN if `text` is not a value of the type of `param`. */
static double parse_value(const BpParam *param, const char *text)
{
    if (param->type == BP_PARAM_COLOUR)
        return parse_colour(text);
    const BpChoice *choices = get_choices(param);
    if (choices) {
        for (int i = 0; choices[i].name; i++)
            if (g_ascii_strcasecmp(choices[i].name, text) == 0)
                return i;
        return NAN;
    }
    return parse_number(text);
}

static bool parse_param(BpSettings *settings, const BpParam *param, const char *text, GError **error)
{
    if (!bp_param_is_text(param))
        return bp_settings_set(settings, param, parse_value(param, text), nullptr) ||
               set_invalid_value_error(param, text, error);
    bp_settings_set_text(settings, param, text);
    return true;
}

bool bp_settings_parse(BpSettings *settings, const char *name, const char *text, GError **error)
{
    for (const BpParam *const *param = settings->filter->params; *param; param++)
        if (g_str_equal((*param)->name, name))
            return parse_param(settings, *param, text, error);
    g_set_error(error, BP_ERROR, BP_ERROR_SETTING, _("%s has no parameter “%s”"), settings->filter->name, name);
    return false;
}

char *bp_param_format(const BpParam *param, double value)
{
    if (bp_param_is_text(param))
        return g_strdup("");
    if (param->type == BP_PARAM_COLOUR)
        return g_strdup_printf("#%06x", (unsigned)value);
    const BpChoice *choices = get_choices(param);
    return choices ? g_strdup(choices[(int)value].name) : format_number(value);
}

char *bp_param_describe_range(const BpParam *param)
{
    if (bp_param_is_text(param))
        return g_strdup(param->type == BP_PARAM_TEXT          ? _("text")
                        : param->type == BP_PARAM_INPUT_FILE  ? _("a file")
                        : param->type == BP_PARAM_OUTPUT_FILE ? _("a file to write")
                                                              : _("a picture"));
    if (param->type == BP_PARAM_COLOUR)
        return g_strdup("#rrggbb");
    const BpChoice *choices = get_choices(param);
    if (!choices) {
        g_autofree char *minimum = format_number(param->minimum);
        g_autofree char *maximum = format_number(param->maximum);
        return g_strdup_printf(_("%s to %s"), minimum, maximum);
    }
    GString *names = g_string_new(choices->name);
    while ((++choices)->name)
        g_string_append_printf(names, ", %s", choices->name);
    return g_string_free(names, false);
}

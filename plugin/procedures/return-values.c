#include "plugin/procedures/return-values.h"

#include <glib/gi18n-lib.h>

enum { LAYER = 1, LAYERS, DEVICE, SUMMARY, ITEM, ITEMS, FIRST_SCALAR };

static void declare_analysis_values(GimpProcedure *procedure, const BpFilter *filter)
{
    gimp_procedure_add_string_return_value(procedure, "remarks", _("Remarks"),
                                           _("What the user should know about the result, a line each"), nullptr,
                                           G_PARAM_READWRITE);
    for (const BpParam *const *param = filter->params; *param; param++)
        if ((*param)->type == BP_PARAM_OUTPUT_FILE)
            gimp_procedure_add_string_return_value(procedure, (*param)->name, (*param)->name,
                                                   _("The text of the document of this name, if there is one"),
                                                   nullptr, G_PARAM_READWRITE);
}

static void set_analysis_values(GimpValueArray *values, int index, const BpFilter *filter, const BpResults *results)
{
    g_value_take_string(gimp_value_array_index(values, index++), bp_results_join_warnings(results));

    for (const BpParam *const *param = filter->params; *param; param++) {
        if ((*param)->type != BP_PARAM_OUTPUT_FILE)
            continue;
        GBytes *contents = bp_results_get_file_contents(results, *param);
        gsize size = 0;
        const char *text = contents ? g_bytes_get_data(contents, &size) : nullptr;
        g_value_take_string(gimp_value_array_index(values, index++),
                            g_utf8_make_valid(text ? text : "", (gssize)size));
    }
}

void bp_declare_return_values(GimpProcedure *procedure, const BpFilter *filter)
{
    GParamFlags flags = G_PARAM_READWRITE;

    gimp_procedure_add_layer_return_value(procedure, "layer", _("Layer"),
                                          _("The result for the first drawable, if it is a layer"), true, flags);
    gimp_procedure_add_core_object_array_return_value(
        procedure, "layers", _("Layers"), _("Every result, if they are layers"), GIMP_TYPE_LAYER, flags);
    gimp_procedure_add_string_return_value(procedure, "device", _("Device"),
                                           _("Where the first result was computed: cpu or cuda"), nullptr, flags);
    gimp_procedure_add_string_return_value(procedure, "summary", _("Summary"),
                                           _("What the filter found in the first drawable, in words"), nullptr,
                                           flags);
    gimp_procedure_add_item_return_value(
        procedure, "item", _("Item"),
        _("The result for the first drawable: a layer, the selection, a mask or a path"), false, flags);
    gimp_procedure_add_core_object_array_return_value(
        procedure, "items", _("Items"), _("Every result, in the order of the drawables"), GIMP_TYPE_ITEM, flags);
    for (const BpScalarOutput *scalar = filter->scalar_outputs; scalar && scalar->name; scalar++)
        gimp_procedure_add_double_return_value(procedure, scalar->name, scalar->name, _(scalar->help), -G_MAXDOUBLE,
                                               G_MAXDOUBLE, 0, flags);
    if (filter->analyse)
        declare_analysis_values(procedure, filter);
}

GimpValueArray *bp_return_success(GimpProcedure *procedure, GimpItem **items, const BpPendingResult *first)
{
    const BpFilter *filter = first->request.settings.filter;
    const BpRunStats *stats = &first->stats;
    GimpValueArray *values = gimp_procedure_new_return_values(procedure, GIMP_PDB_SUCCESS, nullptr);
    GimpItem *none[] = {nullptr}, **layers = GIMP_IS_LAYER(items[0]) ? items : none;

    g_value_set_object(gimp_value_array_index(values, LAYER), layers[0]);
    g_value_set_boxed(gimp_value_array_index(values, LAYERS), layers);
    g_value_set_string(gimp_value_array_index(values, DEVICE), stats->device);
    g_value_take_string(gimp_value_array_index(values, SUMMARY), g_utf8_make_valid(stats->summary, -1));
    g_value_set_object(gimp_value_array_index(values, ITEM), items[0]);
    g_value_set_boxed(gimp_value_array_index(values, ITEMS), items);

    int scalar_count = 0;
    for (; filter->scalar_outputs && filter->scalar_outputs[scalar_count].name; scalar_count++)
        g_value_set_double(gimp_value_array_index(values, FIRST_SCALAR + scalar_count),
                           stats->scalar_outputs[scalar_count]);
    if (first->analysis_results)
        set_analysis_values(values, FIRST_SCALAR + scalar_count, filter, first->analysis_results);
    return values;
}

GimpValueArray *bp_return_failure(GimpProcedure *procedure, GError *error)
{
    if (!error)
        return gimp_procedure_new_return_values(procedure, GIMP_PDB_CANCEL, nullptr);

    bool is_usage_error = g_error_matches(error, BP_ERROR, BP_ERROR_SETTING);
    return gimp_procedure_new_return_values(
        procedure, is_usage_error ? GIMP_PDB_CALLING_ERROR : GIMP_PDB_EXECUTION_ERROR, error);
}

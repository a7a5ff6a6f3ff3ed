/* The provenance tables. The CSV file has every column in every row; the displayed tables list shared values
 * once. */
#include "filters/calibrate/context.h"

#include <glib/gi18n-lib.h>

static void add_texts(BpTable *table, const char *const *texts, int count)
{
    for (int i = 0; i < count; i++)
        bp_table_add_text(table, texts[i] ? texts[i] : "");
}

static BpTable *create_band_table(const BpCalibrateContext *context, bool is_complete)
{
    const char *const headings[] = {_("Missing"),      _("Saturated"),      _("Unit"),
                                    _("Coefficients"), _("Quantity"),       _("Formula"),
                                    _("Metadata"),     _("Product's band"), _("Constants")};
    const int numeric_column_count = 2, column_count = is_complete ? (int)G_N_ELEMENTS(headings) : 4;
    BpTable *table = bp_table_new(_("Calibration"));
    bp_table_add_row(table, _("Band"));
    add_texts(table, headings, column_count);
    for (int i = 0; i < context->channel_count; i++) {
        const BpChannel *channel = &context->channels[i];
        const BpCalibration *calibration = &channel->calibration;
        const char *const texts[] = {calibration->unit,
                                     calibration->coefficients->str,
                                     _(calibration->quantity),
                                     calibration->formula,
                                     calibration->metadata_file,
                                     calibration->band,
                                     calibration->constants_source};
        bp_table_add_row(table, channel->source->name);
        bp_table_add_number(table, "%.0f", (double)channel->missing_count);
        bp_table_add_number(table, "%.0f", (double)channel->saturated_count);
        add_texts(table, texts, column_count - numeric_column_count);
    }
    return table;
}

static void add_unique_row(BpTable *table, GHashTable *seen, const char *label, const char *text)
{
    if (text && g_hash_table_add(seen, g_strconcat(label, text, NULL))) {
        bp_table_add_row(table, label);
        bp_table_add_text(table, text);
    }
}

static BpTable *create_method_table(const BpCalibrateContext *context)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    BpTable *table = bp_table_new(_("Method"));
    add_unique_row(table, seen, _("Quantity"), _("Formula"));
    for (int i = 0; i < context->channel_count; i++)
        add_unique_row(table, seen, _(context->channels[i].calibration.quantity),
                       context->channels[i].calibration.formula);
    for (int i = 0; i < context->channel_count; i++) {
        add_unique_row(table, seen, _("Metadata"), context->channels[i].calibration.metadata_file);
        add_unique_row(table, seen, _("Constants"), context->channels[i].calibration.constants_source);
    }
    return table;
}

void bp_calibrate_add_tables(const BpCalibrateContext *context)
{
    BpResults *results = context->results;
    g_ptr_array_add(results->tables, create_method_table(context));
    g_ptr_array_add(results->tables, create_band_table(context, false));
    BpTable *complete = create_band_table(context, true);
    bp_results_add_output_file(results, &bp_param_coefficients, bp_table_to_csv(complete));
    bp_table_free(complete);
}

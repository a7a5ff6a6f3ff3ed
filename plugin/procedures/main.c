/* The GIMP plug-in: one procedure for each filter in the catalogue, two for band files, and one for batches. */
#include "filters/catalogue.h"
#include "io/babl-lut.h"
#include "plugin/procedures/band-files.h"
#include "plugin/procedures/batch.h"
#include "plugin/procedures/procedure.h"
#include "plugin/translations.h"

#define PROCEDURE_PREFIX "bipole-"

G_DECLARE_FINAL_TYPE(BpPlugIn, bp_plug_in, BP, PLUG_IN, GimpPlugIn)

struct _BpPlugIn {
    GimpPlugIn parent;
};

G_DEFINE_FINAL_TYPE(BpPlugIn, bp_plug_in, GIMP_TYPE_PLUG_IN)

static GList *query_procedures(GimpPlugIn *)
{
    GList *names = nullptr;

    for (const BpFilter *const *filter = bp_filters; *filter; filter++)
        names = g_list_append(names, g_strconcat(PROCEDURE_PREFIX, (*filter)->name, NULL));
    names = g_list_append(names, g_strdup(PROCEDURE_PREFIX BP_BATCH));
    names = g_list_append(names, g_strdup(PROCEDURE_PREFIX BP_OPEN_BANDS));
    return g_list_append(names, g_strdup(PROCEDURE_PREFIX BP_EXPORT_BANDS));
}

static GimpProcedure *create_procedure(GimpPlugIn *plug_in, const char *name)
{
    if (g_str_equal(name, PROCEDURE_PREFIX BP_BATCH))
        return bp_batch_procedure_new(plug_in, name);
    if (g_str_equal(name, PROCEDURE_PREFIX BP_OPEN_BANDS))
        return bp_open_bands_new(plug_in, name);
    if (g_str_equal(name, PROCEDURE_PREFIX BP_EXPORT_BANDS))
        return bp_export_bands_new(plug_in, name);

    const BpFilter *filter = bp_filter_find(name + strlen(PROCEDURE_PREFIX));
    return filter ? bp_procedure_new(plug_in, name, filter) : nullptr;
}

static void bp_plug_in_class_init(BpPlugInClass *class)
{
    GimpPlugInClass *plug_in_class = GIMP_PLUG_IN_CLASS(class);

    plug_in_class->query_procedures = query_procedures;
    plug_in_class->create_procedure = create_procedure;
    plug_in_class->set_i18n = nullptr; /* libgimp would look for catalogues only in the plug-in's own directory */
}

static void bp_plug_in_init(BpPlugIn *)
{
    bp_translations_bind();
}

int main(int argc, char **argv)
{
    bp_disable_babl_lut(); /* libgimp initialises babl together with the class GimpPlugIn */
    return gimp_main(bp_plug_in_get_type(), argc, argv);
}

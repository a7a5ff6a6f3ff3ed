/* Maps stored values from `low` to `high` onto black to white. gegl:levels works in linear light, where a band's
 * values are no longer kelvin or radiance. */
#include "plugin/formats.h"
#include "plugin/operations/operations.h"
#include "plugin/operations/properties.h"

#include <gegl-plugin.h>
#include <glib/gi18n-lib.h>

enum { PROPERTY_LOW = 1, PROPERTY_HIGH, PROPERTY_FULL_SCALE, PROPERTY_LINEAR };

typedef struct {
    GeglOperationPointFilter parent;
    double property_values[PROPERTY_LINEAR + 1]; /* indexed by property ID */
    int colours;
} BpStretchOperation;

typedef GeglOperationPointFilterClass BpStretchOperationClass;

G_DEFINE_TYPE(BpStretchOperation, bp_stretch_operation, GEGL_TYPE_OPERATION_POINT_FILTER)

static void prepare(GeglOperation *operation)
{
    BpStretchOperation *self = (BpStretchOperation *)operation;
    const Babl *source = gegl_operation_get_source_format(operation, "input");
    BpEncoding encoding = bp_encoding_from_format(source ? source : babl_format("R'G'B'A float"), BP_VALUES_STORED);

    self->colours = encoding.shape.colours;
    encoding.shape.sample = BP_F32;
    encoding.shape.has_alpha = true;
    encoding.curve = self->property_values[PROPERTY_LINEAR] ? BABL_MODEL_FLAG_LINEAR : BABL_MODEL_FLAG_NONLINEAR;
    gegl_operation_set_format(operation, "input", bp_encoding_get_format(&encoding));
    encoding.curve = BABL_MODEL_FLAG_NONLINEAR;
    gegl_operation_set_format(operation, "output", bp_encoding_get_format(&encoding));
}

static gboolean process(GeglOperation *operation, void *input, void *output, glong pixel_count,
                        const GeglRectangle *, int)
{
    const BpStretchOperation *self = (BpStretchOperation *)operation;
    double low = self->property_values[PROPERTY_LOW], range = self->property_values[PROPERTY_HIGH] - low;
    const float *from = input;
    float *to = output;

    for (glong i = 0; i < pixel_count; i++) {
        for (int colour = 0; colour < self->colours; colour++) {
            double intensity = (*from++ * self->property_values[PROPERTY_FULL_SCALE] - low) / range;
            *to++ = intensity > 0 ? (float)MIN(intensity, 1) : 0; /* NaN is black */
        }
        *to++ = *from++;
    }
    return true;
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *)
{
    bp_property_set_number(value, ((BpStretchOperation *)object)->property_values[id]);
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *)
{
    ((BpStretchOperation *)object)->property_values[id] = bp_property_get_number(value);
}

static GParamSpec *new_double_spec(const char *name, const char *label, const char *help, double default_value)
{
    GParamSpec *spec = gegl_param_spec_double(name, label, help, -G_MAXFLOAT, G_MAXFLOAT, default_value, 0, 400, 3,
                                              G_PARAM_READWRITE | G_PARAM_CONSTRUCT);
    gegl_param_spec_double_set_digits(GEGL_PARAM_SPEC_DOUBLE(spec), 4);
    return spec;
}

static void bp_stretch_operation_init(BpStretchOperation *)
{
}

static void bp_stretch_operation_class_init(BpStretchOperationClass *class)
{
    GObjectClass *object_class = G_OBJECT_CLASS(class);

    object_class->get_property = get_property;
    object_class->set_property = set_property;
    g_object_class_install_property(
        object_class, PROPERTY_LOW,
        new_double_spec("low", _("Black at"), _("The stored number that shows as black"), 0));
    g_object_class_install_property(
        object_class, PROPERTY_HIGH,
        new_double_spec("high", _("White at"), _("The stored number that shows as white"), 1));
    /* These two cannot be derived from the input format: GIMP may pass linear floats to a filter stacked on
     * another. */
    g_object_class_install_property(
        object_class, PROPERTY_FULL_SCALE,
        new_double_spec("full-scale", _("Full scale"),
                        _("255 for a layer of 8 bits, 65535 for 16 bits, and 1 for floats"), 1));
    g_object_class_install_property(object_class, PROPERTY_LINEAR,
                                    g_param_spec_boolean("linear", _("Linear precision"),
                                                         _("The image stores its numbers as linear light"), false,
                                                         G_PARAM_READWRITE));

    GEGL_OPERATION_CLASS(class)->prepare = prepare;
    class->process = process;
    gegl_operation_class_set_keys(
        GEGL_OPERATION_CLASS(class), "name", "bipole:stretch", "title", _("Display Stretch"), "description",
        _("Show a range of a band's numbers as black to white"), "categories", "bipole", NULL);
}

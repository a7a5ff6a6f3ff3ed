/* One GEGL operation for each filter. They share all their code, and differ in the declaration that their class
 * points to. */
#include "engine/run.h"
#include "plugin/buffers.h"
#include "plugin/formats.h"
#include "plugin/operations/keep-alive.h"
#include "plugin/operations/operations.h"
#include "plugin/operations/properties.h"

#include <gegl-plugin.h>
#include <glib/gi18n-lib.h>

typedef struct {
    GeglOperationFilter parent;
    BpSettings settings;
    char *last_message;
} FilterOperation;

typedef struct {
    GeglOperationFilterClass parent;
    const BpFilter *filter;
} FilterOperationClass;

static BpSettings *get_settings(void *operation)
{
    return &((FilterOperation *)operation)->settings;
}

/* The part of the source that lies within the filter's halo of `area`. */
static GeglRectangle get_required_region(GeglOperation *operation, const GeglRectangle *area)
{
    const BpSettings *settings = get_settings(operation);
    const GeglRectangle *source = gegl_operation_source_get_bounding_box(operation, "input");
    if (!source || gegl_rectangle_is_infinite_plane(area))
        return *area;

    int halo = settings->filter->get_halo(settings);
    if (halo == BP_WHOLE_IMAGE)
        return *source;

    GeglRectangle padded = {area->x - halo, area->y - halo, area->width + 2 * halo, area->height + 2 * halo};
    gegl_rectangle_intersect(&padded, &padded, source);
    return padded;
}

static GeglRectangle get_required_region_for_pad(GeglOperation *operation, const char *, const GeglRectangle *area)
{
    return get_required_region(operation, area);
}

/* GIMP requests a result in chunks. A filter that needs the whole source computes them all at the first request. */
static GeglRectangle get_cached_region(GeglOperation *operation, const GeglRectangle *area)
{
    const BpSettings *settings = get_settings(operation);
    GeglRectangle required = get_required_region(operation, area);
    bool needs_whole_image =
        settings->filter->get_halo(settings) == BP_WHOLE_IMAGE && !gegl_rectangle_is_infinite_plane(&required);

    return needs_whole_image ? required : *area;
}

/* The output keeps the source's format, so that merging it into the layer shares tiles and converts nothing. */
static void prepare(GeglOperation *operation)
{
    const BpSettings *settings = get_settings(operation);
    const Babl *source = gegl_operation_get_source_format(operation, "input");
    if (!source)
        source = babl_format("R'G'B'A float");

    BpEncoding output = bp_encoding_from_format(source, BP_VALUES_STORED);
    output.shape.has_alpha |= settings->filter->get_result_info(settings).adds_alpha;
    gegl_operation_set_format(operation, "input", source);
    gegl_operation_set_format(operation, "output", bp_encoding_get_format(&output));
}

/* An operation cannot return an error, but GIMP shows messages in the "GEGL" log domain. A repeated `message` is
 * logged once, not for every chunk. */
static void log_message_once(FilterOperation *self, const char *message)
{
    if (g_set_str(&self->last_message, message) && *message)
        g_log("GEGL", G_LOG_LEVEL_MESSAGE, "bipole:%s: %s", self->settings.filter->name, message);
}

static bool run_filter(GeglOperation *operation, GeglBuffer *input, GeglBuffer *output, const GeglRectangle *area,
                       BpRunStats *stats, GError **error)
{
    const BpSettings *settings = get_settings(operation);
    GeglRectangle required = get_required_region(operation, area);

    g_autoptr(BpImage) source = bp_buffer_read(input, &required, settings->filter->get_value_kind(settings), error);
    g_autoptr(BpImage) result = source ? bp_run(settings, source, nullptr, stats, error) : nullptr;
    return result &&
           bp_buffer_write(
               output, area,
               &(BpBufferResult){result, settings, gegl_buffer_get_format(input), required.x, required.y}, error);
}

static gboolean process(GeglOperation *operation, GeglBuffer *input, GeglBuffer *output, const GeglRectangle *area,
                        int)
{
    BpRunStats stats = {0};
    g_autoptr(GError) error = nullptr;

    bp_keep_alive_renew();
    if (run_filter(operation, input, output, area, &stats, &error)) {
        const BpSettings *settings = get_settings(operation);
        const char *loss =
            bp_format_describe_loss(gegl_buffer_get_format(input), settings->filter->get_value_kind(settings));
        log_message_once((FilterOperation *)operation, *stats.warning ? stats.warning : loss);
        return true;
    }

    /* GIMP ignores the return value, and would use the blank output as the result. */
    gegl_buffer_copy(input, area, GEGL_ABYSS_NONE, output, area);
    g_autofree char *message = g_strdup_printf(_("%s. The pixels are left as they were."), error->message);
    log_message_once((FilterOperation *)operation, message);
    return false;
}

/* Property ids count from 1. */
static void get_property(GObject *object, guint id, GValue *value, GParamSpec *)
{
    bp_property_set_number(value, get_settings(object)->values[id - 1]);
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *)
{
    get_settings(object)->values[id - 1] = bp_property_get_number(value);
}

static void finalize(GObject *object)
{
    g_free(((FilterOperation *)object)->last_message);
    G_OBJECT_CLASS(g_type_class_peek(GEGL_TYPE_OPERATION_FILTER))->finalize(object);
}

static void instance_init(GTypeInstance *instance, void *class)
{
    *get_settings(instance) = bp_settings_get_defaults(((FilterOperationClass *)class)->filter);
}

static void class_init(void *class, void *filter_data)
{
    const BpFilter *filter = filter_data;
    GObjectClass *object_class = class;
    GeglOperationClass *operation_class = class;

    ((FilterOperationClass *)class)->filter = filter;
    object_class->get_property = get_property;
    object_class->set_property = set_property;
    object_class->finalize = finalize;
    for (int i = 0; filter->params[i]; i++)
        g_object_class_install_property(object_class, i + 1, bp_property_new(filter, filter->params[i]));

    operation_class->prepare = prepare;
    operation_class->get_required_for_output = get_required_region_for_pad;
    operation_class->get_invalidated_by_change = get_required_region_for_pad;
    operation_class->get_cached_region = get_cached_region;
    operation_class->threaded = false; /* the engine has its own threads */
    GEGL_OPERATION_FILTER_CLASS(class)->process = process;

    g_autofree char *name = g_strconcat("bipole:", filter->name, NULL);
    gegl_operation_class_set_keys(operation_class, "name", name, "title", _(filter->title), "description",
                                  _(filter->summary), "categories", "bipole", NULL);
}

void bp_filter_operation_register(const BpFilter *filter)
{
    g_autofree char *name = g_strconcat("BpOperation-", filter->name, NULL);
    const GTypeInfo info = {
        .class_size = sizeof(FilterOperationClass),
        .class_init = class_init,
        .class_data = filter,
        .instance_size = sizeof(FilterOperation),
        .instance_init = instance_init,
    };
    g_type_register_static(GEGL_TYPE_OPERATION_FILTER, name, &info, 0);
}

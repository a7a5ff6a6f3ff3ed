/* The server side of plugin/call.h. `input` is a blank layer, which only determines the result's format. */
#include "plugin/buffers.h"
#include "plugin/call.h"
#include "plugin/formats.h"
#include "plugin/operations/keep-alive.h"
#include "plugin/operations/operations.h"

#include <gegl-plugin.h>

/* GIMP's window is frozen while an operation works. */
#define MAX_JOB_SECONDS 1.0

enum { MAX_REPLY_COUNT = 8 };
enum { PROPERTY_REQUEST = 1, PROPERTY_REPLIES };

/* A point operation with respect to `input`, which lets GIMP merge it without a temporary copy of the layer. */
typedef struct {
    GeglOperationPointComposer parent;
    char *request;
} BpCallOperation;

typedef GeglOperationPointComposerClass BpCallOperationClass;

G_DEFINE_TYPE(BpCallOperation, bp_call_operation, GEGL_TYPE_OPERATION_POINT_COMPOSER)

/* A nullptr-terminated ring buffer. GIMP serves every procedure on its main thread, so it needs no lock. */
static char *replies[MAX_REPLY_COUNT + 1];

static void store_reply(const BpReply *reply)
{
    static int oldest;

    g_free(replies[oldest]);
    replies[oldest] = bp_reply_print(reply);
    oldest = (oldest + 1) % MAX_REPLY_COUNT;
}

static BpReplyStatus handle_request(const BpSettings *settings, GeglBuffer *input, GeglBuffer *output,
                                    const GeglRectangle *area, BpReply *reply, GError **error)
{
    bp_keep_alive_renew();
    BpValueKind values = settings->filter->get_value_kind(settings);
    BpImage shape = bp_buffer_get_shape(input, area, values);
    if (bp_predict_seconds(settings, &shape) > MAX_JOB_SECONDS)
        return BP_REPLY_TOO_SLOW;

    reply->result = bp_result_predict(settings, &shape);
    if (!bp_format_check_result(gegl_buffer_get_format(output), settings->filter->get_result_info(settings).kind,
                                &reply->result, error))
        return BP_REPLY_FORMAT_MISMATCH;

    g_autoptr(BpImage) source = bp_buffer_read(input, area, values, error);
    g_autoptr(BpImage) result =
        source ? bp_run_with_cpu_limit(settings, source, MAX_JOB_SECONDS, &reply->stats, error) : nullptr;
    if (!result)
        return g_error_matches(*error, BP_ERROR, BP_ERROR_TOO_SLOW) ? BP_REPLY_TOO_SLOW : BP_REPLY_FAILED;

    reply->result = *result;
    BpBufferResult buffer_result = {result, settings, gegl_buffer_get_format(input), area->x, area->y};
    return bp_buffer_write(output, area, &buffer_result, error) ? BP_REPLY_DONE : BP_REPLY_FORMAT_MISMATCH;
}

static gboolean process(GeglOperation *operation, GeglBuffer *blank, GeglBuffer *source, GeglBuffer *output,
                        const GeglRectangle *area, int)
{
    BpRequest request = {0};
    BpReply reply = {.status = BP_REPLY_FAILED};
    g_autoptr(GError) error = nullptr;

    if (source && bp_request_parse(&request, ((BpCallOperation *)operation)->request, &error))
        reply.status = handle_request(&request.settings, source, output, area, &reply, &error);
    if (reply.status != BP_REPLY_DONE)
        gegl_buffer_copy(blank, area, GEGL_ABYSS_NONE, output, area);
    if (error)
        g_strlcpy(reply.error_message, error->message, sizeof reply.error_message);

    reply.token = request.token;
    store_reply(&reply);
    return reply.status == BP_REPLY_DONE;
}

static void prepare(GeglOperation *operation)
{
    const Babl *format = gegl_operation_get_source_format(operation, "input");
    gegl_operation_set_format(operation, "output", format ? format : babl_format("RGBA float"));
}

static GeglRectangle get_cached_region(GeglOperation *operation, const GeglRectangle *)
{
    return gegl_operation_get_bounding_box(operation);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *)
{
    if (id == PROPERTY_REQUEST)
        g_value_set_string(value, ((BpCallOperation *)object)->request);
    else
        g_value_take_string(value, g_strjoinv("\n", replies));
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *)
{
    if (id == PROPERTY_REQUEST && g_value_get_string(value))
        g_set_str(&((BpCallOperation *)object)->request, g_value_get_string(value));
}

static void finalize(GObject *object)
{
    g_free(((BpCallOperation *)object)->request);
    G_OBJECT_CLASS(bp_call_operation_parent_class)->finalize(object);
}

static void bp_call_operation_init(BpCallOperation *self)
{
    self->request = g_strdup("");
}

static void bp_call_operation_class_init(BpCallOperationClass *class)
{
    GObjectClass *object_class = G_OBJECT_CLASS(class);
    GeglOperationClass *operation_class = GEGL_OPERATION_CLASS(class);

    object_class->get_property = get_property;
    object_class->set_property = set_property;
    object_class->finalize = finalize;
    /* Both are writable, since libgimp sends back every property that it has read. */
    g_object_class_install_property(object_class, PROPERTY_REQUEST,
                                    g_param_spec_string(BP_CALL_REQUEST, "Request", "", "", G_PARAM_READWRITE));
    g_object_class_install_property(object_class, PROPERTY_REPLIES,
                                    g_param_spec_string(BP_CALL_REPLIES, "Replies", "", "", G_PARAM_READWRITE));

    operation_class->prepare = prepare;
    operation_class->get_cached_region = get_cached_region;
    operation_class->threaded = false;
    operation_class->want_in_place = false;
    GEGL_OPERATION_COMPOSER_CLASS(class)->process = process;

    gegl_operation_class_set_keys(operation_class, "name", BP_CALL_OPERATION, "title", "Bipole", "description",
                                  "Private to Bipole's procedures", "categories", "bipole", NULL);
}

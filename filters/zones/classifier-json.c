/* Classifiers as JSON files. */
#include "engine/error.h"
#include "filters/common/json.h"
#include "filters/common/labels.h"
#include "filters/common/text.h"
#include "filters/zones/classifier.h"

#include <glib/gi18n-lib.h>

#define FORMAT "bipole-classifier"
#define VERSION 1
#define MAX_FILE_MEGABYTES 128

static const struct {
    const char *name;
    size_t offset;
} matrices[] = {
    {"centre", offsetof(BpClassifier, centre)},         {"scale", offsetof(BpClassifier, scale)},
    {"projection", offsetof(BpClassifier, projection)}, {"weights", offsetof(BpClassifier, weights)},
    {"sizes", offsetof(BpClassifier, sizes)},           {"coefficients", offsetof(BpClassifier, coefficients)},
    {"constants", offsetof(BpClassifier, constants)},
};

static JsonArray *write_matrix(BpMatrix matrix)
{
    JsonArray *array = json_array_new();
    for (int y = 0; y < matrix.row_count; y++) {
        JsonArray *row = json_array_new();
        for (int x = 0; x < matrix.column_count; x++)
            json_array_add_double_element(row, bp_matrix_get_row(matrix, y)[x]);
        json_array_add_array_element(array, row);
    }
    return array;
}

static JsonArray *write_classes(const GArray *classes)
{
    JsonArray *list = json_array_new();
    for (guint i = 0; i < classes->len; i++) {
        const BpClass *class = bp_classes_get(classes, i);
        g_autofree char *name = g_utf8_make_valid(class->name, -1),
                        *colour = g_strdup_printf("#%06x", class->colour);
        JsonObject *entry = json_object_new();
        json_object_set_int_member(entry, "number", class->number);
        json_object_set_string_member(entry, "name", name);
        json_object_set_string_member(entry, "colour", colour);
        json_array_add_object_element(list, entry);
    }
    return list;
}

static JsonArray *write_band_records(const GArray *records)
{
    JsonArray *list = json_array_new();
    for (guint i = 0; i < records->len; i++) {
        const BpBandRecord *record = bp_band_records_get(records, i);
        JsonObject *entry = json_object_new();
        json_object_set_string_member(entry, "name", record->name);
        if (record->key)
            json_object_set_string_member(entry, "key", record->key);
        json_object_set_int_member(entry, "index", record->index);
        json_object_set_double_member(entry, "low", fmax(record->range.low, -BP_MAX_BAND_MAGNITUDE));
        json_object_set_double_member(entry, "high", fmin(record->range.high, BP_MAX_BAND_MAGNITUDE));
        json_array_add_object_element(list, entry);
    }
    return list;
}

/* Returns an upper bound on the value count that bp_json_parse() limits. */
static size_t count_values(const BpClassifier *classifier)
{
    size_t count = BP_MAX_JSON_KEYS;
    for (size_t i = 0; i < G_N_ELEMENTS(matrices); i++) {
        BpMatrix matrix = G_STRUCT_MEMBER(BpMatrix, classifier, matrices[i].offset);
        count += (size_t)matrix.row_count * (matrix.column_count + 1);
    }
    return count;
}

GBytes *bp_classifier_save(const BpClassifier *classifier, GError **error)
{
    if (count_values(classifier) > BP_MAX_JSON_VALUES) {
        g_set_error(error, BP_ERROR, BP_ERROR_OUTPUT,
                    _("The classifier has about %zu values, and the limit for saving it is %d. lda has far fewer"),
                    count_values(classifier), BP_MAX_JSON_VALUES);
        return nullptr;
    }
    g_autoptr(JsonObject) object = json_object_new();
    json_object_set_string_member(object, "format", FORMAT);
    json_object_set_int_member(object, "version", VERSION);
    json_object_set_string_member(object, "method", bp_methods[classifier->method].name);
    json_object_set_array_member(object, "classes", write_classes(classifier->classes));
    json_object_set_double_member(object, "magnitude", classifier->magnitude);
    json_object_set_string_member(object, "guide", classifier->standardises_guide ? "standardised" : "raw");
    if (classifier->band_records) {
        json_object_set_int_member(object, "band-count", classifier->scene_band_count);
        json_object_set_array_member(object, "bands", write_band_records(classifier->band_records));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(matrices); i++)
        json_object_set_array_member(object, matrices[i].name,
                                     write_matrix(G_STRUCT_MEMBER(BpMatrix, classifier, matrices[i].offset)));

    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), object);
    char *text = json_to_string(root, false);
    return g_bytes_new_take(text, strlen(text));
}

/* These accessors return nullptr or NaN for a node that is absent or of another type. */

static JsonNode *get_member(JsonNode *node, const char *name)
{
    return node && JSON_NODE_HOLDS_OBJECT(node) ? json_object_get_member(json_node_get_object(node), name)
                                                : nullptr;
}

static JsonArray *get_array(JsonNode *node)
{
    return node && JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : nullptr;
}

static const char *get_string(JsonNode *node)
{
    return node && json_node_get_value_type(node) == G_TYPE_STRING ? json_node_get_string(node) : nullptr;
}

static double get_number(JsonNode *node)
{
    GType type = node ? json_node_get_value_type(node) : G_TYPE_NONE;
    double number = type == G_TYPE_DOUBLE || type == G_TYPE_INT64 ? json_node_get_double(node) : NAN;
    return fabs(number) <= FLT_MAX ? number : NAN;
}

static bool is_integer_in_range(double number, int low, int high)
{
    return number >= low && number <= high && number == floor(number);
}

static int get_length(JsonNode *node)
{
    return get_array(node) ? (int)json_array_get_length(get_array(node)) : -1;
}

static JsonNode *get_element(JsonNode *node, int index)
{
    return json_array_get_element(get_array(node), index);
}

static bool read_matrix(BpMatrix *matrix, JsonNode *node)
{
    int row_count = get_length(node), column_count = row_count > 0 ? get_length(get_element(node, 0)) : 0;
    for (int y = 0; y < row_count; y++)
        if (get_length(get_element(node, y)) != column_count || column_count < 1)
            return false;
    *matrix = bp_matrix_new_zeros(MAX(row_count, 0), column_count);
    for (int i = 0; i < matrix->row_count * column_count; i++) {
        matrix->values[i] = get_number(get_element(get_element(node, i / column_count), i % column_count));
        if (isnan(matrix->values[i]))
            return false;
    }
    return row_count >= 0;
}

static bool read_classes(BpClassifier *classifier, JsonNode *list)
{
    int count = get_length(list);
    for (; classifier->class_count < count; classifier->class_count++) {
        JsonNode *entry = get_element(list, classifier->class_count);
        double number = get_number(get_member(entry, "number"));
        const char *name = get_string(get_member(entry, "name")), *colour = get_string(get_member(entry, "colour"));
        guint64 rgb;
        if (!is_integer_in_range(number, 0, BP_MAX_CLASSES) ||
            bp_classes_find_by_number(classifier->classes, (int)number) || !name || !colour || *colour != '#' ||
            !g_ascii_string_to_unsigned(colour + 1, 16, 0, 0xffffff, &rgb, nullptr))
            return false;
        bp_classes_add(&classifier->classes, (int)number, name, (uint32_t)rgb);
    }
    return count > 0;
}

static bool read_band_records(BpClassifier *classifier, JsonNode *list, double scene_band_count)
{
    int count = bp_classifier_get_band_count(classifier), previous_index = -1;
    if (get_length(list) != count || !is_integer_in_range(scene_band_count, count, BP_MAX_BANDS))
        return false;
    classifier->scene_band_count = (int)scene_band_count;
    classifier->band_records = bp_band_records_new();
    for (int i = 0; i < count; i++) {
        JsonNode *entry = get_element(list, i);
        const char *name = get_string(get_member(entry, "name"));
        double index = get_number(get_member(entry, "index"));
        BpInterval range = {get_number(get_member(entry, "low")), get_number(get_member(entry, "high"))};
        if (!name || !is_integer_in_range(index, previous_index + 1, classifier->scene_band_count - 1) ||
            !(range.low <= range.high))
            return false;
        previous_index = (int)index;
        BpBandRecord record = {g_strdup(name), g_strdup(get_string(get_member(entry, "key"))), (int)index, range};
        g_array_append_val(classifier->band_records, record);
    }
    return true;
}

static bool has_shape(BpMatrix matrix, int row_count, int column_count)
{
    return matrix.row_count == row_count && (row_count == 0 || matrix.column_count == column_count);
}

/* Returns the name of a matrix whose shape would make the kernel overrun or misread it, or nullptr. */
static const char *find_shape_mismatch(const BpClassifier *c)
{
    const BpScoring scoring = bp_classifier_get_scoring(c);
    const int band_count = bp_classifier_get_band_count(c), feature_count = bp_classifier_get_feature_count(c),
              class_count = c->class_count;
    const bool is_grouped = scoring == BP_SCORE_QUADRATIC || scoring == BP_SCORE_KERNEL;
    const int constant_count = scoring == BP_SCORE_QUADRATIC ? class_count
                               : scoring == BP_SCORE_KERNEL  ? bp_count_class_pairs(class_count)
                               : scoring == BP_SCORE_BOX     ? 2 * (class_count - 1) * feature_count
                                                             : 0;
    int row_count = is_grouped || scoring == BP_SCORE_BOX ? 0 : class_count;
    if (!has_shape(c->sizes, is_grouped, class_count))
        return "sizes";
    for (int i = 0; i < c->sizes.column_count; i++) {
        if (!is_integer_in_range(c->sizes.values[i], 0, c->weights.row_count - row_count))
            return "sizes";
        row_count += (int)c->sizes.values[i];
    }
    return c->centre.row_count != 1              ? "centre"
           : !has_shape(c->scale, 1, band_count) ? "scale"
           : feature_count > band_count || !has_shape(c->projection, c->projection.row_count, band_count + 1)
               ? "projection"
           : !has_shape(c->weights, row_count, feature_count + 1)                                 ? "weights"
           : !has_shape(c->coefficients, scoring == BP_SCORE_KERNEL ? row_count : 0, class_count) ? "coefficients"
           : !has_shape(c->constants, constant_count > 0, constant_count)                         ? "constants"
                                                                                                  : nullptr;
}

/* Returns the name of the first invalid member, or nullptr. */
static const char *read_members(BpClassifier *classifier, JsonNode *root)
{
    for (int i = BP_METHOD_AUTO + 1; bp_methods[i].name; i++)
        if (g_strcmp0(bp_methods[i].name, get_string(get_member(root, "method"))) == 0)
            classifier->method = i;
    if (classifier->method == BP_METHOD_AUTO)
        return "method";
    if (!read_classes(classifier, get_member(root, "classes")))
        return "classes";
    classifier->magnitude = get_number(get_member(root, "magnitude"));
    if (!(classifier->magnitude >= 0))
        return "magnitude";
    for (size_t i = 0; i < G_N_ELEMENTS(matrices); i++)
        if (!read_matrix(G_STRUCT_MEMBER_P(classifier, matrices[i].offset), get_member(root, matrices[i].name)))
            return matrices[i].name;
    classifier->standardises_guide = g_strcmp0(get_string(get_member(root, "guide")), "standardised") == 0;
    JsonNode *records = get_member(root, "bands");
    if (records && !read_band_records(classifier, records, get_number(get_member(root, "band-count"))))
        return "bands";
    return find_shape_mismatch(classifier);
}

static bool check_counts(JsonNode *root, GError **error)
{
    bool is_svm = g_strcmp0(get_string(get_member(root, "method")), bp_methods[BP_METHOD_SVM].name) == 0;
    JsonNode *centre = get_member(root, "centre");
    int band_count = get_length(centre) > 0 ? get_length(get_element(centre, 0)) : 0;
    int class_count = get_length(get_member(root, "classes")),
        max_classes = is_svm ? BP_MAX_SVM_CLASSES : BP_MAX_CLASSES;
    if (band_count > BP_MAX_BANDS)
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("it has %d bands, and the limit is %d"), band_count,
                    BP_MAX_BANDS);
    else if (class_count > max_classes)
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("it has %d classes, and the limit is %d"), class_count,
                    max_classes);
    else
        return true;
    return false;
}

/* Requires UTF-8, since guessing a code page could change the class names. */
static bool check_format_and_encoding(const char *text, GError **error)
{
    const char *reason = !strstr(text, FORMAT) ? _("this is no classifier that Bipole saved")
                         : !g_utf8_validate(text, -1, nullptr)
                             ? _("it is neither UTF-8 nor UTF-16; save it as UTF-8")
                             : nullptr;
    if (reason)
        g_set_error_literal(error, BP_ERROR, BP_ERROR_INPUT, reason);
    return !reason;
}

static BpClassifier *parse_classifier(const char *text, GError **error)
{
    g_autoptr(JsonNode) root = check_format_and_encoding(text, error) ? bp_json_parse(text, error) : nullptr;
    if (!root)
        return nullptr;
    g_autoptr(BpClassifier) classifier = g_new0(BpClassifier, 1);
    double version = get_number(get_member(root, "version"));
    if (version > VERSION) {
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                    _("the classifier has format %g, which is from a later Bipole; this one reads format %d"),
                    version, VERSION);
        return nullptr;
    }
    if (!check_counts(root, error))
        return nullptr;
    const char *invalid_member = g_strcmp0(get_string(get_member(root, "format")), FORMAT) != 0 ? "format"
                                 : version != VERSION                                           ? "version"
                                                      : read_members(classifier, root);
    if (!invalid_member)
        return g_steal_pointer(&classifier);
    g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("the classifier is damaged in “%s”"), invalid_member);
    return nullptr;
}

BpClassifier *bp_classifier_load(const char *path, GError **error)
{
    g_autofree char *text = bp_text_read(path, MAX_FILE_MEGABYTES, error);
    BpClassifier *classifier = text ? parse_classifier(text, error) : nullptr;
    g_autofree char *name = g_filename_display_basename(path);
    if (!classifier)
        g_prefix_error(error, "%s: ", name);
    return classifier;
}

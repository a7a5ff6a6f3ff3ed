/* copy-image MODE OUTPUT INPUT... passes an image through io/ with no filter between. The modes:
 *   stored, perceptual   as a filter of such values that changes nothing
 *   seen                 the pixels that a perceptual filter is handed
 *   labels               the stored values, written as labels */
#include "io/output.h"

static gboolean copy(const char *mode, const char *output, const char *const *inputs, int count, GError **error)
{
    bool labels = g_str_equal(mode, "labels");
    BpValueKind values = labels || g_str_equal(mode, "stored") ? BP_VALUES_STORED : BP_VALUES_PERCEPTUAL;
    const BpFormat *format = bp_format_find_for_path(output, error);
    g_autoptr(BpInput) input = format ? bp_input_open(inputs, count, (BpReadOptions){values}, error) : NULL;
    g_autoptr(BpImage) image = input ? bp_input_read(input, error) : NULL;
    if (!image)
        return FALSE;

    BpTarget target = {(char *)output, format};
    if (g_str_equal(mode, "seen"))
        return bp_write_image(&target, image, &(BpMetadata){}, error);
    BpOutputImage result = {image, {labels ? BP_RESULT_LABELS : BP_RESULT_IMAGE}, &input->storage};
    return bp_output_write(&target, &result, output, nullptr, error);
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, >=, 4);
    g_autoptr(GError) error = NULL;
    if (copy(argv[1], argv[2], (const char *const *)argv + 3, argc - 3, &error))
        return 0;
    g_printerr("%s\n", error->message);
    return 1;
}

#include "tests/fuzz/harness.h"

#include "engine/samples.h"
#include "io/paths.h"

#include <glib/gstdio.h>

static char *directory;

static void remove_directory(void)
{
    bp_remove_directory_tree(directory);
}

static void start(void)
{
    g_log_set_always_fatal(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
    directory = g_dir_make_tmp("bipole-fuzz-XXXXXX", NULL);
    g_assert(directory);
    atexit(remove_directory);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (!directory)
        start();
    g_autofree char *text = memcpy(g_malloc0(size + 1), bytes, size);
    try_input(text, size);
    return 0;
}

void try_named_reader(const Reader *readers, const char *bytes, size_t size)
{
    for (; readers->name; readers++) {
        size_t length = strlen(readers->name);
        if (g_str_has_prefix(bytes, readers->name) && bytes[length] == '\n')
            readers->try(bytes + length + 1, size - length - 1);
    }
}

const char *get_scratch_path(const char *name)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    return g_intern_string(path);
}

const char *write_scratch_file(const char *name, const void *bytes, size_t size)
{
    const char *path = get_scratch_path(name);
    g_unlink(path); /* ext4 would wait for the disk when a file is written over */
    if (!g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL))
        g_error("%s cannot be written", path);
    return path;
}

bool succeeded(bool is_done, GError **error)
{
    g_assert(is_done ? !*error : *error && *(*error)->message);
    g_clear_error(error);
    return is_done;
}

BpScene *make_small_scene(const char *name, int bands, BpSample sample, double magnitude)
{
    BpScene *scene = bp_scene_new(7, 3);
    for (int band = 0; band < bands; band++) {
        BpImage *image = &bp_scene_add_band(scene, name, sample, NULL)->image;
        for (size_t i = 0; i < bp_image_get_area(image); i++)
            bp_store_sample(image->pixels, i, sample,
                            (float)(magnitude / 11 * (double)((i + 1) * (band % 22 + 1) % 23)));
    }
    return scene;
}

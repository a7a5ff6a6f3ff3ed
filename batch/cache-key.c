#include "batch/cache-key.h"

#include "io/output-mark.h"

#include <dlfcn.h>

/* A new build may change the results. Modules are next to the library, or in io/ of a build directory. */
static void digest_build(GChecksum *digest)
{
    Dl_info library;
    if (!dladdr((void *)bp_run, &library))
        return;
    g_autofree char *directory = g_path_get_dirname(library.dli_fname);
    g_autofree char *build_io_directory = g_build_filename(directory, "..", "io", NULL);
    const char *directories[] = {directory, build_io_directory};
    g_autoptr(GPtrArray) signatures = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(directories); i++) {
        g_autoptr(GDir) listing = g_dir_open(directories[i], 0, nullptr);
        for (const char *name; listing && (name = g_dir_read_name(listing));) {
            g_autofree char *path = g_build_filename(directories[i], name, NULL);
            if (g_pattern_match_simple("*bipole*.so", name))
                g_ptr_array_add(signatures, bp_file_get_signature(path));
        }
    }
    g_ptr_array_sort_values(signatures, (GCompareFunc)g_strcmp0);
    for (guint i = 0; i < signatures->len; i++)
        bp_digest_text(digest, signatures->pdata[i]);
}

char *bp_batch_options_format_settings(const BpBatchOptions *options)
{
    g_autofree char *chain = bp_chain_format_arguments(&options->chain);
    return g_strdup_printf("%s --format %s%s", chain, options->format ? options->format->name : "",
                           options->compress ? " --compress" : "");
}

char *bp_batch_digest_settings(const BpBatch *batch)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA1);
    g_autofree char *settings = bp_batch_options_format_settings(batch->options);
    digest_build(digest);
    bp_digest_text(digest, settings);
    for (int i = 0; i < batch->options->chain.count; i++) {
        const BpSettings *step = &batch->options->chain.steps[i];
        for (const BpParam *const *param = step->filter->params; *param; param++)
            if (bp_param_is_image(*param) || (*param)->type == BP_PARAM_INPUT_FILE)
                bp_digest_file(digest, bp_settings_get_text(step, *param));
            else if ((*param)->type == BP_PARAM_OUTPUT_FILE && bp_settings_is_set(step, *param))
                bp_digest_text(digest, batch->item_count > 1 ? "one document for each item" : "");
    }
    return g_strdup(g_checksum_get_string(digest));
}

#include "engine/modules.h"

#include <dlfcn.h>
#include <glib.h>
#include <limits.h>

/* An rpath would not work: a sanitizer intercepts dlopen(), which then ignores the caller's rpath. */
void *bp_module_find_symbol(const char *path, const char *symbol)
{
    char directory[PATH_MAX] = "";
    dlinfo(dlopen("libbipole.so", RTLD_LAZY | RTLD_NOLOAD), RTLD_DI_ORIGIN, directory);
    g_autofree char *name = g_path_get_basename(path), *installed_path = g_build_filename(directory, name, NULL);
    g_autofree char *build_path = g_build_filename(directory, "..", path, NULL);
    void *module =
        dlopen(g_file_test(build_path, G_FILE_TEST_EXISTS) ? build_path : installed_path, RTLD_LAZY | RTLD_LOCAL);
    return module ? dlsym(module, symbol) : nullptr;
}

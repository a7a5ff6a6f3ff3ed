/* CUDA, LAPACK, libvips and GDAL are each in a module, so that only the jobs that need them pay for loading them.
 */
#pragma once

/* Looks up `symbol` in a module, which is never closed. On failure returns nullptr: see dlerror(). `path` is
 * relative to the build directory; once installed, the module is in the core library's directory. */
void *bp_module_find_symbol(const char *path, const char *symbol);

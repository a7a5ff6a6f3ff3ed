#include "io/modules.h"

#include "engine/error.h"
#include "engine/modules.h"
#include "io/geo.h"

#include <dlfcn.h>
#include <glib/gi18n-lib.h>

typedef struct {
    const char *library, *path, *symbol;
    const void *_Atomic interface;
} Module;

static const void *load_module(Module *module, GError **error)
{
    if (!module->interface && !(module->interface = bp_module_find_symbol(module->path, module->symbol)))
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("%s cannot be loaded: %s"), module->library, dlerror());
    return module->interface;
}

const BpVips *bp_load_libvips(GError **error)
{
    static Module module = {"libvips", "io/bipole-vips.so", "bp_vips_module"};
    return load_module(&module, error);
}

const BpExrModule *bp_load_openexr(GError **error)
{
    static Module module = {"OpenEXR", "io/bipole-exr.so", "bp_exr_module"};
    return load_module(&module, error);
}

const BpExifModule *bp_load_gexiv2(GError **error)
{
    static Module module = {"gexiv2", "io/bipole-exif.so", "bp_exif_module"};
    return load_module(&module, error);
}

static bool has_decoder(BpFileType type)
{
    if (bp_file_type_is_geospatial(type) || type == BP_FILE_TGA)
        return bp_geo_get_version(nullptr);
    if (type == BP_FILE_EXR)
        return bp_load_openexr(nullptr);
    return type == BP_FILE_NETPBM || (bp_load_libvips(nullptr) && bp_load_libvips(nullptr)->has_loader(type));
}

char *bp_list_readable_formats(bool is_present)
{
    GString *list = g_string_new(nullptr);
    for (BpFileType type = BP_FILE_UNKNOWN + 1; bp_file_type_is_readable(type); type++)
        if (has_decoder(type) == is_present)
            g_string_append_printf(list, "%s%s", list->len ? ", " : "", bp_get_file_type_name(type));
    return g_string_free_and_steal(list);
}

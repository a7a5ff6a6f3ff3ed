/* Parasites that hold a key file. */
#pragma once

#include <libgimp/gimp.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GimpParasite, gimp_parasite_free)

static inline GimpParasite *bp_parasite_from_key_file(const char *name, guint32 flags, GKeyFile *key_file)
{
    gsize size;
    g_autofree char *text = g_key_file_to_data(key_file, &size, nullptr);
    return gimp_parasite_new(name, flags, size, text);
}

/* Frees `parasite`. Returns an empty key file if it is nullptr or cannot be parsed. */
static inline GKeyFile *bp_parasite_to_key_file(GimpParasite *parasite)
{
    g_autoptr(GimpParasite) owned = parasite;
    GKeyFile *key_file = g_key_file_new();

    if (owned && owned->size)
        g_key_file_load_from_data(key_file, owned->data, owned->size, G_KEY_FILE_NONE, nullptr);
    return key_file;
}

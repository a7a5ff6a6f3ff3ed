/* Prevents a run from overwriting its inputs, or writing one output twice. */
#pragma once

#include "engine/settings.h"
#include "io/formats.h"

typedef struct {
    GHashTable *inputs, *outputs;
    bool may_hold_sidecars; /* false while all inputs are named like images, which spares a search per output */
} BpPathRegistry;

/* Inputs are the parameters' files and those added later. They are recognised under any name or link. */
BpPathRegistry bp_path_registry_new(const BpSettings *settings);
void bp_path_registry_add_input(BpPathRegistry *registry, const char *path);
void bp_path_registry_clear(BpPathRegistry *registry);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BpPathRegistry, bp_path_registry_clear)

/* `format` is null for a file that is no image. */
bool bp_path_registry_check(const BpPathRegistry *registry, const char *path, const BpFormat *format,
                            GError **error);

/* The same, and reserves `path` against other outputs. */
bool bp_path_registry_reserve(BpPathRegistry *registry, const char *path, const BpFormat *format, GError **error);

/* Releases the reservation of one file. */
void bp_path_registry_release(BpPathRegistry *registry, const char *path);

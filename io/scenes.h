/* Reads any files as the bands of one scene, with their stored numbers. Errors begin with a file's name. */
#pragma once

#include "engine/scene.h"
#include "io/encoding.h"

BpScene *bp_scene_read(const char *const *paths, int count, GError **error);

/* The same, and sets an `encoding` that holds every band. `is_uniform` says that it is each file's own. */
BpScene *bp_scene_read_stack(const char *const *paths, int count, BpEncoding *encoding, bool *is_uniform,
                             GError **error);

/* A palette keeps its indices, whatever the format. */
BpScene *bp_scene_read_labels(const char *path, GError **error);

/* Rejects two scenes whose georeferences put their pixels on different ground, and warns of an offset of about
 * a pixel. The error begins with the name of `other`'s file. */
bool bp_scene_check_alignment(BpScene *scene, const BpScene *other, GError **error);

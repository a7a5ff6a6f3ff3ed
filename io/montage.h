/* The bands of a scene side by side in one grey image, row by row and without gaps. */
#pragma once

#include "engine/scene.h"

/* Up to four bands make one row. More take the least power of two of columns that makes the rows no more. */
BpImage bp_montage_get_shape(const BpScene *scene);

/* The bands have their pixels, all of one type. */
BpImage *bp_montage_new(const BpScene *scene, GError **error);

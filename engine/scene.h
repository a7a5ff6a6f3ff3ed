/* A raster with any number of bands, and its metadata. */
#pragma once

#include "engine/image.h"
#include "engine/metadata.h"

#define BP_MAX_BANDS 512
#define BP_MAX_CLASSES 255

/* The name and colour of one value in a band of labels. */
typedef struct {
    int number; /* 0 only if the band's nodata is another number */
    char *name;
    uint32_t colour; /* 0xRRGGBB in sRGB */
} BpClass;

typedef struct BpBand BpBand;

/* Fills `pixels` with `row_count` rows of a band, starting at `top`. */
typedef bool (*BpComputeRows)(void *user_data, int top, int row_count, void *pixels, GError **error);

struct BpBand {
    /* One channel of raw values. A signed source, or one with a transparent pixel, is loaded as F32. */
    BpImage image;
    double nodata; /* the number that marks a missing pixel, or NaN. NaN and infinity are always missing */

    char *name;      /* the layer's name, or the file's for this band; never nullptr */
    char *path;      /* the file that it came from, or nullptr */
    char *unit;      /* nullptr if dimensionless */
    GStrv metadata;  /* "KEY=value", stored with the band; may be nullptr */
    GArray *classes; /* of BpClass; nullptr unless it holds labels that have names */

    /* A lazy band has no pixels, and computes its rows when they are written, so it is never held in memory. */
    BpComputeRows compute;
    void *user_data;
    GDestroyNotify free_user_data;
};

/* Where the pixels lie on the ground. */
typedef struct {
    char *crs;           /* the coordinate reference system as WKT, or nullptr */
    double transform[6]; /* from a pixel's corner to `crs`, in GDAL's order; all 0 if there is none */
    double pixel_area;   /* square metres; 0 if unknown, or if it varies across the image */
} BpGeoreference;

typedef struct {
    int width, height;
    GPtrArray *bands;
    BpGeoreference georeference;
    bool is_colour;      /* its three bands are the red, green and blue of one image */
    GPtrArray *warnings; /* messages from the reader, for a front end to show */
    BpMetadata metadata;
} BpScene;

/* Creates a scene without bands. */
BpScene *bp_scene_new(int width, int height);

/* Creates a scene with the size, georeference and geometry of `prototype`, and no bands. */
BpScene *bp_scene_new_like(const BpScene *prototype);

void bp_scene_free(BpScene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BpScene, bp_scene_free)

/* Adds a band with uninitialised pixels. */
BpBand *bp_scene_add_band(BpScene *scene, const char *name, BpSample sample, GError **error);

/* Adds a band that takes ownership of `image->pixels`, and frees the `image` struct. */
BpBand *bp_scene_adopt_band(BpScene *scene, const char *name, BpImage *image);

/* Adds a lazy band, which takes ownership of `user_data`. */
BpBand *bp_scene_add_computed_band(BpScene *scene, const char *name, BpSample sample, BpComputeRows compute,
                                   void *user_data, GDestroyNotify free_user_data);

/* Moves the bands of `other` to the end of `scene`. Fails if the sizes differ or BP_MAX_BANDS is exceeded. */
bool bp_scene_join(BpScene *scene, BpScene *other, GError **error);

static inline int bp_scene_get_band_count(const BpScene *scene)
{
    return (int)scene->bands->len;
}

static inline BpBand *bp_scene_get_band(const BpScene *scene, int index)
{
    return scene->bands->pdata[index];
}

/* The total size of the bands in bytes. */
size_t bp_scene_get_bytes(const BpScene *scene);

/* Whether all its bands are equal. Single-band data are often saved as RGB. */
bool bp_scene_is_grey(const BpScene *scene);

/* Returns `row_count` rows from `top`. A lazy band computes them into `scratch`, which must be large enough. */
const void *bp_band_get_rows(const BpBand *band, int top, int row_count, void *scratch, GError **error);

/* nullptr is an empty list. */
void bp_classes_add(GArray **classes, int number, const char *name, uint32_t colour);
GArray *bp_classes_copy(const GArray *classes);

static inline void bp_band_add_class(BpBand *band, int number, const char *name, uint32_t colour)
{
    bp_classes_add(&band->classes, number, name, colour);
}

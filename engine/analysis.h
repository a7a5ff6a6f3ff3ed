/* An analysis: a filter that takes bands and other images, and outputs maps, tables and files. */
#pragma once

#include "engine/run.h"
#include "engine/scene.h"
#include "engine/table.h"

/* Loaded by the front end. They must outlive the BpResults, whose bands may compute their rows from them. */
struct BpInputs {
    const BpScene *source;
    const BpImage *image; /* for a filter that takes an image. `source` then has its size and georeference only */
    const BpScene *scenes[BP_MAX_PARAMS]; /* for each bands or labels parameter that is set */
    const BpImage *selection;             /* U8, of the source's size; nullptr if nothing is selected */
};

typedef enum {
    BP_MAP_MEASUREMENTS,   /* F32 in each band's unit, and NaN where missing */
    BP_MAP_FRACTIONS,      /* F32 from 0 to 1, and NaN where missing. Any layer can display them */
    BP_MAP_MASKS,          /* U8: 255 or 0 */
    BP_MAP_LABELS,         /* one band of raw values. Missing pixels are 0, unless the band has another nodata */
    BP_MAP_ZONES,          /* the same in U8, with classes: colours in a layer, and numbers in a file */
    BP_MAP_COLOURS,        /* zones that are colours in a file too */
    BP_MAP_SELECTION,      /* U8: the selection's coverage of each pixel */
    BP_MAP_VISUALISATIONS, /* U8 intensities for display. A file has the bands side by side, as a montage */
} BpMapKind;

typedef struct {
    BpMapKind kind;
    const char *name;  /* for its file name: "confidence" */
    const char *title; /* translated, for its layer or group */
    BpScene *scene;

    /* For the maps of a pyramid, which are not of the source's size. */
    int cell_size;     /* the side of one of its pixels, in pixels of the main map; 0 for other maps */
    const char *group; /* translated: the title of a group of consecutive maps, or nullptr */
} BpMap;

typedef struct {
    const BpParam *param; /* the BP_PARAM_OUTPUT_FILE that holds its path */
    GBytes *contents;
} BpOutputFile;

struct BpResults {
    GPtrArray *maps;          /* the first is the main one */
    GPtrArray *tables;        /* for display */
    GPtrArray *output_files;  /* all of them, whether requested or not */
    GPtrArray *warnings;      /* messages for the user */
    GPtrArray *dependencies;  /* the paths of files that the filter found and read by itself */
    bool selection_is_sample; /* the selection marks samples, and does not mask the result */
    BpRunStats stats;         /* `compute_ms` grows as rows are computed */
};

/* Writes no file. `progress_callback` may be nullptr. */
BpResults *bp_analyse(const BpSettings *settings, const BpInputs *inputs,
                      const BpProgressCallback *progress_callback, GError **error);

void bp_results_free(BpResults *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BpResults, bp_results_free)

/* Returns nullptr if `results` has no output file for `param`. */
GBytes *bp_results_get_file_contents(const BpResults *results, const BpParam *param);

/* Converts `zones` to 8-bit RGBA, transparent where missing. */
BpImage *bp_zones_to_rgba(const BpBand *zones, GError **error);

/* The remaining functions are for filter implementations. */

/* Returns nullptr if `param` is not set. */
const BpScene *bp_inputs_get_scene(const BpInputs *inputs, const BpSettings *settings, const BpParam *param);

/* Returns the new map's scene, which has the size and georeference of `prototype` and no bands. */
BpScene *bp_results_add_map(BpResults *results, BpMapKind kind, const char *name, const char *title,
                            const BpScene *prototype);

/* These take ownership of `table` and `contents`. */
void bp_results_add_table(BpResults *results, BpTable *table, const BpParam *csv_param);
void bp_results_add_output_file(BpResults *results, const BpParam *param, GBytes *contents);

void bp_results_add_warning(BpResults *results, const char *format, ...) G_GNUC_PRINTF(2, 3);

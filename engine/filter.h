/* The single declaration of a filter. The GEGL operation, the procedure, the dialog, the command's options and the
 * reference page are generated from it. Its strings are marked with N_() and translated when displayed. */
#pragma once

#include "engine/image.h"

typedef struct BpJob BpJob;
typedef struct BpSettings BpSettings;
typedef struct BpProgressCallback BpProgressCallback;
typedef struct BpInputs BpInputs;
typedef struct BpResults BpResults;

typedef enum {
    BP_PARAM_BOOLEAN,
    BP_PARAM_INTEGER,
    BP_PARAM_REAL,
    BP_PARAM_CHOICE,
    BP_PARAM_COLOUR, /* 0xRRGGBB in sRGB */

    /* The remaining types hold a string, are empty by default, and are for analyses only. */
    BP_PARAM_TEXT,
    BP_PARAM_INPUT_FILE,  /* the path of a file that the filter reads */
    BP_PARAM_OUTPUT_FILE, /* the path to write a BpOutputFile to */
    BP_PARAM_BANDS,       /* another image: a file for the command, and a layer or a group of bands in GIMP */
    BP_PARAM_LABELS,      /* the same, but a group has a painted layer for each class */
} BpParamType;

typedef struct {
    const char *name, *label;
} BpChoice;

typedef struct {
    const char *name, *label, *help;
    const char *unit; /* nullptr if dimensionless; for an output file, its extension */
    BpParamType type;
    double default_value, minimum, maximum; /* the range applies to integers and reals */
    double slider_maximum;                  /* where a slider ends; 0 for the maximum */
    /* Ends with an empty entry. XCF files store the index, so a new choice goes last. */
    const BpChoice *choices;
    bool advanced;                                  /* collapsed in the dialog */
    bool (*is_enabled)(const BpSettings *settings); /* nullptr if it always has an effect */
} BpParam;

typedef enum {
    BP_VALUES_PERCEPTUAL, /* grey or RGB in sRGB's primaries and curve, as U8, U16 or F32; floats may leave 0..1 */
    BP_VALUES_STORED,     /* the raw samples of the layer or file, without conversion */
} BpValueKind;

typedef enum {
    BP_RESULT_IMAGE,  /* in the source's own format and kind of values */
    BP_RESULT_LINES,  /* perceptual, of the source's sample type; grey and opaque by default */
    BP_RESULT_LABELS, /* one channel, in the narrowest integer type that holds the labels; 0 = missing */
    BP_RESULT_DATA,   /* raw values without alpha, in one channel or one per band: F32, U16 or U32 */
} BpResultKind;

typedef struct {
    BpResultKind kind;
    const char *name; /* for the new layer */
    bool adds_alpha;
    bool adds_colour;           /* lines are RGB in sRGB, whatever the source */
    bool is_float;              /* data are F32: signed, and NaN where missing */
    bool is_drawing;            /* lines, which can also become a selection, a mask or paths */
    bool is_split;              /* labels, of which a procedure makes a layer each */
    bool drops_georeference;    /* not on the source's pixel grid, so georeference and nodata do not carry over */
    bool depends_on_order_only; /* each sample is one of the source's, chosen by its rank */
} BpResultInfo;

/* The parameters of a line drawing's appearance. Choice 0 of `style` is white on black, where the default colour,
 * black, gives white lines. `width` is 1 pixel by default. */
typedef struct {
    const BpParam *style, *colour, *width, *min_length;
} BpLineParams;

/* A number that a run computes, and returns in its BpRunStats. */
typedef struct {
    const char *name, *help;
} BpScalarOutput;

#define BP_MAX_SCALAR_OUTPUTS 4

/* Estimates, for choosing a device and for deciding whether a job needs a progress bar. */
typedef struct {
    double core_seconds; /* on one CPU core with AVX2 */
    size_t bytes;        /* the minimum device memory, excluding the source */
} BpCost;

/* The halo of a filter whose every result pixel may depend on every source pixel. */
#define BP_WHOLE_IMAGE (-1)

static inline int bp_get_whole_image_halo(const BpSettings *)
{
    return BP_WHOLE_IMAGE;
}

static inline BpValueKind bp_get_perceptual_value_kind(const BpSettings *)
{
    return BP_VALUES_PERCEPTUAL;
}

static inline BpValueKind bp_get_stored_value_kind(const BpSettings *)
{
    return BP_VALUES_STORED;
}

typedef struct {
    const char *name, *title, *summary, *help;
    const BpParam *const *params;         /* ends with nullptr */
    const BpLineParams *line_params;      /* nullptr if it draws no lines */
    const BpScalarOutput *scalar_outputs; /* nullptr, or ends with an empty entry */
    /* An analysis has this and no GEGL operation: see engine/analysis.h. Of the other callbacks it has only
     * `get_value_kind`, and that only if it takes one image instead of bands. */
    bool (*analyse)(BpResults *results, const BpSettings *settings, const BpInputs *inputs,
                    const BpProgressCallback *progress_callback, GError **error);
    bool stacks_inputs;   /* several files are always the bands of one scene, as with --stack */
    bool makes_selection; /* its main map replaces the image's selection */

    BpValueKind (*get_value_kind)(const BpSettings *settings);
    BpResultInfo (*get_result_info)(const BpSettings *settings);
    int (*get_halo)(const BpSettings *settings);
    BpCost (*estimate_cost)(const BpSettings *settings, const BpImage *shape);
    /* `source` and the result are in the job's memory and have the same size. */
    BpImage (*run)(BpJob *job, const BpSettings *settings, const BpImage *source);
} BpFilter;

static inline bool bp_filter_takes_bands(const BpFilter *filter)
{
    return filter->analyse && !filter->get_value_kind;
}

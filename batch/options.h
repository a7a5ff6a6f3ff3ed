/* The parsed options of the command, or of `bipole-batch`. */
#pragma once

#include "engine/chain.h"
#include "io/formats.h"

typedef struct {
    BpChain chain;
    GStrv inputs; /* files and directories */
    char *output;
    const BpFormat *format;       /* NULL to choose one for each result */
    char *ground_truth_directory; /* ground-truth segmentations, or NULL */
    GStrv devices;                /* GPU indices and "cpu", or just "all"; NULL to use the chain's `device` */
    gboolean stack, no_stack, compress, overwrite, report, alone, timing, help; /* written by GOption */
    GPtrArray *warnings; /* about options that have no effect */

    bool stack_is_implied; /* by the filter, without --stack */
    bool output_is_directory, is_video;
} BpBatchOptions;

/* Parses `arguments`: a filter's name, then the options from its declaration. With --help, nothing else is
 * validated. */
bool bp_batch_options_parse(BpBatchOptions *options, char **arguments, GError **error);

/* Validates the combination of options, and determines the output type: file, directory or video. */
bool bp_batch_options_validate(BpBatchOptions *options, GError **error);

void bp_batch_options_clear(BpBatchOptions *options);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BpBatchOptions, bp_batch_options_clear)

/* Formats `chain` as arguments for bp_batch_options_parse(), without the device and default values:
 * "median --radius 3". */
char *bp_chain_format_arguments(const BpChain *chain);

/* FFT convolution by overlap-save: the planes are processed in batches of overlapping tiles. */
#pragma once

#include "filters/launch.h"

typedef struct {
    BpPlanes planes;
    BpPlanes kernels; /* with odd sides */
    int tile_width, tile_height;
    int gpu_batch_size;    /* values in one batch of products on a GPU */
    bool mirrors_borders;  /* otherwise they are clamped. The kernel radius must not exceed the plane size */
    bool subtracts_offset; /* for zero-sum kernels: a constant tile then gives exactly zero */
} BpOverlapSavePlan;

typedef struct {
    BpOverlapSavePlan plan;
    BpTiling tiling;
    BpPlanes tiles; /* plane t * kernels.count + k is the batch's tile t filtered with kernel k */
    BpPlanes kernel_spectra, spectra, products;
} BpOverlapSave;

BpOverlapSave bp_overlap_save_start(BpJob *job, BpOverlapSavePlan plan);

/* Fills `tiles` with the next batch. After the last one, frees the buffers and returns false. */
bool bp_overlap_save_next_batch(BpJob *job, BpOverlapSave *overlap_save);

/* Returns a grid with a cell for each valid output value in `tiles`. */
BpGrid bp_overlap_save_get_grid(const BpOverlapSave *overlap_save);

/* Returns the fraction of all tiles that precede this batch. */
double bp_overlap_save_get_progress(const BpOverlapSave *overlap_save);

BpTileAxis bp_make_tile_axis(int extent, int kernel_side, int tile_side);

/* The half spectra of planes, as rows of (real, imaginary) pairs. */
BpPlanes bp_compute_half_spectra(BpJob *job, BpPlanes planes);

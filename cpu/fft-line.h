/* Complex transforms of one length. Estimated plans are the same in every run, and so are their results. Only one
 * thread may plan at a time, and any number may transform. */
#pragma once

#include <complex.h>
#include <fftw3.h>
#include <stddef.h>

typedef struct {
    int length, padded_length;
    size_t pitch; /* the stride between lines; greater than `padded_length` */
    fftwf_plan plan;
    fftwf_complex *chirp, *chirp_spectrum; /* nullptr where FFTW is fast by itself */
} BpLinePlan;

BpLinePlan bp_line_plan_new(int length, bool inverse);
void bp_line_plan_clear(BpLinePlan *plan);

/* Allocates `count` aligned, uninitialised lines. Free them with g_aligned_free(). */
fftwf_complex *bp_line_allocate(const BpLinePlan *plan, int count);

/* Transforms `in` into `out`, and overwrites `in`. */
void bp_line_transform(const BpLinePlan *plan, fftwf_complex *in, fftwf_complex *out);

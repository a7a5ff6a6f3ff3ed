/* Applies a filter bank to planes, directly or by FFT. Borders replicate the edge pixel. */
#pragma once

#include "filters/launch.h"

typedef enum { BP_CONVOLUTION_AUTO, BP_CONVOLUTION_FFT, BP_CONVOLUTION_DIRECT } BpConvolutionMethod;

extern const BpParam bp_param_convolution;

/* Resolves `requested`. The result is never automatic, and is direct on a GPU that lacks cuFFT. */
BpConvolutionMethod bp_bank_choose_method(const BpJob *job, BpBank bank, BpConvolutionMethod requested);

/* `bank.taps` is in host memory. */
BpPlanes bp_bank_apply(BpJob *job, BpPlanes planes, BpBank bank, BpConvolutionMethod requested);

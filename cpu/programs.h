/* A selection network compiled for the CPU's interpreter.
 *
 * It works in a frame: a strip of image rows, followed by the slots for its values. Each step processes a block of
 * adjacent samples. Advancing the frame pointer by a block moves it along the strip, so an operand is a plain
 * offset whether it is a sample or a slot. */
#pragma once

#include "filters/median/network.h"

#define BP_MAX_PROGRAM_RADIUS 16 /* pixels */
#define BP_BLOCK_BYTES 256
#define BP_FRAME_STRIP_BYTES 1024
#define BP_FRAME_STRIP_PITCH (BP_FRAME_STRIP_BYTES + 2 * BP_MAX_PROGRAM_RADIUS * 16 + 64)
#define BP_SLOTS_START ((2 * BP_MAX_PROGRAM_RADIUS + BP_MAX_NETWORK_ROWS) * BP_FRAME_STRIP_PITCH)
#define BP_MAX_SLOTS 2048
#define BP_FRAME_BYTES (BP_SLOTS_START + BP_MAX_SLOTS * BP_BLOCK_BYTES + BP_FRAME_STRIP_BYTES)

/* Returns the network with frame offsets instead of value indices. Valid until a call with other arguments. */
const BpNetwork *bp_get_selection_program(BpWindow window, int rank, int pixel_bytes);

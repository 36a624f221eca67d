/* A value for each lane, as a person wants to read them: "[0-15] 1.5  [16-63] 0, 4 .. 188". */
#ifndef EMULATOR_TRACE_LANE_TEXT_H
#define EMULATOR_TRACE_LANE_TEXT_H

#include "machine/wave.h"
#include "support/text.h"

typedef struct emu_reading {
    wc_type type;
    bool is_pair;   /* of a 16-bit type: both halves of the register */
    bool is_guess;  /* the row does not give the type, so the bits are shown too */
    bool is_offset; /* it is decimal, however large */
} emu_reading;

typedef struct emu_lane_values {
    uint64_t bits[EMU_MAX_LANES];
    uint64_t lanes;
    emu_reading reading;
} emu_lane_values;

bool emu_type_is_float(wc_type type);
void emu_append_value(wc_text *text, uint64_t bits, emu_reading reading);
/* Continues the last line of `text`, wraps it where it grows long, and ends it. There must be a lane. */
void emu_append_lanes(wc_text *text, const emu_lane_values *values);

#endif

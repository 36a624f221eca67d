/* What translated code and the emulator see of each other.
 *
 * A routine is compiled in *chunks* of a fixed length. A chunk is cut into *stretches*: operations that run
 * one after another, of which only the last may transfer control or write MODE. Each is one C function. A
 * stretch is a row of *steps*: ALU instructions that are compiled together, or one other operation, whose
 * handler is called. */
#ifndef EMULATOR_TRANSLATE_INTERFACE_H
#define EMULATOR_TRANSLATE_INTERFACE_H

#include "machine/lds_lanes.h"

typedef struct emu_step emu_step;

enum { EMU_FACTOR_SLOTS = 12, EMU_FACTOR_ELEMENTS = 32 };

/* A wave's turn. */
typedef struct emu_slice {
    uint64_t instructions;
    unsigned branches; /* that it may still make */
    bool is_watched;
    /* False if the stretch that starts with the step must be interpreted. */
    bool (*enter)(emu_wave *wave, const emu_step *step);
    emu_lds_lanes lds; /* of the latest access, since the next often names the same VGPR */
    /* Widened operands of matrix instructions. The spare rows put small ones in different sets of the cache.
     */
    float factors[EMU_FACTOR_SLOTS][(EMU_FACTOR_ELEMENTS + 8) * EMU_MAX_LANES] __attribute__((aligned(64)));
} emu_slice;

typedef struct emu_factor {
    uint8_t slot;
    bool is_kept; /* from an earlier step */
} emu_factor;

typedef void emu_step_runner(emu_wave *wave, const emu_step *step, emu_slice *slice);

struct emu_step {
    /* Tells the listeners. False if they must see its ALU instructions one by one. */
    bool (*watch)(emu_wave *wave, const emu_step *step);
    /* For ALU instructions, it interprets them. An LDS or matrix step has one too, and no `watch`. */
    emu_step_runner *run;
    const emu_op *first;
    uint16_t op_count, stretch_op_count; /* the second is 0 unless it starts a stretch */
    bool follows_lds_change, has_last_addresses;
    emu_factor factors[2];
    struct emu_unset_summary *unset;
};

/* Runs a stretch, and those that it leads to in its chunk, and sets wave->next. False if that is a stretch
 * which `enter` has refused. `steps` are all of the chunk's. */
typedef bool emu_stretch_code(emu_wave *wave, const emu_step *steps, emu_slice *slice);

/* Counts some instructions, of which the last transferred control. */
static inline void emu_slice_transfer(emu_slice *slice, const emu_wave *wave, uint64_t instructions) {
    slice->instructions += instructions;
    slice->branches = wave->state == EMU_WAVE_READY ? slice->branches - 1 : 0;
}

#endif

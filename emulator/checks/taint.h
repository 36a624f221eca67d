/* Which registers hold something that was made from a few marked values. */
#ifndef EMULATOR_CHECKS_TAINT_H
#define EMULATOR_CHECKS_TAINT_H

#include "machine/wave.h"

typedef enum emu_origin {
    EMU_FROM_READ,      /* the read in question */
    EMU_FROM_ADDRESS,   /* that read, or a later one of its address */
    EMU_FROM_ELSEWHERE, /* another address of the same memory */
    EMU_ORIGINS,
} emu_origin;

/* The lanes of a VGPR count apart, as compilers spill SGPRs into them. An SGPR has all lanes or none. */
typedef struct emu_taint {
    uint64_t lanes[EMU_ORIGINS];
} emu_taint;

typedef struct emu_register_taint {
    emu_taint v[EMU_VECTOR_REGISTERS], s[WC_SGPR_FILE_SIZE];
} emu_register_taint;

static inline void emu_taint_assign(emu_taint *to, emu_taint from, uint64_t lanes) {
    for (unsigned origin = 0; origin < EMU_ORIGINS; origin++)
        to->lanes[origin] = (to->lanes[origin] & ~lanes) | (from.lanes[origin] & lanes);
}

/* Of all that the instruction reads. */
emu_taint emu_taint_of_sources(emu_register_taint *registers, const wc_instruction *instruction);
/* Gives the instruction's results the taint of its sources, before it runs. What it loads is the caller's. */
void emu_taint_follow(emu_register_taint *registers, const emu_wave *wave, const wc_instruction *instruction);

typedef enum emu_data_flow {
    EMU_WITHIN_LANES,
    EMU_ACROSS_LANES,
    EMU_FROM_ONE_LANE,
    EMU_TO_ONE_LANE,
    EMU_COMPARES_LANES, /* into a mask */
    EMU_SELECTS_BY_SCC,
} emu_data_flow;

emu_data_flow emu_data_flow_of(const wc_instruction *instruction);

#endif

/* Buffer descriptors: four SGPRs that give a base, a size and a rule for what is in range. */
#ifndef EMULATOR_INSTRUCTIONS_MEMORY_BUFFER_H
#define EMULATOR_INSTRUCTIONS_MEMORY_BUFFER_H

#include "instructions/lowering.h"

typedef enum emu_buffer_layout {
    EMU_BUFFER_GFX9,
    EMU_BUFFER_SELECTS_RULE, /* two bits choose the range rule */
    EMU_BUFFER_WIDE,         /* a 57-bit base and a 45-bit size */
} emu_buffer_layout;

typedef struct emu_buffer {
    uint64_t base, records;
    uint32_t stride;
    bool is_swizzled, adds_lane;
    bool is_unbound; /* it has no format, so nothing is in range */
    unsigned rule;
} emu_buffer;

emu_buffer_layout emu_buffer_layout_of(const wc_arch *arch);
emu_buffer emu_buffer_decode(const emu_wave *wave, unsigned first_sgpr, emu_buffer_layout layout);

#endif

/* From a parsed instruction to an operation: one function for each family. */
#ifndef EMULATOR_EXEC_LOWERING_H
#define EMULATOR_EXEC_LOWERING_H

#include "machine/wave.h"

typedef struct emu_lowering {
    emu_routine *routine;
    const wc_arch *arch;
    const wc_instruction *instruction;
    char name[WC_MAX_MNEMONIC]; /* the mnemonic in its common spelling */
    emu_op *op;
    uint32_t taken_modifiers;
    wc_error refusal;
} emu_lowering;

/* Sets op->run and op->plan, or returns false with the reason in `refusal`. The text may be anything that
 * parses, so a family checks the number, kinds and widths of the operands that it uses. */
typedef bool emu_family(emu_lowering *lowering);

emu_family emu_lower_salu, emu_lower_control, emu_lower_smem, emu_lower_valu, emu_lower_matrix, emu_lower_ds,
    emu_lower_vmem, emu_lower_buffer;

bool emu_refuse(emu_lowering *lowering, const char *format, ...) WC_PRINTF(2);

emu_family emu_refuse_mnemonic, emu_refuse_operands;

emu_handler emu_run_nothing;

/* The instruction's encoding, for the two fields that its text may not give as a number. */
const uint8_t *emu_op_bytes(const emu_lowering *lowering);

/* Whether the instruction's common spelling matches one of the patterns. */
bool emu_is(const emu_lowering *lowering, const char *patterns);

/* A modifier that its family does not take makes the instruction unmodelled: none is ever ignored unseen. */
const wc_modifier *emu_take(emu_lowering *lowering, const char *name);
/* Its number; 1 for a bare flag; `absent` if it is not there. */
int64_t emu_take_number(emu_lowering *lowering, const char *name, int64_t absent);
/* `op_sel:[1,0,1]` as bits, the first lowest, each `width` bits wide. */
uint32_t emu_take_list(emu_lowering *lowering, const char *name, unsigned width, uint32_t absent);

/* Hints to the caches, which are not modelled: every access sees the latest store. */
void emu_take_cache_policy(emu_lowering *lowering);

/* The first VGPR of a plain VGPR or AGPR operand of exactly `rows` registers. */
bool emu_lower_vgprs(emu_lowering *lowering, unsigned operand, unsigned vgprs, uint16_t *vgpr);

#define EMU_NEW_PLAN(lowering, type) ((type *)emu_new_plan((lowering), sizeof(type)))
/* Zeroed, and already stored in op->plan. */
void *emu_new_plan(emu_lowering *lowering, size_t size);

#endif

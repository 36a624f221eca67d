/* From a parsed instruction to an operation: one function for each family. */
#ifndef EMULATOR_INSTRUCTIONS_LOWERING_H
#define EMULATOR_INSTRUCTIONS_LOWERING_H

#include "machine/observer.h"

typedef struct emu_lowering {
    emu_routine *routine;
    const wc_arch *arch;
    const wc_instruction *instruction;
    const wc_opcode *opcode; /* the instruction's */
    emu_op *op;
    uint32_t taken_modifiers;
    wc_error refusal;
} emu_lowering;

/* Sets op->run and op->plan, or returns false with the reason in `refusal`. The text may be anything that
 * parses, so a family checks the number, kinds and widths of the operands that it uses. */
typedef bool emu_family(emu_lowering *lowering);

emu_family emu_lower_salu, emu_lower_get_pc, emu_lower_clock, emu_lower_getreg, emu_lower_setreg,
    emu_lower_scalar_movrel, emu_lower_indexing, emu_lower_float_mode, emu_lower_vgpr_banks,
    emu_lower_vector_skip; /* scalar/ */
emu_family emu_lower_branch, emu_lower_call, emu_lower_jump, emu_lower_trap, emu_lower_sleep,
    emu_lower_message, emu_lower_end, emu_lower_barrier, emu_lower_named_barrier,
    emu_lower_grid_barrier; /* control/ */
emu_family emu_lower_valu, emu_lower_packed_move, emu_lower_scaled_conversion, emu_lower_lookup; /* vector/ */
emu_family emu_lower_lanes;                                                                      /* lanes/ */
emu_family emu_lower_matrix;                                                                     /* matrix/ */
emu_family emu_lower_smem, emu_lower_ds, emu_lower_append, emu_lower_vmem, emu_lower_buffer, emu_lower_tensor,
    emu_lower_cache_operation; /* memory/ */

bool emu_refuse(emu_lowering *lowering, const char *format, ...) WC_PRINTF(2);

emu_family emu_refuse_mnemonic, emu_refuse_operands;

/* A modifier that its family does not take makes the instruction unmodelled: none is ever ignored unseen. */
const wc_modifier *emu_take(emu_lowering *lowering, const char *name);
/* Its number; 1 for a bare flag; `absent` if it is not there. */
int64_t emu_take_number(emu_lowering *lowering, const char *name, int64_t absent);
/* `op_sel:[1,0,1]` as bits, the first lowest, each `width` bits wide. */
uint32_t emu_take_list(emu_lowering *lowering, const char *name, unsigned width, uint32_t absent);

/* Every access sees the latest store, so these change no value. Observers find them in the instruction. */
void emu_take_cache_policy(emu_lowering *lowering);

/* The first VGPR of a plain VGPR or AGPR operand of exactly `rows` registers. */
bool emu_lower_vgprs(emu_lowering *lowering, unsigned operand, unsigned vgprs, uint16_t *vgpr);

/* Tags the operation as one of `family`, and gives it a zeroed plan. */
#define EMU_NEW_PLAN(lowering, family)                                               \
    ((lowering)->op->kind = EMU_OP_##family,                                         \
     (struct emu_##family##_plan *)((lowering)->op->plan.family = emu_routine_alloc( \
                                        (lowering)->routine, sizeof(struct emu_##family##_plan))))

#endif

/* Many mnemonics are another operation in disguise: v_fmac is v_fma onto its destination, v_cmpx_ge is
 * v_cmp_lt inverted and written to EXEC, v_pk_add_f16 is v_add_f16 twice. This finds the operation and the
 * disguise. */
#ifndef EMULATOR_EXEC_VALU_FORMS_H
#define EMULATOR_EXEC_VALU_FORMS_H

#include "instructions/vector/valu_ops.h"

typedef struct emu_valu_form {
    const emu_lane_op *op;
    bool accumulates; /* the last source is the destination */
    bool is_packed;
    bool swaps_sources, inverts_flag, writes_exec;
    bool clamp_is_built_in;
    unsigned relative;
    emu_type mixed_with; /* v_fma_mix: the 16-bit format that a source may have */
    wc_half mixed_into;
} emu_valu_form;

/* `name` is in the common spelling. */
bool emu_valu_form_find(emu_lowering *lowering, const char *name, emu_valu_form *form);

#endif

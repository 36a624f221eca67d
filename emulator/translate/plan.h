/* How a chunk is cut into stretches and steps; interface.h explains the words. */
#ifndef EMULATOR_TRANSLATE_PLAN_H
#define EMULATOR_TRANSLATE_PLAN_H

#include "translate/interface.h"

enum { EMU_CHUNK_OPS = 512 };

typedef enum emu_step_kind { EMU_STEP_ALU, EMU_STEP_LDS, EMU_STEP_MATRIX, EMU_STEP_CALL } emu_step_kind;

typedef struct emu_chunk_plan {
    const emu_routine *routine;
    const emu_op *first, *end;
    emu_mode mode; /* that its ALU steps are compiled for. In another they are interpreted */
    WC_LIST(emu_step) steps;
} emu_chunk_plan;

/* For a wave that now has `mode`. */
emu_chunk_plan emu_plan_chunk(const emu_routine *routine, size_t chunk, emu_mode mode);
void emu_chunk_plan_free(emu_chunk_plan *plan);

emu_step_kind emu_step_kind_of(const emu_op *op);
/* A branch that translated code makes itself. */
bool emu_is_direct_branch(const emu_op *op);

#endif

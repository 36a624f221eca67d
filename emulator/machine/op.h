/* Machine code, lowered. Each instruction becomes an operation: a handler, and the plan that was worked out
 * for it once, so that running it reads no text. */
#ifndef EMULATOR_MACHINE_OP_H
#define EMULATOR_MACHINE_OP_H

#include <stdatomic.h>

#include "arch/instruction.h"
#include "emulator/module.h"
#include "machine/simd.h"

typedef struct emu_op emu_op;
typedef struct emu_wave emu_wave;
typedef void emu_handler(emu_wave *wave, const emu_op *op);

#define EMU_HANDLER_VARIANTS(name) EMU_VARIANTS(name, (emu_wave * wave, const emu_op *op), (wave, op))

/* Which member of `plan` an operation has. The names end in lower case because EMU_NEW_PLAN pastes them. */
typedef enum emu_op_kind {
    EMU_OP_without_plan,
    EMU_OP_refusal,
    EMU_OP_salu,
    EMU_OP_special,
    EMU_OP_control,
    EMU_OP_valu,
    EMU_OP_valu_pair,
    EMU_OP_scaled,
    EMU_OP_lookup,
    EMU_OP_lanes,
    EMU_OP_matrix,
    EMU_OP_ds,
    EMU_OP_vmem,
    EMU_OP_buffer,
    EMU_OP_smem,
    EMU_OP_tensor,
} emu_op_kind;

struct emu_op {
    emu_handler *run;
    union {
        const char *refusal; /* why it ends the launch if it is ever reached */
        const struct emu_salu_plan *salu;
        const struct emu_special_plan *special;
        const struct emu_control_plan *control;
        const struct emu_valu_plan *valu;
        const struct emu_valu_pair_plan *valu_pair;
        const struct emu_scaled_plan *scaled;
        const struct emu_lookup_plan *lookup;
        const struct emu_lanes_plan *lanes;
        const struct emu_matrix_plan *matrix;
        const struct emu_ds_plan *ds;
        const struct emu_vmem_plan *vmem;
        const struct emu_buffer_plan *buffer;
        const struct emu_smem_plan *smem;
        const struct emu_tensor_plan *tensor;
    } plan;
    struct emu_op_check *check;                     /* what the checks have worked out, if they listen */
    const struct emu_op_unset *unset;               /* likewise */
    _Atomic(const struct emu_stretch *) translated; /* that starts here, once it is compiled */
    const wc_instruction *instruction;
    const struct emu_basic_block *block;
    const char *caveat; /* a refusal that depends on a value, which only running it can tell; or null */
    uint64_t address;
    uint32_t size;
    emu_op_kind kind : 8;
    bool transfers_control; /* the handler sets wave->next, and may change wave->state */
    uint8_t site;           /* where the inner loop calls it from */
    uint8_t load_number;    /* among the routine's vector loads from memory, round and round */
};

/* Whether it names any of these as a result. */
bool emu_op_writes_vgprs(const emu_op *op, unsigned first, unsigned count);

/* Operations that run one after another: no branch of the routine leads into them, and only the last may lead
 * out. A jump through a register can still land anywhere. */
typedef struct emu_basic_block {
    struct emu_routine *routine;
    const emu_op *first;
    size_t op_count;
    const struct emu_basic_block *next;  /* null if control cannot fall through, or return to it */
    const struct emu_basic_block *taken; /* of a branch within the routine, or null */
} emu_basic_block;

/* Some bits of MODE, its setting, decide which VGPRs an instruction names and whether it runs at all. Each
 * operation is lowered for one setting, so that nothing which runs or watches it need know of them. A wave
 * that comes to it with another goes on in a copy of the routine, all of which is lowered for that one. */
typedef struct emu_op_setting {
    uint32_t assumed;
    uint32_t ignored; /* the bits that will be set again before anything depends on them */
} emu_op_setting;

/* One function, lowered. After the last operation stands one that reports running off the end, in a block of
 * its own that `block_count` leaves out. */
typedef struct emu_routine {
    const emu_module *module;
    const emu_function *function;
    unsigned wave_size;
    emu_op *ops;
    size_t op_count;
    emu_op_setting *settings; /* one for each operation */
    bool is_copy;
    _Atomic(struct emu_routine *) next_copy;
    emu_basic_block *blocks; /* in order of address */
    size_t block_count;
    struct emu_routine_mutation *mutation; /* if that listens */
    _Atomic uint64_t heat;                 /* roughly, how many of its instructions have been interpreted */
    _Atomic(struct emu_translation *) translation; /* null until that is many */
    atomic_bool reaches_translated_code;           /* as a kernel */
    /* Likewise; see schedule/grid_rehearsal.c. */
    uint64_t rehearsal_debt;
    unsigned rehearsal_limits_told; /* a bit for each */

    struct emu_arena *arena;
} emu_routine;

/* How translate/ begins its record of a routine. */
struct emu_translation {
    void (*release)(struct emu_translation *translation);
};

/* Zeroed memory, aligned like a VGPR, that lives as long as the routine. */
void *emu_routine_alloc(emu_routine *routine, size_t size);
const char *emu_routine_keep(emu_routine *routine, const char *text);
void emu_routine_free(emu_routine *routine);

/* Whether a wave with this setting may run `op`. */
static inline bool emu_op_suits(const emu_routine *routine, const emu_op *op, uint32_t setting) {
    const emu_op_setting *own = &routine->settings[op - routine->ops];
    return !((own->assumed ^ setting) & ~own->ignored);
}

/* The operation that starts at `address`, or null. */
const emu_op *emu_routine_op_at(const emu_routine *routine, uint64_t address);

/* The low half of an instruction's encoding, for the two fields that its text may not give as a number. */
uint16_t emu_op_low_bits(const emu_routine *routine, const emu_op *op);
/* Where a branch or a call to a label leads. */
uint64_t emu_branch_target(const emu_routine *routine, const emu_op *op);
/* The operation there, if it is in the routine and suits the setting of the branch; else null. */
const emu_op *emu_branch_target_op(const emu_routine *routine, const emu_op *op);

emu_handler emu_run_nothing;

/* Device addresses are host addresses. */
static inline uint8_t *emu_host_pointer(uint64_t address) {
    return (uint8_t *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

#endif

/* What the check knows of each operation and workgroup, and what its parts offer one another. */
#ifndef EMULATOR_CHECKS_UNSET_STATE_H
#define EMULATOR_CHECKS_UNSET_STATE_H

#include "arch/matrix.h"
#include "checks/unset/origins.h"
#include "checks/unset/rows.h"
#include "instructions/vector/valu.h"
#include "machine/lds_lanes.h"
#include "machine/observer.h"
#include "memory/storage.h"

/* Some of the bits of emu_wave_unset's `dirty`. */
typedef struct emu_row_set {
    const struct emu_row_probe {
        uint64_t word, bits;
    } *probes;
    unsigned count;
} emu_row_set;

typedef struct emu_row_list {
    const uint16_t *rows;
    unsigned count;
} emu_row_list;

/* What an operation needs if one of its registers has an unset bit. */
typedef void emu_unset_rule(emu_wave *wave, const emu_op *op);

typedef struct emu_op_unset {
    emu_row_set named, named_in_block;
    emu_unset_rule *rule;
    /* Without EXEC, which is always set. Of a memory instruction, `reads` make the address. */
    emu_row_list reads, writes;
    uint16_t data; /* the first row that a store or an atomic carries */
    /* It replaces all of its results in the active lanes, from what its sources hold in those. */
    bool overwrites;
    bool is_indexed; /* so its operands are others than it names */
    bool writes_exec;
    uint32_t loaded_field; /* of each register of a load's result */
    bool is_set_by_access; /* and not as it issues, since the access needs the data, or leaves holes */
} emu_op_unset;

/* In the form of device memory's map: a 1 is a set bit. */
typedef struct emu_lds_unset {
    uint8_t *set, *computed;
    emu_unset_origin *origins; /* one for each dword */
    unsigned block_shift;
    uint64_t set_blocks;      /* those that are known to be wholly set */
    uint32_t set_lengths[64]; /* how much of each, from its start, is known to be */
    bool has_copies;          /* something unset has been stored, so `computed` and `origins` count */
} emu_lds_unset;

typedef struct emu_group_unset {
    emu_lds_unset lds;
    emu_unset_origins origins;
    struct emu_trial_room *trial;
    uint64_t entry_sgprs[EMU_ROW_VGPR / 64]; /* those that start unset */
    emu_row entry_rows[WC_SGPR_SCC];         /* the same, as each wave gets it */
    emu_storage storage;
    size_t storage_bytes; /* that are laid out */
    emu_wave_unset waves[];
} emu_group_unset;

static inline bool emu_rows_are_clean(const emu_wave_unset *state, emu_row_set set) {
    uint64_t hits = 0;
    for (size_t i = 0; i < set.count; i = emu_opaque(i + 1))
        hits |= state->dirty[set.probes[i].word] & set.probes[i].bits;
    return !hits;
}

/* The lanes of a row that an instruction works on. */
static inline uint64_t emu_active_in(const emu_wave *wave, unsigned row) {
    return emu_row_is_scalar(row) ? 1 : emu_exec(wave);
}

/* Whether M0 may be added to the numbers of its registers. */
static inline bool emu_is_indexed(const emu_wave *wave, const emu_op *op) {
    return op->unset->is_indexed || wave->mode.bits & EMU_MODE_GPR_INDEXING;
}

/* A sparse product adds to its D. */
static inline bool emu_is_source(const wc_opcode *opcode, const wc_operand *operand) {
    return operand->read || (opcode->matrix && opcode->matrix->is_sparse);
}

static inline uint32_t emu_bits_read(const emu_source *source) {
    return emu_bits_of(source->field, wc_type_is_narrow(source->type) || source->widened_from);
}

/* plan.c */
void emu_unset_prepare(emu_routine *routine);

/* rules.c */
emu_unset_rule emu_unset_follow_any, emu_unset_follow_valu, emu_unset_follow_lane_read,
    emu_unset_follow_lane_write, emu_unset_set_results, emu_unset_judge_branch, emu_unset_judge_jump;
/* Reports the first of the rows that is unset in an active lane. */
void emu_unset_judge_address(emu_wave *wave, const emu_op *op, emu_row_list rows);

/* trial.c. For any instruction that does nothing but write the registers that it names. */
emu_unset_rule emu_unset_follow_by_trial;
size_t emu_trial_room_size(void);

/* memory.c */
emu_unset_rule emu_unset_begin_access;
/* Of LDS. */
bool emu_unset_blocks_are_set(const emu_group *group, uint64_t blocks);
void emu_unset_follow_access(emu_wave *wave, const emu_op *op, const emu_memory_event *event);

#endif

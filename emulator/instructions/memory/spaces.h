/* The three address spaces. Each checks its addresses, then carries a transfer out. */
#ifndef EMULATOR_INSTRUCTIONS_MEMORY_SPACES_H
#define EMULATOR_INSTRUCTIONS_MEMORY_SPACES_H

#include "instructions/memory/transfer.h"
#include "instructions/memory/transpose.h"

enum { EMU_BLOCK_DWORDS = 32 };

/* The part of a plan that all vector memory instructions share. */
typedef struct emu_memory_plan {
    emu_transfer transfer;
    emu_transfer_function *move;
    uint16_t result, data, second;          /* VGPRs */
    const emu_transposition *transposition; /* or null */
} emu_memory_plan;

/* Of a DS, buffer, global, scratch or flat instruction, whose plans all begin with it. */
static inline const emu_memory_plan *emu_memory_plan_of(const emu_op *op) {
    return (const emu_memory_plan *)op->plan.vmem;
}

void emu_lower_memory(emu_lowering *lowering, emu_memory_plan *plan);
/* How many VGPRs hold what one address loads or stores. */
unsigned emu_memory_registers(const emu_lowering *lowering, const emu_memory_plan *plan);
/* The result and data operands, where the transfer has them. A compare-and-swap has both of its values in
 * one. */
bool emu_lower_memory_operands(emu_lowering *lowering, unsigned data_operand, emu_memory_plan *plan);

static inline emu_transfer_vgprs emu_memory_vgprs(emu_wave *wave, const emu_memory_plan *plan) {
    return (emu_transfer_vgprs){&wave->v[plan->result], (const emu_vgpr *)&wave->v[plan->data],
                                (const emu_vgpr *)&wave->v[plan->second]};
}

/* One execution of a memory instruction. */
typedef struct emu_access {
    emu_wave *wave;
    const emu_op *op;
    const emu_transfer *transfer;
    emu_transfer_function *move;
    emu_transfer_vgprs vgprs;
} emu_access;

/* What carries the wave's transfers out: `usual`, unless the wave is a trial copy. */
static inline emu_transfer_function *emu_transfer_of(const emu_wave *wave, emu_transfer_function *usual) {
    return wave->transfer_instead ? wave->transfer_instead : usual;
}

static inline emu_access emu_access_begin(emu_wave *wave, const emu_op *op, const emu_memory_plan *plan) {
    return (emu_access){wave, op, &plan->transfer, emu_transfer_of(wave, plan->move),
                        emu_memory_vgprs(wave, plan)};
}

/* 64-bit addresses, in halves as the registers hold them. */
typedef struct emu_addresses {
    emu_vgpr low, high;
} emu_addresses;

static inline void emu_set_address(emu_addresses *addresses, unsigned lane, uint64_t address) {
    addresses->low[lane] = (uint32_t)address;
    addresses->high[lane] = (uint32_t)(address >> 32);
}

/* By `unit` times each lane's count, or by `unit` if there are no counts. */
static inline void emu_advance_addresses(emu_addresses *addresses, const uint32_t *counts, uint32_t unit,
                                         unsigned lanes) {
    for (unsigned lane = 0; lane < lanes; lane++)
        emu_set_address(addresses, lane,
                        (addresses->low[lane] | (uint64_t)addresses->high[lane] << 32) +
                            (uint64_t)(counts ? counts[lane] : 1) * unit);
}

/* In all three, the addresses are none of the wave's registers. */
void emu_access_lds(const emu_access *access, const uint32_t *addresses, uint64_t active);
void emu_access_scratch(const emu_access *access, const uint32_t *offsets, uint64_t active);
void emu_access_global(const emu_access *access, const emu_addresses *addresses, uint64_t active);
/* A shorter way for a load or a store whose lanes are all at most `highest` above `base`. It does nothing,
 * and returns false, unless one allocation has all of that. */
bool emu_try_global_range(const emu_access *access, uint64_t base, const uint32_t *offsets, uint32_t highest,
                          uint64_t active);

/* The second half of a load to LDS, whose first half loaded into `staging`. */
void emu_deposit_in_lds(const emu_access *load, const uint32_t *addresses, unsigned bytes, uint64_t active);
/* The same, for the forms that write lane after lane, from M0 + `offset`. */
void emu_deposit_at_m0(const emu_access *load, uint32_t offset);
/* The first half of a store from LDS, whose second half stores `staging`. */
void emu_collect_from_lds(const emu_access *store, emu_vgpr *staging, const uint32_t *addresses,
                          uint64_t active);

/* The region that holds all of [address, address + bytes), or null. */
const emu_region *emu_region_of(emu_wave *wave, uint64_t address, unsigned bytes);
__attribute__((noreturn)) void emu_fault_stray(const emu_wave *wave, const emu_op *op, int lane,
                                               const char *noun, uint64_t address, unsigned bytes);

#endif

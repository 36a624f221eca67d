/* What an instruction does to LDS, as far as races go. */
#include <string.h>

#include "checks/lds.h"
#include "machine/grid.h"

enum { LONGEST_POLLING_LOOP = 16 };

static bool branches_back_to(const emu_routine *routine, const emu_op *branch, const emu_op *op,
                             uint64_t *target) {
    if (!wc_mnemonic_matches(branch->instruction->mnemonic, "s_cbranch* s_branch"))
        return false;
    int16_t words = 0; /* the text may have a label in its place */
    memcpy(&words, emu_host_pointer(routine->module->base + branch->address), sizeof words);
    *target = branch->address + branch->size + (uint64_t)(4 * (int64_t)words);
    return *target <= op->address;
}

/* Whether `other`, in the same loop as `read`, shows that the loop does more than watch one address. */
static bool spoils_polling(const wc_instruction *other, const wc_instruction *read) {
    if (other->access != WC_ACCESS_NONE || wc_mnemonic_matches(other->mnemonic, "s_barrier*"))
        return true;
    for (unsigned i = 0; i < other->operand_count; i++)
        if (other->operands[i].written && wc_operands_overlap(&other->operands[i], &read->operands[1]) &&
            !(strcmp(other->mnemonic, "v_mov_b32") == 0 && other->operands[1].kind == WC_OPERAND_INTEGER))
            return true;
    return false;
}

/* An atomic load is an ordinary read to the hardware, so a wait for a flag is known only by its shape: a
 * short loop that reads one address, and touches no other memory. */
static bool is_polling(const emu_routine *routine, const emu_op *read) {
    const emu_op *end = routine->ops + routine->op_count, *last = read + 1;
    uint64_t start = 0;
    for (; last < end && !branches_back_to(routine, last, read, &start); last++)
        if (last - read == LONGEST_POLLING_LOOP)
            return false;
    const emu_op *first = last < end ? emu_routine_op_at(routine, start) : NULL;
    if (!first || last - first > LONGEST_POLLING_LOOP)
        return false;
    for (const emu_op *op = first; op <= last; op++)
        if (op != read && spoils_polling(op->instruction, read->instruction))
            return false;
    return true;
}

emu_lds_use emu_lds_use_of(const emu_routine *routine, const emu_op *op) {
    const wc_instruction *instruction = op->instruction;
    switch (instruction->access) {
    case WC_ACCESS_STORE:
    case WC_ACCESS_LOAD_TO_LDS: return EMU_LDS_WRITE;
    case WC_ACCESS_ATOMIC:
    case WC_ACCESS_ATOMIC_RETURN:
        return wc_mnemonic_matches(instruction->mnemonic, "*_cmpst* *xchg* *swap*") ? EMU_LDS_SYNCHRONISE
                                                                                    : EMU_LDS_ATOMIC;
    case WC_ACCESS_LOAD:
        return (instruction->unit == WC_UNIT_DS || instruction->unit == WC_UNIT_FLAT) &&
                       is_polling(routine, op)
                   ? EMU_LDS_SYNCHRONISE
                   : EMU_LDS_READ;
    default: return EMU_LDS_READ;
    }
}

/* v_perm_pk16 d, high, low, selectors: sixteen selectors of four bits each pick an entry of a table. */
#include "instructions/vector/wide_source.h"

enum { ENTRIES = 16, SOURCES = 3 };

__extension__ typedef unsigned __int128 table;

typedef struct emu_lookup_plan {
    emu_wide_source sources[SOURCES];
    unsigned registers[SOURCES];
    unsigned entry_bits;
    uint16_t result;
} emu_lookup_plan;

static void run_lookup(emu_wave *wave, const emu_op *op) {
    const emu_lookup_plan *plan = op->plan.lookup;
    const unsigned bits = plan->entry_bits;
    emu_vgpr spares[SOURCES][2];
    const uint32_t *words[SOURCES][2];
    for (unsigned i = 0; i < SOURCES; i++)
        for (unsigned word = 0; word < plan->registers[i]; word++)
            words[i][word] = emu_wide_register(wave, &plan->sources[i], word, spares[i][word]);
    EMU_FOR_ACTIVE(lane, emu_exec(wave)) {
        table values[SOURCES] = {0}, result = 0;
        for (unsigned i = 0; i < SOURCES; i++)
            for (unsigned word = 0; word < plan->registers[i]; word++)
                values[i] |= (table)words[i][word][lane] << 32 * word;
        const table entries = values[0] << 32 * plan->registers[1] | values[1];
        for (unsigned i = 0; i < ENTRIES; i++)
            result |= (entries >> bits * (unsigned)(values[2] >> 4 * i & 15) & ((1U << bits) - 1))
                      << bits * i;
        for (unsigned word = 0; word < ENTRIES * bits / 32; word++)
            wave->v[plan->result + word][lane] = (uint32_t)(result >> 32 * word);
    }
}

bool emu_lower_lookup(emu_lowering *lowering) {
    const unsigned registers = lowering->opcode->bytes / 4;
    emu_lookup_plan *plan = EMU_NEW_PLAN(lowering, lookup);
    *plan = (emu_lookup_plan){.registers = {registers / 2, registers - registers / 2, 2},
                              .entry_bits = 32 * registers / ENTRIES};
    if (lowering->instruction->explicit_count != 1 + SOURCES)
        return emu_refuse_operands(lowering);
    for (unsigned i = 0; i < SOURCES; i++) {
        const wc_operand *operand = &lowering->instruction->operands[1 + i];
        if (operand->negate || operand->absolute)
            return emu_refuse_operands(lowering);
        if (!emu_lower_wide_source(lowering, 1 + i, plan->registers[i],
                                   plan->registers[i] == 2 ? WC_TYPE_u64 : WC_TYPE_u32, &plan->sources[i]))
            return false;
    }
    lowering->op->run = run_lookup;
    return emu_lower_vgprs(lowering, 0, registers, &plan->result);
}

/* Scalar integer arithmetic: the rows of arch/opcodes/scalar.def. */
#include <stdlib.h>
#include <string.h>

#include "instructions/arithmetic.h"
#include "instructions/scalar_operand.h"

typedef struct emu_salu_plan {
    emu_scalar a, b;
    uint16_t result;
    /* For the forms that write EXEC: the operation itself, and where EXEC's old or new value goes. */
    emu_handler *on_exec;
    uint16_t copy, copy_count;
    bool copies_new_exec;
} emu_salu_plan;

/* s_bfe packs the width into bits 22 to 16 of its second source. */
static uint64_t unsigned_field(uint64_t shifted, uint32_t control) {
    const unsigned width = control >> 16 & 0x7f;
    return width < 64 ? shifted & ((1ULL << width) - 1) : shifted;
}

static int64_t signed_field(int64_t shifted, uint32_t control) {
    const unsigned width = WC_MIN(control >> 16 & 0x7f, 64U);
    return width ? (int64_t)((uint64_t)shifted << (64 - width)) >> (64 - width) : 0;
}

static uint64_t any_in_quad(uint64_t bits) {
    return (bits | bits >> 1 | bits >> 2 | bits >> 3) & 0x1111111111111111U;
}

static uint64_t quad_mask(uint64_t bits) {
    uint64_t mask = 0;
    for (unsigned quad = 0; quad < 16; quad++)
        mask |= (any_in_quad(bits) >> 4 * quad & 1) << quad;
    return mask;
}

static uint64_t doubled_bits(uint32_t bits) {
    uint64_t doubled = 0;
    for (unsigned bit = 0; bit < 32; bit++)
        doubled |= (uint64_t)(bits >> bit & 1) * 3 << 2 * bit;
    return doubled;
}

EMU_INLINE uint64_t load(const emu_wave *wave, const emu_scalar *source, wc_type type) {
    return wc_type_registers(type) == 2 ? emu_scalar64(wave, source) : emu_scalar32(wave, source);
}

EMU_INLINE void store(emu_wave *wave, unsigned first, wc_type type, uint64_t bits) {
    if (wc_type_registers(type) == 2)
        emu_set_scalar_pair(wave, first, bits);
    else if (type != WC_TYPE_none)
        wave->s[first] = (uint32_t)bits;
}

#define LIKE(...)
#define OPERATION(name, use, R, A, B, C, value, flag, clamped)                     \
    static void run_##name(emu_wave *wave, const emu_op *op) {                     \
        const emu_salu_plan *plan = op->plan.salu;                                 \
        const emu_##A##_value a = emu_from_##A(load(wave, &plan->a, WC_TYPE_##A)); \
        const emu_##B##_value b = emu_from_##B(load(wave, &plan->b, WC_TYPE_##B)); \
        const uint32_t f = WC_FLAG_##use & WC_FLAG_IN ? wave->s[WC_SGPR_SCC] : 0;  \
        const emu_##R##_value r = (emu_##R##_value)(value);                        \
        (void)b, (void)f;                                                          \
        store(wave, plan->result, WC_TYPE_##R, emu_to_##R(r));                     \
        if (WC_FLAG_##use & WC_FLAG_OUT)                                           \
            wave->s[WC_SGPR_SCC] = (flag) != 0;                                    \
    }
#include "arch/opcodes/scalar.def"
#undef OPERATION

static emu_handler *const handlers[] = {
#define OPERATION(name, ...) run_##name,
#include "arch/opcodes/scalar.def"
};

static void run_on_exec(emu_wave *wave, const emu_op *op) {
    const emu_salu_plan *plan = op->plan.salu;
    const uint32_t *exec = &wave->s[WC_SGPR_EXEC];
    const uint32_t before[2] = {exec[0], exec[1]};
    plan->on_exec(wave, op);
    for (unsigned i = 0; i < plan->copy_count; i++)
        wave->s[plan->copy + i] = plan->copies_new_exec ? exec[i] : before[i];
}

/* The operation has EXEC as its second source and its result, and the first operand gets a copy. */
static bool lower_on_exec(emu_lowering *lowering, emu_salu_plan *plan) {
    const wc_operation *operation = lowering->opcode->operation;
    *plan = (emu_salu_plan){.b = {.first = WC_SGPR_EXEC, .mask = UINT64_MAX},
                            .result = WC_SGPR_EXEC,
                            .on_exec = handlers[operation->index],
                            .copy_count = (uint16_t)wc_type_registers(operation->result),
                            .copies_new_exec = lowering->opcode->copies_new_exec};
    lowering->op->run = run_on_exec;
    return emu_lower_sgprs(lowering, 0, plan->copy_count, &plan->copy) &&
           emu_lower_scalar(lowering, 1, operation->sources[0], &plan->a);
}

bool emu_lower_salu(emu_lowering *lowering) {
    const wc_opcode *opcode = lowering->opcode;
    const wc_operation *operation = opcode->operation;
    emu_salu_plan *plan = EMU_NEW_PLAN(lowering, salu);
    if (opcode->implicit_writes & WC_IMPLICIT_EXEC)
        return lower_on_exec(lowering, plan);
    const unsigned results = operation->result != WC_TYPE_none;
    lowering->op->run = handlers[operation->index];
    if (lowering->instruction->explicit_count !=
        results + wc_operation_source_count(operation) - opcode->reads_results)
        return emu_refuse_operands(lowering);
    return (!results || emu_lower_sgprs(lowering, 0, wc_type_registers(operation->result), &plan->result)) &&
           emu_lower_scalar(lowering, results, operation->sources[0], &plan->a) &&
           (operation->sources[1] == WC_TYPE_none ||
            emu_lower_scalar(lowering, opcode->reads_results ? 0 : results + 1, operation->sources[1],
                             &plan->b));
}

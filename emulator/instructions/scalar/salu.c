/* Scalar integer arithmetic. The scalar floating-point instructions borrow the VALU's semantics. */
#include <stdlib.h>
#include <string.h>

#include "instructions/arithmetic.h"
#include "instructions/scalar/special_registers.h"
#include "instructions/scalar_operand.h"
#include "instructions/vector/valu.h"

typedef struct salu_plan {
    emu_scalar a, b;
    uint16_t result;
    /* For the forms that write EXEC: the operation itself, and where EXEC's old or new value goes. */
    emu_handler *on_exec;
    uint16_t copy, copy_count;
    bool copies_new_exec;
} salu_plan;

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

EMU_INLINE uint64_t load(const emu_wave *wave, const emu_scalar *source, emu_type type) {
    return emu_type_registers(type) == 2 ? emu_scalar64(wave, source) : emu_scalar32(wave, source);
}

EMU_INLINE void store(emu_wave *wave, unsigned first, emu_type type, uint64_t bits) {
    if (emu_type_registers(type) == 2)
        emu_set_scalar_pair(wave, first, bits);
    else if (type != EMU_none)
        wave->s[first] = (uint32_t)bits;
}

#define OP(name, R, A, B, value, scc_after)                                          \
    static void run_##name(emu_wave *wave, const emu_op *op) {                       \
        const salu_plan *plan = op->plan;                                            \
        const emu_##A##_value a = emu_from_##A(load(wave, &plan->a, EMU_##A));       \
        const emu_##B##_value b = emu_from_##B(load(wave, &plan->b, EMU_##B));       \
        const emu_##R##_value d = emu_from_##R(emu_scalar_pair(wave, plan->result)); \
        const uint32_t scc = wave->s[WC_SGPR_SCC];                                   \
        const emu_##R##_value r = (emu_##R##_value)(value);                          \
        (void)b, (void)d, (void)scc;                                                 \
        store(wave, plan->result, EMU_##R, emu_to_##R(r));                           \
        wave->s[WC_SGPR_SCC] = (scc_after) != 0;                                     \
    }
#include "instructions/scalar/salu_ops.def"
#undef OP

typedef struct salu_op {
    const char *name;
    emu_type result, a, b;
    emu_handler *run;
} salu_op;

static const salu_op salu_ops[] = {
#define OP(name, R, A, B, value, scc_after) {#name, EMU_##R, EMU_##A, EMU_##B, run_##name},
#include "instructions/scalar/salu_ops.def"
#undef OP
};

static const salu_op *find(const char *name) {
    for (size_t i = 0; i < WC_COUNT(salu_ops); i++)
        if (strcmp(salu_ops[i].name, name) == 0)
            return &salu_ops[i];
    return NULL;
}

static void run_on_exec(emu_wave *wave, const emu_op *op) {
    const salu_plan *plan = op->plan;
    const uint32_t *exec = &wave->s[WC_SGPR_EXEC];
    const uint32_t before[2] = {exec[0], exec[1]};
    plan->on_exec(wave, op);
    for (unsigned i = 0; i < plan->copy_count; i++)
        wave->s[plan->copy + i] = plan->copies_new_exec ? exec[i] : before[i];
}

/* s_and_saveexec_b64 d, a is s_and_b64 exec, a, exec, with a copy to d. */
static bool lower_on_exec(emu_lowering *lowering, const char *infix) {
    char name[WC_MAX_MNEMONIC];
    const char *cut = strstr(lowering->name, infix), *suffix = cut + strlen(infix);
    memcpy(mempcpy(name, lowering->name, (size_t)(cut - lowering->name)), suffix, strlen(suffix) + 1);
    const salu_op *row = find(name);
    if (!row || row->b == EMU_none || row->result != row->b)
        return emu_refuse_mnemonic(lowering);
    salu_plan *plan = EMU_NEW_PLAN(lowering, salu_plan);
    *plan = (salu_plan){.b = {.first = WC_SGPR_EXEC, .mask = UINT64_MAX},
                        .result = WC_SGPR_EXEC,
                        .on_exec = row->run,
                        .copy_count = (uint16_t)emu_type_registers(row->result),
                        .copies_new_exec = emu_is(lowering, "*_wrexec_*")};
    lowering->op->run = run_on_exec;
    return emu_lower_sgprs(lowering, 0, plan->copy_count, &plan->copy) &&
           emu_lower_scalar(lowering, 1, row->a, &plan->a);
}

bool emu_lower_salu(emu_lowering *lowering) {
    const salu_op *row = find(lowering->name);
    if (!row) {
        if (emu_is(lowering, "*_saveexec_* *_wrexec_*"))
            return lower_on_exec(lowering, emu_is(lowering, "*_wrexec_*") ? "_wrexec" : "_saveexec");
        return emu_is(lowering, "*_f16* *_f32*") ? emu_lower_scalar_float(lowering)
                                                 : emu_lower_special_register(lowering);
    }
    salu_plan *plan = EMU_NEW_PLAN(lowering, salu_plan);
    const unsigned results = row->result != EMU_none;
    lowering->op->run = row->run;
    if (lowering->instruction->explicit_count != results + 1 + (row->b != EMU_none))
        return emu_refuse_operands(lowering);
    return (!results || emu_lower_sgprs(lowering, 0, emu_type_registers(row->result), &plan->result)) &&
           emu_lower_scalar(lowering, results, row->a, &plan->a) &&
           (row->b == EMU_none || emu_lower_scalar(lowering, results + 1, row->b, &plan->b));
}

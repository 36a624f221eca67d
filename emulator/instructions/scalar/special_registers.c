#include "instructions/scalar/special_registers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "instructions/scalar_operand.h"
#include "support/clock.h"
#include "support/memory.h"
#include "support/text.h"

typedef enum hardware_register {
    MODE,
    APERTURES,
    FLAT_SCRATCH_LOW,
    FLAT_SCRATCH_HIGH,
    CLOCK_LOW,
    CLOCK_HIGH,
    PLACEMENT, /* which compute unit, die or cluster: always the first */
} hardware_register;

static const struct {
    const char *patterns;
    hardware_register which;
} hardware_registers[] = {
    {"HW_REG_MODE HW_REG_WAVE_MODE", MODE},
    {"HW_REG_SH_MEM_BASES", APERTURES},
    {"HW_REG_FLAT_SCR_LO", FLAT_SCRATCH_LOW},
    {"HW_REG_FLAT_SCR_HI", FLAT_SCRATCH_HIGH},
    {"HW_REG_SHADER_CYCLES HW_REG_SHADER_CYCLES_LO", CLOCK_LOW},
    {"HW_REG_SHADER_CYCLES_HI", CLOCK_HIGH},
    {"HW_REG_HW_ID* HW_REG_WAVE_HW_ID? HW_REG_XCC_ID HW_REG_IB_STS2", PLACEMENT},
};

typedef struct special_plan {
    emu_scalar source;
    uint16_t result, count;
    hardware_register which;
    uint32_t field; /* in place */
    uint32_t unmodelled_bits;
    uint32_t index_enables;
} special_plan;

enum { M0_INDEX = 0xff, M0_ENABLES = 0xf000, MODE_VGPR_BANKS = 0xff000 };

uint64_t emu_clock(void) {
    return wc_now_nanoseconds() / 10;
}

void emu_set_mode(emu_wave *wave, const emu_op *op, uint32_t mode) {
    if (mode & EMU_MODE_ROUNDING)
        emu_fault(wave, op, EMU_NOT_MODELLED, EMU_NO_LANE, "rounding other than to nearest is not modelled");
    if (mode & EMU_MODE_F16_SATURATES)
        emu_fault(wave, op, EMU_NOT_MODELLED, EMU_NO_LANE, "the FP16_OVFL mode is not modelled");
    wave->mode = mode;
}

static uint32_t read_register(const emu_wave *wave, hardware_register which) {
    switch (which) {
    case MODE: return wave->mode;
    case APERTURES: return EMU_SHARED_APERTURE | EMU_PRIVATE_APERTURE >> 16;
    case FLAT_SCRATCH_LOW: return wave->s[WC_SGPR_FLAT_SCRATCH];
    case FLAT_SCRATCH_HIGH: return wave->s[WC_SGPR_FLAT_SCRATCH + 1];
    case CLOCK_LOW: return (uint32_t)emu_clock();
    case CLOCK_HIGH: return (uint32_t)(emu_clock() >> 32);
    default: return 0;
    }
}

static void run_getreg(emu_wave *wave, const emu_op *op) {
    const special_plan *plan = op->plan;
    wave->s[plan->result] = (read_register(wave, plan->which) & plan->field) >> __builtin_ctz(plan->field);
}

static void run_setreg(emu_wave *wave, const emu_op *op) {
    const special_plan *plan = op->plan;
    const uint32_t bits = emu_scalar32(wave, &plan->source) << __builtin_ctz(plan->field) & plan->field;
    const uint32_t value = (read_register(wave, plan->which) & ~plan->field) | bits;
    if (bits & plan->unmodelled_bits)
        emu_fault(wave, op, EMU_NOT_MODELLED, EMU_NO_LANE, "VGPRs beyond v255 are not modelled");
    if (plan->which == MODE)
        emu_set_mode(wave, op, value);
    else
        wave->s[WC_SGPR_FLAT_SCRATCH + (plan->which == FLAT_SCRATCH_HIGH)] = value;
}

/* hwreg(NAME), or hwreg(NAME, first bit, bits). */
static bool lower_hwreg(emu_lowering *lowering, unsigned operand, special_plan *plan) {
    const wc_span text = lowering->instruction->operands[operand].text;
    if (lowering->instruction->explicit_count != 2 || !wc_starts_with(text.start, "hwreg("))
        return emu_refuse_operands(lowering);
    const char *start = text.start + strlen("hwreg(");
    const size_t length = strcspn(start, ",)");
    char name[WC_MAX_MNEMONIC], *rest = NULL;
    snprintf(name, sizeof name, "%.*s", (int)length, start);
    const unsigned long first = start[length] == ',' ? strtoul(start + length + 1, &rest, 10) : 0;
    const unsigned long bits = rest && *rest == ',' ? strtoul(rest + 1, NULL, 10) : 32;
    if (first > 31 || bits < 1 || bits > 32)
        return emu_refuse_operands(lowering);
    plan->field = UINT32_MAX >> (32 - bits) << first;
    for (size_t i = 0; i < WC_COUNT(hardware_registers); i++) {
        plan->which = hardware_registers[i].which;
        if (wc_mnemonic_matches(name, hardware_registers[i].patterns))
            return true;
    }
    return emu_refuse(lowering, "the register %s is not modelled", name);
}

static bool lower_setreg(emu_lowering *lowering, special_plan *plan) {
    if (!lower_hwreg(lowering, 0, plan) || !emu_lower_scalar(lowering, 1, EMU_u32, &plan->source))
        return false;
    if (plan->which == MODE && wc_arch_has(lowering->arch, "HasVGPRIndexing"))
        plan->unmodelled_bits = MODE_VGPR_BANKS;
    return plan->which == MODE || plan->which == FLAT_SCRATCH_LOW || plan->which == FLAT_SCRATCH_HIGH ||
           emu_refuse(lowering, "writing this register is not modelled");
}

static void run_getpc(emu_wave *wave, const emu_op *op) {
    const special_plan *plan = op->plan;
    emu_set_scalar_pair(wave, plan->result,
                        wave->group->launch->kernel->module->base + op->address + op->size);
}

static void run_clock(emu_wave *wave, const emu_op *op) {
    const special_plan *plan = op->plan;
    emu_set_scalar_pair(wave, plan->result, emu_clock());
}

bool emu_lower_clock(emu_lowering *lowering) {
    lowering->op->run = run_clock;
    return emu_lower_sgprs(lowering, 0, 2, &EMU_NEW_PLAN(lowering, special_plan)->result);
}

static uint32_t *indexed_sgprs(emu_wave *wave, const emu_op *op, unsigned first, unsigned count) {
    const uint64_t index = (uint64_t)first + wave->s[WC_SGPR_M0];
    if (index + count > WC_SGPR_COUNT)
        emu_fault(wave, op, EMU_STRAY_ACCESS, EMU_NO_LANE, "M0 = %u indexes past the last SGPR",
                  wave->s[WC_SGPR_M0]);
    return &wave->s[index];
}

static void run_movrels(emu_wave *wave, const emu_op *op) {
    const special_plan *plan = op->plan;
    memmove(&wave->s[plan->result], indexed_sgprs(wave, op, plan->source.first, plan->count),
            plan->count * sizeof(uint32_t));
}

static void run_movreld(emu_wave *wave, const emu_op *op) {
    const special_plan *plan = op->plan;
    const uint64_t value = emu_scalar64(wave, &plan->source);
    memcpy(indexed_sgprs(wave, op, plan->result, plan->count), &value, plan->count * sizeof(uint32_t));
}

static bool lower_movrel(emu_lowering *lowering, special_plan *plan) {
    const emu_type type = emu_is(lowering, "*_b64") ? EMU_u64 : EMU_u32;
    plan->count = (uint16_t)emu_type_registers(type);
    return emu_lower_sgprs(lowering, 0, plan->count, &plan->result) &&
           emu_lower_scalar(lowering, 1, type, &plan->source);
}

static void run_index_on(emu_wave *wave, const emu_op *op) {
    const special_plan *plan = op->plan;
    const uint32_t index = emu_scalar32(wave, &plan->source) & M0_INDEX;
    wave->s[WC_SGPR_M0] = (wave->s[WC_SGPR_M0] & ~plan->field) | plan->index_enables | index;
    if (plan->field & M0_ENABLES)
        wave->mode |= EMU_MODE_GPR_INDEXING;
}

static void run_index_off(emu_wave *wave, const emu_op *op) {
    (void)op;
    wave->mode &= ~(uint32_t)EMU_MODE_GPR_INDEXING;
}

/* gpr_idx(SRC0,DST) names the operands of the following VALU instructions that M0 indexes. */
static bool lower_index_on(emu_lowering *lowering, special_plan *plan) {
    static const char *const operands[] = {"SRC0", "SRC1", "SRC2", "DST"};
    plan->field = emu_is(lowering, "*_on") ? M0_INDEX | M0_ENABLES : M0_INDEX;
    for (unsigned i = 0; i < WC_COUNT(operands); i++)
        if (strstr(lowering->instruction->text, operands[i]))
            plan->index_enables |= 0x1000U << i;
    return emu_lower_scalar(lowering, 0, EMU_u32, &plan->source);
}

static bool lower_getreg(emu_lowering *lowering, special_plan *plan) {
    return emu_lower_sgprs(lowering, 0, 1, &plan->result) && lower_hwreg(lowering, 1, plan);
}

static bool lower_pair_result(emu_lowering *lowering, special_plan *plan) {
    return emu_lower_sgprs(lowering, 0, 2, &plan->result);
}

bool emu_lower_special_register(emu_lowering *lowering) {
    static const struct {
        const char *patterns;
        emu_handler *run;
        bool (*lower)(emu_lowering *lowering, special_plan *plan);
    } forms[] = {
        {"s_getpc_b64", run_getpc, lower_pair_result},
        {"s_get_shader_cycles_u64", run_clock, lower_pair_result},
        {"s_getreg_b32", run_getreg, lower_getreg},
        {"s_setreg_b32 s_setreg_imm32_b32", run_setreg, lower_setreg},
        {"s_movrels_b32 s_movrels_b64", run_movrels, lower_movrel},
        {"s_movreld_b32 s_movreld_b64", run_movreld, lower_movrel},
        {"s_set_gpr_idx_on s_set_gpr_idx_idx", run_index_on, lower_index_on},
        {"s_set_gpr_idx_off", run_index_off, NULL},
    };
    for (size_t i = 0; i < WC_COUNT(forms); i++) {
        if (emu_is(lowering, forms[i].patterns)) {
            lowering->op->run = forms[i].run;
            return !forms[i].lower || forms[i].lower(lowering, EMU_NEW_PLAN(lowering, special_plan));
        }
    }
    return emu_refuse_mnemonic(lowering);
}

/* The registers that are not operands: MODE, the program counter, clocks, and registers indexed by M0. */
#include <stdlib.h>
#include <string.h>

#include "instructions/scalar_operand.h"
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
    const char *name;
    hardware_register which;
} hardware_registers[] = {
    {"HW_REG_MODE", MODE},
    {"HW_REG_WAVE_MODE", MODE},
    {"HW_REG_SH_MEM_BASES", APERTURES},
    {"HW_REG_FLAT_SCR_LO", FLAT_SCRATCH_LOW},
    {"HW_REG_FLAT_SCR_HI", FLAT_SCRATCH_HIGH},
    {"HW_REG_SHADER_CYCLES", CLOCK_LOW},
    {"HW_REG_SHADER_CYCLES_LO", CLOCK_LOW},
    {"HW_REG_SHADER_CYCLES_HI", CLOCK_HIGH},
    {"HW_REG_HW_ID", PLACEMENT},
    {"HW_REG_HW_ID1", PLACEMENT},
    {"HW_REG_HW_ID2", PLACEMENT},
    {"HW_REG_WAVE_HW_ID1", PLACEMENT},
    {"HW_REG_WAVE_HW_ID2", PLACEMENT},
    {"HW_REG_XCC_ID", PLACEMENT},
    {"HW_REG_IB_STS2", PLACEMENT},
};

typedef struct emu_special_plan {
    emu_scalar source;
    uint16_t result, count;
    hardware_register which;
    uint32_t field; /* in place */
    uint32_t index_enables;
} emu_special_plan;

enum { M0_INDEX = 0xff, M0_ENABLES = 0xf000 };

static uint32_t read_register(const emu_wave *wave, hardware_register which) {
    switch (which) {
    case MODE: return wave->mode.bits | wave->mode.inert_bits;
    case APERTURES: return EMU_SHARED_APERTURE | EMU_PRIVATE_APERTURE >> 16;
    case FLAT_SCRATCH_LOW: return wave->s[WC_SGPR_FLAT_SCRATCH];
    case FLAT_SCRATCH_HIGH: return wave->s[WC_SGPR_FLAT_SCRATCH + 1];
    case CLOCK_LOW: return (uint32_t)emu_clock();
    case CLOCK_HIGH: return (uint32_t)(emu_clock() >> 32);
    default: return 0;
    }
}

static void run_getreg(emu_wave *wave, const emu_op *op) {
    const emu_special_plan *plan = op->plan.special;
    wave->s[plan->result] = (read_register(wave, plan->which) & plan->field) >> __builtin_ctz(plan->field);
}

static void run_setreg(emu_wave *wave, const emu_op *op) {
    const emu_special_plan *plan = op->plan.special;
    const uint32_t bits = emu_scalar32(wave, &plan->source) << __builtin_ctz(plan->field) & plan->field;
    if (plan->which == MODE)
        emu_set_mode(wave, op, plan->field, bits);
    else
        wave->s[WC_SGPR_FLAT_SCRATCH + (plan->which == FLAT_SCRATCH_HIGH)] =
            (read_register(wave, plan->which) & ~plan->field) | bits;
}

/* hwreg(NAME), or hwreg(NAME, first bit, bits). */
static bool lower_hwreg(emu_lowering *lowering, unsigned operand, emu_special_plan *plan) {
    const wc_span text = lowering->instruction->operands[operand].text;
    if (lowering->instruction->explicit_count != 2 || !wc_starts_with(text.start, "hwreg("))
        return emu_refuse_operands(lowering);
    const char *start = text.start + strlen("hwreg(");
    const size_t length = strcspn(start, ",)");
    char *rest = NULL;
    const unsigned long first = start[length] == ',' ? strtoul(start + length + 1, &rest, 10) : 0;
    const unsigned long bits = rest && *rest == ',' ? strtoul(rest + 1, NULL, 10) : 32;
    if (first > 31 || bits < 1 || bits > 32)
        return emu_refuse_operands(lowering);
    plan->field = UINT32_MAX >> (32 - bits) << first;
    for (size_t i = 0; i < WC_COUNT(hardware_registers); i++) {
        plan->which = hardware_registers[i].which;
        if (wc_span_equals((wc_span){start, (unsigned)length}, hardware_registers[i].name))
            return true;
    }
    return emu_refuse(lowering, "the register %.*s is not modelled", (int)length, start);
}

bool emu_lower_getreg(emu_lowering *lowering) {
    emu_special_plan *plan = EMU_NEW_PLAN(lowering, special);
    lowering->op->run = run_getreg;
    return emu_lower_sgprs(lowering, 0, 1, &plan->result) && lower_hwreg(lowering, 1, plan);
}

/* A constant that sets what is not modelled is refused now. A register can be judged only as it runs. */
static bool lower_mode_write(emu_lowering *lowering, const emu_special_plan *plan) {
    const bool is_constant = !plan->source.mask;
    const uint32_t bits =
        is_constant ? (uint32_t)plan->source.constant << __builtin_ctz(plan->field) : UINT32_MAX;
    const char *refused = emu_mode_refusal(lowering->arch, bits & plan->field);
    lowering->op->run = run_setreg;
    if (refused && is_constant)
        return emu_refuse(lowering, "%s is not modelled", refused);
    if (refused) {
        emu_refuse(lowering, "a register's value may ask for %s, which is not modelled", refused);
        lowering->op->caveat = emu_routine_keep(lowering->routine, lowering->refusal.message);
    }
    return true;
}

bool emu_lower_setreg(emu_lowering *lowering) {
    emu_special_plan *plan = EMU_NEW_PLAN(lowering, special);
    if (!lower_hwreg(lowering, 0, plan) || !emu_lower_scalar(lowering, 1, WC_TYPE_u32, &plan->source))
        return false;
    if (plan->which == MODE)
        return lower_mode_write(lowering, plan);
    lowering->op->run = run_setreg;
    return plan->which == FLAT_SCRATCH_LOW || plan->which == FLAT_SCRATCH_HIGH ||
           emu_refuse(lowering, "writing this register is not modelled");
}

/* s_round_mode and s_denorm_mode are s_setreg with their field built in. */
bool emu_lower_float_mode(emu_lowering *lowering) {
    emu_special_plan *plan = EMU_NEW_PLAN(lowering, special);
    plan->which = MODE;
    plan->field = lowering->opcode->form == WC_FORM_ROUND_MODE ? EMU_MODE_ROUNDING : EMU_MODE_KEEP_DENORMALS;
    return emu_lower_scalar(lowering, 0, WC_TYPE_u32, &plan->source) && lower_mode_write(lowering, plan);
}

/* The high byte only records the previous setting. */
bool emu_lower_vgpr_banks(emu_lowering *lowering) {
    emu_scalar banks;
    lowering->op->run = emu_run_nothing;
    return emu_lower_scalar(lowering, 0, WC_TYPE_u32, &banks) &&
           (!(banks.constant & 0xff) || emu_refuse(lowering, "the use of VGPRs beyond v255 is not modelled"));
}

static void run_getpc(emu_wave *wave, const emu_op *op) {
    const emu_special_plan *plan = op->plan.special;
    emu_set_scalar_pair(wave, plan->result,
                        wave->group->launch->kernel->module->base + op->address + op->size);
}

bool emu_lower_get_pc(emu_lowering *lowering) {
    lowering->op->run = run_getpc;
    return emu_lower_sgprs(lowering, 0, 2, &EMU_NEW_PLAN(lowering, special)->result);
}

static void run_clock(emu_wave *wave, const emu_op *op) {
    const emu_special_plan *plan = op->plan.special;
    emu_set_scalar_pair(wave, plan->result, emu_clock());
}

bool emu_lower_clock(emu_lowering *lowering) {
    lowering->op->run = run_clock;
    return emu_lower_sgprs(lowering, 0, 2, &EMU_NEW_PLAN(lowering, special)->result);
}

static uint32_t *indexed_sgprs(emu_wave *wave, const emu_op *op, unsigned first, unsigned count) {
    const uint64_t index = (uint64_t)first + wave->s[WC_SGPR_M0];
    if (index + count > WC_SGPR_COUNT)
        emu_fault(wave, op, EMU_STRAY_ACCESS, EMU_NO_LANE, "M0 = %u indexes past the last SGPR",
                  wave->s[WC_SGPR_M0]);
    return &wave->s[index];
}

static void run_movrels(emu_wave *wave, const emu_op *op) {
    const emu_special_plan *plan = op->plan.special;
    memmove(&wave->s[plan->result], indexed_sgprs(wave, op, plan->source.first, plan->count),
            plan->count * sizeof(uint32_t));
}

static void run_movreld(emu_wave *wave, const emu_op *op) {
    const emu_special_plan *plan = op->plan.special;
    const uint64_t value = emu_scalar64(wave, &plan->source);
    memcpy(indexed_sgprs(wave, op, plan->result, plan->count), &value, plan->count * sizeof(uint32_t));
}

bool emu_lower_scalar_movrel(emu_lowering *lowering) {
    emu_special_plan *plan = EMU_NEW_PLAN(lowering, special);
    const wc_type type = lowering->opcode->bytes == 8 ? WC_TYPE_u64 : WC_TYPE_u32;
    lowering->op->run = lowering->opcode->indexed == WC_INDEXED_RESULT ? run_movreld : run_movrels;
    plan->count = (uint16_t)wc_type_registers(type);
    return emu_lower_sgprs(lowering, 0, plan->count, &plan->result) &&
           emu_lower_scalar(lowering, 1, type, &plan->source);
}

static void run_index_on(emu_wave *wave, const emu_op *op) {
    const emu_special_plan *plan = op->plan.special;
    const uint32_t index = emu_scalar32(wave, &plan->source) & M0_INDEX;
    wave->s[WC_SGPR_M0] = (wave->s[WC_SGPR_M0] & ~plan->field) | plan->index_enables | index;
    if (plan->field == (M0_INDEX | M0_ENABLES))
        wave->mode.bits |= EMU_MODE_GPR_INDEXING;
}

static void run_index_off(emu_wave *wave, const emu_op *op) {
    (void)op;
    wave->mode.bits &= ~(uint32_t)EMU_MODE_GPR_INDEXING;
}

/* gpr_idx(SRC0,DST) names the operands of the following VALU instructions that M0 indexes. */
bool emu_lower_indexing(emu_lowering *lowering) {
    static const char *const operands[] = {"SRC0", "SRC1", "SRC2", "DST"};
    if (lowering->opcode->form == WC_FORM_INDEX_OFF) {
        lowering->op->run = run_index_off;
        return true;
    }
    emu_special_plan *plan = EMU_NEW_PLAN(lowering, special);
    lowering->op->run = run_index_on;
    const wc_form form = lowering->opcode->form;
    plan->field = (form == WC_FORM_INDEX_MODE ? 0 : M0_INDEX) | (form == WC_FORM_INDEX_SET ? 0 : M0_ENABLES);
    for (unsigned i = 0; i < WC_COUNT(operands); i++)
        if (strstr(lowering->instruction->text, operands[i]))
            plan->index_enables |= 0x1000U << i;
    return form == WC_FORM_INDEX_MODE || emu_lower_scalar(lowering, 0, WC_TYPE_u32, &plan->source);
}

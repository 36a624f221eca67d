/* The registers that are not operands: MODE, the program counter, clocks, and registers indexed by M0. */
#include <stdlib.h>
#include <string.h>

#include "instructions/control/control.h"
#include "instructions/families.h"
#include "support/text.h"

typedef enum hardware_register {
    MODE,
    SCHEDULING_MODE,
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
    {"HW_REG_WAVE_SCHED_MODE", SCHEDULING_MODE},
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
    emu_scalar source, selector;
    uint16_t result, count;
    hardware_register which;
    uint32_t field; /* in place */
    uint32_t bits;  /* of the field, if they are constant */
    emu_setting_change change;
    uint32_t index_enables;
} emu_special_plan;

enum { M0_INDEX = 0xff, M0_ENABLES = 0xf000 };

static uint32_t read_register(const emu_wave *wave, hardware_register which) {
    switch (which) {
    case MODE: return wave->mode.bits | wave->mode.inert_bits;
    case SCHEDULING_MODE: return wave->scheduling_mode;
    case APERTURES: return EMU_SHARED_APERTURE | EMU_PRIVATE_APERTURE >> 16;
    case FLAT_SCRATCH_LOW: return wave->s[WC_SGPR_FLAT_SCRATCH];
    case FLAT_SCRATCH_HIGH: return wave->s[WC_SGPR_FLAT_SCRATCH + 1];
    case CLOCK_LOW: return (uint32_t)emu_read_clock(wave);
    case CLOCK_HIGH: return (uint32_t)(emu_read_clock(wave) >> 32);
    default: return 0;
    }
}

static void run_getreg(emu_wave *wave, const emu_op *op) {
    const emu_special_plan *plan = op->plan.special;
    wave->s[plan->result] = (read_register(wave, plan->which) & plan->field) >> __builtin_ctz(plan->field);
}

static uint32_t written_bits(const emu_wave *wave, const emu_special_plan *plan) {
    return plan->source.mask ? emu_scalar32(wave, &plan->source) << __builtin_ctz(plan->field) & plan->field
                             : plan->bits;
}

static void write_mode(emu_wave *wave, const emu_op *op, uint32_t bits) {
    emu_set_mode(wave, op, op->plan.special->field, bits);
    if (op->transfers_control)
        wave->next = emu_find_op(wave, op, op->address + op->size);
}

static void run_mode_write(emu_wave *wave, const emu_op *op) {
    write_mode(wave, op, written_bits(wave, op->plan.special));
}

static void run_vector_skip(emu_wave *wave, const emu_op *op) {
    const emu_special_plan *plan = op->plan.special;
    write_mode(wave, op,
               emu_scalar32(wave, &plan->source) >> emu_scalar32(wave, &plan->selector) % 32 & 1 ? plan->field
                                                                                                 : 0);
}

/* Two more bits let a wave issue one WMMA straight after another, which changes only speed. */
static const char *scheduling_refusal(uint32_t bits) {
    return bits & ~(uint32_t)(EMU_SCHEDULING_EXPERT | 1 << 2 | 1 << 4)
               ? "a scheduling mode other than 0 and 2"
               : NULL;
}

static void run_setreg(emu_wave *wave, const emu_op *op) {
    const emu_special_plan *plan = op->plan.special;
    const uint32_t value = (read_register(wave, plan->which) & ~plan->field) | written_bits(wave, plan);
    if (plan->which != SCHEDULING_MODE)
        wave->s[WC_SGPR_FLAT_SCRATCH + (plan->which == FLAT_SCRATCH_HIGH)] = value;
    else if (scheduling_refusal(value))
        emu_fault(wave, op, EMU_NOT_MODELLED, EMU_NO_LANE, "%s is not modelled", scheduling_refusal(value));
    else
        wave->scheduling_mode = value;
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

static bool lower_source(emu_lowering *lowering, unsigned operand, emu_special_plan *plan) {
    if (!emu_lower_scalar(lowering, operand, WC_TYPE_u32, &plan->source))
        return false;
    plan->bits = (uint32_t)plan->source.constant << __builtin_ctz(plan->field) & plan->field;
    return true;
}

static uint32_t possible_bits(const emu_special_plan *plan) {
    return plan->source.mask ? plan->field : plan->bits;
}

/* A constant that sets what is not modelled is refused now. A register can be judged only as it runs. */
static bool judge_write(emu_lowering *lowering, const emu_special_plan *plan, const char *refused) {
    if (refused && !plan->source.mask)
        return emu_refuse(lowering, "%s is not modelled", refused);
    if (refused) {
        emu_refuse(lowering, "a register's value may ask for %s, which is not modelled", refused);
        lowering->op->caveat = emu_routine_keep(lowering->routine, lowering->refusal.message);
    }
    return true;
}

/* After a change of setting that the next operation cannot have been lowered for, it is looked up. */
static bool lower_mode_write(emu_lowering *lowering, emu_special_plan *plan) {
    const uint32_t setting = emu_mode_of(lowering->arch).modelled & EMU_MODE_SETTING;
    lowering->op->run = run_mode_write;
    if (plan->field & setting) {
        const bool is_known = !plan->source.mask && !(setting & ~plan->field) && !lowering->routine->is_copy;
        plan->change =
            (emu_setting_change){is_known ? EMU_SETS_SETTING : EMU_LOOKS_UP_SETTING, plan->bits & setting};
        lowering->op->transfers_control = !is_known;
    }
    return judge_write(lowering, plan, emu_mode_refusal(lowering->arch, possible_bits(plan)));
}

emu_setting_change emu_setting_change_of(const emu_op *op) {
    return op->kind == EMU_OP_special ? op->plan.special->change : (emu_setting_change){0};
}

bool emu_writes_scheduling_mode(const emu_op *op) {
    return op->run == run_setreg && op->plan.special->which == SCHEDULING_MODE;
}

bool emu_lower_setreg(emu_lowering *lowering) {
    emu_special_plan *plan = EMU_NEW_PLAN(lowering, special);
    if (!lower_hwreg(lowering, 0, plan) || !lower_source(lowering, 1, plan))
        return false;
    /* Whatever field it names, gfx1250 takes the banks from their place in the literal. LLVM relies on that:
     * see setreg-vgpr-msb-fixup. */
    if (plan->which == MODE && !plan->source.mask && wc_arch_has(lowering->arch, "HasVGPRIndexing")) {
        plan->field |= EMU_MODE_VGPR_BANKS;
        plan->bits =
            (plan->bits & ~(uint32_t)EMU_MODE_VGPR_BANKS) | (plan->source.constant & EMU_MODE_VGPR_BANKS);
    }
    if (plan->which == MODE)
        return lower_mode_write(lowering, plan);
    lowering->op->run = run_setreg;
    if (plan->which == SCHEDULING_MODE)
        return judge_write(lowering, plan, scheduling_refusal(possible_bits(plan)));
    return plan->which == FLAT_SCRATCH_LOW || plan->which == FLAT_SCRATCH_HIGH ||
           emu_refuse(lowering, "writing this register is not modelled");
}

/* s_round_mode and s_denorm_mode are s_setreg with their field built in. */
bool emu_lower_float_mode(emu_lowering *lowering) {
    emu_special_plan *plan = EMU_NEW_PLAN(lowering, special);
    plan->field = lowering->opcode->form == WC_FORM_ROUND_MODE ? EMU_MODE_ROUNDING : EMU_MODE_KEEP_DENORMALS;
    return lower_source(lowering, 0, plan) && lower_mode_write(lowering, plan);
}

/* The result's bank comes last in the operand, and first in MODE. The high byte records the previous banks.
 */
bool emu_lower_vgpr_banks(emu_lowering *lowering) {
    emu_special_plan *plan = EMU_NEW_PLAN(lowering, special);
    plan->field = EMU_MODE_VGPR_BANKS;
    if (!lower_source(lowering, 0, plan))
        return false;
    plan->bits = (plan->bits << 2 | plan->bits >> 6) & plan->field;
    return lower_mode_write(lowering, plan);
}

bool emu_lower_vector_skip(emu_lowering *lowering) {
    emu_special_plan *plan = EMU_NEW_PLAN(lowering, special);
    plan->field = EMU_MODE_SKIPS_VECTORS;
    plan->change.kind = EMU_LOOKS_UP_SETTING;
    return emu_transfers_control(lowering, run_vector_skip) && lower_source(lowering, 0, plan) &&
           emu_lower_scalar(lowering, 1, WC_TYPE_u32, &plan->selector);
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
    emu_set_scalar_pair(wave, plan->result, emu_read_clock(wave));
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

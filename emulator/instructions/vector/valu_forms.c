#include "instructions/vector/valu_forms.h"

#include <stdio.h>
#include <string.h>

#include "instructions/vector/valu.h"
#include "support/memory.h"
#include "support/text.h"

typedef struct disguise {
    const char *prefix, *plain_prefix;
    emu_valu_form form;
} disguise;

static const disguise disguises[] = {
    {"v_fmac_", "v_fma_", {.accumulates = true}},
    {"v_mac_", "v_mad_", {.accumulates = true}},
    {"v_dot2c_", "v_dot2_", {.accumulates = true}},
    {"v_dot4c_", "v_dot4_", {.accumulates = true}},
    {"v_dot8c_", "v_dot8_", {.accumulates = true}},
    /* The literal of these stands in the text where the source that it replaces would. */
    {"v_fmaak_", "v_fma_", {0}},
    {"v_fmamk_", "v_fma_", {0}},
    {"v_madak_", "v_mad_", {0}},
    {"v_madmk_", "v_mad_", {0}},
    {"v_pk_fmac_", "v_fma_", {.is_packed = true, .accumulates = true}},
    {"v_pk_", "v_", {.is_packed = true}},
    {"v_movrels_", "v_mov_", {.relative = EMU_RELATIVE_SOURCE0}},
    {"v_movreld_", "v_mov_", {.relative = EMU_RELATIVE_RESULT}},
    {"v_movrelsd_", "v_mov_", {.relative = EMU_RELATIVE_SOURCE0 | EMU_RELATIVE_RESULT}},
    {"v_fma_mix_f32_bf16", "v_fma_f32", {.mixed_with = EMU_bf16}},
    {"v_fma_mixlo_bf16", "v_fma_mix_bf16", {.mixed_with = EMU_bf16, .mixed_into = WC_HALF_LOW}},
    {"v_fma_mixhi_bf16", "v_fma_mix_bf16", {.mixed_with = EMU_bf16, .mixed_into = WC_HALF_HIGH}},
    {"v_fma_mix_f32", "v_fma_f32", {.mixed_with = EMU_f16}},
    {"v_fma_mixlo_f16", "v_fma_mix_f16", {.mixed_with = EMU_f16, .mixed_into = WC_HALF_LOW}},
    {"v_fma_mixhi_f16", "v_fma_mix_f16", {.mixed_with = EMU_f16, .mixed_into = WC_HALF_HIGH}},
};

/* Integers have only `lt` and `eq`; with NaNs about, `ge` is not the inverse of `lt`, so floats have more. */
static const struct {
    const char *condition, *types, *plain;
    bool swaps, inverts;
} conditions[] = {
    {"t", "*", "f", false, true},    {"tru", "*", "f", false, true},  {"gt", "*", "lt", true, false},
    {"ge", "f*", "le", true, false}, {"ge", "*", "lt", false, true},  {"le", "f*", "le", false, false},
    {"le", "*", "lt", true, true},   {"ne", "*", "eq", false, true},  {"neq", "*", "eq", false, true},
    {"nlt", "*", "lt", false, true}, {"nle", "*", "le", false, true}, {"ngt", "*", "lt", true, true},
    {"nge", "*", "le", true, true},  {"nlg", "*", "lg", false, true}, {"u", "*", "o", false, true},
};

enum { NAME_SIZE = 2 * WC_MAX_MNEMONIC };

static const emu_lane_op *find(const char *name, const char *suffix) {
    static const emu_lane_op *const tables[] = {emu_integer_ops, emu_float_ops, emu_conversion_ops};
    char whole[2 * NAME_SIZE];
    snprintf(whole, sizeof whole, "%s%s", name, suffix);
    for (size_t i = 0; i < WC_COUNT(tables); i++)
        for (const emu_lane_op *op = tables[i]; op->name; op++)
            if (op->name[2] == whole[2] && strcmp(op->name, whole) == 0)
                return op;
    return NULL;
}

/* v_cmp[x]_CONDITION_TYPE */
static void unmask_comparison(const char *name, char plain[NAME_SIZE], emu_valu_form *form) {
    const char *condition = strchr(name + strlen("v_cmp"), '_') + 1, *type = strchrnul(condition, '_');
    const wc_span written = {condition, (unsigned)(type - condition)};
    form->writes_exec = wc_starts_with(name, "v_cmpx");
    snprintf(plain, NAME_SIZE, "v_cmp_%s", condition);
    for (size_t i = 0; i < WC_COUNT(conditions) && *type; i++) {
        if (wc_span_equals(written, conditions[i].condition) &&
            wc_mnemonic_matches(type + 1, conditions[i].types)) {
            snprintf(plain, NAME_SIZE, "v_cmp_%s%s", conditions[i].plain, type);
            form->swaps_sources = conditions[i].swaps;
            form->inverts_flag = conditions[i].inverts;
            return;
        }
    }
}

static void unmask(const char *name, char plain[NAME_SIZE], emu_valu_form *form) {
    *form = (emu_valu_form){0};
    snprintf(plain, NAME_SIZE, "%s", name);
    if (wc_mnemonic_matches(name, "v_cmp_* v_cmpx_*"))
        unmask_comparison(name, plain, form);
    for (const disguise *row = disguises; row < disguises + WC_COUNT(disguises); row++) {
        if (wc_starts_with(name, row->prefix)) {
            *form = row->form;
            snprintf(plain, NAME_SIZE, "%s%s", row->plain_prefix, name + strlen(row->prefix));
            return;
        }
    }
}

bool emu_valu_form_find(emu_lowering *lowering, const char *name, emu_valu_form *form) {
    char plain[NAME_SIZE];
    unmask(name, plain, form);
    if (wc_instruction_modifier(lowering->instruction, "clamp"))
        form->op = find(plain, "_clamp");
    form->clamp_is_built_in = form->op;
    if (!form->op)
        form->op =
            find(plain, wc_mnemonic_matches(plain, "*_fp8* *_bf8*") && wc_arch_has(lowering->arch, "HasNaNoo")
                            ? "_fnuz"
                            : "");
    return form->op || emu_refuse(lowering, "%s is not modelled", name);
}

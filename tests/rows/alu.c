/* Makes trials of the ALU references: one for each way to write their operands. */
#include "alu.h"

#include "support/text.h"

enum {
    RESULT,
    OPERANDS = 4,
    FLAG_IN = 10,
    FLAG_OUT = 12,
    DUAL_RESULT = 9,
    DUAL_SOURCE = 11,
    TEMPORARIES = 12
};

typedef enum form {
    PLAIN,
    IN_PLACE, /* also with its masks in other SGPRs than VCC */
    FIRST_IN_SGPR,
    SECOND_IN_SGPR,
    FIRST_LITERAL,
    LAST_INLINE,
    CLAMPED,
    NEGATED, /* and the second source's absolute value taken */
    CROSSED, /* high halves, or the halves of a pair exchanged */
    PAIRED,  /* the second half of a v_dual */
    FORMS,
} form;

typedef struct operand {
    type type;
    char file; /* v, s or a; 0 for a constant */
    unsigned index, shift;
    uint64_t constant;
    const char *text;
    bool negate, absolute, is_crossed;
} operand;

typedef struct application {
    const reference *reference;
    form form;
    operand operands[OPERANDS];
    unsigned count; /* the result included */
    bool is_scalar, has_fnuz, keeps_other_half, is_sequence;
    unsigned flag_in, flag_out; /* SGPRs; `flag_out` is 0 if there is none */
} application;

static uint64_t read_operand(const machine *state, const operand *read, unsigned lane) {
    const uint64_t whole = !read->file         ? read->constant
                           : read->file == 's' ? sgpr_pair(state, read->index)
                                               : vgpr_pair(state, read->index, lane);
    return whole >> read->shift & low_bits(bits_of(read->type));
}

static void write_operand(machine *state, const operand *written, unsigned lane, uint64_t bits, bool merges) {
    const unsigned width = merges ? bits_of(written->type) : WC_MAX(bits_of(written->type), 32U);
    const uint64_t mask = low_bits(width) << written->shift;
    const uint64_t placed = (bits & low_bits(bits_of(written->type))) << written->shift;
    if (written->file == 's')
        set_sgpr_pair(state, written->index, (sgpr_pair(state, written->index) & ~mask) | placed);
    else if (written->file)
        set_vgpr_pair(state, written->index, lane, (vgpr_pair(state, written->index, lane) & ~mask) | placed);
}

static void arrange(const void *data, machine *state) {
    const application *applied = data;
    for (unsigned i = 1; i < applied->count; i++) {
        const operand *source = &applied->operands[i], *previous = source - 1;
        if (source->file == 's' && source->index == WC_SGPR_EXEC)
            continue;
        for (unsigned lane = 0; lane < (source->file == 'v' || source->file == 'a' ? state->lanes : 1);
             lane++) {
            uint64_t bits = (applied->reference->small_inputs ? small_input : random_input)(source->type);
            if (i > 1 && random_bits() % 8 == 0 && !applied->reference->small_inputs)
                bits = read_operand(state, previous, lane);
            write_operand(state, source, lane, bits, true);
        }
    }
}

static void take_source(lane_values *v, const application *applied, unsigned i, uint64_t bits,
                        unsigned part) {
    const operand *source = &applied->operands[i + 1];
    const type of = applied->reference->is_packed ? element_of(source->type) : source->type;
    const uint64_t sign = 1ULL << (bits_of(of) - 1);
    bits >>= (part ^ source->is_crossed) * bits_of(of) % 64;
    bits = (bits & ~(source->absolute ? sign : 0)) ^ (source->negate ? sign : 0);
    v->integers[i] = integer_of(of, bits);
    if (is_float(of))
        v->reals[i] = applied->reference->flushes ? flush(of, decode(of, bits)) : decode(of, bits);
}

/* The bits of a float result: `actual`, if the reference allows it. */
static uint64_t settle_real(const application *applied, type of, double exact, uint64_t actual) {
    const reference *known = applied->reference;
    const double seen = decode(of, actual);
    if (applied->form == CLAMPED && !(exact > 0))
        return seen == 0 ? actual : 0;
    if (applied->form == CLAMPED)
        exact = fmin(exact, 1);
    if (known->flushes && flush(of, round_to(of, exact)) == 0)
        exact = copysign(0, exact);
    const double tolerance = known->ulps * ulp(of, exact) + known->absolute_error;
    const bool is_exact = tolerance == 0 || (exact == 0 && known->absolute_error == 0);
    return !is_exact && fabs(seen - exact) <= tolerance ? actual : encode(of, exact);
}

static uint64_t settle(const application *applied, lane_values *v, type of, uint64_t actual) {
    const wide wrapped = integer_of(of, (uint64_t)v->integer);
    switch (applied->reference->flag) {
    case FLAG_IF_NONZERO: v->flag = wrapped != 0; break;
    case FLAG_IF_OVERFLOW: v->flag = wrapped != v->integer; break;
    case FLAG_IF_NEGATIVE: v->flag = v->integer < 0; break;
    default: v->flag = of == none ? v->integer != 0 : v->flag;
    }
    const bool saturates = applied->form == CLAMPED && !v->is_real && of != none;
    const uint64_t bits = v->is_real ? settle_real(applied, of, v->real, actual)
                                     : (uint64_t)(saturates ? saturate(of, v->integer) : v->integer);
    const bool any_nan_will_do = v->is_real || of != element_of(of);
    const bool takes_actual = v->is_unspecified || (any_nan_will_do && is_same(of, bits, actual));
    return (takes_actual ? actual : bits) & low_bits(bits_of(of));
}

/* Returns the lane's flag. */
static bool predict_lane(const application *applied, unsigned lane, const machine *before, machine *after,
                         const machine *actual) {
    const reference *known = applied->reference;
    const operand *result = &applied->operands[RESULT];
    const type of = known->is_packed ? element_of(result->type) : result->type;
    uint64_t bits = 0;
    bool flag = false;
    for (unsigned part = 0; part <= known->is_packed; part++) {
        lane_values v = {.lane = lane,
                         .carry = sgpr_pair(before, applied->flag_in) >> lane & 1,
                         .has_fnuz = applied->has_fnuz,
                         .is_clamped = applied->form == CLAMPED};
        for (unsigned i = 0; i + 1 < applied->count; i++)
            take_source(&v, applied, i, read_operand(before, &applied->operands[i + 1], lane), part);
        known->evaluate(&v);
        const unsigned shift = part * bits_of(of);
        bits |= settle(applied, &v, of, read_operand(actual, result, lane) >> shift) << shift;
        flag = v.flag;
    }
    if (known->exec == EXEC_SAVED || known->exec == EXEC_COPIED)
        write_operand(after, &applied->operands[2], 0, bits, false);
    if (known->exec == EXEC_SAVED)
        bits = read_operand(before, &applied->operands[2], 0);
    write_operand(after, result, lane, bits, applied->keeps_other_half);
    return flag;
}

static void write_mask(machine *state, unsigned first, uint64_t mask) {
    memcpy(&state->s[first], &mask, state->lanes / 8);
}

PREDICTOR(predict) {
    const application *applied = data;
    if (applied->is_scalar) {
        const bool flag = predict_lane(applied, 0, before, after, actual);
        if (applied->flag_out)
            after->s[WC_SGPR_SCC] = flag;
        return;
    }
    uint64_t flags = 0;
    EACH_ACTIVE_LANE(lane, before) {
        flags |= (uint64_t)predict_lane(applied, lane, before, after, actual) << lane;
        if (applied->form == PAIRED)
            after->v[DUAL_RESULT][lane] = before->v[DUAL_SOURCE][lane];
    }
    if (applied->flag_out)
        write_mask(after, applied->flag_out, flags);
    if (applied->reference->exec == EXEC_IS_FLAG)
        write_mask(after, WC_SGPR_EXEC, flags);
    if (applied->is_sequence)
        write_mask(after, WC_SGPR_VCC, sgpr_pair(actual, WC_SGPR_VCC));
}

/* Operands */

static void make_literal(operand *made, bool is_negative) {
    const unsigned bits = bits_of(made->type);
    made->file = 0;
    made->constant = is_float(made->type) ? encode(made->type, is_negative ? -2.75 : 10.5)
                     : bits == 16         ? (is_negative ? 0x8123 : 0x1234)
                                          : (is_negative && bits == 32 ? 0x87654321 : 0x120305);
    made->text = made->type == f64 ? wc_sprintf("%g", decode(f64, made->constant))
                                   : wc_sprintf("%#x", (unsigned)made->constant);
}

static void make_inline(operand *made) {
    made->file = 0;
    made->constant = is_float(made->type) ? encode(made->type, -0.5) : (uint64_t)-3;
    made->text = is_float(made->type) ? "-0.5" : "-3";
}

static bool has_halves(const application *applied) {
    for (unsigned i = 0; i < applied->count; i++)
        if (bits_of(applied->operands[i].type) == 16)
            return !applied->is_scalar;
    return false;
}

static const char *cross(application *applied, bool names_halves) {
    operand *operands = applied->operands;
    if (applied->reference->is_packed) {
        operands[1].is_crossed = true;
        return applied->count == 4 ? "op_sel:[1,0,0] op_sel_hi:[0,1,1]" : "op_sel:[1,0] op_sel_hi:[0,1]";
    }
    for (unsigned i = 0; i < 2; i++)
        operands[i].shift = bits_of(operands[i].type) == 16 ? 16 : 0;
    if (names_halves || !has_halves(applied))
        return names_halves ? "" : NULL;
    applied->keeps_other_half = true;
    return wc_sprintf("op_sel:[%d,%.*s%d]", operands[1].shift != 0, 2 * ((int)applied->count - 2), "0,0,",
                      operands[RESULT].shift != 0);
}

static const char *negate(application *applied) {
    operand *first = &applied->operands[1], *second = &applied->operands[2];
    if (applied->is_scalar ||
        !is_float(applied->reference->is_packed ? element_of(first->type) : first->type))
        return NULL;
    first->negate = true;
    if (applied->reference->is_packed)
        return applied->count == 4 ? "neg_lo:[1,0,0] neg_hi:[1,0,0]" : "neg_lo:[1,0] neg_hi:[1,0]";
    second->absolute = is_float(second->type);
    return "";
}

/* Returns the modifiers that the form adds, or null if the reference has no such form. */
static const char *apply_form(application *applied, bool names_halves) {
    const reference *known = applied->reference;
    operand *result = &applied->operands[RESULT], *first = &applied->operands[1];
    const unsigned named =
        applied->count - 1 - (known->accumulates || known->exec == EXEC_SAVED || known->exec == EXEC_COPIED);
    operand *last = &applied->operands[named];
    switch (applied->form) {
    case IN_PLACE:
        result->index = first->file == result->file && !known->accumulates ? first->index : result->index;
        return "";
    case FIRST_IN_SGPR:
    case SECOND_IN_SGPR:
        first[applied->form == SECOND_IN_SGPR].file = 's';
        return !applied->is_scalar && named > (applied->form == SECOND_IN_SGPR) ? "" : NULL;
    case FIRST_LITERAL: make_literal(first, true); return first->type == element_of(first->type) ? "" : NULL;
    case LAST_INLINE:
        make_inline(last);
        return last->type == element_of(last->type) && last->type != bf16 ? "" : NULL;
    case CLAMPED:
        return applied->is_scalar || (!known->is_packed && result->type != element_of(result->type))
                   ? NULL
                   : "clamp";
    case NEGATED: return negate(applied);
    case CROSSED: return known->modifiers || known->accumulates ? NULL : cross(applied, names_halves);
    case PAIRED: return known->is_dual && !applied->is_scalar && bits_of(result->type) == 32 ? "" : NULL;
    default: return "";
    }
}

static const char *spell_operand(const operand *spelt, bool names_halves, bool is_packed) {
    if (!spelt->file)
        return spelt->text;
    const bool is_half = names_halves && spelt->file == 'v' && bits_of(spelt->type) == 16;
    const char *bar = spelt->absolute ? "|" : "";
    return wc_sprintf("%s%s%s%s%s", spelt->negate && !is_packed ? "-" : "", bar,
                      registers(spelt->file, spelt->index % FIRST_AGPR, (bits_of(spelt->type) + 31) / 32),
                      !is_half       ? ""
                      : spelt->shift ? ".h"
                                     : ".l",
                      bar);
}

static const char *spell_mask(unsigned first, unsigned lanes) {
    return first != WC_SGPR_VCC ? registers('s', first, lanes / 32) : lanes == 32 ? "vcc_lo" : "vcc";
}

/* Fills in a reference's `operands`. An "a" before a letter makes that operand an AGPR. */
static const char *spell(application *applied, const char *pattern, unsigned lanes, bool names_halves) {
    wc_text text = {0};
    for (const char *at = pattern; *at; at++) {
        const bool has_prefix = (*at == '#' || *at == 'a') && at[1] >= 'A' && at[1] <= 'D';
        const char letter = at[has_prefix];
        if (letter >= 'A' && letter <= 'D') {
            operand *named = &applied->operands[(letter - 'A' + 1) % OPERANDS];
            if (*at == '#')
                make_literal(named, applied->form != PLAIN);
            if (*at == 'a' && named->file == 'v')
                *named = (operand){named->type, 'a', .index = FIRST_AGPR + named->index};
            wc_text_printf(&text, "%s", spell_operand(named, names_halves, applied->reference->is_packed));
        } else if (letter == 'I' || letter == 'O') {
            unsigned *mask = letter == 'I' ? &applied->flag_in : &applied->flag_out;
            *mask = applied->form != IN_PLACE ? WC_SGPR_VCC : letter == 'I' ? FLAG_IN : FLAG_OUT;
            wc_text_printf(&text, "%s", spell_mask(*mask, lanes));
        } else {
            wc_text_append(&text, at, 1);
        }
        at += has_prefix;
    }
    const char *kept = wc_sprintf("%s", wc_text_string(&text));
    wc_text_free(&text);
    return kept;
}

static application plain_application(const trial_list *list, const reference *known) {
    const bool is_salu = known->row[0] == 's', is_scalar = is_salu || known->has_scalar_result;
    application applied = {
        .reference = known,
        .is_scalar = is_scalar,
        .has_fnuz = wc_arch_has(list->arch, "HasNaNoo"),
        .keeps_other_half = !is_scalar && (known->keeps_other_half || list->generation > 9),
        .is_sequence = known->operands && strchr(known->operands, '@'),
        .flag_in = is_salu ? WC_SGPR_SCC : WC_SGPR_VCC,
        .flag_out = is_salu && (known->flag || known->types[RESULT] == none) ? WC_SGPR_SCC : 0,
    };
    for (unsigned i = 0; i < OPERANDS && (i == RESULT || known->types[i]); i++)
        applied.operands[applied.count++] =
            (operand){known->types[i], is_scalar ? 's' : 'v', .index = (2 * i + 6) % 8,
                      .shift = known->high_halves >> i & 1 ? 16 : 0};
    if (known->types[RESULT] == none)
        applied.operands[RESULT].file = 0;
    if (known->accumulates)
        applied.operands[applied.count - 1].index = applied.operands[RESULT].index;
    if (known->exec == EXEC_SAVED || known->exec == EXEC_COPIED)
        applied.operands[2].index = WC_SGPR_EXEC;
    return applied;
}

static void add_form(trial_list *list, application applied, const char *pattern, bool names_halves) {
    const reference *known = applied.reference;
    const char *modifiers = apply_form(&applied, names_halves);
    /* narrow_floats.c tries that. */
    if (applied.form == CLAMPED && wc_opcode_find(known->row)->clamp_means_e5m3 &&
        wc_arch_has(list->arch, "HasFp8E5m3"))
        return;
    if (!modifiers || (applied.is_sequence && applied.form != PLAIN))
        return;
    const char *name = applied.is_sequence ? ""
                       : applied.form == PAIRED
                           ? wc_sprintf("v_dual_mov_b32 v%d, v%d :: v_dual_& ", DUAL_RESULT, DUAL_SOURCE)
                           : "@ ";
    const char *operands = spell(&applied, pattern, list->lanes, names_halves);
    add_trial(list, (trial){.row = known->row,
                            .text = wc_sprintf("%s%s %s %s", name, operands,
                                               known->modifiers ? known->modifiers : "", modifiers),
                            .arrange = arrange,
                            .predict = predict,
                            .data = KEEP(applied),
                            .rounds = applied.is_scalar       ? 64
                                      : applied.form == PLAIN ? 8
                                                              : 4,
                            .vgprs = applied.is_scalar ? 1 : TEMPORARIES,
                            .agprs = strstr(pattern, "aA") || strstr(pattern, "aD") ? TEMPORARIES : 0,
                            .may_be_refused = applied.form == CLAMPED,
                            .merges_result = bits_of(known->types[RESULT]) == 16});
}

static void add_reference(trial_list *list, const reference *known) {
    application applied = plain_application(list, known);
    const bool may_name_halves = has_halves(&applied) && wc_arch_has(list->arch, "HasTrue16");
    const int named = (int)applied.count - known->accumulates;
    const char *usual =
        known->types[RESULT] == none ? "A, B" : wc_sprintf("%.*s", 3 * named - 2, "D, A, B, C");
    for (char *rest = wc_sprintf("%s", known->operands ? known->operands : usual); rest;) {
        const char *pattern = strsep(&rest, "|");
        if (known->exec == EXEC_IS_FLAG && (*pattern == 'O') != (list->generation == 9))
            continue;
        const form end = list->generation >= 11 && list->lanes == 32 ? FORMS : PAIRED;
        for (applied.form = PLAIN; applied.form < end; applied.form++) {
            add_form(list, applied, pattern, false);
            if (may_name_halves)
                add_form(list, applied, pattern, true);
        }
    }
}

extern const reference *const __start_row_references[], *const __stop_row_references[];

FAMILY(alu) {
    for (const reference *const *known = __start_row_references; known < __stop_row_references; known++)
        if (!(*known)->until_generation || list->generation <= (*known)->until_generation)
            add_reference(list, *known);
}

#include "arch/instruction.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "instruction_roles.h"
#include "support/memory.h"
#include "support/text.h"

enum { LONGEST_LINE = 1024 };

static const struct {
    const char *name;
    uint16_t first, count;
} named_registers[] = {
    {"vcc", WC_SGPR_VCC, 2},
    {"vcc_lo", WC_SGPR_VCC, 1},
    {"vcc_hi", WC_SGPR_VCC + 1, 1},
    {"exec", WC_SGPR_EXEC, 2},
    {"exec_lo", WC_SGPR_EXEC, 1},
    {"exec_hi", WC_SGPR_EXEC + 1, 1},
    {"m0", WC_SGPR_M0, 1},
    {"scc", WC_SGPR_SCC, 1},
    {"src_scc", WC_SGPR_SCC, 1},
    {"flat_scratch", WC_SGPR_FLAT_SCRATCH, 2},
    {"flat_scratch_lo", WC_SGPR_FLAT_SCRATCH, 1},
    {"flat_scratch_hi", WC_SGPR_FLAT_SCRATCH + 1, 1},
    {"xnack_mask", WC_SGPR_XNACK_MASK, 2},
    {"xnack_mask_lo", WC_SGPR_XNACK_MASK, 1},
    {"xnack_mask_hi", WC_SGPR_XNACK_MASK + 1, 1},
};

static const struct {
    const char *prefix;
    wc_operand_kind kind;
    uint16_t first, count;
} register_files[] = {
    {"v", WC_OPERAND_VGPR, 0, WC_VGPR_COUNT},
    {"s", WC_OPERAND_SGPR, 0, WC_SGPR_COUNT},
    {"a", WC_OPERAND_AGPR, 0, WC_AGPR_COUNT},
    {"ttmp", WC_OPERAND_SGPR, WC_SGPR_TTMP, 16},
};

bool wc_span_equals(wc_span span, const char *text) {
    return strncmp(span.start, text, span.length) == 0 && text[span.length] == '\0';
}

/* If the span has both the prefix and the suffix, drops them. */
static bool unwrap(wc_span *span, const char *prefix, const char *suffix) {
    const unsigned before = (unsigned)strlen(prefix), after = (unsigned)strlen(suffix);
    if (span->length <= before + after || memcmp(span->start, prefix, before) != 0 ||
        memcmp(span->start + span->length - after, suffix, after) != 0)
        return false;
    *span = (wc_span){span->start + before, span->length - before - after};
    return true;
}

bool wc_span_integer(wc_span span, int64_t *value) {
    const bool negative = unwrap(&span, "-", "");
    if (span.length == 0 || !isdigit((unsigned char)span.start[0]))
        return false;
    const bool is_hex = unwrap(&span, "0x", "");
    char *end = NULL;
    errno = 0;
    const uint64_t magnitude = strtoull(span.start, &end, is_hex ? 16 : 10);
    *value = (int64_t)(negative ? 0 - magnitude : magnitude);
    return errno == 0 && end == span.start + span.length;
}

/* Digits, a point and digits. strtod() would follow the locale of whatever program hosts the emulator. */
static bool parse_real(wc_span span, double *value) {
    const bool negative = unwrap(&span, "-", "");
    const char *point = memchr(span.start, '.', span.length);
    if (!point || span.length < 2 || span.length > 19)
        return false;
    uint64_t digits = 0, scale = 1;
    for (const char *digit = span.start; digit < span.start + span.length; digit++) {
        if (digit == point)
            continue;
        if (!isdigit((unsigned char)*digit))
            return false;
        digits = digits * 10 + (uint64_t)(*digit - '0');
        scale *= digit > point ? 10 : 1;
    }
    *value = (negative ? -1.0 : 1.0) * (double)((long double)digits / (long double)scale);
    return true;
}

static bool parse_number(wc_span span, wc_operand *operand) {
    if (!unwrap(&span, "lit(", ")"))
        unwrap(&span, "lit64(", ")");
    if (wc_span_integer(span, &operand->integer))
        operand->kind = WC_OPERAND_INTEGER;
    else if (parse_real(span, &operand->real))
        operand->kind = WC_OPERAND_REAL;
    else
        return false;
    return true;
}

/* "7", "[7]" or "[4:7]". */
static bool parse_range(wc_span span, int64_t *first, int64_t *last) {
    const char *colon = unwrap(&span, "[", "]") ? memchr(span.start, ':', span.length) : NULL;
    const unsigned split = colon ? (unsigned)(colon - span.start) : span.length;
    return wc_span_integer((wc_span){span.start, split}, first) &&
           wc_span_integer(colon ? (wc_span){colon + 1, span.length - split - 1} : span, last);
}

static bool parse_register_or_name(wc_span span, wc_operand *operand, wc_error *error) {
    if (unwrap(&span, "", ".l"))
        operand->half = WC_HALF_LOW;
    else if (unwrap(&span, "", ".h"))
        operand->half = WC_HALF_HIGH;
    for (size_t i = 0; i < WC_COUNT(register_files); i++) {
        wc_span range = span;
        int64_t first = 0, last = 0;
        if (!unwrap(&range, register_files[i].prefix, "") || !parse_range(range, &first, &last))
            continue;
        if (first < 0 || last < first || last >= register_files[i].count)
            return wc_error_set(error, "there is no register %.*s", (int)span.length, span.start);
        operand->kind = register_files[i].kind;
        operand->first = (uint16_t)(register_files[i].first + first);
        operand->count = (uint16_t)(last - first + 1);
        return true;
    }
    operand->kind =
        wc_span_equals(span, "null") || wc_span_equals(span, "off") ? WC_OPERAND_NULL : WC_OPERAND_NAME;
    for (size_t i = 0; i < WC_COUNT(named_registers); i++) {
        if (wc_span_equals(span, named_registers[i].name)) {
            operand->kind = WC_OPERAND_SGPR;
            operand->first = named_registers[i].first;
            operand->count = named_registers[i].count;
        }
    }
    return true;
}

static bool parse_operand(wc_span span, wc_operand *operand, wc_error *error) {
    *operand = (wc_operand){.text = span};
    if (parse_number(span, operand))
        return true;
    operand->negate = unwrap(&span, "-", "") || unwrap(&span, "neg(", ")");
    operand->absolute = unwrap(&span, "|", "|") || unwrap(&span, "abs(", ")");
    operand->sign_extend = unwrap(&span, "sext(", ")");
    operand->integer = 0;
    if (parse_number(span, operand))
        return true;
    return parse_register_or_name(span, operand, error);
}

static wc_modifier parse_modifier(wc_span span) {
    unsigned split = 0;
    while (split < span.length && span.start[split] != ':' && span.start[split] != '(')
        split++;
    wc_span value = {span.start + split, span.length - split};
    if (!unwrap(&value, ":", ""))
        unwrap(&value, "(", ")");
    return (wc_modifier){.name = {span.start, split}, .value = value};
}

/* The next word, with whatever its brackets hold; empty at the end of the line. */
static wc_span next_word(const char **cursor, bool *after_comma) {
    const char *start = *cursor;
    for (*after_comma = false; *start == ',' || isspace((unsigned char)*start); start++)
        *after_comma |= *start == ',';
    const char *end = start;
    for (int depth = 0; *end && (depth > 0 || (*end != ',' && !isspace((unsigned char)*end))); end++)
        depth += (*end == '(' || *end == '[') - (*end == ')' || *end == ']');
    *cursor = end;
    return (wc_span){start, (unsigned)(end - start)};
}

static void strip_suffixes(wc_span *word, wc_instruction *instruction) {
    instruction->is_dpp |= unwrap(word, "", "_dpp");
    instruction->is_sdwa |= unwrap(word, "", "_sdwa");
    instruction->is_e64 |= unwrap(word, "", "_e64");
    unwrap(word, "", "_e32");
}

size_t wc_mnemonic_stem(const char *mnemonic, size_t length) {
    wc_span word = {mnemonic, (unsigned)length};
    strip_suffixes(&word, &(wc_instruction){0});
    return word.length;
}

static const wc_opcode *parse_mnemonic(wc_span word, wc_instruction *instruction,
                                       char mnemonic[WC_MAX_MNEMONIC], wc_error *error) {
    if (word.length == 0 || word.length >= WC_MAX_MNEMONIC) {
        wc_error_set(error, "\"%.*s\" is not a mnemonic", (int)word.length, word.start);
        return NULL;
    }
    strip_suffixes(&word, instruction);
    char *rest = unwrap(&word, "v_dual_", "") ? stpcpy(mnemonic, "v_") : mnemonic;
    *(char *)mempcpy(rest, word.start, word.length) = '\0';
    const wc_opcode *opcode = wc_opcode_find(mnemonic);
    if (!opcode)
        wc_error_set(error, "%s is not modelled, and the roles of its operands are not known", mnemonic);
    return opcode;
}

/* Operands are joined by commas, so only the first word is in doubt: `s_waitcnt vmcnt(0)`, `buffer_inv sc1`.
 */
static bool opens_with_modifier(const wc_instruction *instruction, const wc_operand *word) {
    const wc_form form = instruction->opcode->form;
    if (word->kind != WC_OPERAND_NAME || instruction->unit == WC_UNIT_SALU)
        return false;
    return instruction->unit != WC_UNIT_CONTROL || wc_opcode_is_wait(instruction->opcode) ||
           form == WC_FORM_DEPENDENCY_WAIT || form == WC_FORM_HINT;
}

static bool is_dpp_control(wc_span name) {
    return unwrap(&name, "row_", "") || unwrap(&name, "wave_", "") || wc_span_equals(name, "quad_perm") ||
           wc_span_equals(name, "dpp8");
}

static bool add_word(wc_instruction *instruction, wc_span word, bool after_comma, wc_error *error) {
    const bool is_first = instruction->explicit_count == instruction->dual_operand;
    if ((is_first || after_comma) && (instruction->modifier_count == 0 || instruction->dual_opcode)) {
        if (instruction->explicit_count == WC_MAX_OPERANDS - WC_MAX_IMPLICIT_OPERANDS)
            return wc_error_set(error, "too many operands");
        wc_operand *operand = &instruction->operands[instruction->explicit_count];
        if (!parse_operand(word, operand, error))
            return false;
        if (!is_first || !opens_with_modifier(instruction, operand)) {
            instruction->operand_count = ++instruction->explicit_count;
            return true;
        }
    }
    if (instruction->modifier_count == WC_MAX_MODIFIERS)
        return wc_error_set(error, "too many modifiers");
    instruction->modifiers[instruction->modifier_count++] = parse_modifier(word);
    return true;
}

bool wc_instruction_parse(const char *text, unsigned wave_size, wc_instruction *instruction,
                          wc_error *error) {
    *instruction = (wc_instruction){.text = text, .opcode = &wc_no_opcode, .unit = WC_UNIT_OTHER};
    if (strnlen(text, LONGEST_LINE + 1) > LONGEST_LINE)
        return wc_error_set(error, "an instruction is longer than %d characters", LONGEST_LINE);
    bool after_comma = false;
    const wc_opcode *opcode =
        parse_mnemonic(next_word(&text, &after_comma), instruction, instruction->mnemonic, error);
    if (!opcode)
        return false;
    instruction->opcode = opcode;
    instruction->unit = opcode->unit;

    for (wc_span word = next_word(&text, &after_comma); word.length; word = next_word(&text, &after_comma)) {
        if (wc_span_equals(word, "::")) {
            instruction->dual_operand = instruction->explicit_count;
            instruction->dual_opcode = parse_mnemonic(next_word(&text, &after_comma), instruction,
                                                      (char[WC_MAX_MNEMONIC]){0}, error);
            if (!instruction->dual_opcode)
                return false;
        } else if (!wc_span_equals(word, "|") && !wc_span_equals(word, "&") &&
                   !add_word(instruction, word, after_comma, error)) {
            return false;
        }
    }
    /* Hand-written text may leave the suffix out. */
    for (unsigned i = 0; i < instruction->modifier_count && instruction->unit == WC_UNIT_VALU; i++)
        instruction->is_dpp |= is_dpp_control(instruction->modifiers[i].name);
    wc_instruction_assign_roles(instruction, wave_size);
    return true;
}

const wc_modifier *wc_instruction_modifier(const wc_instruction *instruction, const char *name) {
    for (unsigned i = 0; i < instruction->modifier_count; i++)
        if (wc_span_equals(instruction->modifiers[i].name, name))
            return &instruction->modifiers[i];
    return NULL;
}

int64_t wc_instruction_number(const wc_instruction *instruction, const char *name, int64_t absent) {
    const wc_modifier *modifier = wc_instruction_modifier(instruction, name);
    int64_t value = 0;
    if (!modifier)
        return absent;
    return wc_span_integer(modifier->value, &value) ? value : 1;
}

int wc_instruction_barrier(const wc_instruction *instruction) {
    if (!instruction->explicit_count)
        return WC_BARRIER_WORKGROUP;
    const wc_operand *last = &instruction->operands[instruction->explicit_count - 1];
    return last->kind == WC_OPERAND_INTEGER ? (int16_t)last->integer : WC_BARRIER_IN_M0;
}

bool wc_operand_is_register(const wc_operand *operand) {
    return operand->kind == WC_OPERAND_SGPR || operand->kind == WC_OPERAND_VGPR ||
           operand->kind == WC_OPERAND_AGPR;
}

bool wc_operands_overlap(const wc_operand *a, const wc_operand *b) {
    return wc_operand_is_register(a) && a->kind == b->kind && a->first < b->first + b->count &&
           b->first < a->first + a->count;
}

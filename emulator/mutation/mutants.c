#include "mutation/mutants.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "arch/memory_model.h"
#include "arch/waits.h"
#include "mutation/results.h"
#include "support/memory.h"
#include "support/random.h"

typedef struct target {
    const emu_routine *routine;
    const emu_op *op;
    const wc_instruction *instruction;
    uint64_t random;
    unsigned used_bits;
    emu_mutant_list *list;
} target;

static bool is(const target *at, wc_form form) {
    return at->instruction->opcode->form == form;
}

static emu_mutant *add(target *at, wc_mutant_kind kind, emu_mutant_action action, const char *change) {
    if (at->list->count == EMU_MOST_MUTANTS)
        wc_panic("too many mutants of %s", at->instruction->text);
    emu_mutant *mutant = &at->list->items[at->list->count++];
    *mutant = (emu_mutant){.kind = kind, .action = action};
    snprintf(mutant->change, sizeof mutant->change, "%s", change);
    return mutant;
}

/* The instruction's text, with something else in the place of `span`. */
WC_PRINTF(4)
static emu_mutant *add_rewrite(target *at, wc_mutant_kind kind, wc_span span, const char *format, ...) {
    char replacement[160];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(replacement, sizeof replacement, format, arguments);
    va_end(arguments);
    const char *text = at->instruction->text;
    emu_mutant *mutant = add(at, kind, EMU_MUTANT_REWRITE, "");
    snprintf(mutant->change, sizeof mutant->change, "%.*s%s%s", (int)(span.start - text), text, replacement,
             span.start + span.length);
    return mutant;
}

static const wc_operand *last_operand(const wc_instruction *instruction) {
    return &instruction->operands[instruction->explicit_count ? instruction->explicit_count - 1 : 0];
}

/* Keeps the rewrite just added only if it waits for less, on a counter that the target has. */
static void keep_if_weaker(target *at, const wc_wait_model *model, const wc_wait_traits *original) {
    emu_mutant *mutant = &at->list->items[at->list->count - 1];
    wc_instruction weakened;
    if (wc_instruction_parse(mutant->change, at->routine->wave_size, &weakened, NULL)) {
        const wc_wait_traits traits = wc_wait_traits_of(model, &weakened);
        for (unsigned counter = 0; counter < WC_CNT_COUNT; counter++)
            mutant->effects |= (unsigned)(traits.waits[counter] > original->waits[counter]) << counter;
    }
    at->list->count -= !mutant->effects;
}

static void add_wait_mutants(target *at) {
    const wc_instruction *instruction = at->instruction;
    const wc_wait_model model = wc_wait_model_of(at->routine->module->arch);
    const wc_wait_traits traits = wc_wait_traits_of(&model, instruction);
    if (!traits.is_wait)
        return;
    add(at, WC_MUTANT_WAIT_DROPPED, EMU_MUTANT_REMOVE, "dropped")->effects = (1U << WC_CNT_COUNT) - 1;
    int64_t count = 0;
    for (unsigned i = 0; i < instruction->modifier_count && i < WC_CNT_COUNT; i++) {
        if (wc_span_integer(instruction->modifiers[i].value, &count)) {
            add_rewrite(at, WC_MUTANT_WAIT_WEAKENED, instruction->modifiers[i].value, "%" PRId64, count + 1);
            keep_if_weaker(at, &model, &traits);
        }
    }
    const wc_operand *operand = last_operand(instruction);
    const int64_t last_step = __builtin_popcount(instruction->opcode->counters) == 2 ? 0x100 : 1;
    for (int64_t step = 1; instruction->explicit_count && step <= last_step; step <<= 8) {
        add_rewrite(at, WC_MUTANT_WAIT_WEAKENED, operand->text, "0x%" PRIx64, operand->integer + step);
        keep_if_weaker(at, &model, &traits);
    }
}

static void add_nop_mutants(target *at) {
    const wc_instruction *instruction = at->instruction;
    if (!wc_opcode_is_separator(instruction->opcode))
        return;
    add(at, WC_MUTANT_NOP_DROPPED, EMU_MUTANT_REMOVE, "dropped");
    if (is(at, WC_FORM_S_NOP) && instruction->operands[0].integer > 0)
        add_rewrite(at, WC_MUTANT_NOP_WEAKENED, instruction->operands[0].text, "%" PRId64,
                    instruction->operands[0].integer - 1);
    for (unsigned i = 0; instruction->modifier_count > 1 && i < instruction->modifier_count && i < 8; i++) {
        const wc_modifier *field = &instruction->modifiers[i];
        add_rewrite(at, WC_MUTANT_NOP_WEAKENED,
                    (wc_span){field->name.start, field->name.length + field->value.length + 2}, "%s", "");
    }
}

static void add_store_mutant(target *at) {
    const wc_instruction *instruction = at->instruction;
    const wc_access access = instruction->access;
    if (access != WC_ACCESS_STORE && access != WC_ACCESS_ATOMIC && access != WC_ACCESS_LOAD_TO_LDS &&
        access != WC_ACCESS_STORE_FROM_LDS)
        return;
    const bool is_local = instruction->unit == WC_UNIT_DS || instruction->unit == WC_UNIT_SCRATCH ||
                          access == WC_ACCESS_LOAD_TO_LDS;
    add(at, is_local ? WC_MUTANT_LOCAL_STORE_DROPPED : WC_MUTANT_STORE_DROPPED, EMU_MUTANT_SILENCE,
        "dropped");
}

static bool is_among(wc_span modifier, const char *const *names) {
    while (*names && !wc_span_equals(modifier, *names))
        names++;
    return *names;
}

/* What an instruction does for the waves of one device, in the target's usual mode. No check knows more. */
static wc_coherence coherence_within_device(const target *at, const wc_instruction *instruction) {
    const wc_arch *arch = at->routine->module->arch;
    const wc_memory_model model = wc_memory_model_of(arch, wc_arch_has(arch, "HasWorkgroupProcessors"));
    const wc_coherence all = wc_coherence_of(&model, instruction);
    return (wc_coherence){.invalidates = all.invalidates & ~WC_CACHE_BIT(WC_CACHE_OF_DEVICE),
                          .writes_back = all.writes_back & model.dirty[WC_MEMORY_DEVICE],
                          .atomic_scopes = all.atomic_scopes & ~(1U << WC_MEMORY_SYSTEM)};
}

static void narrow_scope(target *at, const wc_coherence *original, wc_span span, const char *replacement) {
    const emu_mutant *mutant = add_rewrite(at, WC_MUTANT_SCOPE_NARROWED, span, "%s", replacement);
    wc_instruction narrowed;
    const bool is_same_access =
        wc_instruction_parse(mutant->change, at->routine->wave_size, &narrowed, NULL) &&
        narrowed.access == at->instruction->access;
    const wc_coherence left = is_same_access ? coherence_within_device(at, &narrowed) : *original;
    at->list->count -= !memcmp(&left, original, sizeof left);
}

static void add_cache_mutants(target *at) {
    const wc_instruction *instruction = at->instruction;
    if ((!instruction->access && !instruction->opcode->cache) || instruction->unit == WC_UNIT_DS ||
        instruction->unit == WC_UNIT_SCRATCH)
        return;
    const wc_coherence original = coherence_within_device(at, instruction);
    if (original.writes_back || original.invalidates)
        add(at, original.writes_back ? WC_MUTANT_WRITE_BACK_DROPPED : WC_MUTANT_INVALIDATE_DROPPED,
            EMU_MUTANT_REMOVE, "dropped");
    for (const wc_modifier *it = instruction->modifiers;
         it < instruction->modifiers + instruction->modifier_count; it++) {
        if (is_among(it->name, (const char *[]){"glc", "dlc", "sc0", "sc1", NULL}))
            narrow_scope(at, &original, it->name, "");
        else if (wc_span_equals(it->name, "scope"))
            narrow_scope(at, &original, it->value,
                         instruction->cache_policy.scope > WC_SCOPE_SE ? "SCOPE_SE" : "SCOPE_CU");
    }
}

static void add_dpp_mutant(target *at, const wc_modifier *control) {
    static const char *const opposites[][2] = {
        {"row_mirror", "row_half_mirror"}, {"wave_shl", "wave_shr"}, {"wave_rol", "wave_ror"}};
    for (size_t i = 0; i < 2 * WC_COUNT(opposites); i++)
        if (wc_span_equals(control->name, opposites[i / 2][i % 2]))
            add_rewrite(at, WC_MUTANT_SELECTOR_CHANGED, control->name, "%s", opposites[i / 2][!(i % 2)]);

    int64_t value = 0;
    if (is_among(control->name, (const char *[]){"quad_perm", "dpp8", NULL}) && control->value.length > 2) {
        const char *digit =
            control->value.start + 1 + 2 * (wc_next_random(&at->random) % (control->value.length / 2));
        add_rewrite(at, WC_MUTANT_SELECTOR_CHANGED, (wc_span){digit, 1}, "%c", *digit ^ 1);
    } else if (is_among(control->name, (const char *[]){"row_shl", "row_shr", "row_share", "row_ror",
                                                        "row_xmask", "row_bcast", "row_newbcast", NULL}) &&
               wc_span_integer(control->value, &value)) {
        add_rewrite(at, WC_MUTANT_SELECTOR_CHANGED, control->value, "%" PRId64,
                    wc_span_equals(control->name, "row_bcast") ? value ^ 16 : value % 15 + 1);
    }
}

/* The text of the pattern is symbolic, so its number comes from the machine code. */
static void add_swizzle_mutant(target *at) {
    enum { QUAD_MODE = 0x8000, ROTATE_MODE = 0xc000, FFT_MODE = 0xe000 };
    const uint16_t pattern = emu_op_low_bits(at->routine, at->op);
    const unsigned bit = pattern < QUAD_MODE                            ? 0x400
                         : pattern >= ROTATE_MODE && pattern < FFT_MODE ? 0x20
                                                                        : 1;
    const wc_modifier *offset = wc_instruction_modifier(at->instruction, "offset");
    if (offset)
        add_rewrite(at, WC_MUTANT_SELECTOR_CHANGED, offset->value, "%u", pattern ^ bit);
}

static void shift_offset(target *at, wc_mutant_kind kind, const char *name, int64_t step) {
    const wc_modifier *offset = wc_instruction_modifier(at->instruction, name);
    const char *text = at->instruction->text;
    if (offset)
        add_rewrite(at, kind, offset->value, "%" PRId64,
                    wc_instruction_number(at->instruction, name, 0) + step);
    else
        add_rewrite(at, kind, (wc_span){text + strlen(text), 0}, " %s:%" PRId64, name, step);
}

static void add_selector_mutants(target *at) {
    const wc_instruction *instruction = at->instruction;
    const wc_operand *selector = &instruction->operands[2];
    for (unsigned i = 0; instruction->is_dpp && i < instruction->modifier_count && at->list->count < 2; i++)
        add_dpp_mutant(at, &instruction->modifiers[i]);
    if (is(at, WC_FORM_SWIZZLE))
        add_swizzle_mutant(at);
    if (is(at, WC_FORM_PERMUTE) || is(at, WC_FORM_BPERMUTE))
        shift_offset(at, WC_MUTANT_SELECTOR_CHANGED, "offset", 4);
    if (!is(at, WC_FORM_READLANE) && !is(at, WC_FORM_WRITELANE) && !is(at, WC_FORM_PERMLANE16) &&
        !is(at, WC_FORM_PERMLANE16_VAR))
        return;
    if (selector->kind == WC_OPERAND_INTEGER)
        add_rewrite(at, WC_MUTANT_SELECTOR_CHANGED, selector->text, "%" PRId64, selector->integer ^ 1);
    else if (wc_operand_is_register(selector))
        add(at, WC_MUTANT_SELECTOR_CHANGED, EMU_MUTANT_FLIP_SOURCE, "lowest bit of the selector flipped")
            ->operand = 2;
}

static void add_offset_mutant(target *at) {
    const wc_instruction *instruction = at->instruction;
    if (!is(at, WC_FORM_MEMORY))
        return;
    const wc_operand *last = last_operand(instruction);
    if (instruction->unit == WC_UNIT_SMEM && last->kind == WC_OPERAND_INTEGER)
        add_rewrite(at, WC_MUTANT_OFFSET_CHANGED, last->text, "%" PRId64, last->integer + 4);
    else if (instruction->opcode->has_two_addresses)
        shift_offset(at, WC_MUTANT_OFFSET_CHANGED, "offset0", 1);
    else /* by a whole element, which keeps the access aligned */
        shift_offset(at, WC_MUTANT_OFFSET_CHANGED, "offset",
                     instruction->opcode->bytes > 8 ? 16 : WC_MAX(instruction->opcode->bytes, 4));
}

/* The first of two neighbouring operands whose order matters, or 0. */
static unsigned ordered_operands(const wc_instruction *instruction) {
    const wc_opcode *opcode = instruction->opcode;
    if (opcode->order == WC_ORDER_FREE || opcode->implicit_writes & WC_IMPLICIT_EXEC)
        return 0;
    unsigned first = 0;
    while (first < instruction->explicit_count && instruction->operands[first].written)
        first++;
    return first + (opcode->order == WC_ORDER_LAST_TWO);
}

static void add_swap_mutant(target *at) {
    const wc_instruction *instruction = at->instruction;
    const unsigned first = ordered_operands(instruction);
    if ((!first && !is(at, WC_FORM_PERMLANE_SWAP)) || first + 1 >= instruction->explicit_count ||
        instruction->is_dpp)
        return;
    const wc_operand *left = &instruction->operands[first], *right = left + 1;
    const wc_span a = left->text, b = right->text;
    if (WC_MAX(left->count, 1) != WC_MAX(right->count, 1) ||
        (a.length == b.length && !memcmp(a.start, b.start, a.length)))
        return;
    add_rewrite(at, WC_MUTANT_OPERANDS_SWAPPED, (wc_span){a.start, (unsigned)(b.start + b.length - a.start)},
                "%.*s, %.*s", (int)b.length, b.start, (int)a.length, a.start)
        ->effects = EMU_ORDER_MATTERS;
}

static void add_flip_mutant(target *at) {
    const wc_operand *result = &at->instruction->operands[0];
    const bool is_vector = emu_has_vector_result(at->op);
    const wc_opcode *opcode = at->instruction->opcode;
    const bool is_comparison =
        is(at, WC_FORM_VALU) && opcode->operation->result == WC_TYPE_none && !opcode->implicit_writes;
    if (!at->instruction->explicit_count || !result->written ||
        !(is_vector || (is_comparison && result->count)))
        return;
    const uint32_t field = emu_result_bits(at->op);
    const unsigned bits = WC_MIN((unsigned)__builtin_popcount(field), WC_MAX(at->used_bits, 1U));
    emu_mutant *mutant = add(at, WC_MUTANT_BIT_FLIPPED, EMU_MUTANT_FLIP_RESULT, "");
    mutant->lane = wc_next_random(&at->random) % at->routine->wave_size;
    mutant->bit = wc_next_random(&at->random) % result->count * 32 + (unsigned)__builtin_ctz(field);
    mutant->bit += wc_next_random(&at->random) % bits;
    if (is_vector)
        snprintf(mutant->change, sizeof mutant->change, "bit %u of the result flipped in active lane %u",
                 mutant->bit, mutant->lane);
    else
        snprintf(mutant->change, sizeof mutant->change, "the result flipped in active lane %u", mutant->lane);
}

void emu_mutants_of(const emu_routine *routine, const emu_op *op, uint64_t random, unsigned used_bits,
                    emu_mutant_list *list) {
    target at = {routine, op, op->instruction, random, used_bits, list};
    list->count = 0;
    add_selector_mutants(&at);
    add_wait_mutants(&at);
    add_nop_mutants(&at);
    if (is(&at, WC_FORM_BARRIER) ||
        (is(&at, WC_FORM_BARRIER_SIGNAL) && !op->instruction->opcode->implicit_writes &&
         wc_instruction_barrier(op->instruction) == WC_BARRIER_WORKGROUP))
        add(&at, WC_MUTANT_BARRIER_DROPPED, EMU_MUTANT_REMOVE, "dropped");
    add_store_mutant(&at);
    add_offset_mutant(&at);
    add_swap_mutant(&at);
    add_flip_mutant(&at);
    add_cache_mutants(&at);
}

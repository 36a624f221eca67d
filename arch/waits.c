/* The facts are those of AMDGPUUsage, "Memory Model", and of LLVM's SIInsertWaitcnts. */
#include "arch/waits.h"

#include <stdio.h>
#include <string.h>

#include "support/memory.h"
#include "support/text.h"

/* Each counter where they are combined, then where they are split. */
static const struct {
    const char *name, *limit;
} counters[WC_CNT_COUNT][2] = {
    [WC_CNT_LOAD] = {{"vmcnt", "MaxVmcnt"}, {"loadcnt", "MaxVmcnt"}},
    [WC_CNT_STORE] = {{"vscnt", "MaxVscnt"}, {"storecnt", "MaxVmcnt"}},
    [WC_CNT_DS] = {{"lgkmcnt", "MaxLgkmcnt"}, {"dscnt", "MaxDscnt"}},
    [WC_CNT_SCALAR] = {{"kmcnt", NULL}, {"kmcnt", "MaxLgkmcnt"}},
    [WC_CNT_EXPORT] = {{"expcnt", "MaxExpcnt"}, {"expcnt", "MaxExpcnt"}},
    [WC_CNT_ASYNC] = {{"asynccnt", "MaxAsynccnt"}, {"asynccnt", "MaxAsynccnt"}},
    [WC_CNT_TENSOR] = {{"tensorcnt", "MaxTensorcnt"}, {"tensorcnt", "MaxTensorcnt"}},
    [WC_CNT_TRANSLATION] = {{"xcnt", "MaxXcnt"}, {"xcnt", "MaxXcnt"}},
};

static const struct {
    wc_cnt counter;
    bool in_order;
} classes[WC_CLASS_COUNT] = {
    [WC_CLASS_LOAD] = {WC_CNT_LOAD, true},
    [WC_CLASS_STORE] = {WC_CNT_STORE, true},
    [WC_CLASS_DS] = {WC_CNT_DS, true},
    [WC_CLASS_SCALAR] = {WC_CNT_SCALAR, false},
    [WC_CLASS_MESSAGE] = {WC_CNT_SCALAR, false},
    [WC_CLASS_FLAT_MEMORY] = {WC_CNT_LOAD, false},
    [WC_CLASS_FLAT_DS] = {WC_CNT_DS, false},
    [WC_CLASS_EXPORT] = {WC_CNT_EXPORT, true},
    [WC_CLASS_ASYNC_LOAD] = {WC_CNT_ASYNC, true},
    [WC_CLASS_ASYNC_STORE] = {WC_CNT_ASYNC, true},
    [WC_CLASS_TENSOR] = {WC_CNT_TENSOR, true},
    [WC_CLASS_VECTOR_TRANSLATION] = {WC_CNT_TRANSLATION, true},
    [WC_CLASS_SCALAR_TRANSLATION] = {WC_CNT_TRANSLATION, false},
};

/* The hardware finishes every translation before it issues one of these. */
static bool drains_translations(const wc_opcode *opcode) {
    switch (opcode->form) {
    case WC_FORM_TRAP:
    case WC_FORM_GETREG:
    case WC_FORM_SETREG:
    case WC_FORM_MESSAGE:
    case WC_FORM_BARRIER_SIGNAL:
    case WC_FORM_BARRIER_WAIT: return true;
    default: return wc_opcode_ends_block(opcode);
    }
}

const char *wc_wait_limit_name(bool split, wc_cnt counter) {
    return counters[counter][split].limit;
}

wc_wait_model wc_wait_model_of(const wc_arch *arch) {
    const bool split = wc_arch_has(arch, "HasSplitWaitCounters");
    wc_wait_model model = {
        .split = split,
        .flat_in_order = wc_arch_has(arch, "FlatCountsInOrder"),
        .loads_write_in_order = wc_arch_has(arch, "LoadsWriteInOrder"),
    };
    for (wc_cnt counter = 0; counter < WC_CNT_COUNT; counter++) {
        const char *limit = wc_wait_limit_name(split, counter);
        const int64_t capacity = limit ? wc_arch_value(arch, limit) : 0;
        model.capacity[counter] = (uint8_t)WC_MIN(capacity, WC_NO_WAIT - 1);
    }
    for (unsigned i = 0; i < WC_CLASS_COUNT; i++) {
        model.counter[i] = classes[i].counter == WC_CNT_SCALAR && !split ? WC_CNT_DS : classes[i].counter;
        model.in_order[i] = classes[i].in_order;
    }
    return model;
}

static unsigned vector_memory_classes(const wc_wait_model *model, const wc_instruction *instruction) {
    const unsigned load = WC_CLASS_BIT(WC_CLASS_LOAD);
    const unsigned store = model->capacity[WC_CNT_STORE] ? WC_CLASS_BIT(WC_CLASS_STORE) : load;
    const wc_opcode *opcode = instruction->opcode;
    const wc_access access = instruction->access;
    if (access == WC_ACCESS_NONE) /* other cache operations and prefetches are not counted */
        return opcode->counters >> WC_CNT_LOAD & 1 ? load : opcode->counters >> WC_CNT_STORE & 1 ? store : 0;

    const unsigned translation = WC_CLASS_BIT(WC_CLASS_VECTOR_TRANSLATION);
    if (opcode->is_asynchronous)
        return translation |
               WC_CLASS_BIT(access == WC_ACCESS_LOAD_TO_LDS ? WC_CLASS_ASYNC_LOAD : WC_CLASS_ASYNC_STORE);
    if (instruction->unit == WC_UNIT_FLAT && !model->flat_in_order)
        return WC_CLASS_BIT(WC_CLASS_FLAT_MEMORY) | WC_CLASS_BIT(WC_CLASS_FLAT_DS);
    const bool returns =
        access == WC_ACCESS_LOAD || access == WC_ACCESS_ATOMIC_RETURN || access == WC_ACCESS_LOAD_TO_LDS;
    return translation | (returns ? load : store) |
           (instruction->unit == WC_UNIT_FLAT ? WC_CLASS_BIT(WC_CLASS_DS) : 0);
}

static unsigned classes_of(const wc_wait_model *model, const wc_instruction *instruction) {
    const wc_form form = instruction->opcode->form;
    switch (instruction->unit) {
    case WC_UNIT_SALU:
    case WC_UNIT_VALU:
    case WC_UNIT_MATRIX: return 0;
    case WC_UNIT_CONTROL:
        return form == WC_FORM_MESSAGE || form == WC_FORM_BARRIER_STATE ? WC_CLASS_BIT(WC_CLASS_MESSAGE) : 0;
    case WC_UNIT_SMEM: return WC_CLASS_BIT(WC_CLASS_SCALAR) | WC_CLASS_BIT(WC_CLASS_SCALAR_TRANSLATION);
    case WC_UNIT_DS: return form == WC_FORM_HINT ? 0 : WC_CLASS_BIT(WC_CLASS_DS);
    case WC_UNIT_OTHER:
        return form == WC_FORM_TENSOR   ? WC_CLASS_BIT(WC_CLASS_TENSOR)
               : form == WC_FORM_EXPORT ? WC_CLASS_BIT(WC_CLASS_EXPORT)
                                        : 0;
    default: return vector_memory_classes(model, instruction);
    }
}

/* A field of all ones, or one too large for the counter, waits for nothing. */
static void set_wait(const wc_wait_model *model, wc_wait_traits *traits, wc_cnt counter, int64_t count) {
    if (count >= 0 && count < model->capacity[counter])
        traits->waits[counter] = (uint8_t)count;
}

static void read_wait(const wc_wait_model *model, const wc_instruction *instruction, wc_wait_traits *traits) {
    const wc_operand *last = &instruction->operands[WC_MAX(instruction->explicit_count, 1) - 1];
    const int64_t count =
        instruction->explicit_count && last->kind == WC_OPERAND_INTEGER ? last->integer : -1;
    const wc_opcode *opcode = instruction->opcode;
    const bool is_combined = opcode->form == WC_FORM_COMBINED_WAIT;
    /* Where the counters are split, the old instruction ignores its operand. */
    const bool drains = opcode->form == WC_FORM_IDLE_WAIT || (is_combined && model->split);
    /* With two counters, DS has the low byte and the other the high one. */
    const bool has_two = __builtin_popcount(opcode->counters) == 2 && count >= 0;
    for (wc_cnt counter = 0; counter < WC_CNT_COUNT; counter++) {
        if (drains || (is_combined && count == 0 && counter != WC_CNT_STORE))
            set_wait(model, traits, counter, 0);
        else if (is_combined)
            set_wait(model, traits, counter,
                     wc_instruction_number(instruction, counters[counter][false].name, -1));
        else if (opcode->counters >> counter & 1)
            set_wait(model, traits, counter,
                     has_two ? count >> (counter == WC_CNT_DS ? 0 : 8) & 0x3f : count);
    }
}

static void add_translation_rules(const wc_instruction *instruction, wc_wait_traits *traits) {
    /* Scalar and vector translations are never in flight together. */
    if (traits->joins & WC_TRANSLATION_CLASSES)
        traits->drains = WC_TRANSLATION_CLASSES & ~traits->joins;
    else if (drains_translations(instruction->opcode))
        traits->drains = WC_TRANSLATION_CLASSES;
    /* A fault in an earlier access of its group would replay the atomic as well. */
    if ((instruction->unit == WC_UNIT_GLOBAL || instruction->unit == WC_UNIT_FLAT) &&
        (instruction->access == WC_ACCESS_ATOMIC || instruction->access == WC_ACCESS_ATOMIC_RETURN))
        traits->needs_empty = WC_CLASS_BIT(WC_CLASS_VECTOR_TRANSLATION);
}

wc_wait_traits wc_wait_traits_of(const wc_wait_model *model, const wc_instruction *instruction) {
    wc_wait_traits traits = {
        .joins = (uint16_t)classes_of(model, instruction),
        .is_wait = wc_opcode_is_wait(instruction->opcode),
        .half = instruction->access == WC_ACCESS_LOAD ? instruction->operands[0].half : WC_HALF_NONE,
    };
    memset(traits.waits, WC_NO_WAIT, sizeof traits.waits);
    if (traits.is_wait)
        read_wait(model, instruction, &traits);
    if (model->capacity[WC_CNT_TRANSLATION])
        add_translation_rules(instruction, &traits);
    else
        traits.joins &= ~WC_TRANSLATION_CLASSES;
    return traits;
}

bool wc_wait_may_refill(const wc_wait_model *model, const wc_wait_traits *earlier,
                        const wc_wait_traits *later) {
    const unsigned queues = earlier->joins & ~WC_TRANSLATION_CLASSES;
    if (queues != (later->joins & ~WC_TRANSLATION_CLASSES))
        return false;
    if (earlier->half && later->half && earlier->half != later->half)
        return true;
    return queues == WC_CLASS_BIT(WC_CLASS_DS) ||
           (queues == WC_CLASS_BIT(WC_CLASS_LOAD) && model->loads_write_in_order);
}

bool wc_wait_may_replace_source(wc_wait_class translation, const wc_wait_traits *later) {
    return translation == WC_CLASS_VECTOR_TRANSLATION && later->joins & WC_CLASS_BIT(translation);
}

unsigned wc_wait_weakest(const wc_wait_model *model, wc_wait_class wait_class, unsigned younger) {
    const unsigned capacity = model->capacity[model->counter[wait_class]];
    return model->in_order[wait_class] && capacity ? WC_MIN(younger, capacity - 1) : 0;
}

wc_wait_text wc_wait_spell_as(bool split, wc_cnt counter, unsigned count) {
    const char *name = counters[counter][split].name;
    wc_wait_text wait;
    if (split)
        snprintf(wait.text, sizeof wait.text, "s_wait_%s %u", name, count);
    else if (counter == WC_CNT_STORE)
        snprintf(wait.text, sizeof wait.text, "s_waitcnt_%s null, %u", name, count);
    else
        snprintf(wait.text, sizeof wait.text, "s_waitcnt %s(%u)", name, count);
    return wait;
}

wc_wait_text wc_wait_spell(const wc_wait_model *model, wc_cnt counter, unsigned count) {
    return wc_wait_spell_as(model->split, counter, count);
}

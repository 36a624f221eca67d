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
static const char translation_drains[] =
    "s_branch s_cbranch* s_set*pc* s_swap*pc* s_add_pc* s_call* s_endpgm* "
    "s_trap s_getreg* s_setreg* s_sendmsg* s_barrier_wait s_barrier_signal*";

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

static bool is(const wc_instruction *instruction, const char *patterns) {
    return wc_mnemonic_matches(instruction->mnemonic, patterns);
}

static unsigned vector_memory_classes(const wc_wait_model *model, const wc_instruction *instruction) {
    const unsigned load = WC_CLASS_BIT(WC_CLASS_LOAD);
    const unsigned store = model->capacity[WC_CNT_STORE] ? WC_CLASS_BIT(WC_CLASS_STORE) : load;
    const wc_access access = instruction->access;
    if (access == WC_ACCESS_NONE) /* other cache operations and prefetches are not counted */
        return is(instruction, "global_inv") ? load : is(instruction, "global_wb* buffer_wbl2") ? store : 0;

    const unsigned translation = WC_CLASS_BIT(WC_CLASS_VECTOR_TRANSLATION);
    if (is(instruction, "*_async_*"))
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
    switch (instruction->unit) {
    case WC_UNIT_SALU:
    case WC_UNIT_VALU:
    case WC_UNIT_MATRIX: return 0;
    case WC_UNIT_CONTROL: return is(instruction, "s_sendmsg*") ? WC_CLASS_BIT(WC_CLASS_MESSAGE) : 0;
    case WC_UNIT_SMEM: return WC_CLASS_BIT(WC_CLASS_SCALAR) | WC_CLASS_BIT(WC_CLASS_SCALAR_TRANSLATION);
    case WC_UNIT_DS: return is(instruction, "ds_nop") ? 0 : WC_CLASS_BIT(WC_CLASS_DS);
    case WC_UNIT_OTHER:
        return is(instruction, "tensor_*")     ? WC_CLASS_BIT(WC_CLASS_TENSOR)
               : is(instruction, "exp export") ? WC_CLASS_BIT(WC_CLASS_EXPORT)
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
    const bool is_combined = is(instruction, "s_waitcnt");
    /* Where the counters are split, the old instruction ignores its operand. */
    const bool drains = is(instruction, "s_wait_idle") || (is_combined && model->split);
    const char *name = strrchr(instruction->mnemonic, '_') + 1;
    for (wc_cnt counter = 0; counter < WC_CNT_COUNT; counter++) {
        const char *own = counters[counter][model->split].name;
        if (drains || (is_combined && count == 0 && counter != WC_CNT_STORE))
            set_wait(model, traits, counter, 0);
        else if (is_combined)
            set_wait(model, traits, counter, wc_instruction_number(instruction, own, -1));
        else if (strcmp(name, own) == 0)
            set_wait(model, traits, counter, count);
    }
    if (is(instruction, "s_wait_*cnt_dscnt") && count >= 0) {
        traits->waits[WC_CNT_DS] = WC_NO_WAIT;
        set_wait(model, traits, WC_CNT_DS, count & 0x3f);
        set_wait(model, traits, is(instruction, "s_wait_load*") ? WC_CNT_LOAD : WC_CNT_STORE,
                 count >> 8 & 0x3f);
    }
}

static void add_translation_rules(const wc_instruction *instruction, wc_wait_traits *traits) {
    /* Scalar and vector translations are never in flight together. */
    if (traits->joins & WC_TRANSLATION_CLASSES)
        traits->drains = WC_TRANSLATION_CLASSES & ~traits->joins;
    else if (is(instruction, translation_drains))
        traits->drains = WC_TRANSLATION_CLASSES;
    /* A fault in an earlier access of its group would replay the atomic as well. */
    if (is(instruction, "global_atomic* flat_atomic*"))
        traits->needs_empty = WC_CLASS_BIT(WC_CLASS_VECTOR_TRANSLATION);
}

wc_wait_traits wc_wait_traits_of(const wc_wait_model *model, const wc_instruction *instruction) {
    wc_wait_traits traits = {
        .joins = (uint16_t)classes_of(model, instruction),
        .is_wait = instruction->unit == WC_UNIT_CONTROL &&
                   is(instruction, "s_waitcnt s_waitcnt_*cnt s_wait_*cnt s_wait_idle"),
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

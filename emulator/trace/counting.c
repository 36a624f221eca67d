/* The observer behind --lcov. It counts the lanes that run each operation, in memory of the workgroup's own,
 * and turns those into lines when the launch is over. */
#include <stdlib.h>

#include "emulator/source.h"
#include "trace/coverage.h"
#include "trace/observers.h"

typedef struct routine_counts {
    const emu_routine *routine;
    uint64_t *lanes; /* for each operation */
} routine_counts;

struct emu_group_coverage {
    routine_counts latest;
    WC_LIST(routine_counts) routines;
    unsigned threads[EMU_MAX_WAVES]; /* with which each wave started */
};

static unsigned active_lanes(const emu_wave *wave) {
    return (unsigned)__builtin_popcountll(emu_exec(wave));
}

static void create_group(void *context, emu_group *group) {
    (void)context;
    group->coverage = wc_calloc(1, sizeof *group->coverage);
}

static void start_group(void *context, emu_group *group) {
    (void)context;
    for (unsigned i = 0; i < group->wave_count; i++)
        group->coverage->threads[i] = active_lanes(group->waves[i]);
}

static routine_counts counts_of(struct emu_group_coverage *state, const emu_routine *routine) {
    for (size_t i = 0; i < state->routines.count; i++)
        if (state->routines.items[i].routine == routine)
            return state->routines.items[i];
    const routine_counts counts = {routine, wc_calloc(routine->op_count + 1, sizeof *counts.lanes)};
    WC_PUSH(&state->routines, counts);
    return counts;
}

static void issue(void *context, emu_wave *wave, const emu_op *op) {
    (void)context;
    struct emu_group_coverage *state = wave->group->coverage;
    const emu_routine *routine = op->block->routine;
    if (state->latest.routine != routine)
        state->latest = counts_of(state, routine);
    /* Every thread reaches the kernel's end, though the compiler does not trouble to restore EXEC for it. */
    const bool is_end = op->instruction->opcode->form == WC_FORM_END;
    state->latest.lanes[op - routine->ops] += is_end ? state->threads[wave->index] : active_lanes(wave);
}

typedef struct line_count {
    wc_coverage_counter *counter;
    uint64_t lanes;
} line_count;

/* By counter, and the greatest count first. */
static int compare_line_counts(const void *left, const void *right) {
    const line_count *a = left, *b = right;
    return a->counter != b->counter ? (a->counter > b->counter) - (a->counter < b->counter)
                                    : (a->lanes < b->lanes) - (a->lanes > b->lanes);
}

/* The compiler turns every lane on around a spill, by s_or_saveexec with -1, and those lanes are no threads
 * of the source. Returns whether that holds after the instruction. */
static bool is_whole_wave_after(const wc_instruction *instruction, bool before) {
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        const wc_operand *operand = &instruction->operands[i], *source = &instruction->operands[1];
        if (operand->written && operand->kind == WC_OPERAND_SGPR && operand->first == WC_SGPR_EXEC)
            return operand->implicit && instruction->unit == WC_UNIT_SALU &&
                   source->kind == WC_OPERAND_INTEGER && source->integer == -1;
    }
    return before;
}

/* A line has run as often as the busiest of its instructions. */
static void add_to_lines(routine_counts counts) {
    const emu_routine *routine = counts.routine;
    const emu_module *module = routine->module;
    WC_LIST(line_count) lines = {0};
    bool is_whole_wave = false;
    for (size_t i = 0; i < routine->op_count; i++) {
        const emu_source_line *line =
            counts.lanes[i] && !is_whole_wave ? emu_source_line_at(module, routine->ops[i].address) : NULL;
        is_whole_wave = is_whole_wave_after(routine->ops[i].instruction, is_whole_wave);
        for (; line; line = line->inlined_at)
            WC_PUSH(&lines, (line_count){emu_coverage_counter(module, line->file, line->line, NULL),
                                         counts.lanes[i]});
    }
    const emu_source_line *start = emu_function_line(module, routine->function);
    WC_PUSH(&lines, (line_count){start ? emu_coverage_counter(module, start->file, start->line,
                                                              routine->function->name)
                                       : NULL,
                                 counts.lanes[0]});
    qsort(lines.items, lines.count, sizeof *lines.items, compare_line_counts);
    for (size_t i = 0; i < lines.count; i++)
        if (lines.items[i].counter && (i == 0 || lines.items[i].counter != lines.items[i - 1].counter))
            lines.items[i].counter->count += lines.items[i].lanes;
    free(lines.items);
}

static void free_group(void *context, emu_group *group) {
    (void)context;
    struct emu_group_coverage *state = group->coverage;
    for (size_t i = 0; i < state->routines.count; i++) {
        add_to_lines(state->routines.items[i]);
        free(state->routines.items[i].lanes);
    }
    free(state->routines.items);
    free(state);
}

const emu_observer emu_coverage_observer = {
    .group_created = create_group, .group_started = start_group, .group_freed = free_group, .issue = issue};

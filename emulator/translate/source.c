#include "translate/source.h"

#include <inttypes.h>

#include "instructions/control/control.h"
#include "translate/alu_source.h"

typedef struct writer {
    const emu_chunk_plan *plan;
    wc_text stretches;
    emu_alu_sources alu;
} writer;

/* A stretch is named for the place of its first operation in the routine. */
static size_t place_of(const writer *w, const emu_op *op) {
    return (size_t)(op - w->plan->routine->ops);
}

/* Every target of a branch starts a basic block, and so a stretch. */
static void write_jump(writer *w, const char *indent, const emu_op *to, bool ends_slices) {
    if (to >= w->plan->first && to < w->plan->end)
        wc_text_printf(&w->stretches, "%s%sGO_ON(stretch_%zu);\n", indent,
                       ends_slices ? "if (slice->branches) " : "", place_of(w, to));
    wc_text_printf(&w->stretches, "%swave->next = steps->first + %td;\n%sreturn true;\n", indent,
                   to - w->plan->first, indent);
}

static void write_ending(writer *w, const emu_op *last, unsigned count) {
    wc_text *out = &w->stretches;
    if (!last->transfers_control) {
        wc_text_printf(out, "    slice->instructions += %u;\n", count);
        write_jump(w, "    ", last + 1, false);
        return;
    }
    wc_text_printf(out, "    emu_slice_transfer(slice, wave, %u);\n", count);
    if (!emu_is_direct_branch(last)) {
        wc_text_printf(out, "    return true;\n");
        return;
    }
    const emu_control_plan *branch = last->plan.control;
    wc_text_printf(
        out, "    if (emu_branch_is_taken(wave, (emu_scalar){.first = %u, .mask = 0x%" PRIx64 "}, %d)) {\n",
        branch->source.first, branch->source.mask, branch->taken_if_zero);
    write_jump(w, "        ", branch->target, true);
    wc_text_printf(out, "    }\n");
    write_jump(w, "    ", last + 1, true);
}

static void write_step(writer *w, size_t index) {
    const emu_step *step = &w->plan->steps.items[index];
    wc_text *out = &w->stretches;
    switch (emu_step_kind_of(step->first)) {
    case EMU_STEP_ALU:
        emu_write_alu_step(&w->alu, step, index);
        wc_text_printf(out, "    if (!is_allowed(wave, steps + %zu, slice) || !alu_%zu(wave))\n    ", index,
                       index);
        /* fall through */
    case EMU_STEP_LDS:
    case EMU_STEP_MATRIX:
        wc_text_printf(out, "    steps[%zu].run(wave, steps + %zu, slice);\n", index, index);
        break;
    case EMU_STEP_CALL: wc_text_printf(out, "    call(wave, steps + %zu, slice);\n", index); break;
    }
}

/* Returns the index of the step after it. */
static size_t write_stretch(writer *w, size_t index) {
    const emu_step *steps = w->plan->steps.items, *start = &steps[index];
    const emu_op *end = start->first + start->stretch_op_count;
    wc_text_printf(&w->stretches,
                   "\nstatic bool stretch_%zu(emu_wave *wave, const emu_step *steps, emu_slice *slice) {\n"
                   "    if (is_refused(wave, steps + %zu, slice))\n        return false;\n",
                   place_of(w, start->first), index);
    for (; index < w->plan->steps.count && steps[index].first < end; index++)
        write_step(w, index);
    write_ending(w, end - 1, start->stretch_op_count);
    wc_text_printf(&w->stretches, "}\n");
    return index;
}

void emu_write_chunk(const emu_chunk_plan *plan, wc_text *source) {
    writer w = {.plan = plan, .alu = {.mode = plan->mode, .lanes = plan->routine->wave_size}};
    wc_text names = {0};
    for (size_t index = 0; index < plan->steps.count; index = write_stretch(&w, index))
        wc_text_printf(&names, "%sstretch_%zu", index ? ", " : "",
                       place_of(&w, plan->steps.items[index].first));
    wc_text_printf(source,
                   "static const emu_mode mode = {.bits = 0x%x, .modelled = 0x%x};\n\n%s%s\n"
                   "static emu_stretch_code %s;\n%s\nemu_stretch_code *const emu_stretches[] = {%s};\n",
                   plan->mode.bits, plan->mode.modelled, wc_text_string(&w.alu.rows),
                   wc_text_string(&w.alu.steps), names.data, w.stretches.data, names.data);
    wc_text_free(&names);
    wc_text_free(&w.stretches);
    emu_alu_sources_free(&w.alu);
}

#include "runtime/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/footprint.h"
#include "support/random.h"
#include "support/text.h"

enum { LOOK_BACK_BYTES = 64, MOST_LINES = 64 };

/* For the kinds whose message speaks of registers and addresses, unless the finding has its own. */
static const char *const usual_advice[EMU_FINDING_KINDS] = {
    [EMU_MISSING_WAIT] =
        "A value is used before its load has finished. The compiler cannot wait for a load in "
        "`asm`, so add the wait there; in code without any, this is the compiler's fault.",
    [EMU_MISSING_WAIT_STATES] =
        "Two instructions stand closer than the hardware allows. The compiler does not "
        "look into `asm`, so part them there; in code without any, this is the compiler's fault.",
    [EMU_BEYOND_DESCRIPTOR] =
        "This reaches past what the kernel was given. For shared memory, check the index, "
        "and the launch's shared size; for a register, list it among the `asm`'s clobbers.",
    [EMU_STRAY_ACCESS] =
        "This reaches memory that it may not. Check the pointer, the index and the buffer's size.",
    [EMU_DEADLOCK] =
        "Every thread of a block must signal a barrier before it waits for it, as `__syncthreads()` does.",
    [EMU_ENDLESS_LOOP] = "Check this loop's condition. A thread cannot wait for another of its own wave, for "
                         "later work in its stream, or for a host that is waiting for it.",
};

/* The compiler gives no line to an instruction that it made from several; the one before it is then the best.
 */
static const emu_source_line *line_near(const emu_module *module, uint64_t address) {
    const emu_source_line *exact = emu_source_line_at(module, address), *near = exact;
    for (uint64_t back = 4; near && !near->line && !near->inlined_at && back <= LOOK_BACK_BYTES; back += 4)
        near = emu_source_line_at(module, address - back);
    return near && (near->line || near->inlined_at) ? near : exact;
}

/* The lines that led to an instruction, inlined or called, from the innermost out. */
typedef struct backtrace {
    const emu_source_line *lines[MOST_LINES];
    unsigned count;
    unsigned own; /* the first that is the user's; in a library's kernel, the first that is not HIP's */
} backtrace;

static backtrace backtrace_of(const emu_module *module, uint64_t address, const emu_callers *callers) {
    backtrace trace = {0};
    for (unsigned depth = 0; module && address && depth <= callers->count; depth++) {
        const emu_source_line *line = line_near(module, depth ? callers->addresses[depth - 1] : address);
        for (; line && trace.count < MOST_LINES; line = line->inlined_at)
            if (line->line)
                trace.lines[trace.count++] = line;
    }
    while (trace.own < trace.count && emu_is_system_source(trace.lines[trace.own]->file))
        trace.own++;
    if (trace.own == trace.count)
        for (trace.own = 0; trace.own + 1 < trace.count && strstr(trace.lines[trace.own]->file, "/hip/");)
            trace.own++;
    return trace;
}

uint64_t emu_hash_own_lines(const emu_module *module, uint64_t address, const emu_callers *callers) {
    const backtrace trace = backtrace_of(module, address, callers);
    uint64_t hash = 0;
    for (unsigned i = trace.own; i < trace.count; i++)
        hash = wc_hash_string(hash + trace.lines[i]->line, trace.lines[i]->file);
    return hash;
}

const emu_source_line *emu_own_line(const emu_module *module, uint64_t address, const emu_callers *callers) {
    const backtrace trace = backtrace_of(module, address, callers);
    return trace.count ? trace.lines[trace.own] : NULL;
}

static void append_line(wc_text *text, const char *before, const emu_source_line *line) {
    wc_text_printf(text, "%s%s:%u", before, line->file, line->line);
}

char *emu_describe_place(const emu_module *module, const emu_code_place *place) {
    const emu_source_line *line = emu_own_line(module, place->address, &place->callers);
    wc_text text = {0};
    wc_text_printf(&text, "`%s` at 0x%" PRIx64, place->instruction, place->address);
    if (line)
        append_line(&text, ", ", line);
    return wc_text_take(&text);
}

static void append_callers(wc_text *text, const backtrace *trace) {
    for (unsigned i = trace->own + 1; i < trace->count; i++)
        append_line(text, "\n    called from ", trace->lines[i]);
}

/* Assemblers and other languages' compilers write line tables too. */
static bool is_hip_source(const char *file) {
    static const char *const others[] = {".s", ".S", ".asm", ".amdgcn", ".ll", ".mlir", ".py", ".cl"};
    for (size_t i = 0; i < WC_COUNT(others); i++)
        if (wc_ends_with(file, others[i]))
            return false;
    return true;
}

char *emu_write_report(const emu_finding *finding, const char *readable_name, const emu_module *module,
                       bool follows_race) {
    const char *kind = emu_finding_kind_name(finding->kind);
    if (finding->kind == EMU_FAILED_CALL)
        return wc_format("%s in %s, which returns %s\n  %s", kind, finding->kernel, finding->instruction,
                         finding->message);
    if (finding->of_call)
        return wc_format("%s in %s\n  %s", kind, readable_name, finding->message);
    wc_text text = {0};
    const backtrace here = backtrace_of(module, finding->address, &finding->callers);
    const backtrace other = backtrace_of(module, finding->producer_address, &finding->producer_callers);
    const emu_source_line *own = here.count ? here.lines[here.own] : NULL;
    if (own)
        wc_text_printf(&text, "%s:%u: ", own->file, own->line);
    wc_text_printf(&text, "%s in kernel %s, workgroup (%u, %u, %u), wave %u", kind, readable_name,
                   finding->workgroup[0], finding->workgroup[1], finding->workgroup[2], finding->wave);
    if (finding->lane != EMU_NO_LANE)
        wc_text_printf(&text, ", lane %d", finding->lane);
    append_callers(&text, &here);
    if (follows_race)
        wc_text_printf(&text, "\n  This may follow from the lds-race above, so mend that first.");
    const char *advice = finding->advice ? finding->advice : usual_advice[finding->kind];
    if (own && advice && is_hip_source(own->file))
        wc_text_printf(&text, "\n  %s", advice);
    if (other.count && !(finding->kind == EMU_UNSET_VALUE && finding->producer_address == finding->address)) {
        append_line(&text, finding->kind == EMU_UNSET_VALUE ? "\n  It was read at " : "\n  The other is at ",
                    other.lines[other.own]);
        append_callers(&text, &other);
    }
    if (finding->instruction[0])
        wc_text_printf(&text, "\n  0x%" PRIx64 ": %s", finding->address, finding->instruction);
    wc_text_printf(&text, "\n  %s", finding->message);
    return wc_text_take(&text);
}

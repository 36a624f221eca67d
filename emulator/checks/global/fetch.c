#include "checks/global/fetch.h"

enum { CACHE_LINE = 64, FEW_RUNS = 8 };

static void send_for(const emu_line *first, const emu_run *run) {
    const size_t lines = WC_MIN((run->end - run->start) / EMU_LINE_BYTES + 1, 9U);
    for (size_t offset = 0; first && offset < lines * sizeof *first; offset += CACHE_LINE)
        __builtin_prefetch(emu_host_pointer((uintptr_t)first + offset));
}

/* The waves of a workgroup mostly take one stretch of memory after another, and the first to get to an access
 * sends for the others' lines. */
static void send_for_workgroup(const emu_global_access *a, const emu_run *run, const emu_line *line) {
    const uint64_t place = (a->event->base + run->start) % EMU_SHADOW_PAGE, length = run->end - run->start;
    const uint64_t before = WC_MIN(a->wave->index * length, place);
    const uint64_t after =
        WC_MIN((a->group->wave_capacity - a->wave->index) * length, EMU_SHADOW_PAGE - place);
    for (const char *at = (const char *)(line - before / EMU_LINE_BYTES);
         at < (const char *)(line + after / EMU_LINE_BYTES); at += CACHE_LINE)
        __builtin_prefetch(at);
}

void emu_fetch_lines(const emu_global_access *a, const emu_run *runs, unsigned count, emu_line **lines) {
    for (unsigned i = 0; i < count; i++) {
        const uint64_t address = a->event->base + runs[i].start;
        send_for(lines[i] = emu_line_at(a, address), &runs[i]);
        if (a->event->ahead)
            send_for(emu_cached_line(&a->group->site_cache->pages, address + a->event->ahead), &runs[i]);
    }
    if (count == 1 && a->touch.tick > a->group->furthest_tick) {
        a->group->furthest_tick = a->touch.tick;
        send_for_workgroup(a, runs, lines[0]);
    }
    if (count > FEW_RUNS)
        emu_send_for_chains(lines, count);
}

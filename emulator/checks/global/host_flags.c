#include "checks/global/host_flags.h"

#include "checks/purpose.h"
#include "machine/vgpr.h"

bool emu_may_signal_host(const emu_global_access *a) {
    const wc_coherence coherence = a->site->coherence;
    return a->region->is_shared_with_host && a->is_of_one_word &&
           (coherence.atomic_scopes | coherence.ambiguous_scopes) >> WC_MEMORY_DEVICE & 1;
}

static bool has_been_changed(const emu_launch_global *launch, uint64_t address) {
    emu_entries entries;
    emu_line_read(emu_shadow_find(launch->shadow, address), &entries);
    EMU_FOR_ENTRIES(entry, &entries)
        if (entry->site == EMU_SIGNAL_SITE && entry->bytes >> address % EMU_LINE_BYTES & 1)
            return true;
    return false;
}

bool emu_hears_from_host(const emu_global_access *a) {
    const emu_memory_event *event = a->event;
    const uint64_t address = event->base + event->offsets[emu_first_lane(event->lanes)];
    return a->region->is_shared_with_host && a->site->acquires && a->site->use == EMU_SITE_LOADS &&
           event->bytes <= sizeof(uint64_t) && emu_value_before(a, address, event->bytes) &&
           !has_been_changed(a->launch, address) && emu_purposes_of_load(a) & EMU_POLLS;
}

#include "schedule/overtime.h"

#include <limits.h>

#include "checks/global/rehearsals.h"
#include "checks/state.h"
#include "machine/grid.h"

enum {
    LENGTH = 1 << 22, /* in instructions */
    MOST_TIMES = 4,   /* for one instruction, in all launches */
};

void emu_overtime_start_order(emu_overtime *overtime) {
    *overtime = (emu_overtime){.unfinished = overtime->unfinished};
}

/* An unrolled wait has several sites. */
static void note_site(emu_overtime *overtime, const emu_site *site) {
    if (!(overtime->sites & emu_site_bit(site)))
        site->op->check->rehearsed_overtimes++;
    overtime->sites |= emu_site_bit(site);
    overtime->site = site;
}

bool emu_overtime_ask(emu_overtime *overtime, const emu_wave *wave, const emu_site *site) {
    const uint64_t effort = emu_rehearsal_effort(wave->group->worker->grid);
    if (!overtime->wave && !overtime->unfinished && !(overtime->sites & emu_site_bit(site)) &&
        site->op->check->rehearsed_overtimes < MOST_TIMES * effort) {
        overtime->wave = wave;
        overtime->left = LENGTH * effort;
        note_site(overtime, site);
    }
    return overtime->wave == wave;
}

void emu_overtime_end(emu_overtime *overtime, const emu_wave *wave) {
    if (overtime->wave == wave)
        overtime->wave = NULL;
}

bool emu_overtime_pays(emu_overtime *overtime, const emu_wave *wave, const emu_site *site,
                       uint64_t instructions) {
    if (!overtime->wave || overtime->wave->group != wave->group)
        return false;
    if (wave == overtime->wave && site)
        note_site(overtime, site);
    overtime->left -= WC_MIN(overtime->left, instructions);
    if (!overtime->left) {
        overtime->wave = NULL;
        overtime->unfinished = overtime->site;
        overtime->site->op->check->rehearsed_overtimes = INT_MAX; /* it would do no better another time */
    }
    return true;
}

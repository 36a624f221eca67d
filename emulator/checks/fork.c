#include "checks/fork.h"

#include <stdlib.h>
#include <string.h>

enum { BRANCHES_PER_TURN = 64 };

static emu_wave *add_wave(emu_fork *fork, const emu_wave *original) {
    const size_t scratch_bytes = (size_t)original->scratch_bytes * original->lanes;
    emu_wave *wave = aligned_alloc(_Alignof(emu_wave), sizeof *wave + scratch_bytes);
    if (!wave)
        wc_panic("out of memory");
    emu_wave_copy(wave, original);
    wave->scratch = memcpy(wave + 1, original->scratch, scratch_bytes);
    wave->group = &fork->group;
    wave->listeners = fork->listeners;
    emu_stage_admit(&fork->stage, wave);
    return fork->group.waves[wave->index] = wave;
}

void emu_fork_create(emu_fork *fork, const emu_wave *wave, const emu_op *op, emu_listener watcher) {
    const emu_group *group = wave->group;
    *fork = (emu_fork){
        .group = *group, .original = wave, .listeners = {{&emu_stage_observer, &fork->stage}, watcher}};
    emu_stage_set(&fork->stage, group->worker->grid);
    fork->group.launch = &fork->stage.launch;
    fork->group.worker = &fork->stage.worker;
    fork->group.lds = memcpy(wc_realloc(NULL, group->lds_bytes + 4, 1), group->lds, group->lds_bytes);
    memset((void *)fork->group.waves, 0, sizeof fork->group.waves);
    add_wave(fork, wave)->next = op;
}

void emu_fork_free(emu_fork *fork) {
    for (unsigned i = 0; i < fork->group.wave_count; i++)
        free(fork->group.waves[i]);
    free(fork->group.lds);
    emu_overlay_clear(&fork->stage.overlay);
}

static bool may_go_on(const emu_fork *fork) {
    return fork->instructions < fork->limit;
}

/* Returns whether the wave could run. */
static bool take_turn(emu_fork *fork, emu_wave *wave) {
    const uint64_t before = fork->instructions;
    emu_wake(wave);
    for (unsigned branches = BRANCHES_PER_TURN; branches && wave->state == EMU_WAVE_READY && may_go_on(fork);
         fork->instructions++) {
        const emu_op *op = wave->next;
        op->run(wave, op);
        if (op->transfers_control)
            branches--;
        else
            wave->next = op + 1;
    }
    return fork->instructions > before;
}

/* Most forks end before another wave has its turn, so those are copied late. */
static void run_in_turns(emu_fork *fork, bool alone) {
    emu_wave **waves = fork->group.waves;
    while (take_turn(fork, waves[fork->original->index])) {
    }
    for (bool any_ran = !alone; any_ran && may_go_on(fork);) {
        any_ran = false;
        for (unsigned i = 0; i < fork->group.wave_count && may_go_on(fork); i++)
            any_ran |= take_turn(fork, waves[i] ? waves[i] : add_wave(fork, fork->original->group->waves[i]));
    }
}

void emu_fork_run(emu_fork *fork, bool alone) {
    if (!setjmp(fork->stage.worker.escape))
        run_in_turns(fork, alone);
}

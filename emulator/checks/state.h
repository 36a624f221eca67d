/* What the checks know about each operation, wave and workgroup. */
#ifndef EMULATOR_CHECKS_STATE_H
#define EMULATOR_CHECKS_STATE_H

#include "checks/checks.h"
#include "checks/expert_mode.h"
#include "checks/lds.h"
#include "checks/purpose.h"
#include "checks/scoreboard.h"
#include "checks/wait_states.h"

typedef struct emu_routine_check {
    emu_routine *routine;
    wc_wait_model waits;
    wc_hazard_model hazards;
    emu_named_registers named;
    bool sets_scheduling_mode;
    _Atomic emu_sharing sharing;                     /* if it is a kernel */
    bool may_acquire;                                /* what another wave has done, through global memory */
    bool may_poll_plainly;                           /* see emu_op_may_poll_plainly() */
    bool exchanges_lanes;                            /* or may, through LDS */
    emu_path start;                                  /* of a wave whose kernel this is */
    emu_purpose_entry purposes[EMU_PURPOSE_ENTRIES]; /* of its atomics, and of its loads in calls */
} emu_routine_check;

struct emu_op_check {
    /* False for most operations, which need only the test of their probes and one step along their path. */
    bool needs_slow_path;
    bool may_acquire;                    /* see emu_op_may_acquire() */
    atomic_bool knows_use, is_only_data; /* see emu_is_only_data() */
    atomic_bool reads_at_any_time;       /* an atomic read that has met a change which nothing orders */
    _Atomic uint64_t overtime;           /* that its trials have had; see global/early_read.c */
    atomic_uint rehearsed_overtimes;     /* see schedule/overtime.h */
    bool follows_lds_write, waits_at_barrier;
    emu_op_registers registers;
    wc_wait_traits traits;
    emu_routine_check *routine;
    emu_path *paths;                          /* those that end here */
    _Atomic(struct emu_standing *) standings; /* those in which a stretch starts or ends here */
    atomic_bool is_plain_load;          /* outside any call, nothing depends on it that bears on races */
    atomic_bool is_addressed_by_atomic; /* its address is made from what one returned */
    atomic_bool directs;                /* it has been seen to read with EMU_DIRECTS */
    /* For a load whose wave goes on to store to the same address, and for that store: the store. */
    _Atomic(const emu_op *) written_back_by;
    emu_purpose_entry purposes; /* of a load, outside any call */
};

struct emu_wave_check {
    /* Null while the wave is interpreted. Else it says where the wave stands, and `cursor` and all of the
     * scoreboard but its tickets are stale. */
    struct emu_standing *standing;
    const struct emu_ticket_change *next_change; /* of the stretch that it is in; null if none is left */
    bool is_planning, would_report;
    emu_path_cursor cursor;
    emu_scoreboard scoreboard;
    emu_wave_lds lds;
    emu_dependencies dependencies[EMU_DEPENDENCY_COUNTERS];
};

struct emu_group_check {
    emu_group_lds lds;
    unsigned wave_capacity;
    struct emu_wave_check waves[];
};

/* Ask before reporting a wait, a wait state or a register: the wave may only be trying out a stretch. */
static inline bool emu_check_may_report(const emu_wave *wave) {
    wave->check->would_report = true;
    return !wave->check->is_planning;
}

#endif

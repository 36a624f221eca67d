/* The rows that change how later instructions run, and those of named barriers. tests/checks/settings.c and
 * barriers.c follow them through whole kernels. */
#include "trial.h"

PREDICTOR(predict_skip) {
    after->s[2] = 9;
    if (!(before->s[0] >> before->s[1] % 32 & 1))
        EACH_ACTIVE_LANE(lane, before)
    after->v[0][lane] = 7;
}

/* The trial's descriptor allocates no named barrier, so only the workgroup's has a state. */
static void arrange_members(const void *data, machine *state) {
    (void)data;
    state->s[WC_SGPR_M0] = 3 << 16 | 1;
}

PREDICTOR(predict_state) {
    after->s[0] = 1 | 1 << 4;
}

PREDICTOR(predict_leaving) {
    after->s[WC_SGPR_SCC] = 1;
}

FAMILY(settings) {
    static const trial trials[] = {
        {"s_setvskip", "@ s0, s1; v_mov_b32 v0, 7; s_mov_b32 s2, 9; s_setreg_imm32_b32 hwreg(1, 28, 1), 0",
         NULL, predict_skip, .rounds = 32, .vgprs = 1},
        {"s_barrier_init", "@ m0", arrange_members, .finding = "beyond-descriptor"},
        {"s_barrier_join", "@ 1", .finding = "beyond-descriptor"},
        {"s_barrier_join", "@ 0; s_barrier_wait 1"},
        {"s_barrier_leave", "@", NULL, predict_leaving},
        {"s_get_barrier_state", "@ s0, -1", NULL, predict_state},
        {"s_wakeup_barrier", "@ 1"},
    };
    for (size_t i = 0; i < WC_COUNT(trials); i++)
        add_trial(list, trials[i]);
}

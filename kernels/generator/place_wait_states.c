/* Puts nops, or whatever else a rule asks for, between instructions that the hardware does not interlock. */
#include "arch/hazards.h"
#include "flow.h"

typedef struct placer {
    wc_emitter *e;
    wc_hazard_model model;
} placer;

static void step(void *context, void *state, size_t index, flow_block *block) {
    const placer *p = context;
    const wc_instruction *next = p->e->lines.items[index].instruction;
    if (!next)
        return;
    wc_hazard hazard;
    while (wc_hazard_find(&p->model, state, next, &hazard)) {
        const wc_instruction *remedy = wc_flow_place(p->e, block, hazard.remedy, wc_strdup(hazard.rule));
        if (!remedy)
            return;
        wc_hazard_advance(&p->model, state, remedy, index);
    }
    wc_hazard_advance(&p->model, state, next, index);
}

static bool merge(void *into, const void *from) {
    return wc_hazard_merge(into, from);
}

static void clear(void *state) {
    wc_hazard_state_free(state);
}

void wc_place_wait_states(wc_emitter *e) {
    /* The code object runs with XNACK on or off, so it must allow for replays. */
    placer p = {e, wc_hazard_model_of(e->kernel.arch, e->kernel.wave_size,
                                      WC_HAZARDS_OF_REPLAYS | WC_HAZARDS_PRECAUTIONS)};
    wc_flow_run(e, &(flow_pass){&p, sizeof(wc_hazard_state), merge, clear, step});
}

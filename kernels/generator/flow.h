/* Forward dataflow over the kernel's control-flow graph, for passes that put lines before instructions. */
#ifndef GENERATOR_FLOW_H
#define GENERATOR_FLOW_H

#include "emitter_state.h"

typedef struct flow_block flow_block;

/* A state is `state_size` bytes; zeroed, it is the state at the start of the kernel. */
typedef struct flow_pass {
    void *context;
    size_t state_size;
    /* Adds what `from` knows, and says whether `into` changed. Merging into a zeroed state copies. */
    bool (*merge)(void *into, const void *from);
    void (*clear)(void *state);
    /* Moves `state` past a line, calling wc_flow_place for whatever must come first. */
    void (*step)(void *context, void *state, size_t index, flow_block *block);
} flow_pass;

/* Steps through the lines until no state changes, then inserts what the last visit to each block placed. */
void wc_flow_run(wc_emitter *e, const flow_pass *pass);

/* Puts `text` before the line being stepped over, and takes over `reason`. Null if the emitter has failed. */
const wc_instruction *wc_flow_place(wc_emitter *e, flow_block *block, const char *text, char *reason);

#endif

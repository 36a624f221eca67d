/* The separation that software must put between two instructions, because the hardware does not interlock
 * them.
 *
 * An instruction opens a window for each rule in which it comes first. Later instructions count the window
 * down or close it, and one that comes second in a rule whose window is still open has a hazard. To place
 * nops:
 *
 *     while (wc_hazard_find(&model, &state, &next, &hazard))
 *         emit hazard.remedy, and wc_hazard_advance over it;
 *     wc_hazard_advance(&model, &state, &next, origin);
 *
 * Advance over every instruction, waits and branches too, and merge states where paths meet. */
#ifndef ARCH_HAZARDS_H
#define ARCH_HAZARDS_H

#include "arch/registers.h"
#include "support/memory.h"

enum { WC_MAX_HAZARD_RULES = 96 };

typedef struct wc_hazard_model {
    uint8_t rule_count;
    uint8_t rules[WC_MAX_HAZARD_RULES]; /* the rows that apply */
    bool split_pipes, slow_writeback, spells_wait_alu;
    bool exposes_masks, exposes_sources; /* which reads make an SGPR `exposed` */
} wc_hazard_model;

typedef struct wc_hazard_window {
    uintptr_t origin;
    wc_register_range registers;
    uint8_t rule, length, remaining;
    bool marked;       /* an instruction that the rule watches for has passed */
    uint32_t identity; /* of the first instruction, for rules that ask whether the second is its like */
    /* A register that the second must read as well, or else those that a later MFMA has taken over. */
    wc_register_range partner;
} wc_hazard_window;

/* Zero-initialise it for the start of a kernel. Windows have no padding, so states can be hashed as bytes. */
typedef struct wc_hazard_state {
    WC_LIST(wc_hazard_window) windows;
    uint64_t exposed[2]; /* the SGPRs whose next write is hazardous, because of how a VALU has read them */
} wc_hazard_state;

typedef struct wc_hazard {
    const char *rule;    /* "a VALU writes an SGPR, and a vector memory instruction reads it" */
    uintptr_t origin;    /* of the first instruction */
    int register_number; /* -1 if the rule is not about a register */
    unsigned needed, missing;
    const char *unit; /* what those two count ("wait states"); null if only the remedy will do */
    char remedy[48];  /* an instruction to put before the second */
    unsigned repeat;  /* how many times */
} wc_hazard;

typedef enum wc_hazard_options {
    WC_HAZARDS_REQUIRED = 0,
    WC_HAZARDS_OF_REPLAYS = 1,  /* page faults may replay memory instructions (XNACK) */
    WC_HAZARDS_PRECAUTIONS = 2, /* also those that only LLVM asks for */
} wc_hazard_options;

wc_hazard_model wc_hazard_model_of(const wc_arch *arch, unsigned wave_size, wc_hazard_options options);

/* The hazard that lacks the most, if `next` has any. */
bool wc_hazard_find(const wc_hazard_model *model, const wc_hazard_state *state, const wc_instruction *next,
                    wc_hazard *hazard);
/* `origin` is the caller's name for the instruction: an index or a pointer. */
void wc_hazard_advance(const wc_hazard_model *model, wc_hazard_state *state,
                       const wc_instruction *instruction, uintptr_t origin);

/* Adds what is open in `from`; true if `into` became stricter. Merging into an empty state copies. */
bool wc_hazard_merge(wc_hazard_state *into, const wc_hazard_state *from);
/* Leaves it empty. */
void wc_hazard_state_free(wc_hazard_state *state);

#endif

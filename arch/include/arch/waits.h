/* When a memory operation is known to have finished.
 *
 * An operation joins one or two queues, and each queue is counted by one hardware counter. A wait for N lets
 * at most N units of a counter stay outstanding. Queues that share a counter overtake one another, so the
 * wait proves an operation done only if N is 0, or its queue is in order and N or more younger operations of
 * that same queue follow it. An operation is done when it is done in every queue that it joined. */
#ifndef ARCH_WAITS_H
#define ARCH_WAITS_H

#include "arch/instruction.h"

typedef enum wc_cnt {
    WC_CNT_LOAD,   /* vmcnt, loadcnt */
    WC_CNT_STORE,  /* vscnt, storecnt */
    WC_CNT_DS,     /* lgkmcnt, dscnt */
    WC_CNT_SCALAR, /* kmcnt */
    WC_CNT_EXPORT,
    WC_CNT_ASYNC,
    WC_CNT_TENSOR,
    WC_CNT_TRANSLATION, /* xcnt */
    WC_CNT_COUNT,
} wc_cnt;

/* The completion classes. */
typedef enum wc_wait_class {
    WC_CLASS_LOAD, /* stores too, where they have no counter of their own */
    WC_CLASS_STORE,
    WC_CLASS_DS,
    WC_CLASS_SCALAR,
    WC_CLASS_MESSAGE,
    /* The two halves of a flat access, where they are out of order. Elsewhere it joins the queues above. */
    WC_CLASS_FLAT_MEMORY,
    WC_CLASS_FLAT_DS,
    WC_CLASS_EXPORT,
    WC_CLASS_ASYNC_LOAD,
    WC_CLASS_ASYNC_STORE,
    WC_CLASS_TENSOR,
    /* A page fault replays an instruction, so until its address is translated (or it is done) nothing may
     * overwrite a register that it reads, EXEC included. These two guard sources and never results. */
    WC_CLASS_VECTOR_TRANSLATION,
    WC_CLASS_SCALAR_TRANSLATION,
    WC_CLASS_COUNT,
} wc_wait_class;

#define WC_CLASS_BIT(wait_class) (1U << (wait_class))
#define WC_TRANSLATION_CLASSES \
    (WC_CLASS_BIT(WC_CLASS_VECTOR_TRANSLATION) | WC_CLASS_BIT(WC_CLASS_SCALAR_TRANSLATION))

typedef struct wc_wait_model {
    /* 0 for a counter that the target lacks. Issue stalls while a counter is full, so each operation acts as
     * a wait for `capacity` just after it joins. A wait instruction can ask for `capacity - 1` at most. */
    uint8_t capacity[WC_CNT_COUNT];
    wc_cnt counter[WC_CLASS_COUNT];
    bool in_order[WC_CLASS_COUNT];
    bool split, flat_in_order, loads_write_in_order;
} wc_wait_model;

enum { WC_NO_WAIT = 255 };

typedef struct wc_wait_traits {
    uint16_t joins;              /* WC_CLASS_BITs */
    uint16_t drains;             /* the queues that the hardware empties by itself before the instruction */
    uint16_t needs_empty;        /* the queues that software must empty before it */
    bool is_wait;                /* a wait instruction, even one that waits for nothing */
    uint8_t waits[WC_CNT_COUNT]; /* what it waits for, or WC_NO_WAIT */
    wc_half half;                /* for a load that fills half a register; it does not read the other half */
} wc_wait_traits;

wc_wait_model wc_wait_model_of(const wc_arch *arch);
wc_wait_traits wc_wait_traits_of(const wc_wait_model *model, const wc_instruction *instruction);

/* Whether `later` may name as its destination a register that `earlier` has yet to fill. */
bool wc_wait_may_refill(const wc_wait_model *model, const wc_wait_traits *earlier,
                        const wc_wait_traits *later);
/* Whether `later` may overwrite a source of an operation in `translation`: addresses are translated in order,
 * so a vector memory instruction may, and it proves that operation translated. */
bool wc_wait_may_replace_source(wc_wait_class translation, const wc_wait_traits *later);

/* The weakest wait that proves an operation done when `younger` others have followed it in its queue. */
unsigned wc_wait_weakest(const wc_wait_model *model, wc_wait_class wait_class, unsigned younger);

typedef struct wc_wait_text {
    char text[40];
} wc_wait_text;

/* The instruction that waits for `count` on one counter. */
wc_wait_text wc_wait_spell(const wc_wait_model *model, wc_cnt counter, unsigned count);
/* The same, where the counters are split or not. */
wc_wait_text wc_wait_spell_as(bool split, wc_cnt counter, unsigned count);
/* The capability that holds the counter's largest count, or null if there is no such counter. */
const char *wc_wait_limit_name(bool split, wc_cnt counter);

#endif

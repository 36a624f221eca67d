/* A wait as a value: how many operations of each kind may still be outstanding.
 *
 *     wc_waitcount wait = wc_waitcount_of(arch, WC_WAIT_LOAD, 4, "first tile");
 *     wc_waitcount_combine_counter(&wait, WC_WAIT_DS, 100);
 *     wc_waitcount valid = wc_waitcount_saturate(&wait);
 *     char *text = wc_waitcount_text(&valid, WC_LOG_TERSE, &error); // "s_waitcnt vmcnt(4) lgkmcnt(15)\n"
 *     free(text);
 *     wc_waitcount_free(&valid);
 *     wc_waitcount_free(&wait);
 */
#ifndef WAVECHECK_WAITCOUNT_H
#define WAVECHECK_WAITCOUNT_H

#include <stddef.h>
#include <wavecheck/arch.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum wc_wait_field {
    WC_WAIT_LOAD,
    WC_WAIT_STORE,
    WC_WAIT_VS,
    WC_WAIT_DS,
    WC_WAIT_KM,
    WC_WAIT_EXP,
    WC_WAIT_TENSOR,
    WC_WAIT_FIELD_COUNT,
} wc_wait_field;

/* Bits, so that a set of queues is their union. SEND_MSG and SMEM both count in km. */
typedef enum wc_sync_queue {
    WC_SYNC_NONE = 0,
    WC_SYNC_LOAD = 1 << 0,
    WC_SYNC_STORE = 1 << 1,
    WC_SYNC_SEND_MSG = 1 << 2,
    WC_SYNC_SMEM = 1 << 3,
    WC_SYNC_DS = 1 << 4,
    WC_SYNC_EXP = 1 << 5,
    WC_SYNC_VS = 1 << 6,
    WC_SYNC_TENSOR = 1 << 7,
} wc_sync_queue;

typedef enum wc_log_level {
    WC_LOG_NONE,
    WC_LOG_CRITICAL,
    WC_LOG_ERROR,
    WC_LOG_WARNING,
    WC_LOG_TERSE,
    WC_LOG_INFO,
    WC_LOG_VERBOSE,
    WC_LOG_DEBUG,
    WC_LOG_TRACE,
} wc_log_level;

enum { WC_WAITCOUNT_NONE = -1 };

/* Read the members freely. A value owns its comments: free each one that a function returns. */
typedef struct wc_waitcount {
    const wc_arch *arch; /* borrowed; may be null */
    int counts[WC_WAIT_FIELD_COUNT];
    unsigned sync_queues;
    char **comments;
    size_t comment_count;
} wc_waitcount;

/* A null or empty `comment` is not recorded. Counts are not range-checked: see wc_waitcount_saturate. */
wc_waitcount wc_waitcount_empty(const wc_arch *arch, const char *comment);
wc_waitcount wc_waitcount_of(const wc_arch *arch, wc_wait_field field, int count, const char *comment);
wc_waitcount wc_waitcount_of_queue(const wc_arch *arch, wc_sync_queue queue, int count, const char *comment);
wc_waitcount wc_waitcount_of_all(const wc_arch *arch, const int counts[WC_WAIT_FIELD_COUNT],
                                 const char *comment);
/* Waits for everything that the architecture counts. */
wc_waitcount wc_waitcount_zero(const wc_arch *arch, const char *comment);
/* The largest counts that the architecture can encode. */
wc_waitcount wc_waitcount_max(const wc_arch *arch, const char *comment);
/* Sets no counter. The emitter turns each queue into a wait for 0 if that queue has work outstanding. */
wc_waitcount wc_waitcount_sync(const wc_arch *arch, unsigned queues, const char *comment);
void wc_waitcount_free(wc_waitcount *wait);

int wc_waitcount_get(const wc_waitcount *wait, wc_wait_field field);
/* WC_WAITCOUNT_NONE for WC_SYNC_NONE. */
int wc_waitcount_get_queue(const wc_waitcount *wait, wc_sync_queue queue);
/* load combined with store, and km combined with ds. */
int wc_waitcount_vmcnt(const wc_waitcount *wait);
int wc_waitcount_lgkmcnt(const wc_waitcount *wait);
/* Compares the seven counters and nothing else. */
bool wc_waitcount_equal(const wc_waitcount *a, const wc_waitcount *b);

void wc_waitcount_set(wc_waitcount *wait, wc_wait_field field, int count);
/* Keeps the stricter of the two counts. */
void wc_waitcount_combine_counter(wc_waitcount *wait, wc_wait_field field, int count);
void wc_waitcount_add_comment(wc_waitcount *wait, const char *comment);
/* Makes `wait` satisfy `other` too. Comments are appended and queues united; `other`'s architecture, if it
 * has one, replaces `wait`'s. */
void wc_waitcount_combine(wc_waitcount *wait, const wc_waitcount *other);
/* A copy, without comments, whose counts are clamped to the architecture's limits. */
wc_waitcount wc_waitcount_saturate(const wc_waitcount *wait);

/* Lines of assembly, for the caller to free; comments appear above WC_LOG_TERSE. Saturate first if the text
 * is for an assembler. Null if the wait uses a counter that the architecture lacks. */
char *wc_waitcount_text(const wc_waitcount *wait, wc_log_level level, wc_error *error);

#ifdef __cplusplus
}
#endif

#endif

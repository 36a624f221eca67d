#include <wavecheck/waitcount.h>

#include <stdlib.h>
#include <string.h>

#include "arch/waits.h"
#include "support/memory.h"
#include "support/text.h"

static const struct {
    const char *name;
    const char *needs;      /* the capability without which the counter does not exist */
    wc_cnt combined, split; /* the hardware's counter, on each kind of target */
    unsigned queues;
} fields[WC_WAIT_FIELD_COUNT] = {
    [WC_WAIT_LOAD] = {"load", NULL, WC_CNT_LOAD, WC_CNT_LOAD, WC_SYNC_LOAD},
    [WC_WAIT_STORE] = {"store", NULL, WC_CNT_LOAD, WC_CNT_STORE, WC_SYNC_STORE},
    [WC_WAIT_VS] = {"vs", "SeparateVscnt", WC_CNT_STORE, WC_CNT_STORE, WC_SYNC_VS},
    [WC_WAIT_DS] = {"ds", NULL, WC_CNT_DS, WC_CNT_DS, WC_SYNC_DS},
    [WC_WAIT_KM] = {"km", NULL, WC_CNT_DS, WC_CNT_SCALAR, WC_SYNC_SMEM | WC_SYNC_SEND_MSG},
    [WC_WAIT_EXP] = {"exp", "HasExpcnt", WC_CNT_EXPORT, WC_CNT_EXPORT, WC_SYNC_EXP},
    [WC_WAIT_TENSOR] = {"tensor", "HasTensorcnt", WC_CNT_TENSOR, WC_CNT_TENSOR, WC_SYNC_TENSOR},
};

static bool has(const wc_arch *arch, const char *capability) {
    return arch && capability && wc_arch_has(arch, capability);
}

static bool has_counter(const wc_arch *arch, wc_wait_field field) {
    return !fields[field].needs || has(arch, fields[field].needs);
}

/* As in rocRoller, the limits are the combined counters' on every target, and vs has none. */
static int limit_of(const wc_arch *arch, wc_wait_field field) {
    const char *limit = field == WC_WAIT_VS ? NULL : wc_wait_limit_name(false, fields[field].combined);
    return has(arch, limit) ? (int)wc_arch_value(arch, limit) : WC_WAITCOUNT_NONE;
}

static int stricter(int a, int b) {
    if (a < 0 || b < 0)
        return WC_MAX(a, b);
    return WC_MIN(a, b);
}

wc_waitcount wc_waitcount_empty(const wc_arch *arch, const char *comment) {
    wc_waitcount wait = {.arch = arch};
    for (wc_wait_field field = 0; field < WC_WAIT_FIELD_COUNT; field++)
        wait.counts[field] = WC_WAITCOUNT_NONE;
    wc_waitcount_add_comment(&wait, comment);
    return wait;
}

wc_waitcount wc_waitcount_of(const wc_arch *arch, wc_wait_field field, int count, const char *comment) {
    wc_waitcount wait = wc_waitcount_empty(arch, comment);
    wait.counts[field] = count;
    return wait;
}

wc_waitcount wc_waitcount_of_queue(const wc_arch *arch, wc_sync_queue queue, int count, const char *comment) {
    wc_waitcount wait = wc_waitcount_empty(arch, comment);
    for (wc_wait_field field = 0; field < WC_WAIT_FIELD_COUNT; field++)
        if (fields[field].queues & queue)
            wait.counts[field] = count;
    return wait;
}

wc_waitcount wc_waitcount_of_all(const wc_arch *arch, const int counts[WC_WAIT_FIELD_COUNT],
                                 const char *comment) {
    wc_waitcount wait = wc_waitcount_empty(arch, comment);
    memcpy(wait.counts, counts, sizeof wait.counts);
    return wait;
}

wc_waitcount wc_waitcount_zero(const wc_arch *arch, const char *comment) {
    wc_waitcount wait = wc_waitcount_empty(arch, comment);
    for (wc_wait_field field = 0; field < WC_WAIT_FIELD_COUNT; field++)
        if (has_counter(arch, field))
            wait.counts[field] = 0;
    return wait;
}

wc_waitcount wc_waitcount_max(const wc_arch *arch, const char *comment) {
    wc_waitcount wait = wc_waitcount_empty(arch, comment);
    for (wc_wait_field field = 0; field < WC_WAIT_FIELD_COUNT; field++)
        if (has_counter(arch, field))
            wait.counts[field] = limit_of(arch, field);
    return wait;
}

wc_waitcount wc_waitcount_sync(const wc_arch *arch, unsigned queues, const char *comment) {
    wc_waitcount wait = wc_waitcount_empty(arch, comment);
    wait.sync_queues = queues;
    return wait;
}

void wc_waitcount_free(wc_waitcount *wait) {
    for (size_t i = 0; i < wait->comment_count; i++)
        free(wait->comments[i]);
    free((void *)wait->comments);
    wait->comments = NULL;
    wait->comment_count = 0;
}

int wc_waitcount_get(const wc_waitcount *wait, wc_wait_field field) {
    return wait->counts[field];
}

int wc_waitcount_get_queue(const wc_waitcount *wait, wc_sync_queue queue) {
    for (wc_wait_field field = 0; field < WC_WAIT_FIELD_COUNT; field++)
        if (fields[field].queues & queue)
            return wait->counts[field];
    return WC_WAITCOUNT_NONE;
}

int wc_waitcount_vmcnt(const wc_waitcount *wait) {
    return stricter(wait->counts[WC_WAIT_LOAD], wait->counts[WC_WAIT_STORE]);
}

int wc_waitcount_lgkmcnt(const wc_waitcount *wait) {
    return stricter(wait->counts[WC_WAIT_KM], wait->counts[WC_WAIT_DS]);
}

bool wc_waitcount_equal(const wc_waitcount *a, const wc_waitcount *b) {
    return memcmp(a->counts, b->counts, sizeof a->counts) == 0;
}

void wc_waitcount_set(wc_waitcount *wait, wc_wait_field field, int count) {
    wait->counts[field] = count;
}

void wc_waitcount_combine_counter(wc_waitcount *wait, wc_wait_field field, int count) {
    wait->counts[field] = stricter(wait->counts[field], count);
}

void wc_waitcount_add_comment(wc_waitcount *wait, const char *comment) {
    if (!comment || !*comment)
        return;
    wait->comments = (char **)wc_realloc((void *)wait->comments, wait->comment_count + 1, sizeof(char *));
    wait->comments[wait->comment_count++] = wc_strdup(comment);
}

void wc_waitcount_combine(wc_waitcount *wait, const wc_waitcount *other) {
    for (wc_wait_field field = 0; field < WC_WAIT_FIELD_COUNT; field++)
        wc_waitcount_combine_counter(wait, field, other->counts[field]);
    size_t comment_count = other->comment_count; /* read once: `other` may be `wait` */
    for (size_t i = 0; i < comment_count; i++)
        wc_waitcount_add_comment(wait, other->comments[i]);
    wait->sync_queues |= other->sync_queues;
    if (other->arch)
        wait->arch = other->arch;
}

wc_waitcount wc_waitcount_saturate(const wc_waitcount *wait) {
    wc_waitcount saturated = wc_waitcount_of_all(wait->arch, wait->counts, NULL);
    saturated.sync_queues = wait->sync_queues;
    for (wc_wait_field field = 0; field < WC_WAIT_FIELD_COUNT; field++)
        if (wait->counts[field] >= 0)
            wc_waitcount_combine_counter(&saturated, field, limit_of(wait->arch, field));
    return saturated;
}

/* The text, while it is being written. */
typedef struct rendering {
    const wc_waitcount *wait;
    wc_text text;
    size_t next_comment;
} rendering;

/* Appends the next comment that is not blank. A line break in it would turn the rest into assembly. */
static bool append_comment(rendering *out, const char *before) {
    while (out->next_comment < out->wait->comment_count) {
        const char *comment = out->wait->comments[out->next_comment++];
        if (!comment[strspn(comment, " \t\r\n")])
            continue;
        wc_text_printf(&out->text, "%s// ", before);
        for (; *comment; comment++)
            wc_text_append(&out->text, strchr("\r\n", *comment) ? " " : comment, 1);
        return true;
    }
    return false;
}

static void end_wait(rendering *out) {
    append_comment(out, " ");
    wc_text_printf(&out->text, "\n");
}

/* One s_waitcnt holds the operands of all three counters. */
static void append_combined(rendering *out) {
    static const wc_cnt counters[] = {WC_CNT_LOAD, WC_CNT_DS, WC_CNT_EXPORT};
    const int counts[] = {wc_waitcount_vmcnt(out->wait), wc_waitcount_lgkmcnt(out->wait),
                          out->wait->counts[WC_WAIT_EXP]};
    for (size_t i = 0; i < WC_COUNT(counts); i++) {
        if (counts[i] < 0)
            continue;
        const wc_wait_text alone = wc_wait_spell_as(false, counters[i], (unsigned)counts[i]);
        wc_text_printf(&out->text, "%s", out->text.length ? strchr(alone.text, ' ') : alone.text);
    }
}

static void append_split(rendering *out, wc_wait_field field) {
    const int count = out->wait->counts[field];
    if (count >= 0)
        wc_text_printf(&out->text, "%s%s", out->text.length ? "\n" : "",
                       wc_wait_spell_as(true, fields[field].split, (unsigned)count).text);
}

static void append_main_wait(rendering *out) {
    static const wc_wait_field split_order[] = {WC_WAIT_LOAD, WC_WAIT_STORE, WC_WAIT_KM, WC_WAIT_DS,
                                                WC_WAIT_EXP};
    if (has(out->wait->arch, "HasSplitWaitCounters")) {
        for (size_t i = 0; i < WC_COUNT(split_order); i++)
            append_split(out, split_order[i]);
    } else {
        append_combined(out);
    }
    append_split(out, WC_WAIT_TENSOR);
    if (out->text.length)
        end_wait(out);
}

static void append_trace(rendering *out) {
    wc_text_printf(&out->text, "//");
    for (wc_wait_field field = 0; field < WC_WAIT_FIELD_COUNT; field++)
        wc_text_printf(&out->text, " %s %d%s", fields[field].name, out->wait->counts[field],
                       field + 1 < WC_WAIT_FIELD_COUNT ? "," : "\n");
}

char *wc_waitcount_text(const wc_waitcount *wait, wc_log_level level, wc_error *error) {
    for (wc_wait_field field = 0; field < WC_WAIT_FIELD_COUNT; field++) {
        if (wait->counts[field] >= 0 && !has_counter(wait->arch, field)) {
            wc_error_set(error, "a wait on the %s counter needs %s, which %s lacks", fields[field].name,
                         fields[field].needs,
                         wait->arch ? wc_arch_name(wait->arch) : "a wait with no architecture");
            return NULL;
        }
    }
    rendering out = {.wait = wait, .next_comment = level > WC_LOG_TERSE ? 0 : wait->comment_count};
    append_main_wait(&out);
    if (wait->counts[WC_WAIT_VS] >= 0) {
        wc_text_printf(
            &out.text, "%s",
            wc_wait_spell_as(false, fields[WC_WAIT_VS].combined, (unsigned)wait->counts[WC_WAIT_VS]).text);
        end_wait(&out);
    }
    if (append_comment(&out, "")) {
        while (append_comment(&out, " "))
            continue;
        wc_text_printf(&out.text, "\n");
    }
    if (level == WC_LOG_TRACE && out.text.length)
        append_trace(&out);
    return wc_text_take(&out.text);
}

/* Failures in the processes that a case forks. They reach the case through shared memory, which survives a
 * child that closes its descriptors, and is set up only when a case first forks. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "core/run.h"

enum { LOG_SIZE = 16 << 20 };

typedef struct fork_log {
    uint64_t failures, descriptions;
    size_t used;
    char texts[LOG_SIZE]; /* each ends in a NUL, and is the JSON of a result with one event */
} fork_log;

static fork_log *shared_log; /* the running case's */
static bool is_fork;

void *wc_share_with_forks(size_t size) {
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        wc_panic("cannot map %zu bytes to share with a forked process", size);
    return memory;
}

static void before_fork(void) {
    if (wc_run.test && !shared_log)
        shared_log = wc_share_with_forks(sizeof *shared_log);
}

static void in_child(void) {
    is_fork = wc_run.test != NULL;
}

void wc_forks_watch(void) {
    static bool watching;
    if (!watching)
        pthread_atfork(before_fork, NULL, in_child);
    watching = true;
}

bool wc_is_fork_of_case(void) {
    return is_fork;
}

void wc_fork_send_failure(wc_event *failure) {
    __atomic_add_fetch(&shared_log->failures, 1, __ATOMIC_SEQ_CST);
    if (!failure)
        return;
    __atomic_add_fetch(&shared_log->descriptions, 1, __ATOMIC_SEQ_CST);
    WC_PUSH(&failure->info, wc_strdup("in a process that the case forked"));
    const wc_result carrier = {.name = wc_run.test->name, .events = {.items = failure, .count = 1}};
    /* The child may have entered sections of which the case has no record. */
    failure->section = 0;
    char *text = wc_result_to_text(&carrier);
    const size_t size = strlen(text) + 1,
                 start = __atomic_fetch_add(&shared_log->used, size, __ATOMIC_SEQ_CST);
    if (start + size < LOG_SIZE)
        memcpy(shared_log->texts + start, text, size);
    free(text);
}

void wc_fork_end(void) {
    fflush(stdout);
    wc_end_process(wc_case_has_failed() ? EXIT_FAILURE : EXIT_SUCCESS);
}

void wc_forks_collect(wc_result *result) {
    if (!shared_log)
        return;
    const uint64_t failed_before = result->failed_checks;
    const size_t events_before = result->events.count, used = WC_MIN(shared_log->used, LOG_SIZE - 1);
    for (size_t start = 0; start < used;) {
        const size_t length = strlen(shared_log->texts + start);
        wc_result carrier;
        if (length > 0 && wc_result_from_text(shared_log->texts + start, length, &carrier))
            wc_result_absorb(result, &carrier);
        start += length + 1;
    }
    /* What nobody has seen must not pass for a known failure. */
    if (result->events.count - events_before < shared_log->descriptions)
        wc_result_add_failure(result, WC_FAILURE_MISUSE,
                              "a process that the case forked failed, and could not say how");
    result->failed_checks = WC_MAX(result->failed_checks, failed_before + shared_log->failures);
    munmap(shared_log, sizeof *shared_log);
    shared_log = NULL;
}

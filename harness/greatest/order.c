#include "greatest/order.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/run.h"
#include "harness/options.h"
#include "support/random.h"

typedef struct shuffle {
    bool active;
    uint64_t random;
    size_t reached;         /* in this round */
    size_t *order;          /* null while counting */
    size_t count, finished; /* rounds */
} shuffle;

static shuffle shuffles[WC_GREATEST_TESTS + 1];

static void print_help(const char *program) {
    printf("Usage: %s [-hlfavex] [-s SUITE] [-t TEST] [-x EXCLUDE] [SPEC] [OPTION...]\n"
           "  -s SUITE    run only the suites whose names contain SUITE\n"
           "  -t TEST     run only the tests whose names contain TEST\n"
           "  -x EXCLUDE  leave out the tests whose names contain EXCLUDE\n"
           "  -e          match whole names\n"
           "  -l          list the suites and tests\n"
           "  -f          stop after the first failure\n"
           "  -a          call abort at the first failure\n"
           "  -v          name each test\n",
           program);
    wc_options_print_help(false);
}

static const char **filter_for(char letter) {
    wc_greatest_settings *settings = wc_greatest_state();
    switch (letter) {
    case 's': return &settings->suite_filter;
    case 't': return &settings->test_filter;
    case 'x': return &settings->test_exclude;
    default: return NULL;
    }
}

static bool take_switch(char letter) {
    wc_greatest_settings *settings = wc_greatest_state();
    switch (letter) {
    case 'e': settings->exact = true; return true;
    case 'l': settings->flags |= GREATEST_FLAG_LIST_ONLY; return true;
    case 'f': settings->flags |= GREATEST_FLAG_FIRST_FAIL; return true;
    case 'a': settings->flags |= GREATEST_FLAG_ABORT_ON_FAIL; return true;
    case 'v': settings->verbosity++; return true;
    default: return false;
    }
}

/* Returns how many arguments were greatest's: 0, 1 or 2. */
static size_t take_flag(char *const *argv) {
    if (argv[0][0] != '-')
        return 0;
    const char *letters = argv[0] + 1;
    while (take_switch(*letters))
        letters++;
    const char **filter = filter_for(*letters);
    if (!filter && letters > argv[0] + 1 && *letters)
        wc_misuse(NULL, 0, wc_message("unknown option %s: see --help", argv[0]));
    if (!filter)
        return letters > argv[0] + 1;
    if (letters[1] || !argv[1])
        wc_misuse(NULL, 0, wc_message("-%c takes a name as its next argument", *letters));
    *filter = argv[1];
    return 2;
}

char **wc_greatest_take_flags(char **argv) {
    static WC_LIST(char *) others;
    WC_PUSH(&others, argv[0]);
    /* What follows -- is the suite's own. */
    for (char **at = argv + 1; *at && strcmp(*at, "--") != 0;) {
        if (strcmp(*at, "-h") == 0 || strcmp(*at, "--help") == 0) {
            print_help(argv[0]);
            exit(EXIT_SUCCESS);
        }
        const size_t taken = take_flag(at);
        if (taken == 0)
            WC_PUSH(&others, *at);
        at += WC_MAX(taken, 1);
    }
    WC_PUSH(&others, NULL);
    return others.items;
}

static bool matches(const char *name, const char *filter, bool without_filter) {
    if (!filter || !*filter)
        return without_filter;
    return wc_greatest_state()->exact ? strcmp(name, filter) == 0 : strstr(name, filter) != NULL;
}

bool wc_greatest_wants_suite(const char *name) {
    return matches(name, wc_greatest_state()->suite_filter, true);
}

bool wc_greatest_wants_test(const char *name) {
    const wc_greatest_settings *settings = wc_greatest_state();
    return matches(name, settings->test_filter, true) && !matches(name, settings->test_exclude, false);
}

void wc_greatest_begin_shuffle(wc_greatest_level level, unsigned long seed) {
    free(shuffles[level].order);
    shuffles[level] = (shuffle){.active = true, .random = seed};
}

bool wc_greatest_has_turn(wc_greatest_level level) {
    shuffle *state = &shuffles[level];
    if (!state->active)
        return true;
    const size_t index = state->reached++;
    return state->order && state->order[state->finished] == index;
}

bool wc_greatest_shuffle_on(wc_greatest_level level) {
    shuffle *state = &shuffles[level];
    if (state->order) {
        state->finished++;
    } else {
        state->count = state->reached;
        state->order = wc_calloc(state->count, sizeof *state->order);
        for (size_t i = 0; i < state->count; i++) {
            const size_t other = wc_next_random(&state->random) % (i + 1);
            state->order[i] = state->order[other];
            state->order[other] = i;
        }
    }
    state->reached = 0;
    state->active = state->finished < state->count;
    return state->active;
}

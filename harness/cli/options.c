#include "harness/options.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wavecheck/detail/calls.h>

#include "cli/option_table.h"

/* The suite's own, with their dashes. */
static WC_LIST(wc_flag) suite_flags;
static wc_command_line line;
static wc_options *const options = &wc_current_options;

const wc_options *wc_get_options(void) {
    return options;
}

bool wc_only_lists(void) {
    return options->list_tests || options->list_tags || options->list_reporters || options->list_ctest ||
           options->dry_run;
}

void wc_register_option(const char **value, const char *flag, const char *argument, const char *help) {
    WC_PUSH(&suite_flags, (wc_flag){flag, argument, help, .text = value, .is_passed_on = true});
}

/* The table's rows, a heading, and the suite's own. The caller frees them. */
static wc_flag *all_flags(void) {
    wc_flag *flags = wc_calloc(wc_option_count + suite_flags.count + 2, sizeof *flags);
    memcpy(flags, wc_option_table, wc_option_count * sizeof *flags);
    if (suite_flags.count)
        flags[wc_option_count].help = "This suite";
    for (size_t i = 0; i < suite_flags.count; i++) {
        wc_flag *own = &flags[wc_option_count + 1 + i];
        *own = suite_flags.items[i];
        own->name += wc_starts_with(own->name, "--") ? 2 : 0;
    }
    return flags;
}

static bool check_suite_flags(const wc_flag *flags, wc_error *error) {
    for (size_t i = 0; i < suite_flags.count; i++) {
        const char *typed = suite_flags.items[i].name;
        bool usable = wc_starts_with(typed, "--") && !strpbrk(typed, "=: ");
        for (size_t earlier = 0; usable && earlier < wc_option_count + 1 + i; earlier++)
            usable = !flags[earlier].name || strcmp(flags[earlier].name, typed + 2) != 0;
        if (!usable)
            return wc_error_set(error, "the suite's option '%s' must be a --flag that no other option has",
                                typed);
    }
    return true;
}

void wc_options_reset(void) {
    for (size_t i = 0; i < wc_option_count; i++)
        if (wc_option_table[i].values)
            free((void *)wc_option_table[i].values->items);
    wc_command_line_free(&line);
    *options = wc_default_options;
}

bool wc_options_parse(char **argv, wc_error *error) {
    if (*argv)
        options->program = *argv++;
    wc_flag *flags = all_flags();
    bool ok = check_suite_flags(flags, error);
    ok &= wc_flags_parse(flags, argv, &line, ok ? error : NULL);
    free(flags);

    static char seed[16];
    snprintf(seed, sizeof seed, "%" PRIu32, options->seed);
    WC_PUSH(&line.passed_on, "--rng-seed");
    WC_PUSH(&line.passed_on, seed);
    options->case_arguments = line.passed_on;
    options->specs = line.operands;
    options->is_sound =
        ok &&
        (options->shard_index < options->shard_count ||
         wc_error_set(error, "--shard-count (%" PRIu64 ") must be greater than --shard-index (%" PRIu64 ")",
                      options->shard_count, options->shard_index));
    return options->is_sound;
}

wc_arguments wc_suite_arguments(void) {
    wc_arguments given = {0};
    for (size_t i = 0; i < suite_flags.count; i++) {
        if (*suite_flags.items[i].text) {
            WC_PUSH(&given, suite_flags.items[i].name);
            WC_PUSH(&given, *suite_flags.items[i].text);
        }
    }
    return given;
}

void wc_options_print_help(bool with_letters) {
    wc_flag *flags = all_flags();
    wc_flags_print_help(flags, with_letters ? WC_HELP_WITH_LETTERS : WC_HELP_WITHOUT_LETTERS);
    free(flags);
}

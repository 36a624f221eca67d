#include "harness/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/random.h>
#include <time.h>
#include <wavecheck/detail/calls.h>

#include "cli/option_table.h"
#include "support/text.h"

typedef struct known_option {
    wc_option option;
    bool given;
} known_option;

/* The table's rows, then the suite's own. */
static WC_LIST(known_option) known;
/* Strings that the options point into. */
static WC_LIST(char *) owned;
static wc_options *const options = &wc_current_options;

const wc_options *wc_get_options(void) {
    return options;
}

static char *own(char *text) {
    WC_PUSH(&owned, text);
    return text;
}

static void add_table(void) {
    for (size_t i = known.count; i < wc_option_count; i++)
        WC_PUSH(&known, (known_option){.option = wc_option_table[i]});
}

void wc_register_option(const char **value, const char *flag, const char *argument, const char *help) {
    add_table();
    if (known.count == wc_option_count)
        WC_PUSH(&known, (known_option){.option = {.help = "This suite", .type = WC_OPTION_HEADING}});
    const wc_option option = {.flag = flag,
                              .argument = argument,
                              .help = help,
                              .type = WC_OPTION_TEXT,
                              .value = (void *)value,
                              .affects_case = true};
    WC_PUSH(&known, (known_option){.option = option});
}

static bool parse_choice(const char *choices, const char *text, unsigned *index) {
    for (*index = 0; *choices; ++*index) {
        const size_t length = strcspn(choices, "|");
        if (strlen(text) == length && strncasecmp(choices, text, length) == 0)
            return true;
        choices += length + (choices[length] == '|');
    }
    return false;
}

/* Catch2 takes these spellings too. */
static const char *plain_word(const char *text) {
    static const char *const synonyms[][2] = {{"declared", "decl"}, {"lexical", "lex"}, {"random", "rand"},
                                              {"true", "yes"},      {"on", "yes"},      {"y", "yes"},
                                              {"1", "yes"},         {"false", "no"},    {"off", "no"},
                                              {"n", "no"},          {"0", "no"}};
    for (size_t i = 0; i < WC_COUNT(synonyms); i++)
        if (strcasecmp(text, synonyms[i][0]) == 0)
            return synonyms[i][1];
    return text;
}

static bool parse_number(const char *text, uint32_t *value) {
    uint64_t number = 0;
    if (!wc_parse_unsigned(text, UINT32_MAX, &number))
        return false;
    *value = (uint32_t)number;
    return true;
}

static bool parse_seed(const char *text, uint32_t *seed) {
    if (strcmp(text, "random-device") == 0)
        return getrandom(seed, sizeof *seed, 0) == sizeof *seed;
    if (strcmp(text, "time") != 0)
        return parse_number(text, seed);
    *seed = (uint32_t)time(NULL);
    return true;
}

static bool parse_seconds(const char *text, double *seconds) {
    char *end = NULL;
    *seconds = strtod(text, &end);
    return end != text && !*end && *seconds >= 0 && *seconds <= 1e9;
}

static bool store(const wc_option *option, const char *text) {
    unsigned index = 0;
    switch (option->type) {
    case WC_OPTION_HEADING: return false;
    case WC_OPTION_FLAG: *(bool *)option->value = true; return true;
    case WC_OPTION_ONE: *(uint32_t *)option->value = 1; return true;
    case WC_OPTION_TEXT: *(const char **)option->value = text; return true;
    case WC_OPTION_LIST: WC_PUSH((wc_arguments *)option->value, text); return true;
    case WC_OPTION_NUMBER: return parse_number(text, option->value);
    case WC_OPTION_SECONDS: return parse_seconds(text, option->value);
    case WC_OPTION_SEED: return parse_seed(text, option->value);
    case WC_OPTION_CHOICE:
        if (!parse_choice(option->argument, plain_word(text), &index))
            return false;
        *(unsigned *)option->value = option->first_choice + index;
        return true;
    case WC_OPTION_WARNING:
        if (!parse_choice(option->argument, text, &index))
            return false;
        *(index ? &options->specs_must_match : &options->sections_must_check) = true;
        return true;
    }
    return false;
}

static bool apply(known_option *entry, const char *source, const char *text, wc_error *error) {
    const wc_option *option = &entry->option;
    if (!store(option, text)) {
        const char *wanted =
            option->type == WC_OPTION_NUMBER ? "a whole number from 0 to 4294967295" : option->argument;
        return wc_error_set(error, "%s takes %s, not '%s'", source, wanted, text);
    }
    entry->given = true;
    if (option->affects_case) {
        WC_PUSH(&options->case_arguments, option->flag);
        if (option->argument)
            WC_PUSH(&options->case_arguments, text);
    }
    return true;
}

static known_option *find(const char *name, wc_error *error) {
    wc_nearest nearest = {.word = name};
    const bool is_letter = strlen(name) == 2;
    const int letter = name[1] == '?' ? 'h' : name[1];
    for (size_t i = 0; i < known.count; i++) {
        const wc_option *option = &known.items[i].option;
        if (!option->flag)
            continue;
        if (strcmp(option->flag, name) == 0 || (is_letter && option->letter == letter))
            return &known.items[i];
        wc_nearest_offer(&nearest, option->flag);
    }
    if (nearest.best && !is_letter)
        wc_error_set(error, "unknown option %s: did you mean %s?", name, nearest.best);
    else
        wc_error_set(error, "unknown option %s: see --help", name);
    return NULL;
}

/* `joined` is the value that came in the same argument, if any. */
static bool parse_named(const char *name, const char *joined, char ***rest, wc_error *error) {
    known_option *entry = find(name, error);
    if (!entry)
        return false;
    if (!entry->option.argument)
        return joined ? wc_error_set(error, "%s takes no value", name) : apply(entry, name, "", error);
    if (!joined && !**rest)
        return wc_error_set(error, "%s needs a value: %s", name, entry->option.argument);
    return apply(entry, name, joined ? joined : *(*rest)++, error);
}

/* A value follows in the next argument, or after = or : or a blank: catch_discover_tests passes
 * "--reporter junit" as one argument. Letters can be run together, as in -sa. */
static bool parse_option(const char *argument, char ***rest, wc_error *error) {
    const size_t length = strcspn(argument, "=: ");
    const char *joined = argument[length] ? argument + length + 1 : NULL;
    if (argument[1] == '-' || length < 2)
        return parse_named(own(wc_strndup(argument, length)), joined, rest, error);
    for (size_t i = 1; i < length; i++)
        if (!parse_named((const char[]){'-', argument[i], '\0'}, i + 1 == length ? joined : NULL, rest,
                         error))
            return false;
    return true;
}

static bool read_environment(wc_error *error) {
    for (size_t i = 0; i < known.count; i++) {
        known_option *entry = &known.items[i];
        const char *variable = entry->option.variable, *value = variable ? getenv(variable) : NULL;
        if (entry->given || !value || !*value)
            continue;
        const char *separators = entry->option.type == WC_OPTION_LIST ? ":" : "";
        for (char *rest = own(wc_strdup(value)); rest;) {
            const char *item = strsep(&rest, separators);
            if (*item && !apply(entry, variable, item, error))
                return false;
        }
    }
    return true;
}

static bool check_suite_options(wc_error *error) {
    for (size_t i = wc_option_count + 1; i < known.count; i++) {
        const char *flag = known.items[i].option.flag;
        if (!wc_starts_with(flag, "--") || strpbrk(flag, "=: ") || find(flag, NULL) != &known.items[i])
            return wc_error_set(error, "the suite's option '%s' must be a --flag that no other option has",
                                flag);
    }
    return true;
}

bool wc_options_parse(char **argv, wc_error *error) {
    add_table();
    if (!check_suite_options(error))
        return false;
    if (*argv)
        options->program = *argv++;
    for (bool only_specs = false; *argv;) {
        const char *argument = *argv++;
        if (only_specs || argument[0] != '-' || !argument[1])
            WC_PUSH(&options->specs, argument);
        else if (strcmp(argument, "--") == 0)
            only_specs = true;
        else if (!parse_option(argument, &argv, error))
            return false;
    }
    if (!read_environment(error))
        return false;
    if (options->shard_index >= options->shard_count)
        return wc_error_set(error, "--shard-count (%u) must be greater than --shard-index (%u)",
                            options->shard_count, options->shard_index);
    WC_PUSH(&options->case_arguments, "--rng-seed");
    WC_PUSH(&options->case_arguments, own(wc_format("%u", options->seed)));
    return true;
}

static void print_option(const wc_option *option, bool with_letter) {
    enum { HELP_COLUMN = 34 };
    int width = with_letter && option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    width +=
        printf("%s%s%s", option->flag, option->argument ? " " : "", option->argument ? option->argument : "");
    if (width >= HELP_COLUMN) {
        printf("\n");
        width = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
    if (option->variable)
        printf("%*sor $%s\n", HELP_COLUMN, "", option->variable);
}

void wc_options_print_help(bool with_letters) {
    add_table();
    for (size_t i = 0; i < known.count; i++) {
        const wc_option *option = &known.items[i].option;
        if (!option->help)
            continue;
        if (option->type == WC_OPTION_HEADING)
            printf("\n%s:\n", option->help);
        else
            print_option(option, with_letters);
    }
}

#include "flags.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const wc_flag *find_flag(const wc_command *command, const char *argument, wc_error *error) {
    char *typed = wc_strndup(argument, strcspn(argument, "="));
    wc_nearest nearest = {.word = typed + strspn(typed, "-")};
    const wc_flag *found = NULL;
    for (const wc_flag *flag = command->flags; flag && flag->name; flag++) {
        if (wc_starts_with(typed, "--") && strcmp(typed + 2, flag->name) == 0)
            found = flag;
        wc_nearest_offer(&nearest, flag->name);
    }
    if (!found && nearest.best)
        wc_error_set(error, "unknown option %s; did you mean --%s?", typed, nearest.best);
    else if (!found)
        wc_error_set(error, "unknown option %s; --help lists them", typed);
    free(typed);
    return found;
}

static bool store_number(const wc_flag *flag, const char *value, wc_error *error) {
    uint64_t most = flag->most ? flag->most : UINT64_MAX;
    if (wc_parse_unsigned(value, most, flag->number) && *flag->number >= flag->least)
        return true;
    return wc_error_set(error, "--%s needs a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                        flag->name, flag->least, most, value);
}

static bool store_real(const wc_flag *flag, const char *value, wc_error *error) {
    char *end;
    *flag->real = strtod(value, &end);
    return (end != value && !*end && isfinite(*flag->real)) ||
           wc_error_set(error, "--%s needs a number, not '%s'", flag->name, value);
}

static bool store(const wc_flag *flag, const char *value, wc_error *error) {
    if (flag->number)
        return store_number(flag, value, error);
    if (flag->real)
        return store_real(flag, value, error);
    if (flag->apply)
        return flag->apply(value, error);
    if (flag->values)
        WC_PUSH(flag->values, value);
    else
        *flag->text = value;
    return true;
}

/* Leaves `*cursor` on the last argument that the flag used. */
static bool take_flag(const wc_command *command, char ***cursor, wc_error *error) {
    const wc_flag *flag = find_flag(command, **cursor, error);
    if (!flag)
        return false;
    const char *equals = strchr(**cursor, '=');
    if (flag->on) {
        *flag->on = true;
        return !equals || wc_error_set(error, "--%s takes no value", flag->name);
    }
    const char *value = equals ? equals + 1 : *++*cursor;
    if (!value)
        return wc_error_set(error, "--%s needs a value: %s", flag->name, flag->placeholder);
    return store(flag, value, error);
}

bool wc_flags_parse(const wc_command *command, char **arguments, wc_parsed_arguments *parsed,
                    wc_error *error) {
    *parsed = (wc_parsed_arguments){0};
    bool flags_ended = false;
    for (char **cursor = arguments; *cursor; cursor++) {
        char *argument = *cursor;
        if (flags_ended || argument[0] != '-' || !argument[1]) {
            if (!command->operands)
                return wc_error_set(error, "unexpected argument '%s'", argument);
            arguments[parsed->operand_count++] = argument;
            flags_ended |= command->operands_end_flags;
        } else if (strcmp(argument, "--") == 0) {
            flags_ended = true;
        } else if (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0) {
            parsed->wants_help = true;
        } else if (!take_flag(command, &cursor, error)) {
            return false;
        }
    }
    arguments[parsed->operand_count] = NULL;
    return true;
}

static char *synopsis(const wc_flag *flag) {
    return wc_format("--%s %s", flag->name, flag->placeholder ? flag->placeholder : "");
}

void wc_flags_print_help(const wc_command *command) {
    printf("wavecheck %s: %s\n\n", command->name, command->summary);
    printf("usage: wavecheck %s [OPTIONS] %s\n\n", command->name, command->operands ? command->operands : "");
    size_t width = 0;
    for (const wc_flag *flag = command->flags; flag && flag->name; flag++) {
        char *text = synopsis(flag);
        width = WC_MAX(width, strlen(text));
        free(text);
    }
    for (const wc_flag *flag = command->flags; flag && flag->name; flag++) {
        char *text = synopsis(flag);
        printf("  %-*s  %s\n", (int)width, text, flag->help);
        free(text);
    }
    if (command->details)
        printf("\n%s\n", command->details);
}

/* The `wavecheck` command: finds the subcommand, and runs it. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"

static WC_LIST(wc_command) commands;
static const wc_command *running;

void wc_command_register(const wc_command *command) {
    WC_PUSH(&commands, *command);
}

int wc_command_fail(const char *format, ...) {
    wc_text message = {0};
    va_list arguments;
    va_start(arguments, format);
    wc_text_vprintf(&message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "wavecheck%s%s: %s\n", running ? " " : "", running ? running->name : "",
            wc_text_string(&message));
    wc_text_free(&message);
    return WC_EXIT_TROUBLE;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const wc_command *)a)->name, ((const wc_command *)b)->name);
}

static int print_usage(FILE *stream, int status) {
    qsort(commands.items, commands.count, sizeof(wc_command), by_name);
    fputs("usage: wavecheck COMMAND [OPTIONS]\n\n", stream);
    for (size_t i = 0; i < commands.count; i++)
        fprintf(stream, "  %-8s %s\n", commands.items[i].name, commands.items[i].summary);
    fputs("\n`wavecheck COMMAND --help` describes one; `wavecheck --version` prints the version.\n", stream);
    return status;
}

static int print_help(const wc_command *command) {
    printf("wavecheck %s: %s\n\n", command->name, command->summary);
    printf("usage: wavecheck %s [OPTIONS] %s\n\n", command->name, command->operands ? command->operands : "");
    wc_flags_print_help(command->flags, WC_HELP_PLAIN);
    if (command->details)
        printf("\n%s\n", command->details);
    return 0;
}

static int run_with(const wc_command *command, char **arguments) {
    bool wants_help = false;
    WC_LIST(wc_flag) flags = {0};
    for (const wc_flag *flag = command->flags; flag && flag->name; flag++)
        WC_PUSH(&flags, *flag);
    WC_PUSH(&flags, (wc_flag){"help", .on = &wants_help, .letter = 'h'});
    WC_PUSH(&flags, (wc_flag){0});

    static wc_command_line line;
    line.operands_end_flags = command->operands_end_flags;
    wc_error error;
    const bool parsed = wc_flags_parse(flags.items, arguments, &line, &error);
    free(flags.items);
    if (!parsed)
        return wc_command_fail("%s", error.message);
    if (line.operands.count > 0 && !command->operands)
        return wc_command_fail("unexpected argument '%s'", line.operands.items[0]);
    if (wants_help)
        return print_help(command);
    WC_PUSH(&line.operands, NULL);
    return command->run((int)line.operands.count - 1, (char **)line.operands.items);
}

static int run_command(const char *name, char **arguments) {
    wc_nearest nearest = {.word = name};
    for (size_t i = 0; i < commands.count; i++) {
        if (strcmp(commands.items[i].name, name) == 0)
            running = &commands.items[i];
        wc_nearest_offer(&nearest, commands.items[i].name);
    }
    if (!running && nearest.best)
        return wc_command_fail("unknown command '%s'; did you mean '%s'?", name, nearest.best);
    if (!running)
        return print_usage(stderr, wc_command_fail("unknown command '%s'", name));

    return run_with(running, arguments);
}

static int dispatch(int argc, char **argv) {
    if (argc < 2)
        return print_usage(stderr, WC_EXIT_TROUBLE);
    if (strcmp(argv[1], "help") == 0 && argc > 2)
        return run_command(argv[2], (char *[]){"--help", NULL});
    if (strcmp(argv[1], "help") == 0 || strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
        return print_usage(stdout, 0);
    if (strcmp(argv[1], "--version") == 0) {
        puts("wavecheck " WC_VERSION);
        return 0;
    }
    return run_command(argv[1], argv + 2);
}

int main(int argc, char **argv) {
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        return wc_command_fail("cannot write the output: %s", strerror(errno));
    return status;
}

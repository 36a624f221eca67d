/* A subcommand of `wavecheck`. Each lives in its own file here, and registers itself:
 *
 *     static const char *arch;
 *     static uint64_t count = 10;
 *     static const wc_flag flags[] = {
 *         {"arch", "TARGET", "the target", .text = &arch},
 *         {"count", "N", "how many (default 10)", .number = &count, .least = 1, .most = 1000},
 *         {"arch-table", "FILE", "add the rows of FILE", .apply = wc_arch_table_load},
 *         {0},
 *     };
 *     static int run(int operand_count, char **operands) { ... }
 *     WC_COMMAND(.name = "demo", .operands = "FILE...", .summary = "shows the idea", .flags = flags, .run =
 * run)
 *
 * Every command also has --help.
 */
#ifndef TOOLS_COMMAND_H
#define TOOLS_COMMAND_H

#include "support/flags.h"

typedef struct wc_command {
    const char *name;
    const char *operands; /* for the usage line; null if it takes none */
    const char *summary;
    const char *details;     /* more for --help, or null */
    const wc_flag *flags;    /* ends with {0} */
    bool operands_end_flags; /* what follows the first operand is another program's */
    int (*run)(int operand_count,
               char **operands); /* the operands end with a null; returns the exit status */
} wc_command;

/* 1 is each command's own verdict: a finding, a regression, a mismatch. */
enum { WC_EXIT_TROUBLE = 2 };

/* Prints "wavecheck COMMAND: message" on stderr, and returns WC_EXIT_TROUBLE. */
int wc_command_fail(const char *format, ...) WC_PRINTF(1);

void wc_command_register(const wc_command *command);

#define WC_COMMAND(...)                                               \
    __attribute__((constructor)) static void register_command(void) { \
        static const wc_command command = {__VA_ARGS__};              \
        wc_command_register(&command);                                \
    }

#endif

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
 * The parser supplies --help, accepts "--flag value" and "--flag=value", and ends the flags at "--".
 */
#ifndef TOOLS_COMMAND_H
#define TOOLS_COMMAND_H

#include "support/memory.h"
#include "support/text.h"

typedef WC_LIST(const char *) wc_flag_values;

/* Give exactly one of the destinations. */
typedef struct wc_flag {
    const char *name;        /* without the dashes */
    const char *placeholder; /* null for a switch */
    const char *help;
    bool *on;
    const char **text;
    wc_flag_values *values; /* the flag may be repeated */
    uint64_t *number;
    double *real;
    bool (*apply)(const char *value, wc_error *error); /* called at once, each time */
    uint64_t least, most;                              /* for `number`; a `most` of 0 means no limit */
} wc_flag;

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

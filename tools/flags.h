#ifndef TOOLS_FLAGS_H
#define TOOLS_FLAGS_H

#include "command.h"

typedef struct wc_parsed_arguments {
    int operand_count;
    bool wants_help;
} wc_parsed_arguments;

/* Stores the flags' values, and moves the operands to the front of `arguments`, which ends with a null. */
bool wc_flags_parse(const wc_command *command, char **arguments, wc_parsed_arguments *parsed,
                    wc_error *error);
void wc_flags_print_help(const wc_command *command);

#endif

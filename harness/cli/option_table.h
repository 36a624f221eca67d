/* The description of one option, from which options.c parses it and prints its help. */
#ifndef HARNESS_CLI_OPTION_TABLE_H
#define HARNESS_CLI_OPTION_TABLE_H

#include "harness/options.h"

typedef enum wc_option_type {
    WC_OPTION_HEADING, /* no option: starts a part of the help */
    WC_OPTION_FLAG,
    WC_OPTION_TEXT,
    WC_OPTION_LIST,
    WC_OPTION_NUMBER,
    WC_OPTION_SECONDS,
    WC_OPTION_CHOICE, /* one of the words in `argument`, stored as its index plus `first_choice` */
    WC_OPTION_SEED,
    WC_OPTION_WARNING,
    WC_OPTION_ONE, /* a flag that sets a number to 1 */
} wc_option_type;

typedef struct wc_option {
    const char *flag;
    const char *argument; /* null if it takes none */
    const char *help;     /* null hides it */
    wc_option_type type;
    void *value;
    char letter;
    const char *variable; /* read when the flag is absent */
    bool affects_case;
    unsigned first_choice;
} wc_option;

extern wc_options wc_current_options;
extern const wc_option wc_option_table[];
extern const size_t wc_option_count;

#endif

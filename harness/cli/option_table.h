/* The flags that every suite has, and where their values go. */
#ifndef HARNESS_CLI_OPTION_TABLE_H
#define HARNESS_CLI_OPTION_TABLE_H

#include "harness/options.h"

extern const wc_options wc_default_options;
extern wc_options wc_current_options;
/* With no {0} at its end, since the suite's own follow. */
extern const wc_flag wc_option_table[];
extern const size_t wc_option_count;

#endif

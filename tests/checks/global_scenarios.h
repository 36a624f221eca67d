/* Parts of the scenarios for global memory. */
#ifndef TESTS_CHECKS_GLOBAL_SCENARIOS_H
#define TESTS_CHECKS_GLOBAL_SCENARIOS_H

#include "scenario.h"

#define CHECKS .more_checks = WC_CHECK_GLOBAL_RACE | WC_CHECK_MISSING_FENCE
#define WORK(rounds) "s_mov_b32 s9, " #rounds ";8:;s_sub_u32 s9, s9, 1;s_cbranch_scc0 8b;"

#endif

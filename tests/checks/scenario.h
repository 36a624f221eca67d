/* A few lines of assembly that are wrong in one way, run on the emulator with and without their remedy. */
#ifndef TESTS_CHECKS_SCENARIO_H
#define TESTS_CHECKS_SCENARIO_H

#include <wavecheck/wavecheck.h>

#include "arch/check_set.h"
#include "emulator/launch.h"

/* At the start of `body`, s[2:3] points to 4 KiB of memory, s4 is the wave's number, v0 the work-item's, v1
 * is 4 * v0, v2 is four times the lane's number, and nothing is in flight. The kernel has 4 KiB of LDS, 64
 * VGPRs and 32 SGPRs. Semicolons part the instructions. */
typedef struct scenario {
    const char *name, *needs;
    const char *arch;
    const char *body; /* an @ marks where the remedy goes */
    const char *weak; /* what stands there in the wrong kernel; null for nothing */
    /* The finding must offer this. Null if the kernel is right as it is. */
    const char *remedy;
    const char *mentions[3]; /* and hold these */
    const char *mend;        /* what goes at the @, if the remedy alone does not */
    unsigned wave_size;      /* 0 for the target's default */
    bool xnack;
    wc_check_set more_checks; /* beyond the default ones, less unset-value: most rows work on garbage */
    unsigned workgroups;      /* 0 for two */
    size_t shadow_limit;
    const char *descriptor; /* directives, parted by semicolons, in place of those for the registers above */
    const char *metadata;   /* more of the kernel's, each member followed by a comma */
    const void *contents;   /* of the memory; null for none */
    const struct emu_listener *listener; /* or null: one more observer */
    const char *advice;                  /* unless null, its advice for HIP source must hold this */
} scenario;

/* Under several orders of the waves. */
void check_scenario(const scenario *row, emu_finding_kind kind, unsigned waves);

/* Runs one wave of the right kernel. Returns its findings, and gives the first word of its memory. */
const char *run_scenario(const scenario *row, uint32_t *word);

/* The same kernel, loaded. */
const emu_kernel *scenario_kernel(const scenario *row);
/* On one thread, unless the settings say more. Returns its findings. */
const char *launch_scenario(const scenario *row, const emu_kernel *kernel, unsigned waves,
                            emu_launch_settings settings);

/* WAVECHECK_EMULATOR_JIT, with which ctest runs these tests a second time. */
emu_jit chosen_jit(void);

#endif

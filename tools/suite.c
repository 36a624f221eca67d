/* wavecheck suite: runs a GoogleTest or Catch2 program as if it were a suite of ours. */
#include <errno.h>
#include <stdlib.h>

#include "command.h"
#include "harness/adapted.h"

static wc_flag_values program_arguments;

static const wc_flag flags[] = {
    {"arg", "WORD", "give the program this argument too; may be repeated", .values = &program_arguments},
    {0},
};

static int run(int operand_count, char **operands) {
    if (operand_count == 0)
        return wc_command_fail("name a test program: wavecheck suite ./tests --arch gfx942");
    static wc_arguments launcher;
    WC_PUSH(&launcher, program_invocation_name);
    WC_PUSH(&launcher, "suite");
    for (size_t i = 0; i < program_arguments.count; i++) {
        WC_PUSH(&launcher, "--arg");
        WC_PUSH(&launcher, program_arguments.items[i]);
    }
    return wc_adapted_main(launcher, program_arguments, operand_count, operands);
}

WC_COMMAND(
        .name = "suite", .operands = "PROGRAM [SPEC...] [SUITE OPTION...]",
        .summary = "runs a GoogleTest or Catch2 program as a wavecheck suite",
        .details =
            "The program includes <wavecheck/gtest.h> or <wavecheck/catch2.h>. Each of its tests runs in a\n"
            "process of its own. `wavecheck suite PROGRAM --help` lists the suite's options.",
        .flags = flags, .operands_end_flags = true, .run = run)

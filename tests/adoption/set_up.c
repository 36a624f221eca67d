/* ./run on a bare machine, whose package tools are scripts that record what they are asked. */
#include <stdlib.h>
#include <unistd.h>

#include "workspace.h"

#define RUN_ON_BARE_MACHINE "sh", "-c", "PATH=$PWD/bin exec \"$0\" \"$@\"", WC_SOURCE_DIR "/run"

static void enter_bare_machine(const char *distribution) {
    const char *workspace = enter_workspace();
    write_file("os-release", wc_sprintf("ID=%s\nID_LIKE=debian\n", distribution));
    setenv("WAVECHECK_OS_RELEASE", wc_sprintf("%s/os-release", workspace), 1);
    setenv("ROCM_PATH", wc_sprintf("%s/rocm", workspace), 1);

    SUCCEEDS("sh", "-c",
             "mkdir bin && for name in bash cat dirname env grep realpath sort; do "
             "ln -s \"$(command -v $name)\" bin; done");
    /* Its install fails, so that ./run goes no further. */
    write_file("bin/apt-get", "#!/bin/sh\necho \"called apt-get $*\"\n[ \"$1\" = update ]\n");
    write_file("bin/sudo", "#!/bin/sh\necho 'called sudo'\nexec \"$@\"\n");
    write_file("bin/ninja", "");
    SUCCEEDS("chmod", "+x", "bin/apt-get", "bin/sudo", "bin/ninja");
}

TEST_CASE("run.installs_what_is_missing_and_says_so") {
    enter_bare_machine("debian");
    const char *printed = FAILS(RUN_ON_BARE_MACHINE);
    INFO("%s", printed);
    CHECK_CONTAINS(printed, "apt-get: clang-22 ");
    CHECK_CONTAINS(printed, "called apt-get install");
    CHECK_EQ(count_occurrences(printed, " libjansson-dev "), 2);
    CHECK_EQ(count_occurrences(printed, "ninja-build"), 0);
    CHECK_EQ(count_occurrences(printed, "shellcheck"), 0);
    CHECK_EQ(count_occurrences(printed, "called sudo"), geteuid() == 0 ? 0 : 2);
    CHECK_CONTAINS(FAILS(RUN_ON_BARE_MACHINE, "test"), "shellcheck");
}

TEST_CASE("run.elsewhere_names_what_is_missing") {
    enter_bare_machine("ubuntu");
    const char *printed = FAILS(RUN_ON_BARE_MACHINE);
    CHECK_CONTAINS(printed, "\n  libjansson-dev\n");
    CHECK_CONTAINS(printed, "\n  clang-22\n");
    CHECK_EQ(count_occurrences(printed, "called"), 0);

    SUCCEEDS("sh", "-c", "mkdir -p rocm/bin && cp bin/ninja rocm/bin/hipcc");
    printed = FAILS(RUN_ON_BARE_MACHINE);
    CHECK_CONTAINS(printed, "\n  libjansson-dev\n");
    CHECK_EQ(count_occurrences(printed, "clang-22"), 0);
}

TEST_CASE("run.refuses_an_unknown_argument") {
    enter_bare_machine("debian");
    const char *printed = FAILS(RUN_ON_BARE_MACHINE, "tests");
    CHECK_CONTAINS(printed, "unknown argument 'tests'");
    CHECK_EQ(count_occurrences(printed, "called"), 0);
}

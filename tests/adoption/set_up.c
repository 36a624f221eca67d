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

static const char ctest_stand_in[] =
    "#!/bin/bash\n"
    "for i in {1..400}; do\n"
    "    echo \"      Start $i: case $i\"\n"
    "    echo \"$i/801 Test #$i: case $i ....   Passed    0.01 sec\"\n"
    "done\n"
    "for i in {401..800}; do echo \"$i/801 Test #$i: case $i ....***Skipped   0.01 sec\"; done\n"
    "echo '801/801 Test #801: bad ....***Failed    0.01 sec'\n"
    "echo '  1 == 2'\n"
    "printf '\\nThe following tests did not run:\\n'\n"
    "for i in {401..800}; do printf '\\t%d - case (Skipped)\\n' $i; done\n"
    "printf '\\nThe following tests FAILED:\\n\\t801 - bad (Failed)\\n'\n"
    "exit 8\n";

TEST_CASE("run.is_short_in_a_log_and_ends_with_its_table") {
    enter_bare_machine("debian");
    SUCCEEDS("mkdir", "-p", "build/bin");
    SUCCEEDS("cp", WC_SOURCE_DIR "/run", ".");
    write_file("bin/apt-get", "#!/bin/sh\necho 'Unpacking cmake'\n");
    write_file("bin/nproc", "#!/bin/sh\necho 2\n");
    write_file("bin/cmake", "#!/bin/bash\n[[ $1 != --build ]] || printf '[%d/500] Building\\n' {1..500}\n");
    write_file("bin/ctest", ctest_stand_in);
    write_file("build/bin/wavecheck", "#!/bin/sh\necho 'the table'\n");
    SUCCEEDS("chmod", "+x", "bin/nproc", "bin/cmake", "bin/ctest", "build/bin/wavecheck");

    const char *printed = RUN_EXPECTING(8, "sh", "-c", "PATH=$PWD/bin exec ./run").output;
    INFO("%s", printed);
    CHECK_LT(count_occurrences(printed, "\n"), 30);
    CHECK_CONTAINS(printed, "***Failed    0.01 sec\n  1 == 2\n");
    CHECK_CONTAINS(printed, "FAILED:\n\t801 - bad (Failed)\n\nthe table\n");
    CHECK_EQ(count_occurrences(printed, "Skipped"), 0);
}

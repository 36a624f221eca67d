/* Each way of getting wavecheck, tried with the examples. */
#include <string.h>

#include "workspace.h"

TEST_CASE("install.suite_uses_only_its_own_tree") {
    enter_workspace();
    install_and_move();
#define ONE_CASE "prefix/bin/wavecheck-unit", "--arch", BUILT_ARCH, "--device", "emulator", "cg.filter"
    SUCCEEDS(ONE_CASE);
    CHECK_CONTAINS(SUCCEEDS("prefix/bin/wavecheck", "archs"), "gfx1250");

    /* The build tree is still there, so prove that nothing falls back on it. */
    SUCCEEDS("mv", "prefix/share/wavecheck/kernels", "kernels");
    CHECK_CONTAINS(FAILS(ONE_CASE), "share/wavecheck/kernels");
    SUCCEEDS("mv", "kernels", "prefix/share/wavecheck/kernels");
    SUCCEEDS("rm", "-r", "prefix/lib/wavecheck");
    CHECK_CONTAINS(FAILS(ONE_CASE), "the emulator is not available");
}

TEST_CASE("install.exports_only_the_interface") {
    enter_workspace();
    install_and_move();
    CHECK_STR_EQ(SUCCEEDS("ls", "prefix/include"), "wavecheck\n");

    const char *symbols =
        SUCCEEDS("nm", "-D", "--defined-only", "--just-symbols", "prefix/lib/libwavecheck.so");
    CHECK_CONTAINS(symbols, "main\n");
    CHECK_CONTAINS(symbols, "wc_launch\n");
    CHECK_CONTAINS(symbols, "wc_arch_find\n");
    static const char *const internal[] = {"wc_text_printf", "wc_registry_collect", "wc_list_ctest", "emu_"};
    for (size_t i = 0; i < sizeof internal / sizeof *internal; i++) {
        INFO("%s", internal[i]);
        CHECK(strstr(symbols, internal[i]) == NULL);
    }

    const char *needed = SUCCEEDS("ldd", "prefix/lib/libwavecheck.so");
    CHECK(strstr(needed, "LLVM") == NULL);
    CHECK(strstr(needed, "amdhip") == NULL);
}

static const struct {
    const char *name, *needs, *compiler;
} languages[] = {
    {"c11", NULL, "cc -x c -std=c11"},
    {"c++17", NULL, "c++ -x c++ -std=c++17"},
};

TEST_CASE_TABLE("pkg_config", "", languages) {
    enter_workspace();
    install_and_move();
    write_file("test.c", "#include <wavecheck/wavecheck.h>\n"
                         "TEST_CASE(\"right\") { CHECK_EQ(wc_arch_value(wc_target(), \"HasWave64\"), 1); }\n"
                         "TEST_CASE(\"wrong\") { CHECK_EQ(6 * 7, 41); }\n");
    /* pkg-config quotes the blanks in our folder's name, which only eval understands. */
    SUCCEEDS("sh", "-c",
             "eval \"$0 -Wall -Wextra -Wpedantic -Werror test.c $(pkg-config --cflags --libs wavecheck)\"",
             row->compiler);
    SUCCEEDS("./a.out", "--arch", "gfx942", "right");
    CHECK_CONTAINS(FAILS("./a.out", "--arch", "gfx942", "wrong"), "42 == 41");
}

TEST_CASE("find_package.kernels_example") {
    enter_workspace();
    install_and_move();
    copy_project("examples/kernels");
    SUCCEEDS(CONFIGURE_COMMAND, "-DWAVECHECK_DEVICE=emulator");
    SUCCEEDS(BUILD_COMMAND);
    const char *printed = SUCCEEDS(CTEST_COMMAND);
    CHECK_CONTAINS(printed, "0 tests failed out of 14");
    CHECK_CONTAINS(printed, "gfx942/swap_halves (Skipped)");
    CHECK(strstr(printed, "gfx950/swap_halves (Skipped)") == NULL);
    CHECK(strstr(printed, "wave_sum (Skipped)") == NULL);

    edit_file("source/swap_halves.s", "s_waitcnt vmcnt(0)", "");
    SUCCEEDS(BUILD_COMMAND);
    printed = FAILS(CTEST_COMMAND);
    CHECK_CONTAINS(printed, "gfx950/swap_halves (Failed)");
    CHECK_CONTAINS(printed, "vmcnt");
}

TEST_CASE("find_package.kernels_example_on_desktop_cards") {
    enter_workspace();
    install_and_move();
    copy_project("examples/kernels");
    SUCCEEDS(CONFIGURE_COMMAND, "-DWAVECHECK_ARCHS=gfx1031;gfx1101;gfx1102;gfx1103;gfx1150;gfx1200");
    SUCCEEDS(BUILD_COMMAND);
    CHECK_EQ(count_occurrences(SUCCEEDS(CTEST_COMMAND, "-R", "wave_sum"), "Passed"), 6);
}

TEST_CASE("find_package.googletest_example") {
    enter_workspace();
    if (RUN_PROGRAM("pkg-config", "gtest").status != 0)
        SKIP("GoogleTest is not installed");
    install_and_move();
    copy_project("examples/googletest");
    /* The example is right, and one build must do: so it gains a faulty test. */
    edit_file("source/tests.hip", "TEST_F(",
              "TEST_F(Kernels, Overruns) { rotate<<<1, threads>>>(values + 1); }\nTEST_F(");
    SUCCEEDS(CONFIGURE_COMMAND, "-DWAVECHECK_DEVICE=emulator", "-DWAVECHECK_ARCHS=gfx942;gfx1201");
    SUCCEEDS(BUILD_COMMAND);
    CHECK_STR_EQ(tests_labelled("gfx1201"),
                 "gfx1201/Kernels.Overruns gfx1201/Kernels.Rotate gfx1201/Kernels.WavesHave64Lanes ");
    const char *printed = SUCCEEDS(CTEST_COMMAND, "-L", "gpu", "-L", "emulated", "-E", "Overruns");
    CHECK_CONTAINS(printed, "0 tests failed out of 4");
    CHECK_EQ(count_occurrences(printed, "(Skipped)"), 1);
    CHECK_CONTAINS(printed, "gfx1201/Kernels.WavesHave64Lanes (Skipped)");
    SUCCEEDS("prefix/bin/wavecheck", "report", "--require-kernel", "build/journals");

    CHECK_CONTAINS(FAILS(CTEST_COMMAND, "-R", "Overruns"), "2 tests failed out of 2");
    CHECK_CONTAINS(FAILS("prefix/bin/wavecheck", "report", "build/journals"), "stray-access");
}

TEST_CASE("pkg_config.adapter_for_any_framework") {
    enter_workspace();
    install_and_move();
    write_file("test.c", "#include <stdio.h>\n#include <wavecheck/adapter.h>\n"
                         "int main(void) {\n"
                         "    wc_error why;\n"
                         "    wc_adapter_settle();\n"
                         "    printf(\"%s %d \", wc_arch_name(wc_adapter_target(&why)), "
                         "wc_adapter_require(\"HasMFMA\", &why));\n"
                         "    printf(\"%zu\\n\", wc_adapter_take_findings(NULL, NULL));\n"
                         "}\n");
    SUCCEEDS("sh", "-c",
             "eval \"cc -std=c11 -Wall -Wpedantic -Werror test.c $(pkg-config --cflags --libs "
             "wavecheck-adapter)\"");
    CHECK_CONTAINS(SUCCEEDS("prefix/bin/wavecheck", "exec", "--arch", "gfx1100", "./a.out"), "gfx1100 1 0\n");
}

TEST_CASE("docs.readme_quotes_the_example") {
    const char *example = read_file(WC_SOURCE_DIR "/examples/kernels/test.c");
    const char *readme = read_file(WC_SOURCE_DIR "/README.md");
    static const char fence[] = "```c\n";
    REQUIRE_CONTAINS(readme, fence);
    for (const char *snippet = readme; (snippet = strstr(snippet, fence));) {
        snippet += strlen(fence);
        CHECK_CONTAINS(example, wc_sprintf("%.*s", (int)strcspn(snippet, "`"), snippet));
    }
}

TEST_CASE("cpack.single_source_example") {
    const char *workspace = enter_workspace();
    SUCCEEDS("cpack", "--config", WC_BINARY_DIR "/CPackConfig.cmake", "-B", workspace, "-D",
             "CPACK_PACKAGE_FILE_NAME=package", "-D", "CPACK_STRIP_FILES=ON");
    SUCCEEDS("tar", "xf", "package.tar.gz");
    use_prefix("package");
    copy_project("examples/single_source");
    SUCCEEDS(CONFIGURE_COMMAND, "-DWAVECHECK_DEVICE=emulator", "-DWAVECHECK_ARCHS=gfx942;gfx1201");
    SUCCEEDS(BUILD_COMMAND);
    CHECK_CONTAINS(SUCCEEDS(CTEST_COMMAND, "-L", "gpu"), "0 tests failed out of 2");

    edit_file("source/reverse.hip", "__syncthreads();", "");
    SUCCEEDS(BUILD_COMMAND);
    CHECK_CONTAINS(FAILS("build/bin/reverse", "--arch", "gfx1201", "--device", "emulator"), "race");
}

TEST_CASE("fetch_content.kernels_example") {
    const char *workspace = enter_workspace();
    /* A repository of the files as they are now, committed or not. */
#define GIT "git", "--git-dir=repository", "--work-tree=" WC_SOURCE_DIR
    SUCCEEDS("git", "init", "--bare", "--initial-branch=main", "repository");
    SUCCEEDS(GIT, "add", "--all");
    SUCCEEDS(GIT, "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "--no-gpg-sign", "-m",
             "All");

    copy_project("examples/kernels");
    edit_file(
        "source/CMakeLists.txt", "find_package(wavecheck 0.1 REQUIRED)",
        wc_sprintf("include(FetchContent)\n"
                   "FetchContent_Declare(wavecheck GIT_REPOSITORY \"file://%s/repository\" GIT_TAG main)\n"
                   "FetchContent_MakeAvailable(wavecheck)",
                   workspace));
    /* With no optimisation and no debugging information, which is the quickest to compile. */
    SUCCEEDS(CONFIGURE_COMMAND, "-DCMAKE_BUILD_TYPE=None", "-DWAVECHECK_DEVICE=emulator",
             "-DWAVECHECK_ARCHS=gfx950");
    SUCCEEDS(BUILD_COMMAND);
    CHECK_CONTAINS(SUCCEEDS(CTEST_COMMAND), "0 tests failed out of 2");
}

TEST_CASE("hipcc.builds_both_examples") {
    enter_workspace();
    const char *found =
        SUCCEEDS("sh", "-c", "PATH=$PATH:${ROCM_PATH:-/opt/rocm}/bin; command -v hipcc || true");
    if (!*found)
        SKIP("there is no hipcc");
    install_and_move();
    copy_project(GENERATE(0, 1) ? "examples/kernels" : "examples/single_source");
    const char *compiler = wc_sprintf("-DWAVECHECK_HIP_COMPILER=%.*s", (int)strcspn(found, "\n"), found);
    CHECK_CONTAINS(
        SUCCEEDS(CONFIGURE_COMMAND, compiler, "-DWAVECHECK_DEVICE=emulator", "-DWAVECHECK_ARCHS=gfx90a"),
        "hipcc");
    SUCCEEDS(BUILD_COMMAND);
    CHECK_CONTAINS(SUCCEEDS(CTEST_COMMAND), "Passed");
}

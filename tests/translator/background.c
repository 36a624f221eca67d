/* When code is compiled, and when it is not. */
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../checks/scenario.h"
#include "common/scratch.h"
#include "machine/observer.h"
#include "translate/job.h"

/* Each launch runs about 1.3 million instructions. */
enum { HOT_LAUNCHES = 30, MOST_LAUNCHES = 5000 };

static atomic_uint interpreted;

static void count_valus(void *context, emu_wave *wave, const emu_op *op) {
    (void)context, (void)wave;
    if (op->instruction->unit == WC_UNIT_VALU)
        atomic_fetch_add_explicit(&interpreted, 1, memory_order_relaxed);
}

static const emu_observer counter = {.allows_translation = true, .issue = count_valus};

/* It traps unless its sum is right. */
static const scenario loop = {
    "loop", .arch = "gfx1030",
    "v_mov_b32 v4, 0;s_movk_i32 s5, 19999;1:;v_add_nc_u32 v4, s5, v4;s_nop 0;s_sub_u32 s5, s5, 1;"
    "s_cbranch_scc0 1b;v_cmp_eq_u32 vcc_lo, 199990000, v4;s_cbranch_vccnz 2f;s_trap 2;2:",
    .workgroups = 16, .listener = &(emu_listener){&counter, NULL}};

/* Returns whether its loop ran translated. */
static bool launch(const emu_kernel *kernel, emu_jit jit) {
    interpreted = 0;
    const emu_launch_settings settings = {.checks = WC_CHECK_SET_DEFAULT, .jit = jit, .threads = 3};
    REQUIRE_STR_EQ(launch_scenario(&loop, kernel, 1, settings), "");
    return interpreted < 1000;
}

/* Our own folder of LLVM's tools, whose clang notes each time that it compiles C, and then runs the
 * commands in the file `extra`. */
static void use_tools(void) {
    const char *folder = enter_scratch_folder();
    REQUIRE_EQ(mkdir("bin", 0700), 0);
    static const char *const tools[] = {"llvm-objdump", "llvm-mc", "ld.lld"};
    for (size_t i = 0; i < WC_COUNT(tools); i++)
        REQUIRE_EQ(symlink(require_llvm_tool(tools[i]), wc_sprintf("bin/%s", tools[i])), 0);
    set_variable("REAL_CLANG", require_llvm_tool("clang"));
    write_file("bin/clang",
               "#!/bin/sh\n[ \"$1 $2\" != '-x c' ] || { echo >>log; [ ! -e extra ] || . ./extra; }\n"
               "exec \"$REAL_CLANG\" \"$@\"\n");
    REQUIRE_EQ(chmod("bin/clang", 0700), 0);
    write_file("log", "");
    set_variable("WAVECHECK_LLVM_BIN", wc_sprintf("%s/bin", folder));
    set_variable("WAVECHECK_CACHE", wc_sprintf("%s/cache", folder));
}

static size_t compilations(void) {
    return count_occurrences(read_file("log"), "\n");
}

static void launch_until_translated(const emu_kernel *kernel) {
    for (unsigned i = 0; !launch(kernel, EMU_JIT_WHEN_HOT); i++)
        REQUIRE_LT(i, MOST_LAUNCHES);
}

static void launch_interpreted(const emu_kernel *kernel, emu_jit jit, unsigned launches) {
    for (unsigned i = 0; i < launches; i++)
        REQUIRE_FALSE(launch(kernel, jit));
}

TEST_CASE("background.hot_code_is_compiled_once") {
    use_tools();
    launch_until_translated(scenario_kernel(&loop));
    CHECK_EQ(compilations(), 1);
    launch_until_translated(scenario_kernel(&loop));
    CHECK_EQ(compilations(), 1);
}

TEST_CASE("background.short_work_starts_no_compiler") {
    use_tools();
    launch_interpreted(scenario_kernel(&loop), EMU_JIT_WHEN_HOT, 8);
    CHECK_EQ(compilations(), 0);
}

TEST_CASE("background.off_means_off") {
    use_tools();
    const emu_kernel *kernel = scenario_kernel(&loop);
    REQUIRE(launch(kernel, EMU_JIT_ALWAYS));
    launch_interpreted(kernel, EMU_JIT_OFF, 2);
}

TEST_CASE("background.the_interpreter_goes_on_without_a_compiler") {
    use_tools();
    const emu_kernel *kernel = scenario_kernel(&loop);
    write_file("extra", "exit 1");
    for (unsigned i = 0; i < MOST_LAUNCHES && !compilations(); i++)
        launch_interpreted(kernel, EMU_JIT_WHEN_HOT, 1);
    launch_interpreted(scenario_kernel(&loop), EMU_JIT_WHEN_HOT, HOT_LAUNCHES);
    CHECK_EQ(compilations(), 1);
    CHECK_CONTAINS(launch_scenario(&loop, kernel, 1, (emu_launch_settings){.jit = EMU_JIT_ALWAYS}),
                   "WAVECHECK_EMULATOR_JIT is `always`, and this cannot be compiled");
}

TEST_CASE("background.code_comes_from_no_cache_that_others_can_write") {
    use_tools();
    REQUIRE(launch(scenario_kernel(&loop), EMU_JIT_ALWAYS));
    REQUIRE(launch(scenario_kernel(&loop), EMU_JIT_ALWAYS));
    REQUIRE_EQ(compilations(), 1);
    glob_t shards;
    REQUIRE_EQ(glob("cache/shard-*", 0, NULL, &shards), 0);
    for (size_t i = 0; i < shards.gl_pathc; i++)
        CHECK_EQ(chmod(shards.gl_pathv[i], 0777), 0);
    globfree(&shards);
    REQUIRE(launch(scenario_kernel(&loop), EMU_JIT_ALWAYS));
    CHECK_EQ(compilations(), 2);
}

static volatile sig_atomic_t ended_children;

static void count_child(int number) {
    (void)number;
    ended_children++;
}

/* A child that sends no SIGCHLD is not one that wait() returns, either. */
TEST_CASE("background.the_program_does_not_notice_the_compiler") {
    use_tools();
    const emu_kernel *kernel = scenario_kernel(&loop);
    /* What a launch itself waits for is then in the cache. */
    launch_interpreted(kernel, EMU_JIT_OFF, 1);
    emu_toolchain toolchain;
    emu_toolchain_find(&toolchain);
    emu_toolchain_free(&toolchain);
    const int held = open("log", O_RDONLY);
    write_file("extra", "readlink /proc/$$/fd/* >held");
    signal(SIGCHLD, count_child);
    CHECK(launch(kernel, EMU_JIT_ALWAYS));
    signal(SIGCHLD, SIG_DFL);
    close(held);
    CHECK_EQ((int)ended_children, 0);
    CHECK_EQ(count_occurrences(read_file("held"), "/log\n"), 0);
}

TEST_CASE("background.the_compiler_ends_with_the_program") {
    enum { PATIENCE_MILLISECONDS = 10000 };
    use_tools();
    const emu_kernel *kernel = scenario_kernel(&loop);
    REQUIRE_EQ(mkfifo("alive", 0600), 0);
    write_file("extra", "exec sleep 60 >alive");
    const pid_t program = fork();
    if (program == 0)
        _exit(launch(kernel, EMU_JIT_ALWAYS));
    REQUIRE_GT(program, 0);
    struct pollfd hang_up = {.fd = open("alive", O_RDONLY | O_CLOEXEC)};
    kill(program, SIGKILL);
    waitpid(program, NULL, 0);
    CHECK_EQ(poll(&hang_up, 1, PATIENCE_MILLISECONDS), 1);
    close(hang_up.fd);
}

static bool gives_a_library(emu_job *job) {
    emu_library library = {0};
    while (job && !emu_job_is_done(job, &library))
        usleep(1000);
    emu_job_free(job);
    emu_library_free(&library);
    return library.handle;
}

TEST_CASE("background.a_job_keeps_the_environment_that_it_began_with") {
    use_tools();
    emu_job *job = emu_job_start("", 32, true);
    set_variable("WAVECHECK_LLVM_BIN", "/nowhere");
    set_variable("REAL_CLANG", "false");
    CHECK(gives_a_library(job));
}

#ifndef __SANITIZE_THREAD__ /* which allows no new thread after such a fork */
TEST_CASE("background.a_child_forked_meanwhile_has_a_compiler_of_its_own") {
    use_tools();
    write_file("extra", "rm extra; while [ ! -e done ]; do sleep 0.01; done");
    emu_job *job = emu_job_start("", 32, true);
    while (access("extra", F_OK) == 0)
        usleep(1000);
    CHECK_FALSE(emu_job_start("", 64, true));
    const pid_t child = fork();
    if (child == 0)
        _exit(!gives_a_library(emu_job_start("", 64, true)));
    int status = -1;
    waitpid(child, &status, 0);
    write_file("done", "");
    CHECK_EQ(status, 0);
    CHECK(gives_a_library(job));
}
#endif

TEST_CASE("background.a_mistyped_setting_is_refused") {
    wc_error error;
    emu_jit jit = EMU_JIT_ALWAYS;
    set_variable("WAVECHECK_EMULATOR_JIT", "OFF");
    CHECK(emu_jit_from_environment(&jit, &error));
    CHECK_EQ(jit, EMU_JIT_OFF);
    set_variable("WAVECHECK_EMULATOR_JIT", "0");
    REQUIRE_FALSE(emu_jit_from_environment(&jit, &error));
    CHECK_CONTAINS(error.message, "not on, off or always");
}

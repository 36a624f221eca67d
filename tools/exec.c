/* wavecheck exec: runs a HIP program as it is, with the emulator in place of AMD's runtime. */
#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "arch/check_set.h"
#include "arch/emulator_extension.h"
#include "arch/table.h"
#include "command.h"
#include "harness/debugging.h"
#include "harness/device.h"
#include "support/file.h"

enum { EXIT_FINDINGS = 1, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL = 128 };

static const char *arch_name, *checks = "all";
static uint64_t threads, seed, loop_limit, rehearsal_effort, devices, deadlock_timeout;
static wc_check_set check_set;
static bool require_kernel;
static wc_flag_values tables, suppression_files;
static wc_debugging_options debugging;
static volatile sig_atomic_t child;

static const wc_flag flags[] = {
    {"arch", "TARGET", "the GPU to emulate (default $" WC_ENVIRONMENT_ARCH ")", .text = &arch_name},
    {"arch-table", "FILE", "add the rows of FILE", .values = &tables, .variable = WC_ENVIRONMENT_ARCH_TABLE},
    {"checks", "LIST", "all (the default), none, or names: \"all,api\" makes a failed HIP call a finding",
     .text = &checks, .variable = WC_ENVIRONMENT_CHECKS},
    {"require-kernel", NULL, "fail if no kernel ran on the emulator", .on = &require_kernel},
    {"suppressions", "FILE", "count the findings listed in FILE, and pass them",
     .values = &suppression_files},
    {"threads", "N", "host threads (default one for each processor)", .number = &threads, .least = 1,
     .most = 1024},
    {"devices", "N", "how many GPUs there are (default 1)", .number = &devices, .least = 1,
     .most = WC_EMULATOR_DEVICE_LIMIT},
    {"rng-seed", "N",
     "varies the order of commands, workgroups and waves, and what new memory holds (default 0)",
     .number = &seed, .variable = WC_ENVIRONMENT_SEED},
    {"loop-limit", "N", "instructions after which a workgroup counts as looping for ever",
     .number = &loop_limit, .least = 1},
    {"rehearsal-effort", "N", "try N times as many other orders for races in global memory, and longer ones",
     .number = &rehearsal_effort, .least = 1, .most = WC_MOST_REHEARSAL_EFFORT},
    {"deadlock-timeout", "SECONDS", "how long the device may wait for a host thread (default 10)",
     .number = &deadlock_timeout, .least = 1, .most = UINT32_MAX},
    WC_DEBUGGING_FLAGS(debugging),
    {0},
};

/* Takes `value`. */
static void export(const char *name, char *value) {
    setenv(name, value, true);
    free(value);
}

/* The program may change its directory. */
static bool export_paths(const char *variable, char separator, const wc_flag_values *files, wc_error *error) {
    for (size_t i = 0; i < files->count; i++) {
        char *path = realpath(files->items[i], NULL);
        if (!path)
            return wc_error_set(error, "cannot read %s: %s", files->items[i], strerror(errno));
        const char *others = getenv(variable);
        export(variable, others && *others ? wc_format("%s%c%s", others, separator, path) : wc_strdup(path));
        free(path);
    }
    return true;
}

/* The emulator needs only the row. A suite or an adapter in the program needs the user's capabilities too. */
static void export_target(const wc_arch *arch) {
    export(WC_ENVIRONMENT_ARCH_ROW, wc_arch_to_text(arch));
    unsetenv(WC_ENVIRONMENT_ARCH_TABLE);
    /* A table that came through a pipe cannot be read again. */
    if (export_paths(WC_ENVIRONMENT_ARCH_TABLE, ':', &tables, NULL))
        export(WC_ENVIRONMENT_ARCH, wc_strdup(arch_name));
}

static bool export_settings(const wc_arch *arch, const wc_memory_file *counts, wc_error *error) {
    if (!wc_check_set_parse(checks, &check_set, error))
        return wc_error_prefix(error, "--checks");
    export_target(arch);
    export(WC_ENVIRONMENT_CHECKS, wc_strdup(checks));
    export(WC_ENVIRONMENT_SEED, wc_format("%" PRIu64, seed));
    /* By this process's own id, since a wrapper may close the descriptors that it inherits. */
    export(WC_ENVIRONMENT_COUNTS, wc_format("/proc/%d/fd/%d", (int)getpid(), counts->descriptor));
    if (threads)
        export(WC_ENVIRONMENT_THREADS, wc_format("%" PRIu64, threads));
    if (loop_limit)
        export(WC_ENVIRONMENT_LOOP_LIMIT, wc_format("%" PRIu64, loop_limit));
    if (rehearsal_effort)
        export(WC_ENVIRONMENT_REHEARSAL_EFFORT, wc_format("%" PRIu64, rehearsal_effort));
    if (devices)
        export(WC_ENVIRONMENT_DEVICES, wc_format("%" PRIu64, devices));
    if (deadlock_timeout)
        export(WC_ENVIRONMENT_DEADLOCK_TIMEOUT, wc_format("%" PRIu64, deadlock_timeout));
    return export_paths(WC_ENVIRONMENT_SUPPRESSIONS, '\n', &suppression_files, error) &&
           wc_debugging_begin(&debugging, error);
}

/* Lets the emulator judge the settings now, so that a bad one does not reach the program as "no device". */
static bool try_emulator(const char *folder, const wc_arch *arch, wc_error *error) {
    char *path = wc_format("%s/libamdhip64.so.6", folder), *row = wc_arch_to_text(arch);
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    const wc_emulator_extension *emulator = library ? dlsym(library, WC_EMULATOR_SYMBOL) : NULL;
    const bool ready =
        emulator
            ? emulator->configure(
                  &(wc_emulator_settings){.version = WC_EMULATOR_VERSION, .arch = arch_name, .arch_row = row},
                  error)
            : wc_error_set(error, "cannot load the emulator: %s", dlerror());
    free(path);
    free(row);
    return ready;
}

static bool export_redirection(wc_error *error) {
    char *list = wc_emulator_audit_list(error);
    const bool found = list != NULL;
    if (found)
        export("LD_AUDIT", list);
    return found;
}

static bool prepare(const wc_arch *arch, const wc_memory_file *counts, wc_error *error) {
    char *own_folder = wc_directory_of_code(flags);
    char *folder = wc_format("%s/../lib/wavecheck", own_folder);
    const bool ready = export_settings(arch, counts, error) && try_emulator(folder, arch, error) &&
                       export_redirection(error);
    free(folder);
    free(own_folder);
    return ready;
}

static void pass_on_signal(int number) {
    if (child > 0)
        kill(child, number);
}

/* The exit status, as a shell would give it. */
static int run_program(char **argv, bool *started) {
    pid_t process = 0;
    const int cause = posix_spawnp(&process, argv[0], NULL, NULL, argv, environ);
    *started = cause == 0;
    if (cause) {
        wc_command_fail("cannot run %s: %s", argv[0], strerror(cause));
        return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    }
    child = process;
    static const int passed_on[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    for (size_t i = 0; i < WC_COUNT(passed_on); i++)
        signal(passed_on[i], pass_on_signal);
    int status = 0;
    while (waitpid(process, &status, 0) < 0)
        if (errno != EINTR)
            return wc_command_fail("lost track of %s: %s", argv[0], strerror(errno));
    child = 0;
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    wc_command_fail("%s was ended by signal %d (%s)", argv[0], WTERMSIG(status), strsignal(WTERMSIG(status)));
    return EXIT_SIGNAL + WTERMSIG(status);
}

static void append_count(wc_text *line, uint64_t count, const char *one, const char *many) {
    wc_text_printf(line, "%s%" PRIu64 " %s", line->length ? ", " : "", count, count == 1 ? one : many);
}

static void summarise(const wc_arch *arch, const wc_emulator_counts *counts) {
    wc_text line = {0};
    append_count(&line, counts->launches, "launch", "launches");
    if (counts->refused_launches)
        append_count(&line, counts->refused_launches, "that could not run", "that could not run");
    if (counts->pending_launches)
        append_count(&line, counts->pending_launches, "that never finished", "that never finished");
    append_count(&line, counts->findings, "finding", "findings");
    if (counts->suppressed)
        append_count(&line, counts->suppressed, "suppressed", "suppressed");
    if (counts->failed_calls)
        append_count(&line, counts->failed_calls, "failed HIP call", "failed HIP calls");
    char *chosen = wc_check_set_text(check_set);
    const bool usual = check_set == WC_CHECK_SET_DEFAULT;
    fprintf(stderr, "wavecheck: emulated %s%s%s: %s\n", wc_arch_name(arch), usual ? "" : ", checks ",
            usual       ? ""
            : check_set ? chosen
                        : "off",
            line.data);
    free(chosen);
    wc_text_free(&line);
}

static int run_and_judge(const wc_arch *arch, const wc_memory_file *counts_file, char **argv) {
    bool started = false;
    const int status = run_program(argv, &started);
    wc_emulator_counts counts;
    if (!started)
        return status;
    if (pread(counts_file->descriptor, &counts, sizeof counts, 0) != (ssize_t)sizeof counts)
        return wc_command_fail("cannot read the count of findings");
    wc_error error;
    if (!wc_debugging_end(&error))
        return wc_command_fail("%s", error.message);
    summarise(arch, &counts);
    const bool lacks_kernel = require_kernel && counts.launches == 0;
    if (lacks_kernel)
        wc_command_fail("no kernel ran on the emulator, and --require-kernel was given");
    return status == 0 &&
                   (counts.findings || counts.refused_launches || counts.pending_launches || lacks_kernel)
               ? EXIT_FINDINGS
               : status;
}

static int run(int operand_count, char **operands) {
    if (!arch_name)
        arch_name = getenv(WC_ENVIRONMENT_ARCH);
    if (!arch_name || !*arch_name || operand_count == 0)
        return wc_command_fail("name a target and a program: wavecheck exec --arch gfx942 -- ./program");
    wc_error error;
    for (size_t i = 0; i < tables.count; i++)
        if (!wc_arch_table_load(tables.items[i], &error))
            return wc_command_fail("%s", error.message);
    wc_memory_file counts;
    const wc_arch *arch = wc_arch_find(arch_name, &error);
    if (!arch || !wc_memory_file_open(&counts, &(wc_emulator_counts){0}, sizeof(wc_emulator_counts), &error))
        return wc_command_fail("%s", error.message);
    const int status = prepare(arch, &counts, &error) ? run_and_judge(arch, &counts, operands)
                                                      : wc_command_fail("%s", error.message);
    wc_memory_file_close(&counts);
    return status;
}

WC_COMMAND(.name = "exec", .operands = "[--] PROGRAM [ARGUMENT...]",
           .summary = "runs a HIP program on the emulator",
           .details = "The exit status is the program's own, or 1 if that is 0 and there was a finding.",
           .flags = flags, .operands_end_flags = true, .run = run)

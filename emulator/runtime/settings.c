#include "runtime/settings.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "arch/bundle.h"
#include "arch/table.h"
#include "emulator/debugging.h"
#include "emulator/mutation.h"

enum { THREAD_LIMIT = 1024, USUAL_DEADLOCK_SECONDS = 10 };

/* Null for an empty one too. */
static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* Modules keep their row, so a row is never freed; each text is parsed once. */
static const wc_arch *row_from_text(const char *text, wc_error *error) {
    typedef struct known_row {
        char *text;
        const wc_arch *arch;
    } known_row;
    static WC_LIST(known_row) known;
    for (size_t i = 0; i < known.count; i++)
        if (strcmp(known.items[i].text, text) == 0)
            return known.items[i].arch;
    const wc_arch *arch = wc_arch_from_text(text, error);
    if (arch)
        WC_PUSH(&known, (known_row){wc_strdup(text), arch});
    return arch;
}

static bool choose_arch(emu_settings *settings, const char *name, const char *row, wc_error *error) {
    if (!name && !row)
        return true;
    const wc_arch *arch = row ? row_from_text(row, error) : wc_arch_find(name, error);
    if (!arch)
        return false;
    if (!wc_arch_has(arch, "SupportedISA"))
        return wc_error_set(error, "%s does not run AMDGPU code, so it cannot be emulated",
                            wc_arch_name(arch));
    char id[EMU_TARGET_ID_CAPACITY];
    emu_target_id(arch, id, sizeof id);
    if (name && !wc_features_agree(name, id))
        return wc_error_set(error, "%s cannot be emulated: the emulator's device is %s", name, id);
    settings->arch = arch;
    return true;
}

static bool read_number(const char *name, uint64_t limit, uint64_t *number, wc_error *error) {
    const char *text = variable(name);
    return !text || wc_parse_unsigned(text, limit, number) ||
           wc_error_set(error, "%s is \"%s\", not a number up to %llu", name, text,
                        (unsigned long long)limit);
}

static bool read_count(const char *name, uint64_t limit, uint64_t *count, wc_error *error) {
    return read_number(name, limit, count, error) &&
           (*count > 0 || wc_error_set(error, "%s cannot be 0", name));
}

static bool read_checks(emu_settings *settings, wc_error *error) {
    const char *text = variable(WC_ENVIRONMENT_CHECKS);
    return wc_check_set_parse(text ? text : "all", &settings->launch.checks, error) ||
           wc_error_prefix(error, WC_ENVIRONMENT_CHECKS);
}

bool emu_jit_from_environment(emu_jit *jit, wc_error *error) {
    static const char *const words[] = {
        [EMU_JIT_WHEN_HOT] = "on", [EMU_JIT_OFF] = "off", [EMU_JIT_ALWAYS] = "always"};
    const char *text = variable(WC_ENVIRONMENT_JIT);
    for (*jit = 0; *jit < WC_COUNT(words); ++*jit)
        if (!text || strcasecmp(text, words[*jit]) == 0)
            return true;
    return wc_error_set(error, WC_ENVIRONMENT_JIT " is \"%s\", not on, off or always", text);
}

static bool read_suppressions(emu_settings *settings, wc_error *error) {
    bool read = true;
    for (const char *rest = variable(WC_ENVIRONMENT_SUPPRESSIONS); read && rest && *rest;) {
        const size_t length = strcspn(rest, "\n");
        char *path = wc_strndup(rest, length);
        wc_json file;
        read = wc_json_read(&file, path, error) && emu_suppressions_add(&settings->suppressions, &file);
        wc_json_free(&file);
        free(path);
        rest += length + (rest[length] == '\n');
    }
    return read;
}

static bool share_counts(emu_settings *settings, wc_error *error) {
    const char *path = variable(WC_ENVIRONMENT_COUNTS);
    if (!path)
        return true;
    const int descriptor = open(path, O_RDWR | O_CLOEXEC);
    void *counts = MAP_FAILED;
    if (descriptor >= 0) {
        if (lseek(descriptor, 0, SEEK_END) >= (off_t)sizeof(wc_emulator_counts))
            counts =
                mmap(NULL, sizeof(wc_emulator_counts), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
        close(descriptor);
    }
    if (counts == MAP_FAILED)
        return wc_error_set(error, "cannot map " WC_ENVIRONMENT_COUNTS " (%s), so findings would be lost",
                            path);
    settings->shared_counts = counts;
    return true;
}

/* A module is lowered with its mutation, so each one is opened once and kept. */
static bool choose_mutation(emu_settings *settings, const char *spec, wc_error *error) {
    static char *latest_spec;
    static WC_LIST(struct emu_mutation *) opened;
    if (!spec)
        return true;
    if (!latest_spec || strcmp(latest_spec, spec) != 0) {
        struct emu_mutation *mutation = emu_mutation_open(spec, error);
        if (!mutation)
            return false;
        WC_PUSH(&opened, mutation);
        free(latest_spec);
        latest_spec = wc_strdup(spec);
    }
    settings->launch.mutation = opened.items[opened.count - 1];
    return true;
}

bool emu_settings_from_environment(emu_settings *settings, wc_error *error) {
    uint64_t threads = 0;
    settings->devices = settings->launch.rehearsal_effort = 1;
    settings->deadlock_seconds = USUAL_DEADLOCK_SECONDS;
    if (!read_number(WC_ENVIRONMENT_THREADS, THREAD_LIMIT, &threads, error) ||
        !read_count(WC_ENVIRONMENT_DEVICES, EMU_DEVICE_LIMIT, &settings->devices, error) ||
        !read_count(WC_ENVIRONMENT_DEADLOCK_TIMEOUT, UINT32_MAX, &settings->deadlock_seconds, error))
        return false;
    settings->launch.threads = (unsigned)threads;
    return share_counts(settings, error) && read_checks(settings, error) &&
           emu_jit_from_environment(&settings->launch.jit, error) &&
           read_number(WC_ENVIRONMENT_SEED, UINT64_MAX, &settings->launch.seed, error) &&
           read_number(WC_ENVIRONMENT_LOOP_LIMIT, UINT64_MAX, &settings->launch.instruction_limit, error) &&
           read_count(WC_ENVIRONMENT_REHEARSAL_EFFORT, WC_MOST_REHEARSAL_EFFORT,
                      &settings->launch.rehearsal_effort, error) &&
           read_suppressions(settings, error) && emu_trace_open(error) && emu_coverage_open(error) &&
           choose_mutation(settings, variable(WC_ENVIRONMENT_MUTATION), error);
}

bool emu_settings_default_arch(emu_settings *settings, wc_error *error) {
    return choose_arch(settings, variable(WC_ENVIRONMENT_ARCH), variable(WC_ENVIRONMENT_ARCH_ROW), error) &&
           (settings->arch ||
            wc_error_set(error, "the emulator has no target: run the program under `wavecheck exec "
                                "--arch TARGET`, or set " WC_ENVIRONMENT_ARCH));
}

bool emu_settings_override(emu_settings *settings, const wc_emulator_settings *wanted, wc_error *error) {
    if (wanted->threads > THREAD_LIMIT)
        return wc_error_set(error, "%u threads are more than the limit of %d", wanted->threads, THREAD_LIMIT);
    const unsigned devices = wanted->version >= 3 ? wanted->devices : 0;
    if (devices > EMU_DEVICE_LIMIT)
        return wc_error_set(error, "%u devices are more than the limit of %d", devices, EMU_DEVICE_LIMIT);
    if (!choose_arch(settings, wanted->arch, wanted->arch_row, error) ||
        !choose_mutation(settings, wanted->mutation, error) || !emu_trace_open(error) ||
        !emu_coverage_open(error))
        return false;
    settings->launch.seed = wanted->seed;
    settings->launch.checks = wanted->checks_off ? WC_CHECK_SET_NONE : WC_CHECK_SET_DEFAULT;
    if (wanted->version >= 2 && wanted->checks &&
        !wc_check_set_parse(wanted->checks, &settings->launch.checks, error))
        return false;
    settings->launch.remembers_writers = wanted->version >= 3 && wanted->remembers_writers;
    if (wanted->threads)
        settings->launch.threads = wanted->threads;
    if (devices)
        settings->devices = devices;
    return true;
}

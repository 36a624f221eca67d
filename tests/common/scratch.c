#include "common/scratch.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/file.h"
#include "support/memory.h"
#include "support/process.h"

enum { PROGRAM_SECONDS = 550, FILE_LIMIT = 256 << 20, OPEN_FOLDERS = 16 };

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void *path) {
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static void return_to_folder(void *path) {
    const int status = chdir(path);
    free(path);
    if (status != 0)
        FAIL("cannot leave the scratch folder");
}

const char *enter_scratch_folder(void) {
    static const char *const inherited[] = {
        "WAVECHECK_ARCH",    "WAVECHECK_ARCH_TABLE",     "WAVECHECK_DEVICE",     "WAVECHECK_JOURNAL",
        "WAVECHECK_RERUNS",  "WAVECHECK_REQUIRE_KERNEL", "WAVECHECK_SEED",       "WAVECHECK_TIER",
        "WAVECHECK_TIMEOUT", "WAVECHECK_KNOWN_FAILURES", "CTEST_PARALLEL_LEVEL", "CTEST_PROGRESS_OUTPUT",
        "WAVECHECK_LCOV",
    };
    for (size_t i = 0; i < WC_COUNT(inherited); i++)
        unsetenv(inherited[i]);
    setenv("WAVECHECK_KERNEL_LOG", "/dev/null", 1);

    const char *temporary = getenv("TMPDIR");
    char *path = wc_sprintf("%s/wavecheck test XXXXXX", temporary ? temporary : "/tmp");
    if (!mkdtemp(path))
        FAIL("cannot make %s", path);
    wc_defer(remove_folder, path);
    wc_defer(return_to_folder, get_current_dir_name());
    if (chdir(path) != 0)
        FAIL("cannot enter %s", path);
    return path;
}

/* Takes "NAME=VALUE", or "NAME" for a variable that was not set. */
static void apply_setting(void *setting) {
    char *value = setting;
    const char *name = strsep(&value, "=");
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

void set_variable(const char *name, const char *value) {
    const char *earlier = getenv(name);
    wc_defer(apply_setting, wc_sprintf("%s%s%s", name, earlier ? "=" : "", earlier ? earlier : ""));
    apply_setting(wc_sprintf("%s%s%s", name, value ? "=" : "", value ? value : ""));
}

static const char *keep(wc_text *text) {
    char *string = wc_text_take(text);
    wc_defer(free, string);
    return string;
}

program_result run_program(const char *const argv[]) {
    wc_process_result process;
    wc_error error;
    const bool ran = wc_process_run(argv, PROGRAM_SECONDS, &process, &error);
    const program_result result = {.status = process.signal ? 128 + process.signal : process.exit_code,
                                   .output = keep(&process.output),
                                   .errors = keep(&process.errors)};
    if (!ran)
        FAIL("%s", error.message);
    return result;
}

program_result run_program_expecting(int status, const char *const argv[]) {
    const program_result result = run_program(argv);
    const char *command = "$";
    for (size_t i = 0; argv[i]; i++)
        command = wc_sprintf("%s %s", command, argv[i]);
    INFO("%s\n%s%s", command, result.output, result.errors);
    REQUIRE_EQ(result.status, status);
    return result;
}

const char *read_file(const char *path) {
    wc_text contents = {0};
    wc_error error;
    const bool read = wc_file_read(path, FILE_LIMIT, &contents, &error);
    const char *text = keep(&contents);
    if (!read)
        FAIL("%s", error.message);
    return text;
}

void write_file(const char *path, const char *text) {
    wc_error error;
    if (!wc_file_write(path, text, strlen(text), &error))
        FAIL("%s", error.message);
}

size_t count_occurrences(const char *text, const char *part) {
    size_t count = 0;
    for (const char *found = strstr(text, part); found; found = strstr(found + strlen(part), part))
        count++;
    return count;
}

void require_program(const char *name) {
    for (const char *folders = getenv("PATH"); folders && *folders;) {
        const size_t length = strcspn(folders, ":");
        if (access(wc_sprintf("%.*s/%s", (int)length, folders, name), X_OK) == 0)
            return;
        folders += length + (folders[length] == ':');
    }
    SKIP("%s is not installed", name);
}

const char *require_llvm_tool(const char *name) {
    wc_error error;
    char *path;
    REQUIRE_OK(path = wc_find_llvm_tool(name, &error), error);
    wc_defer(free, path);
    return path;
}

#include "workspace.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/file.h"
#include "support/memory.h"
#include "support/process.h"

enum { COMMAND_SECONDS = 550, FILE_LIMIT = 1 << 20 };

static void remove_workspace(void *path) {
    CHECK_EQ(chdir("/"), 0);
    SUCCEEDS("rm", "-rf", path);
}

const char *enter_workspace(void) {
    static const char *const inherited[] = {
        "WAVECHECK_DEVICE", "WAVECHECK_JOURNAL", "WAVECHECK_REQUIRE_KERNEL", "WAVECHECK_SEED",
        "WAVECHECK_TIER",   "WAVECHECK_RERUNS",  "CTEST_PARALLEL_LEVEL",     "CTEST_PROGRESS_OUTPUT",
    };
    for (size_t i = 0; i < WC_COUNT(inherited); i++)
        unsetenv(inherited[i]);

    const char *temporary = getenv("TMPDIR");
    char *path = wc_sprintf("%s/wavecheck adoption XXXXXX", temporary ? temporary : "/tmp");
    REQUIRE(mkdtemp(path) != NULL);
    wc_defer(remove_workspace, path);
    REQUIRE_EQ(chdir(path), 0);
    /* CMake sees only the GPUs that a case describes there. */
    setenv("WAVECHECK_KFD_NODES", wc_sprintf("%s/nodes", path), 1);
    return path;
}

const char *run_expecting(bool success, const char *const argv[]) {
    const char *command = "";
    for (size_t i = 0; argv[i]; i++)
        command = wc_sprintf("%s %s", command, argv[i]);
    wc_process_result result;
    wc_error error;
    const bool ran = wc_process_run(argv, COMMAND_SECONDS, &result, &error);
    const int exit_code = result.exit_code;
    const char *printed = wc_sprintf("%s%s", wc_text_string(&result.output), wc_text_string(&result.errors));
    wc_process_result_free(&result);

    INFO("$%s\n%s", command, printed);
    REQUIRE_OK(ran, error);
    if (success)
        REQUIRE_EQ(exit_code, 0);
    else
        REQUIRE_GT(exit_code, 0);
    return printed;
}

void write_file(const char *path, const char *text) {
    wc_error error;
    REQUIRE_OK(wc_file_write(path, text, strlen(text), &error), error);
}

void edit_file(const char *path, const char *old_text, const char *new_text) {
    wc_text contents = {0};
    wc_error error;
    REQUIRE_OK(wc_file_read(path, FILE_LIMIT, &contents, &error), error);
    const char *text = wc_sprintf("%s", wc_text_string(&contents));
    wc_text_free(&contents);

    REQUIRE_CONTAINS(text, old_text);
    const char *found = strstr(text, old_text);
    write_file(path, wc_sprintf("%.*s%s%s", (int)(found - text), text, new_text, found + strlen(old_text)));
}

bool exists(const char *path) {
    return access(path, F_OK) == 0;
}

void use_prefix(const char *prefix) {
    char *absolute = realpath(prefix, NULL);
    REQUIRE(absolute != NULL);
    setenv("CMAKE_PREFIX_PATH", absolute, 1);
    setenv("PKG_CONFIG_PATH", wc_sprintf("%s/lib/pkgconfig", absolute), 1);
    free(absolute);
}

void install_and_move(void) {
    SUCCEEDS("cmake", "--install", WC_BINARY_DIR, "--prefix", "first home");
    SUCCEEDS("mv", "first home", "prefix");
    use_prefix("prefix");
}

void copy_project(const char *folder) {
    SUCCEEDS("cp", "-r", wc_sprintf("%s/%s", WC_SOURCE_DIR, folder), "source");
}

const char *tests_labelled(const char *label) {
    json_t *listing = json_loads(SUCCEEDS("ctest", "--test-dir", "build", "--show-only=json-v1", "-L", label),
                                 JSON_DISABLE_EOF_CHECK, NULL);
    REQUIRE(listing != NULL);
    const char *names = "";
    size_t index;
    json_t *test;
    json_array_foreach(json_object_get(listing, "tests"), index, test)
        names = wc_sprintf("%s%s ", names, json_string_value(json_object_get(test, "name")));
    json_decref(listing);
    return names;
}

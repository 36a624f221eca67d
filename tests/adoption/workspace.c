#include "workspace.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

const char *enter_workspace(void) {
    const char *path = enter_scratch_folder();
    setenv("WAVECHECK_KFD_NODES", wc_sprintf("%s/nodes", path), 1);
    return path;
}

const char *run_to_outcome(bool success, const char *const argv[]) {
    const program_result result = success ? run_program_expecting(0, argv) : run_program(argv);
    const char *printed = wc_sprintf("%s%s", result.output, result.errors);
    INFO("%s should have failed:\n%s", argv[0], printed);
    REQUIRE(success || result.status != 0);
    return printed;
}

void edit_file(const char *path, const char *old_text, const char *new_text) {
    const char *text = read_file(path);
    REQUIRE_CONTAINS(text, old_text);
    const char *found = strstr(text, old_text);
    write_file(path, wc_sprintf("%.*s%s%s", (int)(found - text), text, new_text, found + strlen(old_text)));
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

void enter_project(void) {
    enter_workspace();
    install_and_move();
    copy_project("tests/adoption/project");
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

/* When a tool is started, and when its earlier output stands in for it. */
#include <signal.h>
#include <string.h>

#include "common/scratch.h"
#include "support/llvm.h"

/* The tool notes each start in "starts". */
static void write_tool(const char *commands) {
    write_file("tool", wc_sprintf("#!/bin/sh\necho >>starts\n%s\n", commands));
    RUN_EXPECTING(0, "chmod", "+x", "tool");
}

static void enter_with_tool(const char *commands) {
    set_variable("WAVECHECK_LLVM_BIN", enter_scratch_folder());
    set_variable("WAVECHECK_CACHE", "cache");
    write_file("starts", "");
    write_tool(commands);
}

static size_t starts(void) {
    return strlen(read_file("starts"));
}

/* What the tool printed, or the error. */
static const char *ask(const char *argument, const char *input) {
    const char *const argv[] = {"tool", argument, wc_llvm_input, NULL};
    wc_text output = {0};
    wc_error error;
    const bool done = wc_llvm_run(argv, input, strlen(input), &output, &error);
    const char *answer = wc_sprintf("%s", done ? wc_text_string(&output) : error.message);
    wc_text_free(&output);
    return answer;
}

TEST_CASE("tools.start_once_for_each_question") {
    enter_with_tool("printf %s \"$1\"; cat \"$2\"");
    for (int round = 0; round < 2; round++) {
        CHECK_STR_EQ(ask("a", "x"), "ax");
        CHECK_STR_EQ(ask("b", "x"), "bx");
        CHECK_STR_EQ(ask("a", "y"), "ay");
        CHECK_EQ(starts(), 3);
    }
    set_variable("WAVECHECK_CACHE", "off");
    CHECK_STR_EQ(ask("a", "x"), "ax");
    CHECK_EQ(starts(), 4);
}

TEST_CASE("tools.changed_in_place_with_the_same_size_and_date") {
    enter_with_tool("printf old");
    RUN_EXPECTING(0, "cp", "-p", "tool", "earlier");
    CHECK_STR_EQ(ask("", ""), "old");
    write_tool("printf new");
    RUN_EXPECTING(0, "touch", "-r", "earlier", "tool");
    CHECK_STR_EQ(ask("", ""), "new");
}

static void build_library(const char *path, const char *word) {
    write_file("library.c", wc_sprintf("const char *word(void) { return \"%s\"; }\n", word));
    RUN_EXPECTING(0, "cc", "-shared", "-fPIC", "library.c", "-o", path);
}

TEST_CASE("tools.whose_library_changed") {
    enter_with_tool("");
    build_library("libword.so", "old");
    write_file("tool.c",
               "int puts(const char *); const char *word(void); int main(void) { puts(word()); }\n");
    RUN_EXPECTING(0, "cc", "tool.c", "-L.", "-lword", "-Wl,--enable-new-dtags,-rpath,$ORIGIN", "-o", "tool");
    CHECK_STR_EQ(ask("", ""), "old\n");
    build_library("libword.so", "new");
    CHECK_STR_EQ(ask("", ""), "new\n");

    RUN_EXPECTING(0, "mkdir", "other");
    build_library("other/libword.so", "other");
    set_variable("LD_LIBRARY_PATH", "other");
    CHECK_STR_EQ(ask("", ""), "other\n");
}

TEST_CASE("tools.that_did_not_finish_are_asked_again") {
    enter_with_tool("printf part; [ -e mended ] || eval \"$1\"; printf ' and rest'");
    CHECK_CONTAINS(ask("echo why >&2; exit 1", ""), "tool failed: why");
    CHECK_CONTAINS(ask("kill -KILL $$", ""), "tool crashed");
    signal(SIGCHLD, SIG_IGN);
    ask("kill -KILL $$", "");
    signal(SIGCHLD, SIG_DFL);

    write_file("mended", "");
    CHECK_STR_EQ(ask("echo why >&2; exit 1", ""), "part and rest");
    CHECK_STR_EQ(ask("kill -KILL $$", ""), "part and rest");
}

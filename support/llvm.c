#include "support/llvm.h"

#include <stdlib.h>
#include <string.h>

#include "support/cache.h"
#include "support/file.h"
#include "support/memory.h"
#include "support/process.h"

enum { TIMEOUT_SECONDS = 120 };

const char wc_llvm_input[] = "INPUT";

typedef struct request {
    const char *const *argv;
    const void *input;
    size_t length;
} request;

static bool succeeded(const char *tool, const wc_process_result *result, wc_error *error) {
    if (result->signal)
        return wc_error_set(error, "%s crashed on this code (%s)", tool, strsignal(result->signal));
    const char *complaint = wc_text_string(&result->errors);
    complaint += strspn(complaint, "\n");
    size_t length = strlen(complaint);
    while (length && complaint[length - 1] == '\n')
        length--;
    return result->exit_code == 0 || wc_error_set(error, "%s failed: %.*s", tool, (int)length, complaint);
}

static bool start_tool(const char *tool, const request *asked, wc_process_result *result, wc_error *error) {
    wc_memory_file file;
    if (!wc_memory_file_open(&file, asked->input, asked->length, error))
        return false;
    WC_LIST(const char *) argv = {0};
    WC_PUSH(&argv, tool);
    for (const char *const *word = asked->argv + 1; *word; word++)
        WC_PUSH(&argv, *word == wc_llvm_input ? file.path : *word);
    WC_PUSH(&argv, NULL);
    const bool ran = wc_process_run(argv.items, TIMEOUT_SECONDS, result, error);
    free((void *)argv.items);
    wc_memory_file_close(&file);
    return ran && succeeded(tool, result, error);
}

static wc_cache_key key_of(const char *tool, const request *asked) {
    wc_cache_key key = wc_cache_key_for("output of a tool 1");
    wc_cache_key_add_tool(&key, tool);
    for (const char *const *word = asked->argv; *word; word++)
        wc_cache_key_add_text(&key, *word);
    wc_cache_key_add(&key, asked->input, asked->length);
    return key;
}

static bool run(const request *asked, bool cached, wc_text *output, wc_error *error) {
    const char *name = asked->argv[0];
    char *tool = strchr(name, '/') ? wc_strdup(name) : wc_find_llvm_tool(name, error);
    if (!tool)
        return false;
    const wc_cache_key key = cached ? key_of(tool, asked) : (wc_cache_key){0};
    bool done = cached && wc_cache_get(&key, output);
    if (!done) {
        wc_process_result result = {0};
        done = start_tool(tool, asked, &result, error);
        if (done)
            wc_text_append(output, wc_text_string(&result.output), result.output.length);
        /* Without its status, a tool that was killed half way looks like one that finished. */
        if (done && cached && !result.status_lost)
            wc_cache_put(&key, result.output.data, result.output.length);
        wc_process_result_free(&result);
    }
    free(tool);
    return done;
}

bool wc_llvm_run(const char *const argv[], const void *input, size_t length, wc_text *output,
                 wc_error *error) {
    return run(&(request){argv, input, length}, wc_cache_is_on(), output, error);
}

bool wc_llvm_run_uncached(const char *const argv[], const void *input, size_t length, wc_text *output,
                          wc_error *error) {
    return run(&(request){argv, input, length}, false, output, error);
}

/* Keys, and what makes a tool the same tool. */
#include <pthread.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "support/cache.h"
#include "support/memory.h"
#include "support/process.h"

enum { LOADER_TIMEOUT_SECONDS = 30 };

static void start_libsodium(void) {
    if (sodium_init() < 0)
        wc_panic("cannot initialise libsodium");
}

void wc_cache_key_add(wc_cache_key *key, const void *bytes, size_t length) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libsodium);
    const wc_cache_key earlier = *key;
    crypto_generichash(key->digest, sizeof key->digest, bytes, length, earlier.digest, sizeof earlier.digest);
}

void wc_cache_key_add_text(wc_cache_key *key, const char *text) {
    wc_cache_key_add(key, text, strlen(text));
}

wc_cache_key wc_cache_key_for(const char *kind) {
    wc_cache_key key = {0};
    wc_cache_key_add_text(&key, kind);
    return key;
}

/* libLLVM is too large to hash in each process. The time of the last change stands for its contents: unlike
 * the time of modification, no copy or package manager can set it back. */
static void add_file(wc_cache_key *key, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        status = (struct stat){0};
    const int64_t facts[] = {(int64_t)status.st_ino, status.st_size,        status.st_mtim.tv_sec,
                             status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    wc_cache_key_add(key, facts, sizeof facts);
}

/* The loader's list, which has a line "\tlibLLVM.so.22 => /lib/libLLVM.so.22 (0x7f2a10000000)" for each. It
 * is cached under all that steers the loader, since making it takes a process. */
static void list_libraries(const char *tool, wc_text *list) {
    static const char *const variables[] = {"LD_LIBRARY_PATH", "LD_PRELOAD"};
    char *environment[WC_COUNT(variables) + 2] = {[WC_COUNT(variables)] = "LD_TRACE_LOADED_OBJECTS=1"};
    wc_cache_key key = wc_cache_key_for("libraries of a tool 1");
    add_file(&key, tool);
    add_file(&key, "/etc/ld.so.cache");
    for (size_t i = 0; i < WC_COUNT(variables); i++) {
        const char *value = getenv(variables[i]);
        environment[i] = wc_format("%s=%s", variables[i], value ? value : "");
        wc_cache_key_add_text(&key, environment[i]);
    }

    if (!wc_cache_get(&key, list)) {
        /* A static program has no loader to stop it, and prints its version instead. */
        const char *const argv[] = {tool, "--version", NULL};
        wc_process_result result;
        if (wc_process_run_in(argv, environment, LOADER_TIMEOUT_SECONDS, &result, NULL) &&
            result.exit_code == 0)
            wc_cache_put(&key, result.output.data, result.output.length);
        wc_text_append(list, wc_text_string(&result.output), result.output.length);
        wc_process_result_free(&result);
    }
    for (size_t i = 0; i < WC_COUNT(variables); i++)
        free(environment[i]);
}

/* Most of an LLVM tool is in its libraries, which a rebuild can change while the program stays as it was. */
void wc_cache_key_add_tool(wc_cache_key *key, const char *path) {
    const char *slash = strrchr(path, '/');
    wc_cache_key_add_text(key, slash ? slash + 1 : path); /* one file may be several tools, by its name */
    add_file(key, path);

    wc_text list = {0};
    list_libraries(path, &list);
    char *rest = list.data;
    for (char *line; (line = strsep(&rest, "\n"));) {
        const char *arrow = strstr(line, " => ");
        char *address = strstr(line, " (0x");
        if (arrow && address && address > arrow) {
            *address = '\0';
            add_file(key, arrow + strlen(" => "));
        }
    }
    wc_text_free(&list);
}

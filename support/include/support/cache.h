/* Results that are slow to make, kept on disk between runs. docs/cache.md describes the folder.
 *
 *     wc_cache_key key = wc_cache_key_for("object 1");
 *     wc_cache_key_add(&key, source, length);
 *     if (!wc_cache_get(&key, &object) && compile(source, &object))
 *         wc_cache_put(&key, object.data, object.length);
 *
 * A key must cover everything that the value depends on. Nothing here fails: what goes wrong is a miss. Any
 * number of threads and processes may use the cache at once. support/llvm.h caches what LLVM's tools print.
 */
#ifndef SUPPORT_CACHE_H
#define SUPPORT_CACHE_H

#include "support/text.h"

/* Entries are spread over the shards by their keys, and each shard evicts its least recently used. */
enum { WC_CACHE_SHARDS = 32, WC_CACHE_SHARD_BYTES = 16 << 20 };

/* A BLAKE2b digest of the parts, in which their order and their boundaries count. */
typedef struct wc_cache_key {
    uint8_t digest[32];
} wc_cache_key;

/* `kind` names the sort of value. Change it whenever the value's format, or our code that makes it, does. */
wc_cache_key wc_cache_key_for(const char *kind);
void wc_cache_key_add(wc_cache_key *key, const void *bytes, size_t length);
void wc_cache_key_add_text(wc_cache_key *key, const char *text);
/* Adds which program is at `path`: its file, and those of the shared libraries that it loads. */
void wc_cache_key_add_tool(wc_cache_key *key, const char *path);

/* On a hit, appends the value to `value`. */
bool wc_cache_get(const wc_cache_key *key, wc_text *value);
void wc_cache_put(const wc_cache_key *key, const void *bytes, size_t length);
/* The same in two steps, for a thread that must not read the environment. The caller frees the folder, which
 * is null if there is to be no cache. */
char *wc_cache_folder(void);
bool wc_cache_get_in(const char *folder, const wc_cache_key *key, wc_text *value);
void wc_cache_put_in(const char *folder, const wc_cache_key *key, const void *bytes, size_t length);
/* False if the user has turned the cache off, so that a key need not be made. */
bool wc_cache_is_on(void);
/* Makes a relative WAVECHECK_CACHE absolute, so that it names one folder whatever this process and its
 * children make their working directory. It runs when this code is loaded. */
void wc_cache_pin_folder(void);

#endif

/* The store. An entry is the file SHARD/KEY: a seal, which is the key with the value added, then the value.
 * The seal shows up any entry that is damaged, half written or misplaced, so nothing is locked or synced. */
#include "support/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/file.h"
#include "support/memory.h"

enum { NAME_LENGTH = 2 * sizeof(wc_cache_key), BLOCK_BYTES = 4096 };

typedef struct entry_name {
    char text[NAME_LENGTH + 1];
} entry_name;

static entry_name name_of(const wc_cache_key *key) {
    entry_name name;
    sodium_bin2hex(name.text, sizeof name.text, key->digest, sizeof key->digest);
    return name;
}

char *wc_cache_folder(void) {
    const char *chosen = getenv("WAVECHECK_CACHE"), *xdg = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (chosen && *chosen)
        return strcasecmp(chosen, "off") == 0 ? NULL : wc_strdup(chosen);
    if (xdg && xdg[0] == '/')
        return wc_format("%s/wavecheck", xdg);
    return home && home[0] == '/' ? wc_format("%s/.cache/wavecheck", home) : NULL;
}

__attribute__((constructor)) void wc_cache_pin_folder(void) {
    char *folder = wc_cache_folder(), *here = folder && folder[0] != '/' ? getcwd(NULL, 0) : NULL;
    if (here) {
        char *absolute = wc_format("%s/%s", here, folder);
        setenv("WAVECHECK_CACHE", absolute, true);
        free(absolute);
    }
    free(here);
    free(folder);
}

bool wc_cache_is_on(void) {
    char *folder = wc_cache_folder();
    const bool on = folder != NULL;
    free(folder);
    return on;
}

/* Whoever can write an entry chooses the code that runs, so a shard is used only if it is closed to others.
 * The test is made on the open descriptor, which no later change of the path can redirect. */
static int open_shard(const char *folder, const wc_cache_key *key, bool create) {
    if (!folder)
        return -1;
    char *path = wc_format("%s/shard-%02u", folder, key->digest[0] % (unsigned)WC_CACHE_SHARDS);
    if (create)
        wc_make_private_directories(path, NULL);
    const int shard = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    free(path);

    struct stat status;
    if (shard < 0 ||
        (fstat(shard, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH))))
        return shard;
    close(shard);
    return -1;
}

static wc_cache_key seal_of(const wc_cache_key *key, const void *bytes, size_t length) {
    wc_cache_key seal = *key;
    wc_cache_key_add(&seal, bytes, length);
    return seal;
}

static bool read_entry(int entry, const wc_cache_key *key, wc_text *value) {
    wc_text file = {0};
    bool sound = wc_read_to_end(entry, "an entry", WC_CACHE_SHARD_BYTES, &file, NULL) &&
                 file.length >= sizeof(wc_cache_key);
    if (sound) {
        const char *bytes = file.data + sizeof(wc_cache_key);
        const size_t length = file.length - sizeof(wc_cache_key);
        const wc_cache_key seal = seal_of(key, bytes, length);
        sound = memcmp(&seal, file.data, sizeof seal) == 0;
        if (sound)
            wc_text_append(value, bytes, length);
    }
    wc_text_free(&file);
    return sound;
}

bool wc_cache_get_in(const char *folder, const wc_cache_key *key, wc_text *value) {
    const int shard = open_shard(folder, key, false);
    if (shard < 0)
        return false;
    const int entry = openat(shard, name_of(key).text, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    close(shard);
    if (entry < 0)
        return false;
    const bool hit = read_entry(entry, key, value);
    if (hit)
        futimens(entry, NULL); /* eviction goes by this time */
    close(entry);
    return hit;
}

typedef struct resident {
    entry_name name;
    struct timespec used;
    size_t bytes;
} resident;

static size_t bytes_on_disk(size_t length) {
    return wc_round_up(length, BLOCK_BYTES);
}

static int least_recent_first(const void *first, const void *second) {
    const struct timespec a = ((const resident *)first)->used, b = ((const resident *)second)->used;
    return a.tv_sec != b.tv_sec ? (a.tv_sec > b.tv_sec) - (a.tv_sec < b.tv_sec)
                                : (a.tv_nsec > b.tv_nsec) - (a.tv_nsec < b.tv_nsec);
}

/* Any other file is not ours to remove. */
static int is_named_as_entry(const struct dirent *file) {
    return strspn(file->d_name, "0123456789abcdef") == NAME_LENGTH && !file->d_name[NAME_LENGTH];
}

/* Evicts until `wanted` more bytes fit. */
static void make_room(int shard, size_t wanted) {
    struct dirent **files = NULL;
    const int count = scandirat(shard, ".", &files, is_named_as_entry, NULL);
    WC_LIST(resident) residents = {0};
    size_t total = wanted;
    for (int i = 0; i < count; i++) {
        struct stat status;
        if (fstatat(shard, files[i]->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
            resident found = {.used = status.st_mtim, .bytes = bytes_on_disk((size_t)status.st_size)};
            memcpy(found.name.text, files[i]->d_name, NAME_LENGTH);
            total += found.bytes;
            WC_PUSH(&residents, found);
        }
        free(files[i]);
    }
    free((void *)files);
    if (total > WC_CACHE_SHARD_BYTES && residents.items)
        qsort(residents.items, residents.count, sizeof *residents.items, least_recent_first);
    for (size_t i = 0; i < residents.count && total > WC_CACHE_SHARD_BYTES; i++) {
        unlinkat(shard, residents.items[i].name.text, 0);
        total -= residents.items[i].bytes;
    }
    free(residents.items);
}

/* Each writer has a file of its own, so two that race leave one whole entry. */
static void write_entry(int shard, const wc_cache_key *key, const void *bytes, size_t length) {
    const entry_name name = name_of(key);
    const wc_cache_key seal = seal_of(key, bytes, length);
    unlinkat(shard, name.text, 0);
    make_room(shard, bytes_on_disk(sizeof seal + length));
    const int entry = openat(shard, name.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (entry < 0)
        return;
    if (!wc_write_all(entry, &seal, sizeof seal) || !wc_write_all(entry, bytes, length))
        unlinkat(shard, name.text, 0);
    close(entry);
}

void wc_cache_put_in(const char *folder, const wc_cache_key *key, const void *bytes, size_t length) {
    const int shard = length <= WC_CACHE_SHARD_BYTES - sizeof *key ? open_shard(folder, key, true) : -1;
    if (shard < 0)
        return;
    write_entry(shard, key, bytes, length);
    close(shard);
}

bool wc_cache_get(const wc_cache_key *key, wc_text *value) {
    char *folder = wc_cache_folder();
    const bool hit = wc_cache_get_in(folder, key, value);
    free(folder);
    return hit;
}

void wc_cache_put(const wc_cache_key *key, const void *bytes, size_t length) {
    char *folder = wc_cache_folder();
    wc_cache_put_in(folder, key, bytes, length);
    free(folder);
}

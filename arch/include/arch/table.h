/* The process's capability table: the built-in rows of arch/targets.json, then those of users' files.
 * Reading is thread-safe. Load files before other threads start. */
#ifndef ARCH_TABLE_H
#define ARCH_TABLE_H

#include <stddef.h>
#include <wavecheck/arch.h>

/* After these, wc_arch_find knows the file's rows. A file that is refused adds nothing. */
bool wc_arch_table_load(const char *path, wc_error *error);
bool wc_arch_table_parse(const char *name, const void *bytes, size_t length, wc_error *error);
/* Forgets users' files, and frees their rows. */
void wc_arch_table_reset(void);

size_t wc_arch_count(void);
const wc_arch *wc_arch_at(size_t index);
/* "" if the row has none. */
const char *wc_arch_description(const wc_arch *arch);
/* Null past the last. */
const char *wc_arch_alias(const wc_arch *arch, size_t index);

typedef struct wc_capability {
    const char *name, *meaning;
    bool is_number; /* otherwise a flag */
    int64_t least, most;
} wc_capability;

size_t wc_capability_count(void);
const wc_capability *wc_capability_at(size_t index);
/* For names that come from users: an unknown one is an error that offers the nearest. */
const wc_capability *wc_capability_find(const char *name, wc_error *error);

/* Applies "NAME" or "NAME=N", as --cap spells it. */
bool wc_arch_add_setting(wc_arch *arch, const char *setting, wc_error *error);

/* A row as one line of text, to hand to the emulator's copy of this library. Capabilities that the reader's
 * table does not declare, which are the user's own, are dropped. The caller frees both results. */
char *wc_arch_to_text(const wc_arch *arch);
wc_arch *wc_arch_from_text(const char *text, wc_error *error);

#endif

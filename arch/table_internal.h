/* What row.c, table.c and table_file.c share. */
#ifndef ARCH_TABLE_INTERNAL_H
#define ARCH_TABLE_INTERNAL_H

#include "arch/table.h"
#include "support/json.h"
#include "support/memory.h"

/* The limits are for users' entries alone, so that a built-in table that grows refuses no file of theirs. */
enum { CAPABILITY_LIMIT = 512, ROW_LIMIT = 1024, ALIAS_LIMIT = 32, NAME_LIMIT = 64 };
enum { BUILT_IN_ROOM = 256, CAPABILITY_ROOM = CAPABILITY_LIMIT + BUILT_IN_ROOM };

struct wc_arch {
    char *name, *processor, *description;
    WC_LIST(char *) aliases;
    const wc_arch *built_in;       /* the built-in row that this one is, or is derived or copied from */
    bool present[CAPABILITY_ROOM]; /* both by position in the table */
    int64_t values[CAPABILITY_ROOM];
};

/* Rows and texts are only ever appended, so a copy of this is all it takes to go back to an earlier table. */
typedef struct wc_table_contents {
    wc_capability capabilities[CAPABILITY_ROOM];
    bool declared_by_user[CAPABILITY_ROOM];
    uint16_t slots[2 * CAPABILITY_ROOM]; /* a hash index of the names: position + 1, or 0 */
    size_t capability_count, row_count, text_count;
} wc_table_contents;

typedef struct wc_arch_table {
    wc_table_contents now, built_in; /* the second is empty until the built-in file has been read */
    wc_arch *rows[BUILT_IN_ROOM + ROW_LIMIT];
    WC_LIST(const wc_arch *) listed; /* the rows whose names a user has not taken */
    WC_LIST(char *) texts;           /* what capabilities and processors point to */
    WC_LIST(wc_processor) processors;
} wc_arch_table;

const wc_arch_table *wc_table(void);

/* The position, or -1. */
int wc_table_find_capability(const wc_arch_table *table, const char *name, wc_error *error);
const wc_arch *wc_table_find_row(const wc_arch_table *table, const char *name, wc_error *error);
/* Among the rows that the file being read may not take a name from: users', or all while ours is read. */
const wc_arch *wc_table_find_peer(const wc_arch_table *table, const char *name);
/* A copy that lives as long as the file's entries do. */
const char *wc_table_keep(wc_arch_table *table, const char *text);
/* Adds the capability, or replaces the one of that name. Copies the strings. */
void wc_table_declare(wc_arch_table *table, wc_capability capability);
/* May leave part of the file in the table when it fails. */
bool wc_table_add_file(wc_arch_table *table, const wc_json *file);

static inline bool wc_table_is_reading_built_in(const wc_arch_table *table) {
    return table->built_in.row_count == 0;
}

bool wc_row_set(const wc_arch_table *table, wc_arch *row, int position, int64_t value, wc_error *error);

#endif

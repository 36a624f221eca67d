/* What row.c, table.c and table_file.c share. */
#ifndef ARCH_TABLE_INTERNAL_H
#define ARCH_TABLE_INTERNAL_H

#include "arch/table.h"
#include "support/json.h"
#include "support/memory.h"

enum { CAPABILITY_LIMIT = 512, ROW_LIMIT = 1024, ALIAS_LIMIT = 32, NAME_LIMIT = 64 };

struct wc_arch {
    char *name, *processor, *description;
    WC_LIST(char *) aliases;
    bool present[CAPABILITY_LIMIT]; /* both by position in the table */
    int64_t values[CAPABILITY_LIMIT];
};

typedef struct wc_arch_table {
    wc_capability capabilities[CAPABILITY_LIMIT];
    size_t capability_count;
    uint16_t slots[2 * CAPABILITY_LIMIT]; /* a hash index of the names: position + 1, or 0 */
    wc_arch *rows[ROW_LIMIT];
    size_t row_count;
} wc_arch_table;

const wc_arch_table *wc_table(void);

/* The position, or -1. */
int wc_table_find_capability(const wc_arch_table *table, const char *name, wc_error *error);
const wc_arch *wc_table_find_row(const wc_arch_table *table, const char *name, wc_error *error);
/* Copies the strings. */
void wc_table_declare(wc_arch_table *table, wc_capability capability);
/* May leave part of the file in the table when it fails. */
bool wc_table_add_file(wc_arch_table *table, const wc_json *file);

bool wc_row_set(const wc_arch_table *table, wc_arch *row, int position, int64_t value, wc_error *error);

#endif

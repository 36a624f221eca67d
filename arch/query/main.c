/* wavecheck-table: the capability tables as CMake needs them, so that a build reads them as its suites will.
 *
 *     wavecheck-table TABLE         prints a script for ctest-labels/table.cmake
 *     wavecheck-table TABLE NAME    prints the name of the row that NAME spells
 *
 * TABLE is a user's file, or empty. No name in a table holds a character that CMake would interpret. */
#include <inttypes.h>
#include <stdio.h>

#include "arch/table.h"

static void print_row(const wc_arch *row) {
    printf("_wavecheck_define_row(%s %s", wc_arch_name(row), wc_arch_processor(row));
    for (size_t i = 0; i < wc_capability_count(); i++) {
        const wc_capability *capability = wc_capability_at(i);
        if (wc_arch_has(row, capability->name))
            printf(" %s=%" PRId64, capability->name,
                   capability->is_number ? wc_arch_value(row, capability->name) : 1);
    }
    puts(")");
}

static void print_table(void) {
    printf("_wavecheck_define_capabilities(");
    for (size_t i = 0; i < wc_capability_count(); i++)
        printf(" %s", wc_capability_at(i)->name);
    puts(")");
    for (size_t i = 0; i < wc_arch_count(); i++)
        print_row(wc_arch_at(i));
}

static bool print_name(const char *name, wc_error *error) {
    const wc_arch *row = wc_arch_find(name, error);
    if (row)
        fputs(wc_arch_name(row), stdout);
    return row != NULL;
}

int main(int argc, char **argv) {
    wc_error error = {"usage: wavecheck-table TABLE [NAME]"};
    bool done = (argc == 2 || argc == 3) && (!*argv[1] || wc_arch_table_load(argv[1], &error));
    if (done && argc == 2)
        print_table();
    else if (done)
        done = print_name(argv[2], &error);
    if (!done)
        fputs(error.message, stderr);
    return !done;
}

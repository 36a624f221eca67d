/* `wavecheck archs`: prints the capability tables. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arch/table.h"
#include "command.h"
#include "support/json.h"

typedef WC_LIST(const wc_arch *) row_list;

static bool as_json, names_only;
static wc_flag_values named_rows, tables;

static const wc_flag flags[] = {
    {"arch", "TARGET", "the same as naming TARGET", .values = &named_rows},
    {"arch-table", "FILE", "add the rows of FILE (default $WAVECHECK_ARCH_TABLE)", .values = &tables},
    {"names", NULL, "print only the rows' names, one a line", .on = &names_only},
    {"json", NULL, "print JSON, with each row's capabilities in full", .on = &as_json},
    {0},
};

typedef struct cell {
    char text[24];
} cell;

static cell cell_of(const wc_arch *row, const wc_capability *capability) {
    if (!wc_arch_has(row, capability->name))
        return (cell){"-"};
    cell result = {"yes"};
    if (capability->is_number)
        snprintf(result.text, sizeof result.text, "%" PRId64, wc_arch_value(row, capability->name));
    return result;
}

static int column_width(const wc_arch *row) {
    size_t width = strlen(wc_arch_name(row));
    for (size_t i = 0; i < wc_capability_count(); i++)
        width = WC_MAX(width, strlen(cell_of(row, wc_capability_at(i)).text));
    return (int)width;
}

static void print_heading(const wc_arch *row) {
    printf("%-9s %s", wc_arch_name(row), wc_arch_description(row));
    if (strcmp(wc_arch_name(row), wc_arch_processor(row)) != 0)
        printf(" (runs as %s)", wc_arch_processor(row));
    for (size_t i = 0; wc_arch_alias(row, i); i++)
        printf("%s%s", i ? ", " : ": ", wc_arch_alias(row, i));
    putchar('\n');
}

/* One or two rows leave room for the meanings. */
static void print_table(const row_list *rows) {
    int name_width = 0;
    for (size_t i = 0; i < wc_capability_count(); i++)
        name_width = WC_MAX(name_width, (int)strlen(wc_capability_at(i)->name));
    int *widths = wc_calloc(rows->count, sizeof *widths);
    for (size_t r = 0; r < rows->count; r++) {
        widths[r] = column_width(rows->items[r]);
        print_heading(rows->items[r]);
    }
    printf("\n%-*s", name_width, "capability");
    for (size_t r = 0; r < rows->count; r++)
        printf(" %*s", widths[r], wc_arch_name(rows->items[r]));
    putchar('\n');
    for (size_t i = 0; i < wc_capability_count(); i++) {
        const wc_capability *capability = wc_capability_at(i);
        printf("%-*s", name_width, capability->name);
        for (size_t r = 0; r < rows->count; r++)
            printf(" %*s", widths[r], cell_of(rows->items[r], capability).text);
        if (rows->count <= 2)
            printf("  %s", capability->meaning);
        putchar('\n');
    }
    free(widths);
}

static json_t *row_as_json(const wc_arch *row) {
    json_t *aliases = json_array(), *values = json_object();
    for (size_t i = 0; wc_arch_alias(row, i); i++)
        json_array_append_new(aliases, json_string(wc_arch_alias(row, i)));
    for (size_t i = 0; i < wc_capability_count(); i++) {
        const wc_capability *capability = wc_capability_at(i);
        if (wc_arch_has(row, capability->name))
            json_object_set_new(values, capability->name,
                                capability->is_number ? json_integer(wc_arch_value(row, capability->name))
                                                      : json_true());
    }
    return json_pack("{ss so ss so}", "description", wc_arch_description(row), "aliases", aliases,
                     "processor", wc_arch_processor(row), "capabilities", values);
}

static void print_json(const row_list *rows) {
    json_t *declarations = json_object(), *targets = json_object();
    for (size_t i = 0; i < wc_capability_count(); i++) {
        const wc_capability *capability = wc_capability_at(i);
        json_t *range = capability->is_number
                            ? json_pack("[II]", (json_int_t)capability->least, (json_int_t)capability->most)
                            : NULL;
        json_object_set_new(declarations, capability->name,
                            json_pack("{ss so*}", "meaning", capability->meaning, "range", range));
    }
    for (size_t r = 0; r < rows->count; r++)
        json_object_set_new(targets, wc_arch_name(rows->items[r]), row_as_json(rows->items[r]));
    json_t *table = json_pack("{si so so}", "version", 1, "capabilities", declarations, "targets", targets);
    json_dumpf(table, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(table);
}

/* As a suite does, so that this prints the rows that a suite would see. */
static bool load_tables(wc_error *error) {
    const char *variable = getenv("WAVECHECK_ARCH_TABLE");
    char *paths = wc_strdup(variable && tables.count == 0 ? variable : ""), *rest;
    for (const char *path = strtok_r(paths, ":", &rest); path; path = strtok_r(NULL, ":", &rest))
        WC_PUSH(&tables, path);
    bool loaded = true;
    for (size_t i = 0; loaded && i < tables.count; i++)
        loaded = wc_arch_table_load(tables.items[i], error);
    free(paths);
    return loaded;
}

static bool choose_rows(row_list *rows, wc_error *error) {
    for (size_t i = 0; i < named_rows.count; i++) {
        const wc_arch *row = wc_arch_find(named_rows.items[i], error);
        if (!row)
            return false;
        WC_PUSH(rows, row);
    }
    for (size_t i = 0; named_rows.count == 0 && i < wc_arch_count(); i++)
        WC_PUSH(rows, wc_arch_at(i));
    return true;
}

static int run(int operand_count, char **operands) {
    for (int i = 0; i < operand_count; i++)
        WC_PUSH(&named_rows, operands[i]);
    wc_error error;
    row_list rows = {0};
    int status = 0;
    if (!load_tables(&error) || !choose_rows(&rows, &error))
        status = wc_command_fail("%s", error.message);
    else if (as_json)
        print_json(&rows);
    else if (!names_only)
        print_table(&rows);
    else
        for (size_t r = 0; r < rows.count; r++)
            puts(wc_arch_name(rows.items[r]));
    free((void *)rows.items);
    return status;
}

WC_COMMAND(.name = "archs", .operands = "[TARGET...]", .summary = "prints what each target can do",
           .details = "With one or two targets, each capability's meaning is printed too.", .flags = flags,
           .run = run)

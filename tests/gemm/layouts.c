/* The layout tables, against descriptions that were not derived from them. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <wavecheck/wavecheck.h>

#include "arch/matrix.h"
#include "arch/table.h"
#include "support/file.h"
#include "support/memory.h"
#include "support/text.h"

WC_SUITE_OPTION(layout_folder, "--matrix-layouts", "DIR", "tables from AMD's Matrix Instruction Calculator");
WC_SUITE_OPTION(sparse_folder, "--sparse-layouts", "DIR", "its tables for the sparse instructions");

enum { BLOCK, ROW, COLUMN, LANE, REGISTER, LOW_BIT, HIGH_BIT, FIELDS };

static void check_element(const wc_matrix_instruction *matrix, char name, const unsigned long *field) {
    const wc_matrix_operand *input = name == 'A' ? &matrix->a : &matrix->b;
    const wc_matrix_operand *operand = name == 'D' ? &matrix->d : input;
    wc_matrix_place place = wc_matrix_locate(operand, field[BLOCK], field[name == 'A' ? ROW : COLUMN],
                                             field[name == 'A' ? COLUMN : ROW]);
    REQUIRE_EQ(operand->copies > 1 ? field[LANE] % operand->across : field[LANE], place.lane);
    REQUIRE_EQ((32 * field[REGISTER]) + field[LOW_BIT], place.element * operand->pitch_bits);
    REQUIRE_EQ(field[HIGH_BIT] - field[LOW_BIT] + 1, wc_number_bits(operand->type));
}

static size_t stored_elements(const wc_matrix_operand *operand) {
    return (size_t)operand->blocks * operand->across * operand->along * operand->copies;
}

/* After a header, a line for each stored element: matrix,block,row,col,lane,register,bit_lo,bit_hi. */
static void check_dense_table(char *text, const wc_matrix_instruction *matrix) {
    size_t lines = 0;
    for (char *line = strchr(text, '\n'); line && line[1]; line = strchr(line + 1, '\n')) {
        unsigned long fields[FIELDS];
        char *rest = line + 2;
        for (size_t i = 0; i < FIELDS; i++) {
            REQUIRE_EQ(*rest, ',');
            fields[i] = strtoul(rest + 1, &rest, 10);
        }
        check_element(matrix, line[1], fields);
        lines++;
    }
    CHECK_EQ(lines, stored_elements(&matrix->a) + stored_elements(&matrix->b) + stored_elements(&matrix->d));
}

/* `column` is like v3 or v3.[15:8], and `cell` like A[2][12]. A cell of A or of its index K lists four dense
 * elements, and stands for the two that are stored, or for their index. */
static size_t check_sparse_cell(const wc_matrix_instruction *matrix, unsigned long lane, const char *column,
                                const char *cell) {
    char *rest = NULL;
    const unsigned long first = strtoul(cell + 2, &rest, 10), second = strtoul(rest + 2, NULL, 10);
    const unsigned long vgpr = strtoul(column + 1, &rest, 10);
    const unsigned long high = *rest == '.' ? strtoul(rest + 2, &rest, 10) : 31;
    const unsigned long low = *rest == ':' ? strtoul(rest + 1, NULL, 10) : 0;
    const wc_matrix_operand *operands[] = {
        ['A'] = &matrix->a, ['K'] = &matrix->index, ['B'] = &matrix->b, ['D'] = &matrix->d};
    REQUIRE(*cell && strchr("AKBD", *cell));
    const wc_matrix_operand *operand = operands[(unsigned char)*cell];
    const unsigned elements = *cell == 'A' ? 2 : 1;
    for (unsigned i = 0; i < elements; i++) {
        const wc_matrix_place place = strchr("AK", *cell)
                                          ? wc_matrix_locate(operand, 0, first, (second / 4 * elements) + i)
                                          : wc_matrix_locate(operand, 0, second, first);
        REQUIRE_EQ(lane, place.lane);
        REQUIRE_EQ((32 * vgpr) + low, (place.element - i) * operand->pitch_bits);
    }
    REQUIRE_EQ(high - low + 1, elements * operand->pitch_bits);
    return elements;
}

/* Tables of A, K, B and D, with a line for each lane under a header that names the registers. */
static void check_sparse_tables(char *text, const wc_matrix_instruction *matrix) {
    size_t elements = 0;
    const char *header = "";
    for (char *line; (line = strsep(&text, "\n"));) {
        if (!*line || wc_starts_with(line, "lane")) {
            header = line;
            continue;
        }
        const unsigned long lane = strtoul(strsep(&line, ","), NULL, 10);
        for (const char *column = header; (column = strchr(column, ','));) {
            REQUIRE(line != NULL);
            elements += check_sparse_cell(matrix, lane, ++column, strsep(&line, ","));
        }
    }
    CHECK_EQ(elements, stored_elements(&matrix->a) + stored_elements(&matrix->index) +
                           stored_elements(&matrix->b) + stored_elements(&matrix->d));
}

static void free_glob(void *found) {
    globfree(found);
}

/* Files are named FAMILY-MNEMONIC, with -w32 or -w64 before the dot where there is a choice. */
static void check_files(const char *pattern, const char *target,
                        void (*check)(char *text, const wc_matrix_instruction *matrix)) {
    glob_t *found = WC_NEW(glob_t, 1);
    wc_defer(free_glob, found);
    INFO("the files are %s", pattern);
    REQUIRE_EQ(glob(pattern, 0, NULL, found), 0);
    for (size_t i = 0; i < found->gl_pathc; i++) {
        const char *path = found->gl_pathv[i];
        INFO("%s", path);
        const char *name = strchr(strrchr(path, '/'), '-') + 1;
        const char *mnemonic = wc_sprintf("%.*s", (int)strcspn(name, "-."), name);
        wc_matrix_instruction matrix;
        REQUIRE(
            wc_matrix_find(wc_arch_find(target, NULL), strstr(name, "-w32") ? 32 : 64, mnemonic, &matrix));
        wc_error error;
        wc_text contents = {0};
        REQUIRE_OK(wc_file_read(path, 1 << 20, &contents, &error), error);
        char *text = wc_text_take(&contents);
        wc_defer(free, text);
        check(text, &matrix);
    }
}

typedef struct known_target {
    const char *name, *needs, *family;
} known_target;

static const known_target dense_targets[] = {
    {"gfx908", NULL, "cdna1"},  {"gfx90a", NULL, "cdna2"},  {"gfx942", NULL, "cdna3"},
    {"gfx1100", NULL, "rdna3"}, {"gfx1151", NULL, "rdna3"}, {"gfx1201", NULL, "rdna4"},
};

TEST_CASE_TABLE("layout.matches_the_calculator", "[layout]", dense_targets) {
    if (!layout_folder)
        SKIP("give --matrix-layouts DIR, or configure with -DWAVECHECK_MATRIX_LAYOUTS=DIR");
    check_files(wc_sprintf("%s/%s-*.csv", layout_folder, row->family), row->name, check_dense_table);
}

static const known_target sparse_targets[] = {{"gfx942", NULL, "cdna3"}, {"gfx1201", NULL, "rdna4"}};

TEST_CASE_TABLE("layout.sparse_matches_the_calculator", "[layout]", sparse_targets) {
    if (!sparse_folder)
        SKIP("give --sparse-layouts DIR, or configure with -DWAVECHECK_SPARSE_LAYOUTS=DIR");
    check_files(wc_sprintf("%s/%s-*.txt", sparse_folder, row->family), row->name, check_sparse_tables);
}

/* The calculator knows neither gfx950 nor gfx1250. For these, Composable Kernel and rocjitsu give arithmetic:
 * K is dealt to the groups of lanes in runs, and so are the rows of D. */
static void check_dealt_in_runs(const wc_matrix_operand *operand, unsigned wave_size, unsigned run) {
    unsigned groups = wave_size / operand->across;
    for (unsigned along = 0; along < operand->along; along++) {
        wc_matrix_place place = wc_matrix_locate(operand, 0, 3, along);
        REQUIRE_EQ(place.lane, 3 + (operand->across * (along / run % groups)));
        REQUIRE_EQ(place.element, (run * (along / (run * groups))) + (along % run));
    }
}

TEST_CASE("layout.gfx950", "[layout]") {
    wc_matrix_instruction matrix;
    for (size_t cursor = 0; wc_matrix_next(wc_arch_find("gfx950", NULL), 64, &cursor, &matrix);) {
        INFO("%s", matrix.mnemonic);
        if (matrix.blocks > 1)
            continue;
        check_dealt_in_runs(&matrix.a, 64, matrix.takes_formats ? 16 : matrix.k * matrix.size / 64);
        check_dealt_in_runs(&matrix.d, 64, matrix.d.type == WC_NUMBER_F64 ? 1 : 4);
    }
}

TEST_CASE("layout.gfx1250", "[layout]") {
    wc_matrix_instruction matrix;
    for (size_t cursor = 0; wc_matrix_next(wc_arch_find("gfx1250", NULL), 32, &cursor, &matrix);) {
        INFO("%s", matrix.mnemonic);
        check_dealt_in_runs(&matrix.a, 32,
                            matrix.a.type == WC_NUMBER_F32 ? 2 : 128 / wc_number_bits(matrix.a.type));
        check_dealt_in_runs(&matrix.d, 32, 8);
    }
}

static void check_places_differ(const wc_matrix_operand *operand, unsigned wave_size) {
    bool *taken = WC_NEW(bool, (size_t)wave_size * operand->elements);
    for (unsigned i = 0; i < operand->blocks * operand->across * operand->along; i++) {
        unsigned along = i % operand->along;
        wc_matrix_place place = wc_matrix_locate(operand, i / operand->along / operand->across,
                                                 i / operand->along % operand->across, along);
        REQUIRE(place.lane < wave_size && place.element < operand->elements);
        REQUIRE_FALSE(taken[(place.lane * operand->elements) + place.element]);
        taken[(place.lane * operand->elements) + place.element] = true;
        REQUIRE_EQ(wc_matrix_along(operand, place), along);
    }
}

TEST_CASE("layout.every_row_has_the_shape_in_its_name", "[layout]") {
    for (size_t i = 0; i < 2 * wc_arch_count(); i++) {
        wc_matrix_instruction matrix;
        for (size_t cursor = 0; wc_matrix_next(wc_arch_at(i / 2), i % 2 ? 64 : 32, &cursor, &matrix);) {
            const char *shape =
                wc_sprintf("%s_%ux%ux%u", wc_number_name(matrix.d.type), matrix.size, matrix.size, matrix.k);
            CHECK_CONTAINS(matrix.mnemonic, shape);
            CHECK_CONTAINS(matrix.old_mnemonic, shape);
            CHECK_EQ(matrix.a.blocks, matrix.blocks);
            check_places_differ(&matrix.a, matrix.wave_size);
            check_places_differ(&matrix.d, matrix.wave_size);
        }
    }
}

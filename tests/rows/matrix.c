/* The dense matrix rows. Shapes and types are read from their names, and the layouts are formulas that agree
 * with AMD's Matrix Instruction Calculator, not the rows' strings. A product cannot show the order of K
 * within A and B, which tests/gemm/layouts.c checks. */
#include "arch/matrix.h"

#include <stdlib.h>

#include "numbers.h"
#include "support/text.h"
#include "trial.h"

enum { A = 0, B = 16, C = 32, D = 64, VGPRS = 96, MAX_ELEMENTS = 64 };

typedef struct product {
    unsigned size, k, blocks;
    type a, b, d;
    unsigned lanes;
    unsigned shares;  /* how many groups of `size` lanes share one block's K */
    unsigned run;     /* how many successive rows of D a lane holds */
    unsigned d_pitch; /* in bits */
    unsigned d_file;  /* 0 or FIRST_AGPR */
    bool is_replicated, has_crossed_quarters;
} product;

static uint64_t element(const machine *state, unsigned first, unsigned lane, unsigned bit) {
    return vgpr_pair(state, first + bit / 32, lane) >> bit % 32;
}

static void set_element(machine *state, unsigned first, unsigned lane, unsigned bit, type of,
                        uint64_t value) {
    const uint64_t mask = low_bits(bits_of(of)) << bit % 32, old = vgpr_pair(state, first + bit / 32, lane);
    set_vgpr_pair(state, first + bit / 32, lane, (old & ~mask) | (value << bit % 32 & mask));
}

static double value_of(type of, uint64_t bits) {
    return is_float(of) ? decode(of, bits) : (double)integer_of(of, bits);
}

static unsigned d_elements(const product *p) {
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a wave has lanes */
    return p->blocks * p->size * p->size / p->lanes;
}

static void fill_input(const product *p, machine *state, unsigned first, type of) {
    for (unsigned lane = 0; lane < p->lanes; lane++)
        for (unsigned bit = 0; bit < p->k / p->shares * bits_of(of); bit += bits_of(of))
            set_element(state, first, lane, bit, of,
                        p->is_replicated && lane >= p->size ? element(state, first, lane - p->size, bit)
                                                            : small_input(of));
}

static void arrange(const void *data, machine *state) {
    const product *p = data;
    fill_input(p, state, A, p->a);
    fill_input(p, state, B, p->b);
    for (unsigned lane = 0; lane < p->lanes; lane++)
        for (unsigned i = 0; i < d_elements(p); i++)
            set_element(state, p->d_file + C, lane, i * p->d_pitch, p->d, small_input(p->d));
}

/* The row of D that an element is in, counting on through the blocks. Rows are dealt to the groups of lanes
 * in runs, with two exceptions. */
static unsigned row_of(const product *p, unsigned lane, unsigned index) {
    const unsigned groups = p->lanes / p->size;
    unsigned group = lane / p->size;
    if (p->d == f64 && p->blocks > 1)
        return group % 4 * 4 + group / 4;
    if (p->has_crossed_quarters)
        group = group % 2 * 2 + group / 2;
    return (index / p->run * groups + group) * p->run + index % p->run;
}

PREDICTOR(predict) {
    const product *p = data;
    const unsigned elements = p->k / p->shares;
    static double a[MAX_LANES][MAX_ELEMENTS], b[MAX_LANES][MAX_ELEMENTS];
    for (unsigned lane = 0; lane < p->lanes; lane++) {
        for (unsigned i = 0; i < elements; i++) {
            a[lane][i] = value_of(p->a, element(before, A, lane, i * bits_of(p->a)));
            b[lane][i] = value_of(p->b, element(before, B, lane, i * bits_of(p->b)));
        }
    }
    for (unsigned n = 0; n < p->lanes * d_elements(p); n++) {
        const unsigned lane = n % p->lanes, index = n / p->lanes, row = row_of(p, lane, index);
        const unsigned column = row - row % p->size + lane % p->size;
        double sum = value_of(p->d, element(before, p->d_file + C, lane, index * p->d_pitch));
        for (unsigned k = 0; k < p->k; k++) {
            /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): no shape is empty */
            const unsigned share = k / elements * p->blocks * p->size;
            sum += a[share + row][k % elements] * b[share + column][k % elements];
        }
        set_element(after, p->d_file + D, lane, index * p->d_pitch, p->d,
                    is_float(p->d) ? encode(p->d, sum) : (uint64_t)(int64_t)sum);
    }
}

/* Reads the type that `*text` starts with, after any underscore; `otherwise` if there is none. */
static type read_type(const char **text, bool has_fnuz, type otherwise) {
    static const struct {
        const char *name;
        type ocp, fnuz;
    } names[] = {{"f16", f16},
                 {"bf16", bf16},
                 {"f32", f32},
                 {"xf32", f32},
                 {"f64", f64},
                 {"i8", i8},
                 {"iu8", i8},
                 {"iu4", i4},
                 {"i32", i32},
                 {"f8f6f4", e4m3},
                 {"fp8", e4m3, e4m3_fnuz},
                 {"bf8", e5m2, e5m2_fnuz}};
    *text += **text == '_';
    for (size_t i = 0; i < WC_COUNT(names); i++) {
        if (wc_starts_with(*text, names[i].name)) {
            *text += strlen(names[i].name);
            return has_fnuz && names[i].fnuz ? names[i].fnuz : names[i].ocp;
        }
    }
    return otherwise;
}

/* v_mfma_f32_32x32x4_2b_f16, v_wmma_f32_16x16x16_fp8_bf8. False for a name of any other shape. */
static bool read_name(const char *name, bool has_fnuz, product *p) {
    if (!wc_starts_with(name, "v_mfma_") && !wc_starts_with(name, "v_wmma_"))
        return false;
    const char *at = name + strlen("v_mfma_");
    char *rest = NULL;
    p->d = read_type(&at, has_fnuz, none);
    p->size = (unsigned)strtoul(at + 1, &rest, 10);
    if (!p->d || *rest != 'x' || strtoul(rest + 1, &rest, 10) != p->size)
        return false;
    p->k = (unsigned)strtoul(rest + 1, &rest, 10);
    at = rest;
    if (*at == '_' && at[1] >= '1' && at[1] <= '9') {
        p->blocks = (unsigned)strtoul(at + 1, &rest, 10);
        at = rest + 1;
    } else {
        p->blocks = strcmp(at, "bf16") == 0 && p->k == 2 ? 64 / p->size : 1; /* gfx908's names do not say */
    }
    p->a = read_type(&at, has_fnuz, none);
    p->b = read_type(&at, has_fnuz, p->a);
    return p->a && !*at;
}

static void add_product(trial_list *list, const char *row, product p, const char *modifiers) {
    const unsigned inputs = p.k / p.shares * bits_of(p.a) / 32, outputs = d_elements(&p) * p.d_pitch / 32;
    const char file = p.d_file ? 'a' : 'v';
    add_trial(
        list,
        (trial){row,
                wc_sprintf("@ %s, %s, %s, %s %s", registers(file, D, outputs), registers('v', A, inputs),
                           registers('v', B, inputs), registers(file, C, outputs), modifiers),
                arrange, predict, KEEP(p), .rounds = 3, .vgprs = VGPRS, .agprs = p.d_file ? VGPRS : 0,
                .needs_all_lanes = true, .merges_result = p.d_pitch > bits_of(p.d)});
}

FAMILY(dense_matrices) {
    const bool is_mfma = wc_arch_has(list->arch, "HasMFMA");
    for (const wc_opcode *row = wc_opcodes; row < wc_opcodes + wc_opcode_count; row++) {
        product p = {.lanes = list->lanes,
                     .is_replicated = wc_arch_has(list->arch, "HasWMMAReplicatedOperands")};
        /* LLVM assembles gfx1201's shapes for gfx1250, which lacks them. */
        if (row->is_not_modelled || !read_name(row->name, wc_arch_has(list->arch, "HasNaNoo"), &p) ||
            !wc_arch_has(list->arch, row->matrix->capability))
            continue;
        p.shares = p.is_replicated ? 1 : WC_MIN(p.lanes / p.size / p.blocks, p.k * bits_of(p.a) / 32);
        p.run = p.is_replicated || p.d == f64 ? 1 : p.lanes == 64 ? 4 : 8;
        p.has_crossed_quarters = !is_mfma && !p.is_replicated && p.lanes == 64;
        p.d_pitch = p.is_replicated ? 32 : bits_of(p.d);
        if (strstr(row->name, "_iu")) {
            add_product(list, row->name, p, "neg_lo:[1,1,0]");
            p.b = p.b == i8 ? u8 : u4;
            add_product(list, row->name, p, "neg_lo:[1,0,0]");
            p.a = p.b;
        }
        add_product(list, row->name, p, "");
        p.d_file = FIRST_AGPR;
        if (is_mfma)
            add_product(list, row->name, p, "");
    }
}

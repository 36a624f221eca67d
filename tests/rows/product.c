#include "product.h"

#include <stdlib.h>

#include "arch/matrix.h"
#include "support/text.h"

enum { A = 0, B = 16, C = 32, D = 64, A_SCALE = 96, B_SCALE = 98, INDEX = 96, VGPRS = 100, SCALE_SGPRS = 4 };
enum { MAX_K = 128, LARGEST_F16 = 65504, NAN_SCALE = 0xff };

typedef struct place {
    unsigned first, lane, bit; /* from the first register of an operand on */
} place;

static uint64_t read_at(const machine *state, place at) {
    return vgpr_pair(state, at.first + at.bit / 32, at.lane) >> at.bit % 32;
}

static void write_at(machine *state, place at, type of, uint64_t value) {
    const unsigned vgpr = at.first + at.bit / 32, shift = at.bit % 32;
    const uint64_t mask = low_bits(bits_of(of)) << shift;
    set_vgpr_pair(state, vgpr, at.lane, (vgpr_pair(state, vgpr, at.lane) & ~mask) | (value << shift & mask));
}

static double value_of(type of, uint64_t bits) {
    return is_float(of) ? decode(of, bits) : (double)integer_of(of, bits);
}

static unsigned cross(const product *p, unsigned group) {
    return p->has_crossed_quarters ? group % 2 * 2 + group / 2 : group;
}

/* `line` is a row of A or a column of B, counting on through the blocks. */
static place place_of(const product *p, unsigned first, dealing dealt, unsigned bits, unsigned line,
                      unsigned k) {
    const unsigned share = k / dealt.run % dealt.shares;
    const unsigned element = k / dealt.run / dealt.shares * dealt.run + k % dealt.run;
    if (p->is_tall)
        return (place){first + line / p->size * 8, share * p->size + line % p->size, element * bits};
    return (place){first, (dealt.shares == 4 ? cross(p, share) : share) * p->blocks * p->size + line,
                   element * bits};
}

static unsigned registers_of(dealing dealt, unsigned bits) {
    return (dealt.count / dealt.shares * bits + 31) / 32;
}

static unsigned a_registers(const product *p) {
    return registers_of(p->a.dealt, bits_of(p->a.of)) * (p->is_tall ? 2 : 1);
}

static unsigned b_registers(const product *p) {
    return registers_of(p->b.dealt, bits_of(p->b.of));
}

static unsigned d_elements(const product *p) {
    return p->blocks * p->size * p->size / p->lanes;
}

static unsigned pitch_of(const product *p, type of) {
    return p->is_replicated ? 32 : bits_of(of);
}

static place sum_at(const product *p, unsigned first, type of, unsigned lane, unsigned index) {
    return (place){p->d_file + (p->is_sparse ? D : first), lane, index * pitch_of(p, of)};
}

/* Whole numbers would leave the low bits of a narrow format clear. */
static uint64_t factor_input(type of) {
    const uint64_t bits = random_bits();
    const bool is_moderate = is_float(of) && bits_of(of) < 8 && fabs(decode(of, bits)) < 8;
    return is_moderate ? bits : small_input(of);
}

static void fill_factor(const product *p, machine *state, unsigned first, unsigned registers, type of) {
    for (unsigned lane = 0; lane < p->lanes; lane++)
        for (unsigned bit = 0; bit < 32 * registers; bit += bits_of(of))
            write_at(state, (place){first, lane, bit}, of,
                     p->is_replicated && lane >= p->size ? read_at(state, (place){first, lane - p->size, bit})
                                                         : factor_input(of));
}

static const struct {
    unsigned fraction; /* its bits */
    int bias;
} scale_formats[] = {[E8M0] = {0, 127}, [E5M3] = {3, 15}, [E4M3] = {3, 7}};

/* Of a normal number, or NaN. */
static double decode_scale(const scaling *scale, uint8_t code) {
    const unsigned one = 1U << scale_formats[scale->of].fraction;
    return code == NAN_SCALE
               ? NAN
               : ldexp(1 + (double)(code % one) / one, (int)(code / one) - scale_formats[scale->of].bias);
}

/* Close enough together that the sums stay exact. */
static uint32_t four_scales(const scaling *scale) {
    uint32_t word = 0;
    for (unsigned i = 0; i < 4; i++) {
        const unsigned one = 1U << scale_formats[scale->of].fraction;
        const uint64_t exponent =
            (uint64_t)(scale_formats[scale->of].bias + scale->exponent - 1) + random_bits() % 3;
        word = word << 8 | (uint32_t)(exponent * one + random_bits() % 2 * one / 2);
    }
    return word;
}

static void fill_scales(machine *state, const scaling *scale, unsigned first) {
    for (unsigned i = first; i < first + 2; i++) {
        state->s[SCALE_SGPRS + i - A_SCALE] = four_scales(scale);
        for (unsigned lane = 0; lane < state->lanes; lane++)
            state->v[i][lane] = four_scales(scale);
    }
    state->v[first][random_bits() % state->lanes] |= (uint32_t)NAN_SCALE << 8 * scale->byte;
}

/* Each four bits name two places out of four, the lower first. */
static void fill_indices(machine *state) {
    static const uint8_t pairs[] = {0x4, 0x8, 0xc, 0x9, 0xd, 0xe};
    for (unsigned lane = 0; lane < state->lanes; lane++)
        for (unsigned bit = 0; bit < 64; bit += 4)
            write_at(state, (place){INDEX, lane, bit}, u4, pairs[random_bits() % WC_COUNT(pairs)]);
}

static uint64_t addend_input(const product *p) {
    const uint64_t near_a_limit = (uint64_t)INT32_MAX + random_bits() % 512 - 256;
    if (p->overflows)
        return encode(f16, random_bits() % 2 ? LARGEST_F16 : -LARGEST_F16);
    return p->c == i32 && random_bits() % 2 ? near_a_limit : small_input(p->c);
}

static void arrange(const void *data, machine *state) {
    const product *p = data;
    fill_factor(p, state, A, a_registers(p), p->a.of);
    fill_factor(p, state, B, b_registers(p), p->b.of);
    for (unsigned lane = 0; lane < p->lanes; lane++)
        for (unsigned i = 0; i < d_elements(p); i++)
            write_at(state, sum_at(p, C, p->c, lane, i), p->c, addend_input(p));
    if (p->is_sparse)
        fill_indices(state);
    if (p->scale_k) {
        fill_scales(state, &p->a.scale, A_SCALE);
        fill_scales(state, &p->b.scale, B_SCALE);
    }
}

static double scale_of(const product *p, const machine *state, const scaling *scale, unsigned first,
                       unsigned line, unsigned k) {
    if (!p->scale_k || scale->place == CONSTANT_ZERO)
        return 1;
    if (scale->place == IN_SGPRS)
        return decode_scale(scale, (uint8_t)state->s[SCALE_SGPRS + first - A_SCALE]);
    const unsigned group = k / p->scale_k;
    return decode_scale(
        scale, (uint8_t)read_at(state, p->is_mfma ? (place){first, group * p->size + line, 8 * scale->byte}
                                                  : (place){first, scale->first_lane + line, 8 * group}));
}

static double factor_at(const machine *state, const factor *input, place at) {
    const double value = value_of(input->of, read_at(state, at));
    return input->negates[at.bit / bits_of(input->of) % 2] ? -value : value;
}

static void read_row(const product *p, const machine *state, unsigned row, double *values) {
    const unsigned block = row / p->size, source = block - block % (1U << p->cbsz) + p->abid;
    memset(values, 0, p->k * sizeof *values);
    for (unsigned stored = 0; stored < p->a.dealt.count; stored++) {
        unsigned k = stored;
        if (p->is_sparse) {
            place index = place_of(p, INDEX, p->index, 2, row, stored);
            index.bit += p->index_set * 2 * p->index.count / p->index.shares;
            k = stored / 2 * 4 + read_at(state, index) % 4;
        }
        const place at =
            place_of(p, A, p->a.dealt, bits_of(p->a.of), source * p->size + row % p->size, stored);
        values[k] = factor_at(state, &p->a, at) * scale_of(p, state, &p->a.scale, A_SCALE, row, k);
    }
}

static unsigned lane_by_pattern(unsigned lane, unsigned blgp) {
    if (blgp == 0 || blgp == 3)
        return (lane + (blgp ? 16 : 0)) % 64;
    return blgp < 3 ? lane % 32 + 32 * (blgp - 1) : lane % 16 + 16 * (blgp - 4);
}

static void read_column(const product *p, const machine *state, unsigned column, double *values) {
    for (unsigned k = 0; k < p->k; k++) {
        place at = place_of(p, B, p->b.dealt, bits_of(p->b.of), column, k);
        at.lane = lane_by_pattern(at.lane, p->blgp);
        values[k] = factor_at(state, &p->b, at) * scale_of(p, state, &p->b.scale, B_SCALE, column, k);
    }
}

/* The row of D that an element is in, counting on through the blocks. Rows are dealt to the groups of lanes
 * in runs, with one exception. */
static unsigned row_of(const product *p, unsigned lane, unsigned index) {
    const unsigned groups = p->lanes / p->size, group = lane / p->size;
    if (p->d == f64 && p->blocks > 1)
        return group % 4 * 4 + group / 4;
    return (index / p->d_run * groups + cross(p, group)) * p->d_run + index % p->d_run;
}

static uint64_t encode_sum(const product *p, double sum) {
    if (is_float(p->d))
        return encode(p->d, p->overflows ? fmax(fmin(sum, LARGEST_F16), -LARGEST_F16) : sum);
    return (uint64_t)(p->clamps ? saturate(p->d, (wide)sum) : (wide)sum);
}

PREDICTOR(predict) {
    const product *p = data;
    static double a[MAX_LANES][MAX_K], b[MAX_LANES][MAX_K];
    for (unsigned line = 0; line < p->blocks * p->size; line++) {
        read_row(p, before, line, a[line]);
        read_column(p, before, p->is_tall ? line % p->size : line, b[line]);
    }
    for (unsigned n = 0; n < p->lanes * d_elements(p); n++) {
        const unsigned lane = n % p->lanes, index = n / p->lanes, row = row_of(p, lane, index);
        const unsigned column = row - row % p->size + lane % p->size;
        double sum = value_of(p->c, read_at(before, sum_at(p, C, p->c, lane, index)));
        sum = p->takes_absolute_c ? fabs(sum) : sum;
        sum = p->negates_c ? -sum : sum;
        for (unsigned k = 0; k < p->k; k++)
            sum += a[row][k] * b[column][k];
        const place at = sum_at(p, D, p->d, lane, index);
        /* No source gives the sign of a zero, which depends on the order of the sum, or the bits of a NaN. */
        const double found = value_of(p->d, read_at(actual, at));
        const bool is_as_good = (sum == 0 && found == 0) || (isnan(sum) && isnan(found));
        write_at(after, at, p->d, is_as_good ? read_at(actual, at) : encode_sum(p, sum));
    }
}

static const char *scale_operand(const product *p, const scaling *scale, unsigned first) {
    if (scale->place == CONSTANT_ZERO)
        return "0";
    const unsigned count = 32 / p->scale_k;
    return scale->place == IN_SGPRS ? registers('s', SCALE_SGPRS + first - A_SCALE, count)
                                    : registers('v', first, count);
}

#define SET_FP16_OVFL "s_setreg_imm32_b32 hwreg(1, 23, 1), "

void add_product(trial_list *list, product p, const char *modifiers) {
    const char file = p.d_file ? 'a' : 'v';
    const unsigned addends = d_elements(&p) * pitch_of(&p, p.c) / 32;
    const unsigned results = p.is_sparse ? addends : d_elements(&p) * pitch_of(&p, p.d) / 32;
    const char *rest =
        p.is_sparse ? registers('v', INDEX, registers_of(p.index, 2)) : registers(file, C, addends);
    if (p.scale_k)
        rest = wc_sprintf("%s, %s, %s", rest, scale_operand(&p, &p.a.scale, A_SCALE),
                          scale_operand(&p, &p.b.scale, B_SCALE));
    const char *text =
        wc_sprintf("@ %s, %s, %s, %s %s", registers(file, D, results), registers('v', A, a_registers(&p)),
                   registers('v', B, b_registers(&p)), rest, modifiers);
    if (p.overflows)
        text = wc_sprintf(SET_FP16_OVFL "1; %s; " SET_FP16_OVFL "0", text);
    add_trial(list, (trial){p.row, text, arrange, predict, KEEP(p), .rounds = 3, .vgprs = VGPRS,
                            .agprs = p.d_file ? VGPRS : 0, .needs_all_lanes = true,
                            .merges_result = pitch_of(&p, p.d) > bits_of(p.d)});
}

static bool skip(const char **text, const char *word) {
    const bool is_there = wc_starts_with(*text, word);
    *text += is_there ? strlen(word) : 0;
    return is_there;
}

static unsigned read_number(const char **text) {
    char *rest = NULL;
    const unsigned number = (unsigned)strtoul(*text + 1, &rest, 10);
    *text = rest;
    return number;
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
                 {"f4", e2m1},
                 {"fp8", e4m3, e4m3_fnuz},
                 {"bf8", e5m2, e5m2_fnuz}};
    skip(text, "_");
    for (size_t i = 0; i < WC_COUNT(names); i++)
        if (skip(text, names[i].name))
            return has_fnuz && names[i].fnuz ? names[i].fnuz : names[i].ocp;
    return otherwise;
}

/* v_mfma_f32_32x32x4_2b_f16, v_swmmac_f32_16x16x32_fp8_bf8, v_wmma_scale16_f32_32x16x128_f4. */
static void read_name(const char *at, bool has_fnuz, product *p) {
    p->is_sparse = wc_starts_with(at, "v_s");
    at = strchr(at + 2, '_');
    p->scale_k = skip(&at, "_scale16") ? 16 : skip(&at, "_scale") ? 32 : 0;
    p->d = read_type(&at, has_fnuz, none);
    p->c = *at == '_' ? p->d : read_type(&at, has_fnuz, none);
    const unsigned rows = read_number(&at);
    p->size = read_number(&at);
    p->k = read_number(&at);
    p->is_tall = rows > p->size;
    p->blocks = rows / p->size;
    if (*at == '_' && at[1] >= '1' && at[1] <= '9') {
        p->blocks = read_number(&at);
        skip(&at, "b");
    } else if (strcmp(at, "bf16") == 0 && p->k == 2) {
        p->blocks = 64 / p->size; /* gfx908's names do not say */
    }
    p->a.of = read_type(&at, has_fnuz, none);
    p->b.of = read_type(&at, has_fnuz, p->a.of);
}

void set_format(factor *input, type of) {
    input->of = of;
    input->dealt.run = bits_of(of) == 8 ? 16 : 32;
}

/* Each group of lanes takes one run, and an operand fills whole registers before it spreads to more lanes. */
static dealing dealt_once(const product *p, unsigned count) {
    const unsigned groups = p->lanes / p->size / (p->is_tall ? 1 : p->blocks);
    const unsigned shares = p->is_replicated ? 1 : WC_MIN(groups, count * bits_of(p->a.of) / 32);
    return (dealing){count, shares, count / shares};
}

/* The order of K shows only where A and B do not lie alike, or where it has scales. */
static void deal(product *p) {
    p->a.dealt = p->index = dealt_once(p, p->is_sparse ? p->k / 2 : p->k);
    p->b.dealt = dealt_once(p, p->k);
    if (p->is_tall || strstr(p->row, "f8f6f4")) {
        set_format(&p->a, p->a.of);
        set_format(&p->b, p->b.of);
    } else if (p->is_sparse && b_registers(p) >= 8) {
        p->b.dealt.run /= 2;
        p->a.dealt.run /= p->is_mfma ? 1 : 2;
        /* gfx1201's indices lie as A does, and gfx1250's in one run. */
        p->index.run = b_registers(p) == 16 ? p->index.run : p->a.dealt.run;
    }
}

bool next_product(const trial_list *list, size_t *cursor, product *p) {
    for (; *cursor < wc_opcode_count; ++*cursor) {
        const wc_opcode *row = &wc_opcodes[*cursor];
        /* LLVM assembles gfx1201's shapes for gfx1250, which lacks them. */
        if (!row->matrix || !wc_arch_has(list->arch, row->matrix->capability))
            continue;
        *p = (product){.row = row->name,
                       .lanes = list->lanes,
                       .is_mfma = wc_arch_has(list->arch, "HasMFMA"),
                       .is_replicated = wc_arch_has(list->arch, "HasWMMAReplicatedOperands")};
        read_name(row->name, wc_arch_has(list->arch, "HasNaNoo"), p);
        p->d_run = p->is_replicated || p->d == f64 ? 1 : p->lanes == 64 ? 4 : 8;
        p->has_crossed_quarters = !p->is_mfma && !p->is_replicated && p->lanes == 64;
        deal(p);
        ++*cursor;
        return true;
    }
    return false;
}

/* Conversions between floats that take a scale or random bits, and the lookups. The references search the
 * values of a format, and share nothing with the emulator's rounding. */
#include "numbers.h"
#include "support/text.h"
#include "trial.h"

enum {
    DATA = 0,
    SECOND_DATA = 16,
    RANDOM = 32,
    SCALE = 33,
    RESULT = 34,
    VGPRS = RESULT + 32,
    SCALE_SGPR = 4
};

/* `known` is none for the formats that numbers.h lacks, which have no infinity. */
typedef struct format {
    const char *name;
    type known;
    unsigned bits, fraction;
    int bias;
    uint32_t largest;
} format;

static const format F32 = {"f32", f32, 32}, F16 = {"f16", f16, 16, .largest = 0x7bff},
                    BF16 = {"bf16", bf16, 16, .largest = 0x7f7f}, FP8 = {"fp8", e4m3, 8, .largest = 0x7e},
                    BF8 = {"bf8", e5m2, 8, .largest = 0x7b},
                    FP8_FNUZ = {"fp8", e4m3_fnuz, 8, .largest = 0x7f},
                    BF8_FNUZ = {"bf8", e5m2_fnuz, 8, .largest = 0x7f}, E5M3 = {"fp8", none, 8, 3, 15, 0xfe},
                    FP6 = {"fp6", none, 6, 3, 1, 0x1f}, BF6 = {"bf6", none, 6, 2, 3, 0x1f},
                    FP4 = {"fp4", none, 4, 1, 1, 0x7};

typedef struct conversion {
    const format *to, *from;
    unsigned count;
    bool has_two_sources, scale_is_scalar, is_negated;
    enum { NEAREST, STEPPED, HALVED } random;
    enum { UNSCALED, EXPONENT, BLOCK } scale;
    unsigned source_shift, result_shift, scale_sel;
} conversion;

static double value_of(const format *of, uint32_t code) {
    if (of->known)
        return decode(of->known, code);
    const uint32_t magnitude = of == &E5M3 ? code : code & of->largest, exponent = magnitude >> of->fraction;
    const double fraction = ldexp((double)(magnitude & low_bits(of->fraction)), -(int)of->fraction);
    const double size = ldexp(fraction + (exponent > 0), WC_MAX((int)exponent, 1) - of->bias);
    return magnitude > of->largest ? (double)NAN : magnitude != code ? -size : size;
}

/* `chance` is negative to round to nearest, and else the random bits as a fraction. */
static uint32_t code_of(const format *of, double value, double chance) {
    if (of == &F32)
        return (uint32_t)encode(f32, value);
    uint32_t below = 0;
    for (uint32_t step = 1U << 15; step; step /= 2)
        below += below + step <= of->largest && value_of(of, below + step) <= fabs(value) ? step : 0;
    const double low = value_of(of, below);
    const double gap = below < of->largest ? value_of(of, below + 1) - low : low - value_of(of, below - 1);
    const double rest = (fabs(value) - low) / gap;
    const bool goes_up = chance >= 0 ? rest + chance >= 1 : rest > 0.5 || (rest == 0.5 && below % 2);
    const bool overflows = isnan(value) || below + goes_up > of->largest;
    if (of->known)
        return (uint32_t)encode(
            of->known,
            isnan(value) ? value : copysign(overflows ? (double)INFINITY : low + goes_up * gap, value));
    if (of == &E5M3)
        return overflows ? 0xff : below + goes_up;
    return (overflows ? of->largest : below + goes_up) + (signbit(value) ? of->largest + 1 : 0);
}

static uint32_t bits_at(const machine *state, unsigned vgpr, unsigned lane, unsigned first, unsigned count) {
    return (uint32_t)(vgpr_pair(state, vgpr + first / 32, lane) >> first % 32 & low_bits(count));
}

static void set_bits(machine *state, unsigned vgpr, unsigned lane, unsigned first, unsigned count,
                     uint64_t bits) {
    const uint64_t others = vgpr_pair(state, vgpr + first / 32, lane) & ~(low_bits(count) << first % 32);
    set_vgpr_pair(state, vgpr + first / 32, lane, others | bits << first % 32);
}

static unsigned vgpr_of_element(const conversion *c, unsigned element) {
    return c->has_two_sources && element % 2 ? SECOND_DATA : DATA;
}

static unsigned bit_of_element(const conversion *c, unsigned element) {
    return c->source_shift + (element >> c->has_two_sources) * c->from->bits;
}

/* By the manual's words: bit 0 picks the half of the wave that has the scales, and the others the byte. */
static unsigned scale_exponent(const conversion *c, const machine *state, unsigned lane) {
    if (c->scale != BLOCK)
        return !c->scale ? 127
                         : (c->scale_is_scalar ? state->s[SCALE_SGPR] : state->v[SCALE][lane]) >> 23 & 255;
    const unsigned sel = c->scale_sel, bit1 = sel >> 1 & 1, bit2 = sel >> 2 & 1, upper = lane / 16;
    const unsigned byte = c->from->bits == 8 ? 2 * bit1 + (sel >= 8 ? upper : bit2)
                          : bit2             ? bit1 + 2 * upper
                                             : 2 * bit1 + upper;
    return bits_at(state, SCALE, lane % 16 + 16 * (sel >= 8 ? bit1 : sel & 1), 8 * byte, 8);
}

static uint32_t random_scale(void) {
    static const uint32_t edges[] = {0, 1, 254, 255};
    const uint64_t choice = random_bits();
    return choice % 8 ? 121 + choice / 8 % 13 : edges[choice / 8 % WC_COUNT(edges)];
}

static void arrange(const void *data, machine *state) {
    const conversion *c = data;
    state->s[SCALE_SGPR] = (state->s[SCALE_SGPR] & 0x807fffff) | random_scale() << 23;
    for (unsigned lane = 0; lane < state->lanes; lane++) {
        for (unsigned byte = 0; byte < (c->scale == BLOCK ? 4U : 1U); byte++)
            set_bits(state, SCALE, lane, c->scale == BLOCK ? 8 * byte : 23, 8, random_scale());
        for (unsigned i = 0; i < c->count && c->from->bits > 8; i++)
            set_bits(state, vgpr_of_element(c, i), lane, bit_of_element(c, i), c->from->bits,
                     random_input(c->from->known));
    }
}

static void predict_lane(const conversion *c, unsigned lane, const machine *before, machine *after,
                         const machine *actual) {
    const unsigned exponent = scale_exponent(c, before, lane), bits = c->to->bits;
    const int power = bits > c->from->bits ? (int)exponent - 127 : 127 - (int)exponent;
    uint32_t random = before->v[RANDOM][lane];
    for (unsigned i = 0; i < c->count; i++) {
        double value = value_of(
            c->from, bits_at(before, vgpr_of_element(c, i), lane, bit_of_element(c, i), c->from->bits));
        value = c->is_negated && vgpr_of_element(c, i) == DATA ? -value : value;
        value = exponent == 255 ? copysign(NAN, value) : ldexp(value, power);
        /* As many random bits count as an f32 has beyond the result. */
        const unsigned counted =
            23 - (c->to->known ? (unsigned)-ilogb(ulp(c->to->known, 1)) : c->to->fraction);
        const uint32_t drawn = c->random == HALVED ? random >> 16 * i << 16 : random;
        const double chance = c->random ? ldexp(drawn >> (32 - counted), -(int)counted) : -1;
        const unsigned first = c->result_shift + i * bits;
        const uint32_t code = code_of(c->to, value, chance),
                       seen = bits_at(actual, RESULT, lane, first, bits);
        set_bits(after, RESULT, lane, first, bits,
                 c->to->known && is_same(c->to->known, code, seen) ? seen : code);
        random = c->random == STEPPED ? random << 1 ^ (random >> 31 ? 197 : 0) : random;
    }
}

PREDICTOR(converted) {
    EACH_ACTIVE_LANE(lane, before)
    predict_lane(data, lane, before, after, actual);
}

static const char *spell(unsigned vgpr, unsigned bits, unsigned shift, bool names_halves) {
    const char *half = !names_halves || bits != 16 ? "" : shift ? ".h" : ".l";
    return wc_sprintf("%s%s", registers('v', vgpr, (bits + 31) / 32), half);
}

static void add_conversion(trial_list *list, const char *prefix, conversion c, const char *modifiers) {
    const bool names_halves = wc_arch_has(list->arch, "HasTrue16");
    const unsigned source_bits = (c.count >> c.has_two_sources) * c.from->bits;
    const char *scale = c.scale_is_scalar ? registers('s', SCALE_SGPR, 1) : registers('v', SCALE, 1);
    const char *text = wc_sprintf(
        "@ %s, %s%s%s%s%s %s", spell(RESULT, c.count * c.to->bits, c.result_shift, names_halves),
        c.is_negated ? "-" : "", spell(DATA, source_bits, c.source_shift, names_halves),
        c.has_two_sources ? wc_sprintf(", %s", spell(SECOND_DATA, source_bits, 0, false)) : "",
        c.random ? wc_sprintf(", v%d", RANDOM) : "", c.scale ? wc_sprintf(", %s", scale) : "", modifiers);
    add_trial(list, (trial){.row = wc_sprintf("v_cvt_%s%s_%s", prefix, c.to->name, c.from->name),
                            .text = text,
                            .arrange = arrange,
                            .predict = converted,
                            .data = KEEP(c),
                            .rounds = 4,
                            .vgprs = VGPRS,
                            .merges_result = !c.scale});
}

/* Every byte or half that gfx9's op_sel can choose. A byte of the result takes a fourth element, always. */
static void add_by_op_sel(trial_list *list, const char *prefix, conversion c) {
    const unsigned source_bits = c.count * c.from->bits, result_bits = c.count * c.to->bits;
    const unsigned sources = 1U + c.has_two_sources + (c.random != NEAREST) + (c.scale != UNSCALED);
    const unsigned last = result_bits == 8 ? 3 : sources;
    for (unsigned turn = 0; turn < (WC_MIN(source_bits, result_bits) < 32 ? 4U : 1U); turn++) {
        const unsigned source = source_bits < 32 ? turn % (32 / source_bits) : 0;
        const unsigned result = result_bits < 32 ? (turn + turn / 2) % (32 / result_bits) : 0;
        const unsigned bits = source | (result_bits == 8 ? turn << 2 : result << sources);
        c.source_shift = source * source_bits;
        c.result_shift = (result_bits == 8 ? turn : result) * result_bits;
        c.scale_is_scalar = turn == 1;
        c.is_negated = turn == 2 && c.from->bits > 8;
        const char *list_of_bits =
            wc_sprintf("%u,%u,%u,%u", bits & 1, bits >> 1 & 1, bits >> 2 & 1, bits >> 3);
        add_conversion(list, prefix, c,
                       bits ? wc_sprintf("op_sel:[%.*s]", 2 * (int)last + 1, list_of_bits) : "");
    }
}

static void add_gfx950(trial_list *list, const format *wide_one, const format *narrow) {
    const bool is_f6 = narrow->bits == 6, is_f32 = wide_one == &F32;
    const conversion widening = {wide_one, narrow, is_f6 ? 32 : 2, .scale = EXPONENT};
    conversion narrowing = {narrow, wide_one, widening.count, .has_two_sources = is_f32, .scale = EXPONENT};
    add_by_op_sel(list, is_f6 ? "scalef32_pk32_" : "scalef32_pk_", widening);
    add_by_op_sel(list, !is_f6 ? "scalef32_pk_" : is_f32 ? "scalef32_2xpk16_" : "scalef32_pk32_", narrowing);
    narrowing = (conversion){narrow, wide_one, narrow->bits == 8 ? 1 : widening.count, .random = STEPPED,
                             .scale = EXPONENT};
    add_by_op_sel(list,
                  is_f6            ? "scalef32_sr_pk32_"
                  : narrow == &FP4 ? "scalef32_sr_pk_"
                                   : "scalef32_sr_",
                  narrowing);
    if (narrow->bits == 8 && wide_one != &BF16)
        add_by_op_sel(list, "scalef32_", (conversion){wide_one, narrow, 1, .scale = EXPONENT});
}

static void add_gfx1250(trial_list *list, const format *wide_one, const format *narrow) {
    const unsigned count = narrow->bits == 6 ? 16 : 8;
    for (unsigned sel = 0; sel < (narrow->bits == 8 ? 12U : 8U); sel++)
        add_conversion(list, wc_sprintf("scale_pk%u_", count),
                       (conversion){wide_one, narrow, count, .scale = BLOCK, .scale_sel = sel},
                       wc_sprintf("scale_sel:%u", sel));
    add_conversion(list, wc_sprintf("scalef32_pk%u_", count),
                   (conversion){narrow, wide_one, count, .scale = EXPONENT}, "");
    add_conversion(list, wc_sprintf("scalef32_sr_pk%u_", count),
                   (conversion){narrow, wide_one, count, .random = STEPPED, .scale = EXPONENT}, "");
}

FAMILY(scaled_conversions) {
    static const format *const wide_ones[] = {&F32, &F16, &BF16}, *const narrow[] = {&FP8, &BF8, &FP6, &BF6,
                                                                                     &FP4};
    for (size_t i = 0; i < WC_COUNT(wide_ones); i++)
        for (size_t j = 0; j < WC_COUNT(narrow); j++) {
            add_gfx950(list, wide_ones[i], narrow[j]);
            add_gfx1250(list, wide_ones[i], narrow[j]);
        }
}

static void add_eight_bits(trial_list *list, const format *of, const char *clamp) {
    if (list->generation == 9)
        add_by_op_sel(list, "sr_", (conversion){of, &F32, 1, .random = STEPPED});
    for (unsigned byte = 0; byte < 4 && list->generation > 9; byte++) {
        const char *modifiers = wc_sprintf("byte_sel:%u %s", byte, clamp);
        const unsigned half = byte % 2 * 16;
        add_conversion(list, "sr_", (conversion){of, &F32, 1, .random = STEPPED, .result_shift = 8 * byte},
                       modifiers);
        add_conversion(list, "", (conversion){&F32, of, 1, .source_shift = 8 * byte}, modifiers);
        add_conversion(list, "pk_", (conversion){of, &F32, 2, .has_two_sources = true, .result_shift = half},
                       clamp);
        if (*clamp)
            continue;
        add_conversion(
            list, "sr_",
            (conversion){of, &F16, 1, .random = STEPPED, .source_shift = half, .result_shift = 8 * byte},
            modifiers);
        add_conversion(list, "", (conversion){&F16, of, 1, .source_shift = 8 * byte, .result_shift = half},
                       modifiers);
        add_conversion(list, "pk_", (conversion){&F16, of, 2, .source_shift = half}, "");
        add_conversion(list, "pk_", (conversion){of, &F16, 2, .is_negated = byte > 1, .result_shift = half},
                       "");
    }
}

FAMILY(unscaled_conversions) {
    const bool has_fnuz = wc_arch_has(list->arch, "HasNaNoo");
    add_eight_bits(list, has_fnuz ? &FP8_FNUZ : &FP8, "");
    add_eight_bits(list, has_fnuz ? &BF8_FNUZ : &BF8, "");
    if (wc_arch_has(list->arch, "HasFp8E5m3"))
        add_eight_bits(list, &E5M3, "clamp");
    for (unsigned i = 0; i < 2; i++) {
        const format *to = i ? &BF16 : &F16;
        add_by_op_sel(list, "sr_", (conversion){to, &F32, 1, .random = STEPPED});
        add_conversion(list, "sr_pk_", (conversion){to, &F32, 2, .has_two_sources = true, .random = HALVED},
                       "");
    }
}

/* The two parts of the table are named high first, and here lie in order from v0. */
PREDICTOR(looked_up) {
    const unsigned bits = *(const unsigned *)data;
    EACH_ACTIVE_LANE(lane, before)
    for (unsigned i = 0; i < 16; i++) {
        const unsigned entry = bits_at(before, RANDOM, lane, 4 * i, 4);
        set_bits(after, RESULT, lane, i * bits, bits, bits_at(before, DATA, lane, entry * bits, bits));
    }
}

FAMILY(lookups) {
    for (unsigned bits = 4; bits <= 8; bits += 2) {
        const unsigned all = bits / 2, low = bits == 4 ? 1 : 2;
        add_trial(list, (trial){.row = wc_sprintf("v_perm_pk16_b%u_u4", bits),
                                .text = wc_sprintf("@ %s, %s, %s, %s", registers('v', RESULT, all),
                                                   registers('v', low, all - low), registers('v', DATA, low),
                                                   registers('v', RANDOM, 2)),
                                .predict = looked_up,
                                .data = KEEP(bits),
                                .vgprs = VGPRS});
    }
}

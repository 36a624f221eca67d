/* References for ALU rows. Each is one line, written from AMD's pseudocode and never from the row:
 *
 *     REFERENCE(v_xad_u32, (u32, u32, u32, u32), (a ^ b) + c)
 *
 * The types are the result's and the sources'. The expression sees the sources as the integers a, b and c, or
 * for floats as the doubles x, y and z, and the rest through `v`. It gives the exact result, which alu.c
 * wraps, saturates or rounds; an integer for a float result is its bits. With no result, it gives the flag.
 * Traits follow it. A row may have several references, for several modifiers.
 *
 * alu.c tries each with VGPRs, SGPRs, constants, halves, source modifiers and `clamp`. */
#ifndef TESTS_ROWS_ALU_H
#define TESTS_ROWS_ALU_H

#include "numbers.h"
#include "trial.h"

typedef struct lane_values {
    wide integers[3];
    double reals[3];
    unsigned lane;
    bool carry, flag; /* SCC or the lane's bit of a mask: before, and after */
    bool has_fnuz;    /* the target's flavour of fp8 */
    bool is_clamped;
    bool is_real, is_unspecified;
    wide integer;
    double real;
} lane_values;

typedef struct reference {
    const char *row;
    void (*evaluate)(lane_values *v);
    type types[4];

    /* Null for "D, A, B, C", as far as the types go. O and I are the masks out and in, and a # makes a source
     * a literal. A bar parts alternatives. With an @ it is the whole text, which may use VCC and the VGPRs
     * from v12 on. */
    const char *operands;
    const char *modifiers;
    unsigned high_halves; /* a bit for each of `types` that the modifiers put in a register's high half */
    int until_generation;

    enum { NO_FLAG, FLAG_IS_SET, FLAG_IF_NONZERO, FLAG_IF_OVERFLOW, FLAG_IF_NEGATIVE } flag;
    enum { EXEC_UNUSED, EXEC_SAVED, EXEC_COPIED, EXEC_IS_FLAG } exec; /* the first two have EXEC as b */
    bool accumulates;      /* the last source is the result's old value */
    bool is_packed;        /* the expression is for one element of each pair */
    bool keeps_other_half; /* on gfx9 too */
    bool is_dual;          /* it can be half of a v_dual */
    bool has_scalar_result;
    bool flushes;      /* denormal sources and results, whatever MODE says */
    bool small_inputs; /* where the order of additions is not specified */
    double ulps, absolute_error;
} reference;

#define NONZERO .flag = FLAG_IF_NONZERO
#define OVERFLOW .flag = FLAG_IF_OVERFLOW
#define SETS_FLAG .flag = FLAG_IS_SET
#define ACCUMULATES .accumulates = true
#define PACKED .is_packed = true
#define KEEPS_HALF .keeps_other_half = true
#define DUAL .is_dual = true
#define FLUSHES .flushes = true

static inline void give_integer(lane_values *v, wide value) {
    v->integer = value;
}

static inline void give_real(lane_values *v, double value) {
    v->real = value;
    v->is_real = true;
}

/* For inputs on which the documents are silent: any result passes. */
static inline int unspecified(lane_values *v) {
    v->is_unspecified = true;
    return 0;
}

#define UNWRAP(...) __VA_ARGS__
#define JOIN(a, b) a##b
#define DEFINE_REFERENCE(id, name, signature, value, ...)                                              \
    static void JOIN(evaluate_, id)(lane_values * v) {                                                 \
        __attribute__((unused)) const wide a = v->integers[0], b = v->integers[1], c = v->integers[2]; \
        __attribute__((unused)) const double x = v->reals[0], y = v->reals[1], z = v->reals[2];        \
        _Generic((value), double: give_real, default: give_integer)(v, value);                         \
    }                                                                                                  \
    static const reference JOIN(reference_, id) = {                                                    \
        .row = #name, .evaluate = JOIN(evaluate_, id), .types = {UNWRAP signature}, __VA_ARGS__};      \
    ENROL(row_references, const reference, &JOIN(reference_, id));
#define REFERENCE(name, signature, ...) DEFINE_REFERENCE(__COUNTER__, name, signature, __VA_ARGS__)

/* What several files of references use. */

/* From gfx10 on, v_cmpx writes EXEC alone, and names no mask. */
#define VECTOR_COMPARE(name, A, B, value)                               \
    REFERENCE(v_cmp_##name, (none, A, B), value, .operands = "O, A, B") \
    REFERENCE(v_cmpx_##name, (none, A, B), value, .operands = "O, A, B|A, B", .exec = EXEC_IS_FLAG)

static inline wide least(wide a, wide b) {
    return a < b ? a : b;
}

static inline wide greatest(wide a, wide b) {
    return a < b ? b : a;
}

static inline wide power(wide exponent) {
    return (wide)1 << exponent;
}

static inline wide field(wide value, wide first, wide bits) {
    return (value >> first) & (power(least(bits, 100)) - 1);
}

static inline wide signed_field(wide value, wide first, wide bits) {
    const wide kept = least(bits, 100), found = field(value, first, kept);
    return kept && found >> (kept - 1) ? found - power(kept) : found;
}

static inline wide count_ones(wide value) {
    return __builtin_popcountll((uint64_t)value);
}

/* How many bits lie before the first that equals `bit`, from the bottom or the top; -1 if none does. */
static inline wide find_bit(wide value, int bits, bool from_top, wide bit) {
    for (int i = 0; i < bits; i++)
        if (field(value, from_top ? bits - 1 - i : i, 1) == bit)
            return i;
    return -1;
}

static inline wide reverse(wide value, int bits) {
    wide reversed = 0;
    for (int i = 0; i < bits; i++)
        reversed |= field(value, i, 1) << (bits - 1 - i);
    return reversed;
}

#endif

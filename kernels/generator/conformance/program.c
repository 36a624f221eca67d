/* What a random program may say, and the choice among that. */
#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/random.h"

typedef enum family {
    UNSIGNED = 1,
    SIGNED = 2,
    REAL = 4,
    PACKED_INTEGER = 8,
    PACKED_REAL = 16,
    INTEGER = UNSIGNED | SIGNED,
    SCALAR = INTEGER | REAL,
    ANY = 31,
} family;

typedef struct type {
    const char *name;
    family family;
    unsigned bits; /* of an element */
} type;

static const type types[] = {
    {"u8", UNSIGNED, 8},
    {"i8", SIGNED, 8},
    {"u16", UNSIGNED, 16},
    {"i16", SIGNED, 16},
    {"u32", UNSIGNED, 32},
    {"i32", SIGNED, 32},
    {"u64", UNSIGNED, 64},
    {"i64", SIGNED, 64},
    {"f16", REAL, 16},
    {"f32", REAL, 32},
    {"f64", REAL, 64},
    {"u8x4", PACKED_INTEGER, 8},
    {"u16x2", PACKED_INTEGER, 16},
    {"i16x2", PACKED_INTEGER, 16},
    {"f16x2", PACKED_REAL, 16},
    {"f32x2", PACKED_REAL, 32},
};

/* In a form, $ is an expression of the type T, # an integer of any type, @ a real of
 * any type, ` a condition, W the width of T's elements, and M a cell in global memory or in LDS. Signed
 * overflow wraps: programs are compiled with -fwrapv. */
typedef struct form {
    family families;
    unsigned least_bits;
    const char *text;
} form;

static const form expressions[] = {
    {ANY, 0, "$ + $"},
    {ANY, 0, "$ - $"},
    {ANY, 0, "$ * $"},
    {ANY, 0, "-$"},
    {ANY, 0, "` ? $ : $"},
    {ANY, 0, "(T)($ * $) + $"},
    /* Unsigned, because LLVM 22 drops a sign extension that it folds into a float's SDWA operand. */
    {ANY, 0, "tidy(from_bits<T>(bits(#) * 0x10001 ^ bits(@)))"},
    {INTEGER | PACKED_INTEGER, 0, "$ & $"},
    {INTEGER | PACKED_INTEGER, 0, "with_complement($, $)"},
    {INTEGER | PACKED_INTEGER, 0, "($ ^ $) & ($ | $)"},
    {INTEGER | PACKED_INTEGER, 0, "$ >> ($ & (T)(W - 1))"},
    {INTEGER | PACKED_INTEGER, 0, "$ << ($ & (T)(W - 1))"},
    {INTEGER | PACKED_INTEGER, 0, "__builtin_elementwise_min($, $)"},
    {INTEGER | PACKED_INTEGER, 0, "__builtin_elementwise_max($, __builtin_elementwise_min($, $))"},
    {INTEGER | PACKED_INTEGER, 0, "__builtin_elementwise_add_sat($, $)"},
    {INTEGER | PACKED_INTEGER, 0, "__builtin_elementwise_sub_sat($, $)"},
    {INTEGER | PACKED_INTEGER, 0, "__builtin_elementwise_bitreverse($)"},
    {INTEGER | PACKED_INTEGER, 0, "__builtin_elementwise_popcount($)"},
    {INTEGER, 0, "$ / divisor($)"},
    {INTEGER, 0, "$ % divisor($)"},
    {INTEGER, 0, "#"},
    {INTEGER, 0, "`"},
    {INTEGER, 0, "$ + (`)"},
    {INTEGER, 0, "to_integer<T>(@)"},
    {INTEGER, 0, "($ >> 3) & 31"},
    {INTEGER, 0, "(u32)# ? __builtin_clzg((u32)# | 1) : __builtin_ctzg((u64)#, 64)"},
    {INTEGER, 0, "__builtin_clzg((u64)#, 64)"},
    {INTEGER, 32, "(__int128)$ * (i64)$ >> W"},
    {INTEGER, 32, "((i32)# >> 8) * (i64)((i32)# >> 8) + $"},
    {INTEGER, 32, "((u32)# & 0xffffff) * (u64)((u32)# >> 8) >> 7"},
    {INTEGER, 32, "__builtin_rotateleft32(#, #) + __builtin_bswap32(#)"},
    {INTEGER, 64, "__builtin_rotateright64($, #)"},
    {SIGNED, 0, "__builtin_elementwise_abs((T)($ | 1))"},
    {REAL, 0, "#"},
    {REAL, 0, "@"},
    {REAL, 0, "(f32)(u8)((u32)# >> 16)"},
    {REAL, 32, "__builtin_ldexp((f64)$, (i8)#)"},
    {REAL, 32, "__builtin_ldexpf((f32)$, (i8)#)"},
    {REAL | PACKED_REAL, 0, "$ / $"},
    {REAL | PACKED_REAL, 0, "$ * (T)2"},
    {REAL | PACKED_REAL, 0, "fused($, $, $)"},
    {REAL | PACKED_REAL, 0, "fused((T)-$, __builtin_elementwise_abs($), $)"},
    {REAL | PACKED_REAL, 0, "__builtin_elementwise_sqrt($)"},
    {REAL | PACKED_REAL, 0, "__builtin_elementwise_floor($)"},
    {REAL | PACKED_REAL, 0, "__builtin_elementwise_ceil($)"},
    {REAL | PACKED_REAL, 0, "__builtin_elementwise_trunc($)"},
    {REAL | PACKED_REAL, 0, "__builtin_elementwise_roundeven($)"},
    {REAL | PACKED_REAL, 0, "__builtin_elementwise_copysign($, tidy($))"},
    {REAL | PACKED_REAL, 0, "__builtin_elementwise_minimum($, __builtin_elementwise_maximum($, $))"},
    /* Adding 0 hides which zero these two choose. */
    {REAL | PACKED_REAL, 0, "MINNUM($, $) + (T)0"},
    {REAL | PACKED_REAL, 0, "MINNUM(MAXNUM($, (T)0), (T)1) + (T)0"},
    {PACKED_INTEGER | PACKED_REAL, 0, "T{$.y, $.x}"},
    {PACKED_REAL, 0, "__builtin_convertvector(f32x2{(f32)@, (f32)@}, T)"},
};

static const char *const conditions[] = {
    "# < #",
    "# == #",
    "(u64)# >= (u64)#",
    "(i16)# > (i16)#",
    "# & 4",
    "@ < @",
    "!(@ <= @)",
    "@ == @",
    "@ != @",
    "__builtin_isnan(@)",
    "__builtin_isnormal(@)",
    "__builtin_isinf(@)",
    "__builtin_islessgreater(@, @)",
    "(# > 0 && @ > 0)",
    "(# <= # || # & 1)",
};

/* V is the variable that the statement sets. */
static const form statements[] = {
    {ANY, 0, "if (`) V = $; else V = $;"},
    {ANY, 0, "for (u32 i = (u32)# % 5; i; i--) { V = $; if (`) break; }"},
    {ANY, 0,
     "switch ((u32)# % 6) { case 0: V = $; break; case 1: V = $; case 3: V = $; break; case 4: V = $; }"},
    {ANY, 0, "V = call($, $, #);"},
    {ANY, 0, "V = call_again($, $, #);"},
    {ANY, 0, "{ T a[5] = {$, $, $, $, $}; a[(u32)# % 5] = $; V = a[(u32)# % 5]; }"},
    {ANY, 0,
     "{ T a[70]; for (u32 i = 0; i < 70; i++) a[i] = i & 2 ? V : $; a[(u32)# % 70] = $; V = a[(u32)# % 70]; "
     "}"},
    {ANY, 0, "{ T a[3] = {$, $, $}; V = exchange_flat(a + (u32)# % 3, V); V += load_flat(a + 1); }"},
    {INTEGER, 0, "{ u32x16 a = (u32)$; a[5] = #; a[(u32)# % 16] = #; V = a[(u32)# % 16]; }"},
    {ANY, 0, "*M(T, #) = tidy($); V = tidy(*M(T, #));"},
    {ANY, 0, "V = tidy(exchange_flat(M(T, #), tidy(V)));"},
    {INTEGER, 0, "V = *M(i8, #) + *M(u16, #) * *M(i16, #);"},
    {INTEGER, 0, "{ T *p = M(T, #); V = __atomic_fetch_add(p, $, __ATOMIC_RELAXED); }"},
    {INTEGER, 32, "V = add_flat(M(T, #), V);"},
    {INTEGER, 32, "V = __atomic_fetch_sub(M(T, #), $, __ATOMIC_SEQ_CST);"},
    {INTEGER, 32, "V = __atomic_fetch_min(M(T, #), $, __ATOMIC_RELAXED);"},
    {INTEGER, 32, "V = __atomic_fetch_max(M(T, #), $, __ATOMIC_RELAXED);"},
    {INTEGER, 32,
     "__atomic_fetch_or(M(T, #), $, __ATOMIC_RELAXED); V = __atomic_fetch_and(M(T, #), $, "
     "__ATOMIC_ACQ_REL);"},
    {INTEGER, 32, "V = __atomic_fetch_xor(M(T, #), $, __ATOMIC_RELAXED);"},
    {INTEGER, 32, "V = __atomic_exchange_n(M(T, #), $, __ATOMIC_RELAXED);"},
    {INTEGER, 32, "{ T *p = M(T, #); compare_swap(p, ` ? *p : V, $); V = compare_swap(p, $, V); }"},
    {REAL, 32, "{ T *p = M(T, #); *p = $; __atomic_fetch_add(p, $, __ATOMIC_RELAXED); V = *p = tidy(*p); }"},
};

static const char *const constants[] = {"0",   "1",   "2",   "-1",  "4",         "64",
                                        "-16", "100", "255", "0.5", "12345.678", "-4"};

enum { VARIABLES = 2 };

typedef struct writer {
    uint64_t random;
    unsigned shared_in_four;
    wc_statement statement; /* the one being written, but for its text */
    wc_text text;
} writer;

static unsigned pick(writer *to, size_t count) {
    return (unsigned)(wc_next_random(&to->random) % count);
}

static const type *pick_type(writer *to, family families) {
    for (;;) {
        const type *candidate = &types[pick(to, WC_COUNT(types))];
        if (candidate->family & families)
            return candidate;
    }
}

static const char *pick_form(writer *to, const form *forms, size_t count, const type *of) {
    for (;;) {
        const form *candidate = &forms[pick(to, count)];
        if (candidate->families & of->family && of->bits >= candidate->least_bits)
            return candidate->text;
    }
}

static void expand(writer *to, const char *text, const type *of, unsigned depth);

static void write_expression(writer *to, const type *of, unsigned depth) {
    const char *constant = constants[pick(to, WC_COUNT(constants))];
    if (depth && pick(to, 4)) {
        wc_text_printf(&to->text, "AS(%s, ", of->name);
        expand(to, pick_form(to, expressions, WC_COUNT(expressions), of), of, depth - 1);
        wc_text_printf(&to->text, ")");
    } else if (pick(to, 6) == 0 && (of->family & (REAL | PACKED_REAL) || !strchr(constant, '.'))) {
        wc_text_printf(&to->text, "AS(%s, %s)", of->name, constant);
    } else {
        wc_text_printf(&to->text, "%s_%u", of->name, pick(to, VARIABLES));
    }
}

static bool stands_alone(const char *form_start, const char *letter) {
    const char *const word = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_";
    return (letter == form_start || !strchr(word, letter[-1])) && (!letter[1] || !strchr(word, letter[1]));
}

static void expand(writer *to, const char *text, const type *of, unsigned depth) {
    for (const char *letter = text; *letter; letter++) {
        if (*letter == '$' || *letter == '#' || *letter == '@') {
            write_expression(to, *letter == '$' ? of : pick_type(to, *letter == '#' ? INTEGER : REAL), depth);
        } else if (*letter == '`') {
            wc_text_printf(&to->text, "(bool)(");
            expand(to, conditions[pick(to, WC_COUNT(conditions))], of, 0);
            wc_text_printf(&to->text, ")");
        } else if (!strchr("TVWM", *letter) || !stands_alone(text, letter)) {
            wc_text_append(&to->text, letter, 1);
        } else if (*letter == 'W') {
            wc_text_printf(&to->text, "%u", of->bits);
        } else if (*letter == 'M') {
            wc_text_printf(&to->text, "%s", pick(to, 2) ? "GLOBAL_CELL" : "LDS_CELL");
        } else {
            wc_text_printf(&to->text, "%s", *letter == 'T' ? of->name : to->statement.variable);
        }
    }
}

static void choose_variable(writer *to, const type *of, unsigned which) {
    snprintf(to->statement.variable, sizeof to->statement.variable, "%s_%u", of->name, which % VARIABLES);
}

static wc_statement finish_statement(writer *to, bool is_reported) {
    to->statement.text = wc_text_take(&to->text);
    to->statement.is_reported = is_reported;
    return to->statement;
}

static wc_statement write_load(writer *to, const type *of) {
    const bool is_shared = pick(to, 4) < to->shared_in_four;
    wc_text_printf(&to->text, "%s = LOAD(%s, %s(%u));", to->statement.variable, of->name,
                   is_shared ? "SHARED" : "OWN", pick(to, WC_PROGRAM_INPUTS));
    return finish_statement(to, false);
}

static wc_statement write_computation(writer *to, const type *of) {
    if (pick(to, 3))
        expand(to, "V = $;", of, 1 + pick(to, 2));
    else
        expand(to, pick_form(to, statements, WC_COUNT(statements), of), of, 0);
    return finish_statement(to, true);
}

wc_program wc_generate_program(uint64_t seed, unsigned results, unsigned shared_in_four) {
    wc_program program = {0};
    writer to = {.random = seed, .shared_in_four = shared_in_four};
    for (unsigned i = 0; i < WC_COUNT(types) * VARIABLES; i++) {
        const type *of = &types[i / VARIABLES];
        choose_variable(&to, of, i);
        wc_text_printf(&to.text, "%s ", of->name);
        WC_PUSH(&program.declarations, write_load(&to, of));
    }
    for (unsigned i = 0; i < results; i++) {
        const type *of = pick_type(&to, ANY);
        choose_variable(&to, of, pick(&to, VARIABLES));
        WC_PUSH(&program.statements, write_computation(&to, of));
        /* Variables are loaded afresh now and then, or they would all soon be 0 or NaN. */
        if (pick(&to, 2))
            WC_PUSH(&program.statements, write_load(&to, of));
    }
    return program;
}

static void free_statements(wc_statements *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].text);
    free(list->items);
}

void wc_program_free(wc_program *program) {
    free_statements(&program->declarations);
    free_statements(&program->statements);
}

/* How the rows of scalar.def and vector_*.def are written. Whoever includes such a file defines two macros:
 *
 *     OPERATION(name, use, R, A, B, C, value, flag, clamped)    an expression and its types
 *     LIKE(name, operation, traits...)                          an instruction that applies an operation
 *
 * R, A, B and C are the types of the result and the sources, and `use` says what becomes of the flag. `value`
 * sees the sources as `a`, `b` and `c`, the incoming flag as `f` (for the VALU all ones or 0), and in a VALU
 * `lane` and `mode`. `flag` also sees the result, as `r`. The traits are the words of arch/opcodes.c.
 *
 * Most instructions have an operation to themselves, and are one of the rows below. */
#ifndef ARCH_OPCODES_ALU_ROWS_H
#define ARCH_OPCODES_ALU_ROWS_H

/* clang-format off */
#define FLAG_OP(name, use, R, A, B, C, value, flag, ...) \
    OPERATION(name, use, R, A, B, C, value, flag, none) LIKE(name, name, __VA_ARGS__)
#define OP(name, R, A, B, C, value, ...) FLAG_OP(name, UNUSED, R, A, B, C, value, false, __VA_ARGS__)

/* `clamped` is the value under the modifier `clamp`. */
#define CLAMP_FLAG_OP(name, use, R, A, B, C, value, clamped, flag, ...) \
    OPERATION(name, use, R, A, B, C, value, flag, name##_clamp) \
    OPERATION(name##_clamp, use, R, A, B, C, clamped, flag, none) LIKE(name, name, __VA_ARGS__)
#define CLAMP_OP(name, R, A, B, C, value, clamped, ...) \
    CLAMP_FLAG_OP(name, UNUSED, R, A, B, C, value, clamped, false, __VA_ARGS__)

/* An operation that only other instructions' rows name. */
#define PART(name, R, A, B, C, value) OPERATION(name, UNUSED, R, A, B, C, value, false, none)

/* v_cmp and v_cmpx. */
#define COMPARISON(condition, type, operation, ...) \
    LIKE(v_cmp_##condition##_##type, operation##_##type, __VA_ARGS__) \
    LIKE(v_cmpx_##condition##_##type, operation##_##type, WRITES(EXEC), __VA_ARGS__)
#define PREDICATE(name, A, B, flag) OPERATION(name, OUT, none, A, B, none, 0, flag, none)
/* clang-format on */

#endif

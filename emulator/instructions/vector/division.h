/* The three helpers around the compiler's Newton iteration for a / b. They scale the operands away from
 * overflow and underflow, scale the quotient back, and deal with the special cases. `type` is the operands'
 * own format; f64 holds any of them exactly. */
#ifndef EMULATOR_INSTRUCTIONS_VECTOR_DIVISION_H
#define EMULATOR_INSTRUCTIONS_VECTOR_DIVISION_H

#include "instructions/scalar_operand.h"

/* v_div_scale: `value` is the denominator or the numerator. */
double emu_divide_scale(double value, double denominator, double numerator, wc_type type);
/* Its flag: only one of the two was scaled. */
bool emu_divide_needs_rescaling(double denominator, double numerator, wc_type type);
/* v_div_fmas with that flag set: a * b + quotient, scaled back. */
double emu_divide_rescale(double a, double b, double quotient, wc_type type);
double emu_divide_fixup(double quotient, double denominator, double numerator, wc_type type);

#endif

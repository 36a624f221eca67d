/* The inputs of the maths functions. */
#ifndef UNIT_CODEGEN_MATHS_INPUTS_H
#define UNIT_CODEGEN_MATHS_INPUTS_H

#include <wavecheck/wavecheck.h>

#include "codegen/maths_shape.h"

typedef struct maths_function {
    maths_family family;
    wc_number_type type;
    const char *name;
    unsigned arguments;
    long double (*reference)(long double x, long double y);
    double error, lowest, highest;
} maths_function;

/* Numbers are held as their bits. None is a NaN, since libraries differ on those that signal. */
typedef struct maths_input {
    uint64_t x, y;
} maths_input;

typedef struct maths_inputs {
    maths_input *items;
    size_t count;
} maths_inputs;

/* The device's result for each input. */
typedef const uint64_t *maths_results(const maths_function *function, maths_inputs inputs);

/* Mostly from the function's usual range. */
maths_inputs draw_plain_inputs(const maths_function *function, size_t count);
/* Those whose results show a small fault, or a fault in a path that plain inputs seldom take: `count` that
 * are hard to round, a quarter as many that are hard for the function's family, and all the edges. */
maths_inputs draw_delicate_inputs(const maths_function *function, size_t count, maths_results *on_device);

#endif

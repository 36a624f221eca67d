/* The device's maths library, run on the emulator, stays within its documented error of the host's long
 * double. */
#include <math.h>
#include <wavecheck/number.h>
#include <wavecheck/wavecheck.h>

#include "support/memory.h"

enum { BLOCK = 256, COUNT = 4 * BLOCK, MISSES_SHOWN = 16 };

#define ONE(x, y) (x)
#define TWO(x, y) (x, y)
#define FUNCTION(name, arguments, ...)                                  \
    static long double reference_##name(long double x, long double y) { \
        (void)y;                                                        \
        return name##l arguments(x, y);                                 \
    }
#include "maths.def"
#undef FUNCTION

typedef struct function {
    const char *name;
    long double (*reference)(long double x, long double y);
    double errors[2], lowest, highest;
} function;

static const function functions[] = {
#define FUNCTION(name, arguments, f32_error, f64_error, lowest, highest) \
    {#name, reference_##name, {f32_error, f64_error}, lowest, highest},
#include "maths.def"
};

static double draw(const function *row, wc_number_type type, size_t index) {
    const double any = wc_number_decode(type, wc_random());
    const double usual =
        wc_number_decode(type, wc_number_encode(type, wc_random_real(row->lowest, row->highest)));
    return index % 2 && !isnan(any) ? any : usual;
}

static double error_in_last_places(wc_number_type type, double actual, long double exact) {
    const double rounded = wc_number_decode(type, wc_number_encode(type, (double)exact));
    if (actual == rounded || (isnan(actual) && isnan(rounded)))
        return 0;
    return isfinite(actual) && isfinite(rounded)
               ? (double)(fabsl(actual - exact) / wc_number_ulp(type, rounded))
               : INFINITY;
}

static wc_buffer *upload(const char *name, wc_number_type type, const double *values) {
    float narrow[COUNT];
    for (size_t i = 0; i < COUNT && type == WC_NUMBER_F32; i++)
        narrow[i] = (float)values[i];
    return type == WC_NUMBER_F32 ? WC_INPUT(name, narrow, COUNT) : WC_INPUT(name, values, COUNT);
}

static void check_function(wc_module *module, const function *row, wc_number_type type) {
    double xs[COUNT], ys[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        xs[i] = draw(row, type, i);
        ys[i] = draw(row, type, i / 2);
    }
    const bool is_double = type == WC_NUMBER_F64;
    wc_buffer *results = is_double ? WC_OUTPUT("results", double, COUNT) : WC_OUTPUT("results", float, COUNT);
    WC_LAUNCH(wc_module_kernel(module, wc_sprintf("%s_%s", row->name, wc_number_name(type))),
              wc_grid_1d(COUNT / BLOCK, BLOCK), upload("x", type, xs), upload("y", type, ys), results);
    const void *read = wc_buffer_read(results);
    size_t misses = 0;
    for (size_t i = 0; i < COUNT && misses < MISSES_SHOWN; i++) {
        const double actual = is_double ? ((const double *)read)[i] : ((const float *)read)[i];
        const long double exact = row->reference(xs[i], ys[i]);
        /* A correctly rounded result is half a place off at most, and so is the reference, rounded twice. */
        const double error = error_in_last_places(type, actual, exact),
                     allowed = fmax(row->errors[is_double], 0.5);
        if (error > allowed) {
            FAIL_CHECK("%s of %s (%a, %a) is %a, not %La: %.2f places off, where %g are allowed", row->name,
                       wc_number_name(type), xs[i], ys[i], actual, exact, error, allowed);
            misses++;
        }
    }
    if (!misses)
        SUCCEED("%s", row->name);
}

TEST_CASE("differential.maths", "[gpu]") {
    wc_module *module = wc_module_open("differential_maths");
    for (size_t i = 0; i < WC_COUNT(functions); i++) {
        check_function(module, &functions[i], WC_NUMBER_F32);
        check_function(module, &functions[i], WC_NUMBER_F64);
    }
}

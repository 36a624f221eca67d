/* Each matrix instruction alone. The host puts every element in the lane and register that the layout tables
 * name, and the kernel only loads registers, runs the builtin and stores the result. */
#include <math.h>
#include <string.h>
#include <wavecheck/reference.h>
#include <wavecheck/wavecheck.h>

#include "arch/matrix.h"

typedef struct variant {
    wc_matrix_instruction matrix;
    const char *suffix; /* of the kernel's name */
    unsigned result_shift;
} variant;

/* An operand's values: `along` counts fastest, then `across`, then the block. */
typedef struct operand {
    const wc_matrix_operand *layout;
    unsigned wave_size, shift;
    double *values;
} operand;

static size_t element_count(const wc_matrix_operand *layout) {
    return (size_t)layout->blocks * layout->across * layout->along;
}

static size_t word_count(const operand *self) {
    return (size_t)self->wave_size * self->layout->registers;
}

static size_t bit_of(const operand *self, size_t index, unsigned copy) {
    const wc_matrix_operand *layout = self->layout;
    wc_matrix_place place = wc_matrix_locate(layout, index / layout->along / layout->across,
                                             index / layout->along % layout->across, index % layout->along);
    size_t lane = place.lane + (copy * layout->across);
    return (lane * layout->registers * 32) + ((size_t)place.element * layout->pitch_bits) + self->shift;
}

static wc_buffer *to_registers(const char *name, const operand *self) {
    uint64_t *words = WC_NEW(uint64_t, word_count(self) / 2);
    for (size_t index = 0; index < element_count(self->layout); index++) {
        for (unsigned copy = 0; copy < self->layout->copies; copy++) {
            size_t bit = bit_of(self, index, copy);
            words[bit / 64] |= wc_number_encode(self->layout->type, self->values[index]) << bit % 64;
        }
    }
    return WC_INPUT(name, words, word_count(self) / 2);
}

/* The blocks stand side by side in one matrix. */
static void check_result(const char *name, wc_buffer *buffer, const operand *expected) {
    INFO("%s", name);
    const wc_matrix_operand *layout = expected->layout;
    const uint64_t *words = wc_buffer_read(buffer);
    double *values = WC_NEW(double, element_count(layout));
    for (size_t index = 0; index < element_count(layout); index++) {
        size_t bit = bit_of(expected, index, 0);
        values[index] = wc_number_decode(layout->type, words[bit / 64] >> bit % 64);
    }
    wc_expected reference = {layout->along, (size_t)layout->blocks * layout->across, expected->values, NULL};
    wc_host_matrix d = {
        wc_tensor_matrix(WC_NUMBER_F64, reference.rows, reference.columns, WC_COLUMN_MAJOR, 0), values};
    CHECK_MATRIX(d, &reference, wc_exactly(), NULL);
}

typedef enum filling {
    SMALL,   /* so that every partial sum is exact, even in a 16-bit result */
    ANY,     /* all of the significand, and a wide range of normal exponents */
    PICKING, /* a single 1 along K, so that each result is one element of the other operand */
} filling;

static double draw(const variant *self, wc_number_type type, filling kind) {
    if (wc_number_is_integer(type))
        return wc_number_decode(type, wc_number_bits(type) == 32 ? (uint64_t)wc_random_int(-99999, 99999)
                                                                 : wc_random());
    double sign = wc_random() & 1 ? -1 : 1;
    if (kind == SMALL)
        return sign * (double)wc_random_int(1, 2);
    double significand = wc_random_real(1, 2);
    wc_number_type precision = self->matrix.is_xf32 ? WC_NUMBER_F16 : type;
    return wc_number_decode(
        precision, wc_number_encode(precision, sign * ldexp(significand, (int)wc_random_int(-6, 6))));
}

static operand make_operand(const variant *self, const wc_matrix_operand *layout, filling kind) {
    operand made = {layout, self->matrix.wave_size, layout == &self->matrix.d ? self->result_shift : 0,
                    WC_NEW(double, element_count(layout))};
    for (size_t first = 0; first < element_count(layout); first += layout->along) {
        if (kind == PICKING)
            made.values[first + (size_t)wc_random_int(0, layout->along - 1)] = 1;
        for (size_t i = 0; kind != PICKING && i < layout->along; i++)
            made.values[first + i] = draw(self, layout->type, kind);
    }
    return made;
}

static void add_product(const wc_matrix_instruction *matrix, const operand *a, const operand *b, operand *d) {
    for (size_t index = 0; index < element_count(d->layout); index++) {
        size_t column = index / matrix->size;
        size_t row = (column / matrix->size * matrix->size) + (index % matrix->size);
        for (size_t k = 0; k < matrix->k; k++)
            d->values[index] += a->values[(row * matrix->k) + k] * b->values[(column * matrix->k) + k];
    }
}

static void check_pass(const variant *self, wc_kernel *kernel, const char *name, filling of_a, filling of_b) {
    INFO("%s", name);
    const wc_matrix_instruction *matrix = &self->matrix;
    operand a = make_operand(self, &matrix->a, of_a);
    operand b = make_operand(self, &matrix->b, of_b);
    operand product = make_operand(self, &matrix->d, SMALL);
    operand sum = make_operand(self, &matrix->d, SMALL);
    size_t bytes = element_count(&matrix->d) * sizeof(double);
    memset(product.values, 0, bytes);
    if (of_a != SMALL)
        memset(sum.values, 0, bytes); /* a full significand leaves no room to add to */
    wc_buffer *sum_buffer = WC_OUTPUT("A B + C", uint64_t, word_count(&sum) / 2);
    wc_buffer *product_buffer = WC_OUTPUT("A B", uint64_t, word_count(&product) / 2);
    wc_buffer *inputs[] = {to_registers("A", &a), to_registers("B", &b), to_registers("C", &sum)};
    WC_LAUNCH(kernel, wc_grid_1d(1, matrix->wave_size), inputs[0], inputs[1], inputs[2], sum_buffer,
              product_buffer);
    add_product(matrix, &a, &b, &sum);
    add_product(matrix, &a, &b, &product);
    check_result("A B + C", sum_buffer, &sum);
    check_result("A B", product_buffer, &product);
    for (size_t i = 0; i < 3; i++)
        wc_buffer_free(inputs[i]);
    wc_buffer_free(sum_buffer);
    wc_buffer_free(product_buffer);
}

static void check_variant(wc_module *module, variant self) {
    const char *name = wc_sprintf("%s%s", self.matrix.old_mnemonic, self.suffix);
    INFO("%s, in a wave of %u", name, self.matrix.wave_size);
    wc_kernel *kernel = wc_module_kernel(module, name);
    check_pass(&self, kernel, "dense", SMALL, SMALL);
    check_pass(&self, kernel, "B picks elements of A", ANY, PICKING);
    check_pass(&self, kernel, "A picks elements of B", PICKING, ANY);
}

static wc_number_type other_type(wc_number_type type) {
    switch (type) {
    case WC_NUMBER_I8: return WC_NUMBER_U8;
    case WC_NUMBER_I4: return WC_NUMBER_U4;
    default: return WC_NUMBER_E5M2;
    }
}

static void check_instruction(wc_module *module, const wc_matrix_instruction *matrix) {
    check_variant(module, (variant){*matrix, "", 0});
    if (matrix->d.pitch_bits > wc_number_bits(matrix->d.type))
        check_variant(module, (variant){*matrix, "_high", 16});
    if (!matrix->takes_signs && !matrix->takes_formats)
        return;
    variant other_a = {*matrix, "_other_a", 0};
    variant other_b = {*matrix, "_other_b", 0};
    other_a.matrix.a.type = other_b.matrix.b.type = other_type(matrix->a.type);
    check_variant(module, other_a);
    check_variant(module, other_b);
}

static const char *inputs_of(const wc_matrix_instruction *matrix) {
    if (matrix->takes_formats || matrix->is_xf32)
        return matrix->is_xf32 ? "xf32" : "f8f6f4";
    bool is_fp8 = wc_number_bits(matrix->a.type) == 8 && !wc_number_is_integer(matrix->a.type);
    return is_fp8 ? "fp8" : wc_number_name(matrix->a.type);
}

#define MFMA(inputs, needs) {"mfma.instruction." inputs, "HasMFMA " needs, "mfma", inputs, 64}
#define WMMA(inputs, needs) {"wmma.instruction." inputs, "HasWMMA HasWave32 " needs, "wmma", inputs, 32}
#define WMMA_64(inputs, needs) \
    {"wmma.instruction." inputs ".wave64", "HasWMMA HasWave64 " needs, "wmma.wave64", inputs, 64}

static const struct {
    const char *name, *needs, *module, *inputs;
    unsigned wave_size;
} groups[] = {
    MFMA("f16", ""),
    MFMA("bf16", ""),
    MFMA("f32", ""),
    MFMA("i8", ""),
    MFMA("f64", "HasMFMA_f64"),
    MFMA("xf32", "HasMFMA_xf32"),
    MFMA("fp8", "HasMFMA_fp8"),
    MFMA("f8f6f4", "HasMFMA_f8f6f4"),
    WMMA("f16", ""),
    WMMA("bf16", ""),
    WMMA("i8", ""),
    WMMA("i4", "HasWMMA_i32_16x16x16_iu8"),
    WMMA("f32", "HasWMMA_f32_16x16x4_f32"),
    WMMA("fp8", "HasWMMA_f32_16x16x16_f8|HasWMMA_f32_16x16x64_f8"),
    WMMA("f8f6f4", "HasWMMA_f8f6f4"),
    WMMA_64("f16", ""),
    WMMA_64("bf16", ""),
    WMMA_64("i8", ""),
    WMMA_64("i4", "HasWMMA_i32_16x16x16_iu8"),
    WMMA_64("fp8", "HasWMMA_f32_16x16x16_f8"),
};

TEST_CASE_TABLE("gemm", "[gpu][gemm]", groups) {
    wc_module *module = wc_module_open(row->module);
    wc_matrix_instruction matrix;
    for (size_t cursor = 0; wc_matrix_next(wc_target(), row->wave_size, &cursor, &matrix);) {
        if (strcmp(inputs_of(&matrix), row->inputs) == 0)
            check_instruction(module, &matrix);
    }
}

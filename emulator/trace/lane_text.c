#include "trace/lane_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arch/formats.h"
#include "machine/vgpr.h"

enum { LINE_WIDTH = 120, SHORTEST_STRIDE = 4, LARGEST_DECIMAL = 1 << 20 };

bool emu_type_is_float(wc_type type) {
    return type == WC_TYPE_f16 || type == WC_TYPE_bf16 || type == WC_TYPE_f32 || type == WC_TYPE_f64;
}

static wc_number_type format_of(wc_type type) {
    return type == WC_TYPE_f16    ? WC_NUMBER_F16
           : type == WC_TYPE_bf16 ? WC_NUMBER_BF16
           : type == WC_TYPE_f32  ? WC_NUMBER_F32
                                  : WC_NUMBER_F64;
}

static int64_t sign_extended(uint64_t bits, wc_type type) {
    return wc_type_is_narrow(type)        ? (int16_t)bits
           : wc_type_registers(type) == 1 ? (int32_t)bits
                                          : (int64_t)bits;
}

/* With the fewest digits that give the same bits back, but never 1e+02 for 100. */
static void append_float(wc_text *text, uint64_t bits, wc_number_type format) {
    const double value = wc_number_decode(format, bits);
    if (isnan(value)) {
        wc_text_printf(text, "nan:0x%" PRIx64, bits);
        return;
    }
    if (value == trunc(value) && fabs(value) < 1e9) {
        wc_text_printf(text, "%.1f", value);
        return;
    }
    char digits[32];
    for (int precision = 1; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (wc_number_encode(format, strtod(digits, NULL)) == bits)
            break;
    }
    wc_text_printf(text, "%s", digits);
}

static bool is_signed(wc_type type) {
    return type == WC_TYPE_i16 || type == WC_TYPE_i32 || type == WC_TYPE_i64;
}

/* The number that a reader sees: a large unsigned one just below 0 is shown as negative too. */
static __int128 shown_integer(uint64_t bits, wc_type type) {
    const int64_t integer = sign_extended(bits, type);
    const bool has_sign = is_signed(type) || (bits > LARGEST_DECIMAL && integer >= -LARGEST_DECIMAL);
    return has_sign ? (__int128)integer : (__int128)bits;
}

static void append_number(wc_text *text, uint64_t bits, wc_type type) {
    const int64_t integer = sign_extended(bits, type);
    if (emu_type_is_float(type))
        append_float(text, bits, format_of(type));
    else if (is_signed(type))
        wc_text_printf(text, "%" PRId64, integer);
    else if (bits <= LARGEST_DECIMAL)
        wc_text_printf(text, "%" PRIu64, bits);
    else if (shown_integer(bits, type) < 0)
        wc_text_printf(text, "0x%" PRIx64 " (%" PRId64 ")", bits, integer);
    else
        wc_text_printf(text, "0x%" PRIx64, bits);
}

void emu_append_value(wc_text *text, uint64_t bits, emu_reading reading) {
    if (reading.is_offset) {
        wc_text_printf(text, "%" PRIu64, bits);
        return;
    }
    if (reading.is_guess)
        wc_text_printf(text, "0x%" PRIx64 " ", bits);
    const bool has_brackets = reading.is_guess || reading.is_pair;
    wc_text_printf(text, "%s", has_brackets ? "(" : "");
    if (reading.is_pair) {
        append_number(text, bits & UINT16_MAX, reading.type);
        wc_text_printf(text, ", ");
    }
    append_number(text, reading.is_pair ? bits >> 16 : bits, reading.type);
    wc_text_printf(text, "%s", has_brackets ? ")" : "");
}

/* Lanes at even distances, whose values are equal or at even distances too. */
typedef struct run {
    unsigned first, lane_step, count;
} run;

/* Wide enough that a run ends where it wraps. */
static bool is_in_line(__int128 first, __int128 second, __int128 next, unsigned steps) {
    return first + (second - first) * steps == next;
}

static bool keeps_stride(const emu_lane_values *values, run so_far, unsigned lane) {
    const uint64_t first = values->bits[so_far.first], second = values->bits[so_far.first + so_far.lane_step];
    const uint64_t next = values->bits[lane];
    const wc_type type = values->reading.type;
    if (first == second)
        return next == first;
    if (values->reading.is_pair)
        return false;
    if (!emu_type_is_float(type))
        return is_in_line(shown_integer(first, type), shown_integer(second, type), shown_integer(next, type),
                          so_far.count);
    const wc_number_type format = format_of(type);
    const double start = wc_number_decode(format, first), step = wc_number_decode(format, second) - start;
    return isfinite(step) && step != 0 && start + step * so_far.count == wc_number_decode(format, next);
}

static run first_run(const emu_lane_values *values, uint64_t lanes) {
    const run alone = {emu_first_lane(lanes), 1, 1};
    lanes &= lanes - 1;
    if (!lanes)
        return alone;
    run found = {alone.first, emu_first_lane(lanes) - alone.first, 1};
    EMU_FOR_ACTIVE(lane, lanes) {
        if (lane != found.first + found.count * found.lane_step ||
            !keeps_stride(values, found, (unsigned)lane))
            break;
        found.count++;
    }
    const bool is_equal = values->bits[found.first] == values->bits[found.first + found.lane_step];
    return is_equal || found.count >= SHORTEST_STRIDE ? found : alone;
}

static void append_run(wc_text *text, const emu_lane_values *values, run lanes) {
    const unsigned second = lanes.first + lanes.lane_step;
    const unsigned last = lanes.first + (lanes.count - 1) * lanes.lane_step;
    if (lanes.count == 1)
        wc_text_printf(text, "[%u] ", last);
    else if (lanes.lane_step == 1)
        wc_text_printf(text, "[%u-%u] ", lanes.first, last);
    else if (lanes.count == 2)
        wc_text_printf(text, "[%u,%u] ", lanes.first, last);
    else
        wc_text_printf(text, "[%u,%u..%u] ", lanes.first, second, last);
    emu_append_value(text, values->bits[lanes.first], values->reading);
    if (lanes.count > 1 && values->bits[lanes.first] != values->bits[second]) {
        wc_text_printf(text, ", ");
        emu_append_value(text, values->bits[second], values->reading);
        wc_text_printf(text, " .. ");
        emu_append_value(text, values->bits[last], values->reading);
    }
}

static size_t column_of(const wc_text *text) {
    const char *start = wc_text_string(text), *newline = memrchr(start, '\n', text->length);
    return text->length - (newline ? (size_t)(newline + 1 - start) : 0);
}

/* After how many lanes the values start again, if all lanes are neighbours; else 0. */
static unsigned period_of(const emu_lane_values *values) {
    const unsigned first = emu_first_lane(values->lanes),
                   count = (unsigned)__builtin_popcountll(values->lanes);
    const uint64_t *bits = &values->bits[first];
    if (values->lanes >> first != UINT64_MAX >> (EMU_MAX_LANES - count))
        return 0;
    for (unsigned period = 1; period <= count / 2; period++)
        if (memcmp(bits, bits + period, (count - period) * sizeof *bits) == 0)
            return period;
    return 0;
}

/* Takes `piece`. */
static void append_wrapped(wc_text *text, size_t indent, wc_text piece) {
    const size_t column = column_of(text);
    if (column > indent && column + 2 + piece.length > LINE_WIDTH)
        wc_text_printf(text, "\n%*s", (int)indent, "");
    else if (column > indent)
        wc_text_printf(text, "  ");
    wc_text_append(text, piece.data, piece.length);
    wc_text_free(&piece);
}

void emu_append_lanes(wc_text *text, const emu_lane_values *values) {
    const size_t indent = column_of(text);
    const unsigned first = emu_first_lane(values->lanes), period = period_of(values);
    const uint64_t listed = period > 1 ? ((1ULL << period) - 1) << first : values->lanes;
    for (uint64_t left = listed; left;) {
        const run lanes = first_run(values, left);
        wc_text piece = {0};
        append_run(&piece, values, lanes);
        append_wrapped(text, indent, piece);
        for (unsigned i = 0; i < lanes.count; i++)
            left &= left - 1;
    }
    if (period > 1) {
        wc_text piece = {0};
        wc_text_printf(&piece, "[%u-%d] the same again, every %u lanes", first + period,
                       EMU_MAX_LANES - 1 - __builtin_clzll(values->lanes), period);
        append_wrapped(text, indent, piece);
    }
    wc_text_printf(text, "\n");
}

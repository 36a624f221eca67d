#include "instructions/arithmetic.h"
#include "instructions/vector/valu.h"

EMU_INLINE uint32_t saturate_i16(int32_t value) {
    return (uint32_t)saturate(value, INT16_MIN, INT16_MAX);
}

EMU_INLINE uint32_t normalise(float value, double low, double full_scale) {
    return (uint32_t)truncate_i32(rint(value * full_scale), low * full_scale, full_scale);
}

EMU_INLINE uint32_t pack8(int32_t low, int32_t high, int32_t least, int32_t most) {
    return ((uint32_t)saturate(low, least, most) & 0xff) | (uint32_t)saturate(high, least, most) << 8;
}

static uint64_t decode_pair(wc_number_type format, uint32_t bytes) {
    return wc_f32_bits((float)wc_number_decode(format, bytes)) |
           (uint64_t)wc_f32_bits((float)wc_number_decode(format, bytes >> 8)) << 32;
}

static uint32_t encode_pair(wc_number_type format, float low, float high) {
    return (uint32_t)(wc_number_encode(format, low) | wc_number_encode(format, high) << 8);
}

#define EMU_TABLE emu_conversion_loops
#define EMU_ROWS_FILE "arch/opcodes/vector_conversion.def"
#include "instructions/vector/valu_table.inc"

#include "instructions/memory/atomic.h"

#include "instructions/arithmetic.h"

static uint64_t integer_result(wc_atomic atomic, uint64_t old, uint64_t data, uint64_t second) {
    const uint64_t sign = atomic.type == WC_TYPE_i32   ? 1ULL << 31
                          : atomic.type == WC_TYPE_i64 ? 1ULL << 63
                                                       : 0;
    switch (atomic.operation) {
    case WC_ATOMIC_ADD: return old + data;
    case WC_ATOMIC_MIN: return WC_MIN(old ^ sign, data ^ sign) ^ sign;
    case WC_ATOMIC_MAX: return WC_MAX(old ^ sign, data ^ sign) ^ sign;
    case WC_ATOMIC_SWAP: return data;
    case WC_ATOMIC_COMPARE_SWAP: return old == second ? data : old;
    case WC_ATOMIC_SUBTRACT: return old - data;
    case WC_ATOMIC_SUBTRACT_FROM: return data - old;
    case WC_ATOMIC_SUBTRACT_TO_ZERO: return old >= data ? old - data : 0;
    case WC_ATOMIC_SUBTRACT_IF_POSSIBLE: return old >= data ? old - data : old;
    case WC_ATOMIC_AND: return old & data;
    case WC_ATOMIC_OR: return old | data;
    case WC_ATOMIC_XOR: return old ^ data;
    case WC_ATOMIC_MASKED_OR: return (old & ~data) | second;
    case WC_ATOMIC_INCREMENT: return old >= data ? 0 : old + 1;
    case WC_ATOMIC_DECREMENT: return old == 0 || old > data ? data : old - 1;
    case WC_NOT_ATOMIC: break;
    }
    return old;
}

/* An f32 sum rounds the same by way of f64. */
static double real_result(wc_atomic_operation operation, double old, double data) {
    if (operation == WC_ATOMIC_ADD)
        return old + data;
    return operation == WC_ATOMIC_MIN ? lesser_f64(old, data) : greater_f64(old, data);
}

static float flush_if(bool condition, float value) {
    return condition ? flush(value) : value;
}

static uint64_t result(wc_atomic atomic, uint32_t flushed, uint64_t old, uint64_t data, uint64_t second) {
    const uint32_t a = (uint32_t)old, b = (uint32_t)data;
    const bool inputs = flushed & EMU_MODE_KEEP_F32_INPUTS, results = flushed & EMU_MODE_KEEP_F32_RESULTS;
    if (atomic.operation == WC_ATOMIC_COMPARE_SWAP && atomic.type == WC_TYPE_f64)
        return emu_from_f64(old) == emu_from_f64(second) ? data : old;
    if (atomic.operation == WC_ATOMIC_COMPARE_SWAP && atomic.type == WC_TYPE_f32)
        return flush_if(inputs, emu_from_f32(a)) == flush_if(inputs, emu_from_f32((uint32_t)second)) ? data
                                                                                                     : old;
    switch (atomic.type) {
    case WC_TYPE_f64: return emu_to_f64(real_result(atomic.operation, emu_from_f64(old), emu_from_f64(data)));
    case WC_TYPE_f32:
        return emu_to_f32(
            flush_if(results, (float)real_result(atomic.operation, flush_if(inputs, emu_from_f32(a)),
                                                 flush_if(inputs, emu_from_f32(b)))));
    case WC_TYPE_f16x2:
        return pack16(emu_to_f16(emu_from_f16(a) + emu_from_f16(b)),
                      emu_to_f16(emu_from_f16(a >> 16) + emu_from_f16(b >> 16)));
    case WC_TYPE_bf16x2:
        return pack16(emu_to_bf16(emu_from_bf16(a) + emu_from_bf16(b)),
                      emu_to_bf16(emu_from_bf16(a >> 16) + emu_from_bf16(b >> 16)));
    default: return integer_result(atomic, old, data, second);
    }
}

uint64_t emu_atomic_apply(wc_atomic atomic, uint32_t flushed, void *memory, uint64_t data, uint64_t second) {
    if (wc_type_registers(atomic.type) == 2) {
        uint64_t *cell = memory, old = __atomic_load_n(cell, __ATOMIC_RELAXED);
        while (!__atomic_compare_exchange_n(cell, &old, result(atomic, flushed, old, data, second), true,
                                            __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {
        }
        return old;
    }
    uint32_t *cell = memory, old = __atomic_load_n(cell, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(cell, &old, (uint32_t)result(atomic, flushed, old, data, second),
                                        true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {
    }
    return old;
}

#include "instructions/memory/atomic.h"

#include "instructions/arithmetic.h"

bool emu_atomic_is_modelled(emu_atomic atomic, unsigned bytes) {
    if (!atomic.operation || (bytes != 4 && bytes != 8))
        return false;
    if (atomic.type > EMU_ATOMIC_REAL)
        return atomic.operation == EMU_ATOMIC_ADD;
    return atomic.type != EMU_ATOMIC_REAL || atomic.operation <= EMU_ATOMIC_MAX;
}

static uint64_t integer_result(emu_atomic atomic, unsigned bytes, uint64_t old, uint64_t data,
                               uint64_t second) {
    const uint64_t sign = atomic.type == EMU_ATOMIC_SIGNED ? 1ULL << (8 * bytes - 1) : 0;
    switch (atomic.operation) {
    case EMU_ATOMIC_ADD: return old + data;
    case EMU_ATOMIC_MIN: return WC_MIN(old ^ sign, data ^ sign) ^ sign;
    case EMU_ATOMIC_MAX: return WC_MAX(old ^ sign, data ^ sign) ^ sign;
    case EMU_ATOMIC_SWAP: return data;
    case EMU_ATOMIC_COMPARE_SWAP: return old == second ? data : old;
    case EMU_ATOMIC_SUBTRACT: return old - data;
    case EMU_ATOMIC_SUBTRACT_FROM: return data - old;
    case EMU_ATOMIC_SUBTRACT_TO_ZERO: return old >= data ? old - data : 0;
    case EMU_ATOMIC_SUBTRACT_IF_POSSIBLE: return old >= data ? old - data : old;
    case EMU_ATOMIC_AND: return old & data;
    case EMU_ATOMIC_OR: return old | data;
    case EMU_ATOMIC_XOR: return old ^ data;
    case EMU_ATOMIC_MASKED_OR: return (old & ~data) | second;
    case EMU_ATOMIC_INCREMENT: return old >= data ? 0 : old + 1;
    case EMU_ATOMIC_DECREMENT: return old == 0 || old > data ? data : old - 1;
    case EMU_NOT_ATOMIC: break;
    }
    return old;
}

/* An f32 sum rounds the same by way of f64. */
static double real_result(emu_atomic_operation operation, double old, double data) {
    if (operation == EMU_ATOMIC_ADD)
        return old + data;
    return operation == EMU_ATOMIC_MIN ? min_f64(old, data) : max_f64(old, data);
}

static uint64_t result(emu_atomic atomic, unsigned bytes, uint64_t old, uint64_t data, uint64_t second) {
    const uint32_t a = (uint32_t)old, b = (uint32_t)data;
    switch (atomic.type) {
    case EMU_ATOMIC_REAL:
        if (bytes == 8)
            return emu_to_f64(real_result(atomic.operation, emu_from_f64(old), emu_from_f64(data)));
        return emu_to_f32((float)real_result(atomic.operation, emu_from_f32(a), emu_from_f32(b)));
    case EMU_ATOMIC_F16_PAIR:
        return pack16(emu_to_f16(emu_from_f16(a) + emu_from_f16(b)),
                      emu_to_f16(emu_from_f16(a >> 16) + emu_from_f16(b >> 16)));
    case EMU_ATOMIC_BF16_PAIR:
        return pack16(emu_to_bf16(emu_from_bf16(a) + emu_from_bf16(b)),
                      emu_to_bf16(emu_from_bf16(a >> 16) + emu_from_bf16(b >> 16)));
    default: return integer_result(atomic, bytes, old, data, second);
    }
}

uint64_t emu_atomic_apply(emu_atomic atomic, void *memory, unsigned bytes, uint64_t data, uint64_t second) {
    if (bytes == 8) {
        uint64_t *cell = memory, old = __atomic_load_n(cell, __ATOMIC_RELAXED);
        while (!__atomic_compare_exchange_n(cell, &old, result(atomic, bytes, old, data, second), true,
                                            __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {
        }
        return old;
    }
    uint32_t *cell = memory, old = __atomic_load_n(cell, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(cell, &old, (uint32_t)result(atomic, bytes, old, data, second), true,
                                        __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {
    }
    return old;
}

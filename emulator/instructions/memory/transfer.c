#include "instructions/memory/transfer.h"

#include <string.h>

#include "instructions/arithmetic.h"
#include "machine/vgpr.h"

enum { CHUNK = 8 }; /* lanes in one of the host's vectors */

typedef uint32_t chunk __attribute__((vector_size(4 * CHUNK), aligned(1)));
/* Kernels rely on an aligned 8-byte access being seen whole by other workgroups, so it is never split. */
typedef volatile uint64_t whole_pair __attribute__((aligned(1)));

typedef enum pattern {
    SCATTERED,
    SHARED,      /* the lanes of each chunk have one address */
    CONSECUTIVE, /* each chunk's dwords follow one another */
} pattern;

EMU_INLINE pattern pattern_of(const uint32_t *offsets, unsigned lanes) {
    const chunk steps = {0, 4, 8, 12, 16, 20, 24, 28};
    chunk unshared = {0}, broken = {0};
    for (unsigned first = 0; first < lanes; first += CHUNK) {
        const chunk distance = *(const chunk *)&offsets[first] - offsets[first];
        unshared |= distance;
        broken |= distance ^ steps;
    }
    uint64_t words[2][4];
    memcpy(words[0], &unshared, sizeof unshared);
    memcpy(words[1], &broken, sizeof broken);
    if (!(words[1][0] | words[1][1] | words[1][2] | words[1][3]))
        return CONSECUTIVE;
    return words[0][0] | words[0][1] | words[0][2] | words[0][3] ? SCATTERED : SHARED;
}

EMU_INLINE uint32_t load_dword(const uint8_t *memory) {
    uint32_t value;
    memcpy(&value, memory, sizeof value);
    return value;
}

EMU_INLINE void load_lane(emu_vgpr *vgprs, size_t lane, const uint8_t *memory, unsigned dwords) {
    for (size_t i = 0; i + 2 <= dwords; i += 2) {
        const uint64_t pair = *(const whole_pair *)(memory + 4 * i);
        vgprs[i][lane] = (uint32_t)pair;
        vgprs[i + 1][lane] = (uint32_t)(pair >> 32);
    }
    if (dwords % 2)
        vgprs[dwords - 1][lane] = load_dword(memory + 4 * (size_t)(dwords - 1));
}

EMU_INLINE void store_lane(const emu_vgpr *vgprs, size_t lane, uint8_t *memory, unsigned dwords) {
    for (size_t i = 0; i + 2 <= dwords; i += 2)
        *(whole_pair *)(memory + 4 * i) = vgprs[i][lane] | (uint64_t)vgprs[i + 1][lane] << 32;
    if (dwords % 2)
        memcpy(memory + 4 * (size_t)(dwords - 1), &vgprs[dwords - 1][lane], sizeof(uint32_t));
}

EMU_INLINE void load_shared(emu_vgpr *vgprs, const uint8_t *base, const uint32_t *offsets, unsigned lanes,
                            unsigned dwords) {
    for (unsigned first = 0; first < lanes; first += CHUNK) {
        const uint8_t *memory = base + offsets[first];
        const uint64_t pair = dwords == 2 ? *(const whole_pair *)memory : 0;
        for (size_t i = 0; i < dwords; i++)
            *(chunk *)&vgprs[i][first] =
                (chunk){0} + (dwords == 2 ? (uint32_t)(pair >> 32 * i) : load_dword(memory + 4 * i));
    }
}

/* `dwords` is a constant wherever this is inlined. */
EMU_INLINE void move_dwords(bool is_load, emu_transfer_vgprs vgprs, uint8_t *base, const uint32_t *offsets,
                            uint64_t active, unsigned lanes, unsigned dwords) {
    const bool is_full = active == UINT64_MAX >> (64 - lanes);
    const pattern layout = is_full ? pattern_of(offsets, lanes) : SCATTERED;
    if (layout == CONSECUTIVE && dwords == 1) {
        for (unsigned first = 0; first < lanes; first += CHUNK) {
            if (is_load)
                *(chunk *)&vgprs.result[0][first] = *(const chunk *)(base + offsets[first]);
            else
                *(chunk *)(base + offsets[first]) = *(const chunk *)&vgprs.data[0][first];
        }
    } else if (layout == SHARED && is_load) {
        load_shared(vgprs.result, base, offsets, lanes, dwords);
    } else if (is_full && is_load) {
#pragma GCC unroll 4
        for (size_t lane = 0; lane < lanes; lane++)
            load_lane(vgprs.result, lane, base + offsets[lane], dwords);
    } else if (is_load) {
        EMU_FOR_ACTIVE(lane, active)
            load_lane(vgprs.result, lane, base + offsets[lane], dwords);
    } else {
        EMU_FOR_ACTIVE(lane, active)
            store_lane(vgprs.data, lane, base + offsets[lane], dwords);
    }
}

EMU_INLINE void load_narrow(const emu_transfer *transfer, uint32_t *vgpr, const uint8_t *base,
                            const uint32_t *offsets, uint64_t active, unsigned lanes) {
    emu_vgpr values;
    emu_vgpr_fill(values, 0, lanes);
    if (transfer->bytes == 1) {
        EMU_FOR_ACTIVE(lane, active)
            values[lane] = base[offsets[lane]];
    } else {
        EMU_FOR_ACTIVE(lane, active)
            values[lane] = base[offsets[lane]] | (uint32_t)base[offsets[lane] + (size_t)1] << 8;
    }
    const unsigned bits = 8 * transfer->bytes, shift = transfer->half == WC_HALF_HIGH ? 16 : 0;
    const uint32_t field = transfer->half ? 0xffffU << shift : UINT32_MAX;
    if (transfer->sign_extends)
        EMU_FOR_LANES(lane, lanes)
            values[lane] = (uint32_t)sign_extend(values[lane], bits);
    if (transfer->half)
        EMU_FOR_LANES(lane, lanes)
            values[lane] = values[lane] << shift & field;
    emu_vgpr_merge(vgpr, values, active, transfer->clears_other_half ? UINT32_MAX : field, lanes);
}

EMU_INLINE void store_narrow(const emu_transfer *transfer, const uint32_t *vgpr, uint8_t *base,
                             const uint32_t *offsets, uint64_t active) {
    const unsigned shift = transfer->half == WC_HALF_HIGH ? 16 : 0;
    if (transfer->bytes == 1) {
        EMU_FOR_ACTIVE(lane, active)
            base[offsets[lane]] = (uint8_t)(vgpr[lane] >> shift);
    } else {
        EMU_FOR_ACTIVE(lane, active)
            memcpy(base + offsets[lane], &(uint16_t){(uint16_t)(vgpr[lane] >> shift)}, 2);
    }
}

static uint64_t lane_value(const emu_vgpr *vgprs, size_t lane, unsigned bytes) {
    return vgprs ? vgprs[0][lane] | (bytes == 8 ? (uint64_t)vgprs[1][lane] << 32 : 0) : 0;
}

static void run_atomics(const emu_transfer *transfer, emu_transfer_vgprs vgprs, uint8_t *base,
                        const uint32_t *offsets, uint64_t active) {
    EMU_FOR_ACTIVE(lane, active) {
        const uint64_t old = emu_atomic_apply(transfer->atomic, transfer->flushed, base + offsets[lane],
                                              lane_value(vgprs.data, lane, transfer->bytes),
                                              lane_value(vgprs.second, lane, transfer->bytes));
        for (unsigned i = 0; transfer->access == WC_ACCESS_ATOMIC_RETURN && i < transfer->bytes / 4; i++)
            vgprs.result[i][lane] = (uint32_t)(old >> 32 * i);
    }
}

EMU_INLINE void transfer_lanes(const emu_transfer *transfer, emu_transfer_vgprs vgprs, uint8_t *base,
                               const uint32_t *offsets, uint64_t active, unsigned lanes) {
    const bool is_load = transfer->access == WC_ACCESS_LOAD;
    if (transfer->atomic.operation)
        run_atomics(transfer, vgprs, base, offsets, active);
    else if (transfer->bytes == 4)
        move_dwords(is_load, vgprs, base, offsets, active, lanes, 1);
    else if (transfer->bytes == 8)
        move_dwords(is_load, vgprs, base, offsets, active, lanes, 2);
    else if (transfer->bytes == 12)
        move_dwords(is_load, vgprs, base, offsets, active, lanes, 3);
    else if (transfer->bytes == 16)
        move_dwords(is_load, vgprs, base, offsets, active, lanes, 4);
    else if (is_load)
        load_narrow(transfer, vgprs.result[0], base, offsets, active, lanes);
    else
        store_narrow(transfer, vgprs.data[0], base, offsets, active);
}
EMU_VARIANTS(transfer_lanes,
             (const emu_transfer *transfer, emu_transfer_vgprs vgprs, uint8_t *base, const uint32_t *offsets,
              uint64_t active, unsigned lanes),
             (transfer, vgprs, base, offsets, active, lanes))

emu_transfer emu_lower_transfer(emu_lowering *lowering) {
    const wc_opcode *opcode = lowering->opcode;
    const wc_access access = lowering->instruction->access;
    emu_take_cache_policy(lowering);
    return (emu_transfer){.access = access == WC_ACCESS_LOAD_TO_LDS      ? WC_ACCESS_LOAD
                                    : access == WC_ACCESS_STORE_FROM_LDS ? WC_ACCESS_STORE
                                                                         : access,
                          .bytes = opcode->bytes,
                          .sign_extends = opcode->sign_extends,
                          .half = opcode->half,
                          .clears_other_half = opcode->half && wc_arch_has(lowering->arch, "HasSramEcc"),
                          .atomic = opcode->atomic};
}

emu_transfer_function *emu_transfer_pick(void) {
    return EMU_PICK(transfer_lanes);
}

void emu_transfer_zero(const emu_transfer *transfer, emu_transfer_vgprs vgprs, uint64_t lanes) {
    static const emu_vgpr no_offsets;
    uint8_t zeros[16] = {0};
    emu_transfer load = *transfer;
    load.access = WC_ACCESS_LOAD;
    load.atomic = (wc_atomic){0};
    if (lanes && (transfer->access == WC_ACCESS_LOAD || transfer->access == WC_ACCESS_ATOMIC_RETURN))
        emu_transfer_pick()(&load, vgprs, zeros, no_offsets, lanes, EMU_MAX_LANES);
}

const char *emu_transfer_noun(const emu_transfer *transfer) {
    if (transfer->atomic.operation)
        return "atomic";
    return transfer->access == WC_ACCESS_LOAD ? "load" : "store";
}

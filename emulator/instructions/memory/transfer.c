#include "instructions/memory/transfer.h"

#include "arch/memory_model.h"
#include "instructions/memory/moves.h"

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
    if (transfer->atomic.operation)
        run_atomics(transfer, vgprs, base, offsets, active);
    else if (transfer->access == WC_ACCESS_LOAD)
        emu_load_lanes(transfer, vgprs.result, base, offsets, active, lanes,
                       emu_stride_of(offsets, active, lanes));
    else
        emu_store_lanes(transfer, vgprs.data, base, offsets, active, lanes,
                        emu_stride_of(offsets, active, lanes));
}
EMU_VARIANTS(transfer_lanes,
             (const emu_transfer *transfer, emu_transfer_vgprs vgprs, uint8_t *base, const uint32_t *offsets,
              uint64_t active, unsigned lanes),
             (transfer, vgprs, base, offsets, active, lanes))

emu_transfer emu_lower_transfer(emu_lowering *lowering) {
    const wc_opcode *opcode = lowering->opcode;
    const wc_access access = lowering->instruction->access;
    const wc_memory_model model = wc_memory_model_of(lowering->arch, false);
    const bool is_atomic_load =
        access == WC_ACCESS_LOAD && wc_coherence_of(&model, lowering->instruction).atomic_scopes;
    emu_take_cache_policy(lowering);
    return (emu_transfer){.access = access == WC_ACCESS_LOAD_TO_LDS      ? WC_ACCESS_LOAD
                                    : access == WC_ACCESS_STORE_FROM_LDS ? WC_ACCESS_STORE
                                                                         : access,
                          .bytes = opcode->bytes,
                          .sign_extends = opcode->sign_extends,
                          .reads_atomically = is_atomic_load || access == WC_ACCESS_ATOMIC_RETURN,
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

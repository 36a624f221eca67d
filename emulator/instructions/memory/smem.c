/* Scalar loads, stores and atomics. */
#include <string.h>

#include "instructions/arithmetic.h"
#include "instructions/memory/buffer.h"
#include "instructions/memory/spaces.h"
#include "instructions/scalar_operand.h"
#include "machine/grid.h"

typedef struct emu_smem_plan {
    emu_transfer transfer;
    uint16_t sgprs, base; /* the first holds the result, the data, or one after the other */
    emu_scalar scalar_offset;
    unsigned scale;
    int64_t offset;
    bool is_buffer;
    emu_buffer_layout layout;
} emu_smem_plan;

/* The compiler rounds a load up to the next size when that cannot cross a page, and ignores the surplus:
 * three dwords become four, and a byte becomes a dword. Returns how many bytes really exist. */
static unsigned bytes_of_widened_load(emu_wave *wave, const emu_op *op, uint64_t address, unsigned bytes) {
    const emu_region *region = emu_region_of(wave, address, bytes == 4 ? 1 : bytes / 2 + 1);
    if (!region || address % bytes || bytes == 8)
        emu_fault_stray(wave, op, EMU_NO_LANE, "scalar load", address, bytes);
    return (unsigned)(region->start + region->size - address);
}

/* Returns how many of the bytes are in range of a buffer's descriptor; all, if there is none. */
EMU_INLINE unsigned find_address(const emu_wave *wave, const emu_smem_plan *plan, uint64_t *address) {
    const uint64_t offset =
        (uint64_t)emu_scalar32(wave, &plan->scalar_offset) * plan->scale + (uint64_t)plan->offset;
    uint64_t base = emu_scalar_pair(wave, plan->base);
    unsigned bytes = plan->transfer.bytes;
    if (plan->is_buffer) {
        const emu_buffer buffer = emu_buffer_decode(wave, plan->base, plan->layout);
        const uint64_t size = buffer.records * WC_MAX(buffer.stride, 1U);
        base = buffer.base;
        bytes = (unsigned)WC_MIN(bytes, size - WC_MIN(size, offset));
    }
    /* Hardware ignores the low bits of the address. */
    *address = (base + offset) & ~(uint64_t)(WC_MIN(plan->transfer.bytes, 4U) - 1);
    return bytes;
}

static void run_load(emu_wave *wave, const emu_op *op) {
    const emu_smem_plan *plan = op->plan.smem;
    uint64_t address = 0;
    unsigned bytes = find_address(wave, plan, &address);
    uint32_t *result = &wave->s[plan->sgprs];
    if (bytes && !emu_region_of(wave, address, bytes))
        bytes = bytes_of_widened_load(wave, op, address, bytes);
    if (bytes) /* every member is named, or gcc clears the event first with a slow instruction */
        EMU_NOTIFY(wave->listeners, access, wave, op,
                   &(emu_memory_event){.space = EMU_SPACE_GLOBAL,
                                       .access = WC_ACCESS_LOAD,
                                       .policy = op->instruction->cache_policy,
                                       .bytes = bytes,
                                       .is_scalar = true,
                                       .lanes = 1,
                                       .base = address,
                                       .offsets = &(uint32_t){0},
                                       .data = NULL,
                                       .result = NULL,
                                       .scalar_result = result,
                                       .second = NULL,
                                       .ahead = 0});
    if (bytes < 4 || bytes < plan->transfer.bytes)
        memset(result, 0, emu_transfer_registers(&plan->transfer) * sizeof *result);
    if (bytes) {
        memcpy(result, emu_host_pointer(address), bytes);
        EMU_NOTIFY(wave->listeners, accessed, wave);
    }
    if (plan->transfer.sign_extends)
        *result = (uint32_t)sign_extend(*result, 8 * WC_MIN(plan->transfer.bytes, 4U));
}

static unsigned sgpr_count(const emu_transfer *transfer) {
    return emu_transfer_registers(transfer) * (wc_atomic_has_second(transfer->atomic) ? 2 : 1);
}

/* A store or an atomic, made as lane 0 of a vector instruction would make it. */
static void run_write(emu_wave *wave, const emu_op *op) {
    const emu_smem_plan *plan = op->plan.smem;
    emu_transfer transfer = plan->transfer;
    const unsigned registers = emu_transfer_registers(&transfer);
    emu_vgpr data[4] = {{0}}, old[2] = {{0}};
    for (unsigned i = 0; i < sgpr_count(&transfer); i++)
        data[i][0] = wave->s[plan->sgprs + i];
    uint64_t address = 0;
    const unsigned inside = find_address(wave, plan, &address) & ~3U;
    emu_addresses addresses = {0};
    emu_set_address(&addresses, 0, address);
    const emu_vgpr *first = (const emu_vgpr *)data,
                   *second = transfer.atomic.operation ? first + registers : NULL;
    const emu_access access = {
        wave, op, &transfer, emu_transfer_of(wave, emu_transfer_pick()), {old, first, second}};
    if (transfer.atomic.operation ? inside == transfer.bytes : inside > 0) {
        transfer.bytes = inside;
        emu_access_global(&access, &addresses, 1);
    }
    for (unsigned i = 0; transfer.access == WC_ACCESS_ATOMIC_RETURN && i < registers; i++)
        wave->s[plan->sgprs + i] = old[i][0];
}

/* result or data, base, and an SGPR or a signed immediate */
bool emu_lower_smem(emu_lowering *lowering) {
    const wc_instruction *instruction = lowering->instruction;
    emu_smem_plan *plan = EMU_NEW_PLAN(lowering, smem);
    plan->transfer = emu_lower_transfer(lowering);
    plan->is_buffer = lowering->opcode->has_descriptor;
    plan->layout = emu_buffer_layout_of(lowering->arch);
    plan->scale = emu_take(lowering, "scale_offset") ? plan->transfer.bytes : 1;
    plan->offset = emu_take_number(lowering, "offset", 0);
    lowering->op->run = plan->transfer.access == WC_ACCESS_LOAD ? run_load : run_write;
    if (instruction->explicit_count == 3 && instruction->operands[2].kind == WC_OPERAND_INTEGER)
        plan->offset = instruction->operands[2].integer;
    else if (!emu_lower_scalar(lowering, 2, WC_TYPE_u32, &plan->scalar_offset))
        return false;
    return emu_lower_sgprs(lowering, 0, sgpr_count(&plan->transfer), &plan->sgprs) &&
           emu_lower_sgprs(lowering, 1, plan->is_buffer ? 4 : 2, &plan->base);
}

/* Scalar loads. */
#include <string.h>

#include "instructions/arithmetic.h"
#include "instructions/memory/buffer.h"
#include "instructions/memory/spaces.h"
#include "instructions/scalar_operand.h"
#include "machine/grid.h"

typedef struct emu_smem_plan {
    emu_transfer transfer;
    uint16_t result, base;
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

static void run_load(emu_wave *wave, const emu_op *op) {
    const emu_smem_plan *plan = op->plan.smem;
    const uint64_t offset =
        (uint64_t)emu_scalar32(wave, &plan->scalar_offset) * plan->scale + (uint64_t)plan->offset;
    uint64_t address = emu_scalar_pair(wave, plan->base);
    unsigned bytes = plan->transfer.bytes;
    uint32_t *result = &wave->s[plan->result];
    if (plan->is_buffer) {
        const emu_buffer buffer = emu_buffer_decode(wave, plan->base, plan->layout);
        const uint64_t size = buffer.records * WC_MAX(buffer.stride, 1U);
        address = buffer.base;
        bytes = (unsigned)WC_MIN(bytes, size - WC_MIN(size, offset));
    }
    /* Hardware ignores the low bits of the address. */
    address = (address + offset) & ~(uint64_t)(WC_MIN(plan->transfer.bytes, 4U) - 1);
    if (bytes && !emu_region_of(wave, address, bytes))
        bytes = bytes_of_widened_load(wave, op, address, bytes);
    if (bytes)
        EMU_NOTIFY(wave->listeners, access, wave, op,
                   &(emu_memory_event){.space = EMU_SPACE_GLOBAL,
                                       .access = WC_ACCESS_LOAD,
                                       .policy = op->instruction->cache_policy,
                                       .bytes = bytes,
                                       .is_scalar = true,
                                       .lanes = 1,
                                       .base = address,
                                       .offsets = &(uint32_t){0}});
    if (bytes < 4 || bytes < plan->transfer.bytes)
        memset(result, 0, emu_transfer_registers(&plan->transfer) * sizeof *result);
    if (bytes)
        memcpy(result, emu_host_pointer(address), bytes);
    if (plan->transfer.sign_extends)
        *result = (uint32_t)sign_extend(*result, 8 * WC_MIN(plan->transfer.bytes, 4U));
}

/* result, base, and an SGPR or a signed immediate */
bool emu_lower_smem(emu_lowering *lowering) {
    const wc_instruction *instruction = lowering->instruction;
    emu_smem_plan *plan = EMU_NEW_PLAN(lowering, smem);
    plan->transfer = emu_lower_transfer(lowering);
    plan->is_buffer = lowering->opcode->has_descriptor;
    plan->layout = emu_buffer_layout_of(lowering->arch);
    plan->scale = emu_take(lowering, "scale_offset") ? plan->transfer.bytes : 1;
    plan->offset = emu_take_number(lowering, "offset", 0);
    lowering->op->run = run_load;
    if (instruction->explicit_count == 3 && instruction->operands[2].kind == WC_OPERAND_INTEGER)
        plan->offset = instruction->operands[2].integer;
    else if (!emu_lower_scalar(lowering, 2, WC_TYPE_u32, &plan->scalar_offset))
        return false;
    return emu_lower_sgprs(lowering, 0, emu_transfer_registers(&plan->transfer), &plan->result) &&
           emu_lower_sgprs(lowering, 1, plan->is_buffer ? 4 : 2, &plan->base);
}

/* Buffer instructions. Out of range is no fault here: a load gives zero and a store is dropped, dword by
 * dword. */
#include "instructions/memory/buffer.h"

#include "instructions/memory/spaces.h"
#include "instructions/scalar_operand.h"
#include "machine/vgpr.h"
#include "support/memory.h"

/* OOB_SELECT. Descriptors without the field follow RAW, or BY_INDEX when the instruction gives an index. */
enum { BY_INDEX_AND_OFFSET, BY_INDEX, UNLESS_EMPTY, RAW };

typedef struct emu_buffer_plan {
    emu_memory_plan memory;
    emu_buffer_layout layout;
    uint16_t descriptor, vector;
    bool has_index, has_offset;
    emu_scalar scalar_offset;
    uint32_t offset;
} emu_buffer_plan;

emu_buffer_layout emu_buffer_layout_of(const wc_arch *arch) {
    if (wc_arch_has(arch, "HasWideBufferDescriptor"))
        return EMU_BUFFER_WIDE;
    return wc_arch_has(arch, "HasBufferOutOfBoundsCheckOption") ? EMU_BUFFER_SELECTS_RULE : EMU_BUFFER_GFX9;
}

emu_buffer emu_buffer_decode(const emu_wave *wave, unsigned first_sgpr, emu_buffer_layout layout) {
    const uint64_t low = emu_scalar_pair(wave, first_sgpr), high = emu_scalar_pair(wave, first_sgpr + 2);
    const uint32_t flags = (uint32_t)(high >> 32);
    if (layout == EMU_BUFFER_WIDE)
        return (emu_buffer){.base = low << 7 >> 7,
                            .records = (low >> 57 | high << 7) << 19 >> 19,
                            .stride = flags >> 12 & 0x3fff,
                            .is_swizzled = flags >> 28 & 1,
                            .is_unbound = flags >> 30,
                            .rule = flags >> 29 & 1 ? BY_INDEX_AND_OFFSET : RAW};
    return (emu_buffer){.base = low << 16 >> 16,
                        .records = (uint32_t)high,
                        .stride = low >> 48 & 0x3fff,
                        .is_swizzled = low >> (layout == EMU_BUFFER_GFX9 ? 63 : 62),
                        .adds_lane = flags >> 23 & 1,
                        .is_unbound = !(flags & (layout == EMU_BUFFER_GFX9 ? 0x78000 : 0x7f000)),
                        .rule = layout == EMU_BUFFER_GFX9 ? RAW : flags >> 28 & 3};
}

typedef struct lane_places {
    const uint32_t *indices;
    emu_vgpr offsets;
    emu_addresses addresses;
} lane_places;

/* The lanes for which the first `bytes` bytes of the access are in range. */
EMU_INLINE uint64_t lanes_in_range(const emu_buffer *buffer, const lane_places *places,
                                   uint32_t scalar_offset, unsigned bytes, unsigned lanes) {
    uint64_t room = buffer->records ? UINT64_MAX : 0, indices = UINT64_MAX;
    if (buffer->rule == RAW)
        room = buffer->records - WC_MIN(buffer->records, scalar_offset);
    else if (buffer->rule == BY_INDEX_AND_OFFSET)
        room = buffer->stride;
    if (buffer->rule <= BY_INDEX)
        indices = buffer->records;
    if (buffer->is_unbound || room < bytes || !indices)
        return 0;
    const uint32_t last_offset = (uint32_t)WC_MIN(room - bytes, UINT32_MAX);
    const uint32_t last_index = (uint32_t)WC_MIN(indices - 1, UINT32_MAX);
    emu_vgpr inside;
    EMU_FOR_LANES(lane, lanes)
        inside[lane] =
            ((places->offsets[lane] <= last_offset) & (places->indices[lane] <= last_index)) ? UINT32_MAX : 0;
    return emu_vgpr_to_mask(inside, lanes);
}

EMU_INLINE void advance(emu_addresses *addresses, const uint32_t *by, uint64_t from, unsigned lanes) {
    EMU_FOR_LANES(lane, lanes) {
        addresses->low[lane] = (uint32_t)from + by[lane];
        addresses->high[lane] = (uint32_t)(from >> 32) + (addresses->low[lane] < by[lane]);
    }
}

/* For the lanes that are not wholly in range. */
static void access_in_part(const emu_access *access, const emu_buffer *buffer, lane_places *places,
                           uint32_t scalar_offset, uint64_t active) {
    const unsigned lanes = access->wave->lanes;
    if (access->transfer->bytes <= 4 || access->transfer->atomic.operation) {
        emu_transfer_zero(access->transfer, access->vgprs, active);
        return;
    }
    const emu_transfer dword = {.access = access->transfer->access, .bytes = 4};
    emu_access piece = {access->wave, access->op, &dword, access->move, access->vgprs};
    for (unsigned end = 4; end <= access->transfer->bytes;
         end += 4, piece.vgprs.result++, piece.vgprs.data++) {
        const uint64_t inside = active & lanes_in_range(buffer, places, scalar_offset, end, lanes);
        emu_access_global(&piece, &places->addresses, inside);
        emu_transfer_zero(&dword, piece.vgprs, active & ~inside);
        emu_advance_addresses(&places->addresses, NULL, 4, lanes);
    }
}

/* The scalar offset and the base count bytes of the whole wave, which the hardware interleaves. */
static void access_scratch(const emu_access *access, const emu_buffer *buffer, uint32_t *offsets,
                           uint32_t scalar_offset) {
    const emu_buffer_plan *plan = access->op->plan.buffer;
    const emu_wave *wave = access->wave;
    if (!buffer->is_swizzled || !buffer->adds_lane || buffer->base >> 32 || plan->has_index)
        emu_fault(
            wave, access->op, EMU_NOT_MODELLED, EMU_NO_LANE,
            "buffer descriptors that swizzle or add the lane are not modelled, except the one for scratch");
    const uint32_t frame = ((uint32_t)buffer->base + scalar_offset) / wave->lanes;
    EMU_FOR_LANES(lane, wave->lanes)
        offsets[lane] += frame;
    emu_access_scratch(access, offsets, emu_exec(wave));
}

EMU_INLINE void access_buffer(const emu_access *access) {
    static const emu_vgpr zeros;
    const emu_buffer_plan *plan = access->op->plan.buffer;
    emu_wave *wave = access->wave;
    const unsigned lanes = wave->lanes;
    const uint32_t scalar_offset = emu_scalar32(wave, &plan->scalar_offset), offset = plan->offset;
    const uint32_t *vector_offsets = plan->has_offset ? wave->v[plan->vector + plan->has_index] : zeros;
    emu_buffer buffer = emu_buffer_decode(wave, plan->descriptor, plan->layout);
    lane_places places;
    emu_vgpr indices;
    places.indices = plan->has_index ? indices : zeros;
    uint32_t highest = 0;
    EMU_FOR_LANES(lane, lanes) {
        places.offsets[lane] = vector_offsets[lane] + offset;
        highest = WC_MAX(highest, places.offsets[lane]);
    }
    if (buffer.is_swizzled || buffer.adds_lane) {
        access_scratch(access, &buffer, places.offsets, scalar_offset);
        return;
    }
    if (!plan->has_index && buffer.rule == RAW && !buffer.is_unbound &&
        (uint64_t)scalar_offset + highest + access->transfer->bytes <= buffer.records &&
        emu_try_global_range(access, buffer.base + scalar_offset, places.offsets, highest, emu_exec(wave)))
        return;
    advance(&places.addresses, places.offsets, buffer.base + scalar_offset, lanes);
    if (plan->has_index) {
        EMU_FOR_LANES(lane, lanes)
            indices[lane] = wave->v[plan->vector][lane];
        emu_advance_addresses(&places.addresses, indices, buffer.stride, lanes);
        if (plan->layout == EMU_BUFFER_GFX9 && buffer.stride)
            buffer.rule = BY_INDEX;
    }
    const uint64_t exec = emu_exec(wave);
    const uint64_t inside =
        exec & lanes_in_range(&buffer, &places, scalar_offset, access->transfer->bytes, lanes);
    emu_access_global(access, &places.addresses, inside);
    if (inside != exec)
        access_in_part(access, &buffer, &places, scalar_offset, exec & ~inside);
}

EMU_INLINE void run_buffer(emu_wave *wave, const emu_op *op) {
    const emu_buffer_plan *plan = op->plan.buffer;
    const bool goes_to_lds = op->instruction->access == WC_ACCESS_LOAD_TO_LDS;
    emu_vgpr loaded[4];
    emu_access access = emu_access_begin(wave, op, &plan->memory);
    if (goes_to_lds)
        access.vgprs.result = loaded;
    access_buffer(&access);
    if (goes_to_lds)
        emu_deposit_at_m0(&access, plan->offset);
}
EMU_HANDLER_VARIANTS(run_buffer)

/* [data,] vector or `off`, descriptor, scalar offset */
bool emu_lower_buffer(emu_lowering *lowering) {
    const wc_instruction *instruction = lowering->instruction;
    emu_buffer_plan *plan = EMU_NEW_PLAN(lowering, buffer);
    emu_lower_memory(lowering, &plan->memory);
    if (instruction->explicit_count < 3)
        return emu_refuse_operands(lowering);
    const unsigned vector = instruction->explicit_count - 3U;
    plan->layout = emu_buffer_layout_of(lowering->arch);
    plan->has_index = emu_take(lowering, "idxen");
    plan->has_offset = emu_take(lowering, "offen");
    plan->offset = (uint32_t)emu_take_number(lowering, "offset", 0);
    if (plan->has_index && plan->layout == EMU_BUFFER_WIDE)
        return emu_refuse(lowering, "indexed buffer access is not modelled on %s",
                          wc_arch_processor(lowering->arch));
    emu_take(lowering, "lds");
    lowering->op->run = EMU_PICK(run_buffer);
    const unsigned vector_registers = (unsigned)plan->has_index + plan->has_offset;
    return emu_lower_memory_operands(lowering, 0, &plan->memory) &&
           (!vector_registers || emu_lower_vgprs(lowering, vector, vector_registers, &plan->vector)) &&
           emu_lower_sgprs(lowering, vector + 1, 4, &plan->descriptor) &&
           emu_lower_scalar(lowering, vector + 2, WC_TYPE_u32, &plan->scalar_offset);
}

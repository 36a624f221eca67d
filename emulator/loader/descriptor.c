/* Every bit of a descriptor is decoded, known to change nothing that a kernel computes, or refused if set. */
#include "emulator/descriptor.h"

#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include "arch/instruction.h"
#include "support/memory.h"

/* The dwords of a descriptor. */
enum {
    GROUP_SIZE,
    PRIVATE_SIZE,
    KERNARG_SIZE,
    ENTRY_OFFSET = 4,
    RSRC3 = 11,
    RSRC1,
    RSRC2,
    PROPERTIES,
    WORDS = 16
};

/* The fields from which the allocation is worked out come after those that are kept as they are. */
typedef struct decoded {
    emu_descriptor kept;
    uint32_t vgpr_blocks, sgpr_blocks, accum_offset, is_wave32;
} decoded;

typedef struct field {
    const char *name;
    unsigned word, first, bits;
    emu_generations generations;
    enum { DECODED, INERT, REFUSED } treatment;
    size_t member;
} field;

#define INTO(member) DECODED, offsetof(decoded, member)
#define KEPT(member) INTO(kept.member)
/* The command processor overwrites these, or they change only speed. */
#define NO_EFFECT INERT, 0
#define NOT_MODELLED REFUSED, 0

static const field fields[] = {
    {"GROUP_SEGMENT_FIXED_SIZE", GROUP_SIZE, 0, 32, EMU_ANY_GFX, KEPT(group_segment_fixed_size)},
    {"PRIVATE_SEGMENT_FIXED_SIZE", PRIVATE_SIZE, 0, 32, EMU_ANY_GFX, KEPT(private_segment_fixed_size)},
    {"KERNARG_SIZE", KERNARG_SIZE, 0, 32, EMU_ANY_GFX, KEPT(kernarg_size)},

    {"GRANULATED_WORKITEM_VGPR_COUNT", RSRC1, 0, 6, EMU_ANY_GFX, INTO(vgpr_blocks)},
    {"GRANULATED_WAVEFRONT_SGPR_COUNT", RSRC1, 6, 4, EMU_ANY_GFX, INTO(sgpr_blocks)},
    {"PRIORITY", RSRC1, 10, 2, EMU_ANY_GFX, NO_EFFECT},
    {"FLOAT_ROUND_MODE", RSRC1, 12, 4, EMU_ANY_GFX, KEPT(rounding)},
    {"FLOAT_DENORM_MODE", RSRC1, 16, 4, EMU_ANY_GFX, KEPT(denormals)},
    {"PRIV", RSRC1, 20, 1, EMU_ANY_GFX, NO_EFFECT},
    {"ENABLE_DX10_CLAMP", RSRC1, 21, 1, EMU_BEFORE_GFX12, KEPT(dx10_clamp)},
    {"WG_RR_EN", RSRC1, 21, 1, EMU_GFX12, NO_EFFECT},
    {"DEBUG_MODE", RSRC1, 22, 1, EMU_ANY_GFX, NO_EFFECT},
    {"ENABLE_IEEE_MODE", RSRC1, 23, 1, EMU_BEFORE_GFX12, KEPT(ieee_mode)},
    {"DISABLE_PERF", RSRC1, 23, 1, EMU_GFX12, NO_EFFECT},
    {"BULKY", RSRC1, 24, 1, EMU_ANY_GFX, NO_EFFECT},
    {"CDBG_USER", RSRC1, 25, 1, EMU_ANY_GFX, NO_EFFECT},
    {"FP16_OVFL", RSRC1, 26, 1, EMU_ANY_GFX, KEPT(fp16_overflow)},
    {"FLAT_SCRATCH_IS_NV", RSRC1, 27, 1, EMU_GFX125, NO_EFFECT},
    {"WGP_MODE", RSRC1, 29, 1, EMU_FROM_GFX10, KEPT(uses_workgroup_processor)},
    {"MEM_ORDERED", RSRC1, 30, 1, EMU_FROM_GFX10, NO_EFFECT}, /* it orders images, which are refused */
    {"FWD_PROGRESS", RSRC1, 31, 1, EMU_FROM_GFX10, NO_EFFECT},

    {"ENABLE_PRIVATE_SEGMENT", RSRC2, 0, 1, EMU_ANY_GFX, KEPT(has_private_segment)},
    {"USER_SGPR_COUNT", RSRC2, 1, 5, EMU_BEFORE_GFX12 | EMU_GFX120, KEPT(user_sgpr_count)},
    {"USER_SGPR_COUNT", RSRC2, 1, 6, EMU_GFX125, KEPT(user_sgpr_count)},
    {"ENABLE_TRAP_HANDLER", RSRC2, 6, 1, EMU_BEFORE_GFX12, NO_EFFECT},
    {"ENABLE_DYNAMIC_VGPR", RSRC2, 6, 1, EMU_GFX120, NOT_MODELLED},
    {"ENABLE_SGPR_WORKGROUP_ID", RSRC2, 7, 3, EMU_ANY_GFX, KEPT(workgroup_ids)},
    {"ENABLE_SGPR_WORKGROUP_INFO", RSRC2, 10, 1, EMU_ANY_GFX, KEPT(wants_workgroup_info)},
    {"ENABLE_VGPR_WORKITEM_ID", RSRC2, 11, 2, EMU_ANY_GFX, KEPT(last_work_item_axis)},
    {"ENABLE_EXCEPTION_ADDRESS_WATCH", RSRC2, 13, 1, EMU_ANY_GFX, NO_EFFECT},
    {"ENABLE_EXCEPTION_MEMORY", RSRC2, 14, 1, EMU_ANY_GFX, NO_EFFECT},
    {"GRANULATED_LDS_SIZE", RSRC2, 15, 9, EMU_ANY_GFX, NO_EFFECT},
    {"a trap on exceptions (ENABLE_EXCEPTION)", RSRC2, 24, 7, EMU_ANY_GFX, NOT_MODELLED},

    {"ACCUM_OFFSET", RSRC3, 0, 6, EMU_GFX90A, INTO(accum_offset)},
    {"TG_SPLIT", RSRC3, 16, 1, EMU_GFX90A, KEPT(splits_workgroups)},
    {"SHARED_VGPR_COUNT", RSRC3, 0, 4, EMU_GFX10 | EMU_GFX11, NOT_MODELLED},
    {"INST_PREF_SIZE", RSRC3, 4, 6, EMU_GFX11, NO_EFFECT},
    {"TRAP_ON_START and TRAP_ON_END", RSRC3, 10, 2, EMU_GFX11, NO_EFFECT},
    {"INST_PREF_SIZE", RSRC3, 4, 8, EMU_GFX12, NO_EFFECT},
    {"GLG_EN", RSRC3, 13, 1, EMU_GFX12, NO_EFFECT},
    {"NAMED_BAR_CNT", RSRC3, 14, 3, EMU_GFX125, KEPT(named_barrier_blocks)},
    {"ENABLE_DYNAMIC_VGPR", RSRC3, 17, 1, EMU_GFX125, NOT_MODELLED},
    {"TCP_SPLIT", RSRC3, 18, 3, EMU_GFX125, NO_EFFECT},
    {"ENABLE_DIDT_THROTTLE", RSRC3, 21, 1, EMU_GFX125, NO_EFFECT},
    {"IMAGE_OP", RSRC3, 31, 1, EMU_GFX11 | EMU_GFX12, NO_EFFECT},

    {"ENABLE_SGPR", PROPERTIES, 0, EMU_USER_SGPRS, EMU_ANY_GFX, KEPT(user_sgprs)},
    {"ENABLE_WAVEFRONT_SIZE32", PROPERTIES, 10, 1, EMU_ANY_GFX, INTO(is_wave32)},
    {"USES_DYNAMIC_STACK", PROPERTIES, 11, 1, EMU_ANY_GFX, KEPT(uses_dynamic_stack)},
    {"KERNARG_PRELOAD_SPEC_LENGTH", PROPERTIES, 16, 7, EMU_GFX90A | EMU_GFX125, KEPT(preload_length)},
    {"KERNARG_PRELOAD_SPEC_OFFSET", PROPERTIES, 23, 9, EMU_GFX90A | EMU_GFX125, KEPT(preload_offset)},
};

emu_generations emu_generation_of(const wc_arch *arch) {
    switch (wc_arch_value(arch, "IsaMajor")) {
    case 10: return EMU_GFX10;
    case 11: return EMU_GFX11;
    case 12: return wc_arch_has(arch, "HasVGPRIndexing") ? EMU_GFX125 : EMU_GFX120;
    default: return wc_arch_has(arch, "HasAccumOffset") ? EMU_GFX90A : EMU_GFX908;
    }
}

static emu_allocation allocation_of(const decoded *found, const wc_arch *arch) {
    const unsigned nameable = wc_arch_has(arch, "HasVGPRIndexing") ? WC_VGPR_COUNT : WC_BANK_VGPRS;
    const unsigned granule =
        (unsigned)wc_arch_value(arch, found->is_wave32 ? "VgprGranuleWave32" : "VgprGranuleWave64");
    const unsigned total = (found->vgpr_blocks + 1) * granule, vgprs = WC_MIN(total, nameable);
    emu_allocation allocation = {
        .wave_size = found->is_wave32 ? 32 : 64, .vgprs = vgprs, .first_agpr = vgprs};
    if (wc_arch_has(arch, "HasAccumOffset")) {
        allocation.first_agpr = WC_MIN(total, (found->accum_offset + 1) * 4);
        allocation.agprs = WC_MIN(total - allocation.first_agpr, (unsigned)WC_AGPR_COUNT);
    } else if (wc_arch_has(arch, "HasAccVGPRs")) {
        allocation.agprs = vgprs;
    }
    /* gfx9 encodes eights and hands out sixteens. Later targets give every wave all the SGPRs. */
    allocation.sgprs = emu_generation_of(arch) & EMU_GFX9 ? (found->sgpr_blocks / 2 + 1) * 16 : 128;
    return allocation;
}

#define REFUSE(descriptor, ...) snprintf((descriptor)->refusal, sizeof(descriptor)->refusal, __VA_ARGS__)

static void check_values(emu_descriptor *descriptor, const wc_arch *arch) {
    const unsigned most_user_sgprs = emu_generation_of(arch) == EMU_GFX125 ? EMU_MAX_USER_SGPRS : 16;
    if (descriptor->user_sgpr_count > most_user_sgprs)
        REFUSE(descriptor, "the kernel descriptor has %u user SGPRs, and the limit is %u",
               descriptor->user_sgpr_count, most_user_sgprs);
    if (descriptor->last_work_item_axis > 2)
        REFUSE(descriptor, "the kernel descriptor's ENABLE_VGPR_WORKITEM_ID is 3, which is undefined");
}

emu_descriptor emu_descriptor_decode(const uint8_t bytes[EMU_DESCRIPTOR_BYTES], const wc_arch *arch) {
    const emu_generations generation = emu_generation_of(arch);
    uint32_t unread[WORDS];
    memcpy(unread, bytes, sizeof unread);
    decoded found = {0};
    memcpy(&found.kept.kernel_code_entry_byte_offset, &unread[ENTRY_OFFSET], sizeof(int64_t));
    unread[ENTRY_OFFSET] = unread[ENTRY_OFFSET + 1] = 0;

    for (const field *row = fields; row < fields + WC_COUNT(fields); row++) {
        if (!(row->generations & generation))
            continue;
        const uint32_t mask = UINT32_MAX >> (32 - row->bits), value = unread[row->word] >> row->first & mask;
        unread[row->word] &= ~(mask << row->first);
        if (row->treatment == DECODED)
            memcpy((char *)&found + row->member, &value, sizeof value);
        else if (row->treatment == REFUSED && value)
            REFUSE(&found.kept, "%s in the kernel descriptor is not modelled", row->name);
    }
    for (unsigned word = 0; word < WORDS; word++)
        if (unread[word])
            REFUSE(&found.kept, "bit %u of the kernel descriptor is reserved on %s, and is set",
                   32 * word + (unsigned)__builtin_ctz(unread[word]), wc_arch_processor(arch));
    found.kept.allocation = allocation_of(&found, arch);
    check_values(&found.kept, arch);
    return found.kept;
}

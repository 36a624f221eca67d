/* A kernel descriptor, decoded: AMDGPUUsage, "Kernel Descriptor". */
#ifndef EMULATOR_DESCRIPTOR_H
#define EMULATOR_DESCRIPTOR_H

#include <stdint.h>
#include <wavecheck/arch.h>

/* The families whose descriptors and MODE registers differ. A target is in one, and a field in several. */
typedef enum emu_generations {
    EMU_GFX908 = 1 << 0,
    EMU_GFX90A = 1 << 1, /* gfx942 and gfx950 too */
    EMU_GFX10 = 1 << 2,
    EMU_GFX11 = 1 << 3,
    EMU_GFX120 = 1 << 4,
    EMU_GFX125 = 1 << 5,
    EMU_GFX9 = EMU_GFX908 | EMU_GFX90A,
    EMU_GFX12 = EMU_GFX120 | EMU_GFX125,
    EMU_BEFORE_GFX12 = EMU_GFX9 | EMU_GFX10 | EMU_GFX11,
    EMU_FROM_GFX10 = EMU_GFX10 | EMU_GFX11 | EMU_GFX12,
    EMU_ANY_GFX = EMU_GFX9 | EMU_FROM_GFX10,
} emu_generations;

emu_generations emu_generation_of(const wc_arch *arch);

/* The registers that a wave is given. */
typedef struct emu_allocation {
    unsigned wave_size, vgprs, agprs;
    /* Where both are one file, a0 is the register that v[first_agpr] is too. Elsewhere this is `vgprs`. */
    unsigned first_agpr;
    unsigned sgprs; /* on gfx9, VCC and its like are the last of these */
} emu_allocation;

/* What a kernel can ask to find in its first SGPRs, in their order. */
typedef enum emu_user_sgpr {
    EMU_SGPR_SCRATCH_DESCRIPTOR,
    EMU_SGPR_DISPATCH_POINTER,
    EMU_SGPR_QUEUE_POINTER,
    EMU_SGPR_KERNARG_POINTER,
    EMU_SGPR_DISPATCH_ID,
    EMU_SGPR_FLAT_SCRATCH_INIT,
    EMU_SGPR_SCRATCH_SIZE,
    EMU_USER_SGPRS,
} emu_user_sgpr;

enum { EMU_DESCRIPTOR_BYTES = 64, EMU_MAX_USER_SGPRS = 32 };

typedef struct emu_descriptor {
    uint32_t group_segment_fixed_size, private_segment_fixed_size, kernarg_size;
    int64_t kernel_code_entry_byte_offset;
    emu_allocation allocation;

    uint32_t user_sgprs; /* a bit for each emu_user_sgpr */
    uint32_t user_sgpr_count;
    uint32_t preload_length, preload_offset; /* of arguments, in dwords */
    uint32_t named_barrier_blocks;           /* of four */
    uint32_t workgroup_ids;                  /* a bit for each axis */
    uint32_t last_work_item_axis;
    uint32_t wants_workgroup_info, has_private_segment, uses_dynamic_stack;

    uint32_t rounding, denormals, dx10_clamp, ieee_mode, fp16_overflow; /* what MODE starts as */
    uint32_t splits_workgroups;        /* tgsplit: a workgroup's waves may be on several compute units */
    uint32_t uses_workgroup_processor; /* else one compute unit, which matters to the caches */

    char refusal[96]; /* why a launch is refused, or empty */
} emu_descriptor;

emu_descriptor emu_descriptor_decode(const uint8_t bytes[EMU_DESCRIPTOR_BYTES], const wc_arch *arch);

#endif

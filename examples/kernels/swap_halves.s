// swap_halves(int *values): the two halves of one wave64 trade their values.
        .text
        .globl swap_halves
        .p2align 8
        .type swap_halves, @function
swap_halves:
        s_load_dwordx2 s[0:1], s[0:1], 0
        v_lshlrev_b32 v3, 2, v0
        s_waitcnt lgkmcnt(0)
        global_load_dword v1, v3, s[0:1]
        s_waitcnt vmcnt(0)                  // remove this wait, or the s_nop, and the test says so
        v_mov_b32 v2, v1
        s_nop 1
        v_permlane32_swap_b32 v1, v2        // the upper half of v1 trades with the lower half of v2
        v_cmp_gt_u32 vcc, 32, v0
        s_nop 1
        v_cndmask_b32 v1, v1, v2, vcc
        global_store_dword v3, v1, s[0:1]
        s_endpgm
        .size swap_halves, . - swap_halves

        .rodata
        .p2align 6
        .amdhsa_kernel swap_halves
            .amdhsa_kernarg_size 8
            .amdhsa_user_sgpr_kernarg_segment_ptr 1
            .amdhsa_next_free_vgpr 4
            .amdhsa_next_free_sgpr 2
            .amdhsa_accum_offset 4
        .end_amdhsa_kernel

        .amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: swap_halves
    .symbol: swap_halves.kd
    .args:
      - {.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .max_flat_workgroup_size: 64
    .wavefront_size: 64
    .sgpr_count: 8
    .vgpr_count: 4
        .end_amdgpu_metadata

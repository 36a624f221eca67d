/* What the compiler makes of the kernel that twin.c generates. */
#include <stdint.h>

#include "twin.h"

extern "C" __attribute__((global, amdgpu_flat_work_group_size(TWIN_THREADS, TWIN_THREADS))) void
twin(uint32_t *out, uint32_t n, uint64_t wide, uint32_t *data, uint32_t flags) {
    __attribute__((shared)) uint32_t lds[TWIN_THREADS];
    const uint32_t x = __builtin_amdgcn_workitem_id_x(), y = __builtin_amdgcn_workitem_id_y(),
                   z = __builtin_amdgcn_workitem_id_z();
    const uint32_t group_x = __builtin_amdgcn_workgroup_id_x(), group_y = __builtin_amdgcn_workgroup_id_y(),
                   group_z = __builtin_amdgcn_workgroup_id_z();
    const uint32_t thread = x + TWIN_X * (y + TWIN_Y * z);
    const uint32_t group = group_x + TWIN_GROUPS_X * (group_y + TWIN_GROUPS_Y * group_z);

    const __amdgpu_buffer_rsrc_t buffer = __builtin_amdgcn_make_buffer_rsrc(data, 0, n, flags);
    lds[thread] = __builtin_amdgcn_raw_buffer_load_b32(buffer, 4 * thread + TWIN_OFFSET, 0, 0);
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");

    twin_record record = {{x, y, z},
                          {group_x, group_y, group_z},
                          {(uint32_t)wide, (uint32_t)(wide >> 32)},
                          {},
                          lds[TWIN_THREADS - 1 - thread]};
    __builtin_memcpy(record.descriptor, &buffer, sizeof record.descriptor);
    ((twin_record *)out)[group * TWIN_THREADS + thread] = record;
}

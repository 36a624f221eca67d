_wavecheck_require_hip_headers(hip_cooperative_groups.h)

# Parts of cooperative groups that only some versions of HIP have. Their cases skip where these do not compile.
function(probe_groups macro statement)
  wavecheck_probe_hip(${macro} "#define HIP_ENABLE_WARP_SYNC_BUILTINS
#include <hip/hip_runtime.h>
#include <hip/hip_cooperative_groups.h>
${ARGN}
namespace cg = cooperative_groups;
template <class Group> __device__ void use(const Group &group, int value) { ${statement}; }
__global__ void probe(int value) {
  use(cg::coalesced_threads(), value);
  use(cg::tiled_partition<4>(cg::this_thread_block()), value);
}")
endfunction()

probe_groups(CG_HAS_META_GROUPS "group.meta_group_rank(), group.meta_group_size()")
probe_groups(CG_HAS_VOTES "group.ballot(value), group.any(value), group.all(value)")
probe_groups(CG_HAS_MATCH "group.match_any(value), group.match_all(value, value)")
probe_groups(CG_HAS_BINARY_PARTITION "cg::binary_partition(group, value != 0)")
probe_groups(CG_HAS_REDUCE "cg::reduce(group, value, cg::plus<int>())"
  "#include <hip/cooperative_groups/hip_reduce.h>")
# The scan header may lean on the reduce header without including it.
probe_groups(CG_HAS_SCANS "cg::inclusive_scan(group, value), cg::exclusive_scan(group, value)"
  "#include <hip/cooperative_groups/hip_reduce.h>\n#include <hip/cooperative_groups/hip_scan.h>")
probe_groups(CG_HAS_SYNC_FUNCTIONS "__shfl_sync(1ULL, value, 0), __match_any_sync(1ULL, value)")

# An older device library meets at the global wave sync, which gfx12 no longer has.
wavecheck_probe_hip(CG_HAS_GRID_SYNC [[
extern "C" __attribute__((device)) void __ockl_grid_sync();
__attribute__((global)) void probe() { __ockl_grid_sync(); }]] LINK EACH_PROCESSOR)

# Without NDEBUG, each assert in HIP's header brings the device printf along, which needs PCIe atomics.
wavecheck_add_kernels(kernels-cooperative_groups PORTABLE OPTIONS -DNDEBUG
  SOURCES cg_algorithms.hip cg_coalesced.hip cg_grid.hip cg_tiles.hip)

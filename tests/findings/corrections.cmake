# How to mend each fault of docs/findings.md, under the name of its section there.
# correction(<fault> <header> <faulty text> <right text>). Text that the headers lack is passed over.
set(groups amd_hip_cooperative_groups.h)

correction(lane-mask-shift ${groups} "member_mask & (1 << i)" "member_mask & (lane_mask(1) << i)")

correction(tile-larger-than-parent ${groups} "(tile_size > size()) || " "")

correction(short-last-tile ${groups} "thread_group(internal::cg_tiled_group, tile_size)"
  "thread_group(internal::cg_tiled_group, min(tile_size, size() - thread_rank() / tile_size * tile_size))")

correction(wave-size-from-a-list hip_cooperative_groups_helper.h
  "#if __gfx1010__ || __gfx1011__ || __gfx1012__ || __gfx1030__ || __gfx1031__"
  "#if __AMDGCN_WAVEFRONT_SIZE == 32")

correction(coalesced-size-through-thread_group ${groups} "coalesced_info.size = __popcll("
  "_size = coalesced_info.size = __popcll(")

correction(shuffle-does-not-wrap amd_warp_functions.h "int index = src_lane + ("
  "int index = (src_lane & (width - 1)) + (")

correction(lost-leader amd_warp_functions.h "__shfl(unsigned int var,"
  "__shfl(__attribute__((maybe_undef)) unsigned int var,")
# By reference, because clang 22 ignores maybe_undef on this member function's parameter.
correction(lost-leader ${groups} "T shfl(T var," "T shfl(const T& var,")

correction(tile-mask-in-later-waves ${groups} "thread_rank() / numThreads) * numThreads)"
  "thread_rank() % warpSize / numThreads) * numThreads)")

/* Comes before each HIP source that Debian's clang compiles. HIP 5.2's hip_fp16.h calls two functions that
 * clang's own headers once declared. Macros serve whether or not this clang still does. */
#pragma clang system_header

#define __llvm_amdgcn_rcp_f16(x) __builtin_amdgcn_rcph(x)
#define __llvm_amdgcn_rcp_2f16(pair) \
    (_Float16_2{__builtin_amdgcn_rcph(_Float16_2(pair).x), __builtin_amdgcn_rcph(_Float16_2(pair).y)})

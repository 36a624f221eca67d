// A whole f16 GEMM as a person would write it, so that buffer accesses and matrix instructions also run in
// code, and with descriptors, that LLVM made. A is transposed. Its layouts are written out here, apart from
// the tables.
#include "portable.h"

#if WC_HAVE_BUFFER_BUILTINS

constexpr unsigned tile = 16, macro = 64, macro_k = 32, waves_m = 2, jam = 2;
constexpr unsigned threads = 4 * WC_WAVE_SIZE;

#if WC_CAP_HasMFMA
constexpr unsigned tile_k = 16, depth = 4;
#define MULTIPLY_ADD(a, b, c) __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0)
#elif WC_CAP_HasWMMAReplicatedOperands
constexpr unsigned tile_k = 16, depth = 16;
#define MULTIPLY_ADD(a, b, c) __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, c)
#elif WC_CAP_HasWMMA_f32_16x16x32_f16
constexpr unsigned tile_k = 32, depth = 16;
#define MULTIPLY_ADD(a, b, c) __builtin_amdgcn_wmma_f32_16x16x32_f16(false, a, false, b, 0, c, false, false)
#else
constexpr unsigned tile_k = 16, depth = 8;
#define MULTIPLY_ADD(a, b, c) __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a, b, c)
#endif

constexpr unsigned results = tile * tile / WC_WAVE_SIZE;
using fragment = _Float16 __attribute__((vector_size(2 * depth)));
using sums = float __attribute__((vector_size(4 * results)));
using chunk = unsigned __attribute__((vector_size(16)));
using staged_tile = _Float16[macro][macro_k];

// `group` counts the wave's sixteens of lanes.
__device__ static unsigned row_of_result(unsigned group, unsigned result) {
    return WC_CAP_HasWMMAReplicatedOperands ? 2 * result + group : results * group + result;
}

__device__ static __amdgpu_buffer_rsrc_t describe(_Float16 *matrix, unsigned rows, unsigned columns,
                                                  unsigned leading) {
    return __builtin_amdgcn_make_buffer_rsrc(matrix, 0, 2 * ((columns - 1) * leading + rows),
                                             WC_CAP_BufferDescriptorFlags);
}

__device__ static void stage(staged_tile &to, __amdgpu_buffer_rsrc_t from, unsigned first, unsigned leading,
                             unsigned k) {
    for (unsigned index = 8 * threadIdx.x; index < macro * macro_k; index += 8 * threads) {
        unsigned across = index / macro_k, along = index % macro_k;
        chunk data =
            __builtin_amdgcn_raw_buffer_load_b128(from, 2 * ((first + across) * leading + along), 2 * k, 0);
        __builtin_memcpy(&to[across][along], &data, sizeof data);
    }
}

// A dense product does not depend on the order of K, so each group of lanes may take one run of it.
__device__ static fragment read_fragment(const staged_tile &from, unsigned first, unsigned k) {
    unsigned lane = threadIdx.x % WC_WAVE_SIZE;
    fragment value;
    __builtin_memcpy(&value, &from[first + lane % tile][k + lane / tile * depth % tile_k], sizeof value);
    return value;
}

KERNEL __launch_bounds__(threads)
    buffer_gemm(_Float16 *a, _Float16 *b, _Float16 *c, _Float16 *d, unsigned m, unsigned n, unsigned k,
                unsigned lda, unsigned ldb, unsigned ldc, unsigned ldd, float alpha, float beta) {
    __shared__ __attribute__((aligned(32))) staged_tile a_tile, b_tile;
    const unsigned wave = threadIdx.x / WC_WAVE_SIZE, lane = threadIdx.x % WC_WAVE_SIZE;
    const unsigned wave_row = wave % waves_m * jam * tile, wave_column = wave / waves_m * jam * tile;
    sums total[jam][jam] = {};
    for (unsigned step = 0; step < k; step += macro_k) {
        stage(a_tile, describe(a, k, m, lda), blockIdx.x * macro, lda, step);
        stage(b_tile, describe(b, k, n, ldb), blockIdx.y * macro, ldb, step);
        __syncthreads();
        for (unsigned substep = 0; substep < macro_k; substep += tile_k) {
            for (unsigned i = 0; i < jam; i++) {
                for (unsigned j = 0; j < jam; j++)
                    total[i][j] =
                        MULTIPLY_ADD(read_fragment(a_tile, wave_row + i * tile, substep),
                                     read_fragment(b_tile, wave_column + j * tile, substep), total[i][j]);
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (unsigned index = 0; index < jam * jam * results; index++) {
        unsigned i = index / results % jam, j = index / results / jam, result = index % results;
        unsigned row = blockIdx.x * macro + wave_row + i * tile + row_of_result(lane / tile, result);
        unsigned column = blockIdx.y * macro + wave_column + j * tile + lane % tile;
        float value = alpha * total[i][j][result];
        if (beta != 0) {
            auto bits =
                __builtin_amdgcn_raw_buffer_load_b16(describe(c, m, n, ldc), 2 * (column * ldc + row), 0, 0);
            value += beta * (float)__builtin_bit_cast(_Float16, bits);
        }
        __builtin_amdgcn_raw_buffer_store_b16(__builtin_bit_cast(unsigned short, (_Float16)value),
                                              describe(d, m, n, ldd), 2 * (column * ldd + row), 0, 0);
    }
}

#endif

/* rocPRIM's warp and block primitives, against the C++ library's algorithms. */
#include <algorithm>
#include <numeric>

#include "program.h"

#include <rocprim/block/block_discontinuity.hpp>
#include <rocprim/block/block_exchange.hpp>
#include <rocprim/block/block_histogram.hpp>
#include <rocprim/block/block_load.hpp>
#include <rocprim/block/block_radix_sort.hpp>
#include <rocprim/block/block_reduce.hpp>
#include <rocprim/block/block_scan.hpp>
#include <rocprim/block/block_sort.hpp>
#include <rocprim/block/block_store.hpp>
#include <rocprim/warp/warp_reduce.hpp>
#include <rocprim/warp/warp_scan.hpp>
#include <rocprim/warp/warp_sort.hpp>

namespace {

constexpr unsigned threads = 256, items = 4, tile = threads * items, blocks = 3;
/* As a width, this stands for the device's own. */
constexpr unsigned whole_wave = 0;

/* A primitive turns the items of every thread into results. Its reference does the same on the host, for one
 * group of values. */
template <class Primitive> __global__ __launch_bounds__(threads) void apply(const int *input, int *output) {
    int values[Primitive::per_thread];
    const unsigned first = (blockIdx.x * threads + threadIdx.x) * Primitive::per_thread;
    for (unsigned i = 0; i < Primitive::per_thread; i++)
        values[i] = input[first + i];
    Primitive::run(values);
    for (unsigned i = 0; i < Primitive::per_thread; i++)
        output[first + i] = values[i];
}

template <class Primitive>
void check(const char *name, unsigned group, void (*reference)(int *begin, int *end)) {
    if (group == whole_wave)
        MUST(hipDeviceGetAttribute(reinterpret_cast<int *>(&group), hipDeviceAttributeWarpSize, 0));
    auto values = random_values<int>(blocks * threads * Primitive::per_thread, 0, tile - 1);
    device_array<int> input(values), output(values.size());
    apply<Primitive><<<blocks, threads>>>(input.data, output.data);
    for (size_t first = 0; first < values.size(); first += group)
        reference(&values[first], &values[first] + group);
    expect(name, output.read(), values);
}

void sum_everywhere(int *begin, int *end) {
    std::fill(begin, end, std::accumulate(begin, end, 0));
}

void sum_in_first(int *begin, int *end) {
    *begin = std::accumulate(begin, end, 0);
    std::fill(begin + 1, end, 0);
}

void running_sums(int *begin, int *end) {
    std::partial_sum(begin, end, begin);
}

void sorted(int *begin, int *end) {
    std::sort(begin, end);
}

void striped(int *begin, int *end) {
    const std::vector<int> before(begin, end);
    for (unsigned i = 0; i < tile; i++)
        begin[i] = before[i % items * threads + i / items];
}

void head_flags(int *begin, int *end) {
    for (int *value = end - 1; value > begin; value--)
        *value = value[0] / 512 != value[-1] / 512;
    *begin = 1;
}

void counted(int *begin, int *end) {
    std::vector<int> counts(tile);
    for (const int *value = begin; value < end; value++)
        counts[*value]++;
    std::copy(counts.begin(), counts.end(), begin);
}

struct one_each {
    static constexpr unsigned per_thread = 1;
};

struct several_each {
    static constexpr unsigned per_thread = items;
};

template <unsigned width> __device__ constexpr unsigned lanes() {
    return width == whole_wave ? rocprim::device_warp_size() : width;
}

template <unsigned width> struct warp_reduce : one_each {
    static __device__ void run(int (&values)[1]) {
        using primitive = rocprim::warp_reduce<int, lanes<width>(), true>;
        __shared__ typename primitive::storage_type storage[threads / lanes<width>()];
        primitive().reduce(values[0], values[0], storage[threadIdx.x / lanes<width>()]);
    }
};

template <unsigned width> struct warp_scan : one_each {
    static __device__ void run(int (&values)[1]) {
        using primitive = rocprim::warp_scan<int, lanes<width>()>;
        __shared__ typename primitive::storage_type storage[threads / lanes<width>()];
        primitive().inclusive_scan(values[0], values[0], storage[threadIdx.x / lanes<width>()]);
    }
};

template <unsigned width> struct warp_sort : one_each {
    static __device__ void run(int (&values)[1]) {
        rocprim::warp_sort<int, lanes<width>()>().sort(values[0]);
    }
};

void warp() {
    check<warp_reduce<8>>("warp reduce of 8", 8, sum_everywhere);
    check<warp_reduce<whole_wave>>("warp reduce", whole_wave, sum_everywhere);
    check<warp_scan<16>>("warp scan of 16", 16, running_sums);
    check<warp_scan<whole_wave>>("warp scan", whole_wave, running_sums);
    check<warp_sort<4>>("warp sort of 4", 4, sorted);
    check<warp_sort<whole_wave>>("warp sort", whole_wave, sorted);
}

template <rocprim::block_reduce_algorithm algorithm> struct block_reduce : one_each {
    static __device__ void run(int (&values)[1]) {
        int sum = 0;
        rocprim::block_reduce<int, threads, algorithm>().reduce(values[0], sum);
        values[0] = threadIdx.x == 0 ? sum : 0;
    }
};

template <rocprim::block_scan_algorithm algorithm> struct block_scan : several_each {
    static __device__ void run(int (&values)[items]) {
        rocprim::block_scan<int, threads, algorithm>().inclusive_scan(values, values);
    }
};

struct block_radix_sort : several_each {
    static __device__ void run(int (&values)[items]) {
        rocprim::block_radix_sort<int, threads, items>().sort(values, 0, 10);
    }
};

struct block_sort : one_each {
    static __device__ void run(int (&values)[1]) {
        rocprim::block_sort<int, threads>().sort(values[0]);
    }
};

struct block_exchange : several_each {
    static __device__ void run(int (&values)[items]) {
        rocprim::block_exchange<int, threads, items>().blocked_to_striped(values, values);
    }
};

struct block_discontinuity : several_each {
    static __device__ void run(int (&values)[items]) {
        int flags[items];
        rocprim::block_discontinuity<int, threads>().flag_heads(
            flags, values, [](int a, int b) { return a / 512 != b / 512; });
        for (unsigned i = 0; i < items; i++)
            values[i] = flags[i];
    }
};

struct block_histogram : several_each {
    static __device__ void run(int (&values)[items]) {
        __shared__ unsigned counts[tile];
        rocprim::block_histogram<int, threads, items, tile>().histogram(values, counts);
        __syncthreads();
        for (unsigned i = 0; i < items; i++)
            values[i] = static_cast<int>(counts[threadIdx.x * items + i]);
    }
};

/* The load and the store each transpose through LDS, so the scan between them sees the values in order. */
__global__ __launch_bounds__(threads) void load_scan_store(const int *input, int *output) {
    int values[items];
    rocprim::block_load<int, threads, items, rocprim::block_load_method::block_load_transpose>().load(input,
                                                                                                      values);
    block_scan<rocprim::block_scan_algorithm::using_warp_scan>::run(values);
    rocprim::block_store<int, threads, items, rocprim::block_store_method::block_store_warp_transpose>()
        .store(output, values);
}

void block() {
    check<block_reduce<rocprim::block_reduce_algorithm::using_warp_reduce>>("block reduce", threads,
                                                                            sum_in_first);
    check<block_reduce<rocprim::block_reduce_algorithm::raking_reduce>>("raking reduce", threads,
                                                                        sum_in_first);
    check<block_scan<rocprim::block_scan_algorithm::using_warp_scan>>("block scan", tile, running_sums);
    check<block_scan<rocprim::block_scan_algorithm::reduce_then_scan>>("reduce then scan", tile,
                                                                       running_sums);
    check<block_radix_sort>("block radix sort", tile, sorted);
    check<block_sort>("block sort", threads, sorted);
    check<block_exchange>("block exchange", tile, striped);
    check<block_discontinuity>("block discontinuity", tile, head_flags);
    check<block_histogram>("block histogram", tile, counted);

    auto values = random_values<int>(tile, -1000, 1000);
    device_array<int> input(values), output(tile);
    load_scan_store<<<1, threads>>>(input.data, output.data);
    running_sums(values.data(), values.data() + tile);
    expect("block load and store", output.read(), values);
}

} // namespace

int main(int argc, char **argv) {
    return run_named_part(argc, argv, {{"warp", warp}, {"block", block}});
}

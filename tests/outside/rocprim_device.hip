/* rocPRIM's device-wide algorithms, against the C++ library's. */
#include <algorithm>
#include <numeric>

#include "program.h"

#include <rocprim/device/device_histogram.hpp>
#include <rocprim/device/device_merge_sort.hpp>
#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_reduce.hpp>

namespace {

void reduce() {
    const auto values = random_values<float>(many, -100, 100);
    device_array<float> input(values), sum(1);
    with_storage([&](void *storage, size_t &size) {
        return rocprim::reduce(storage, size, input.data, sum.data, many, rocprim::plus<float>());
    });
    expect("reduce", sum.read(), {std::accumulate(values.begin(), values.end(), 0.0F)});
}

/* The library takes one of three routes, by size. */
void radix_sort() {
    using small_merges =
        rocprim::radix_sort_config<8, 7, rocprim::kernel_config<256, 2>, rocprim::kernel_config<256, 4>,
                                   rocprim::kernel_config<256, 4>, rocprim::kernel_config<256, 1>, 16>;
    for (const size_t count : {size_t(700), size_t(3001), size_t(30011)}) {
        auto keys = random_values<int>(count, INT32_MIN, INT32_MAX);
        device_array<int> input(keys), sorted(count);
        with_storage([&](void *storage, size_t &size) {
            return rocprim::radix_sort_keys<small_merges>(storage, size, input.data, sorted.data, count);
        });
        std::sort(keys.begin(), keys.end());
        expect("radix sort", sorted.read(), keys);
    }
}

void merge_sort() {
    constexpr size_t count = 10007;
    auto keys = random_values<double>(count, -5000, 5000);
    device_array<double> input(keys), sorted(count);
    with_storage([&](void *storage, size_t &size) {
        return rocprim::merge_sort(storage, size, input.data, sorted.data, count, rocprim::greater<double>());
    });
    std::sort(keys.rbegin(), keys.rend());
    expect("merge sort", sorted.read(), keys);
}

/* Few bins are counted in LDS, and many in global memory. */
void histogram() {
    constexpr int limit = 8000;
    const auto samples = random_values<int>(many, -50, limit + 50);
    device_array<int> input(samples);
    for (const int bins : {100, 4000}) {
        device_array<unsigned> counts(bins);
        with_storage([&](void *storage, size_t &size) {
            return rocprim::histogram_even(storage, size, input.data, many, counts.data, bins + 1, 0, limit);
        });
        std::vector<unsigned> expected(bins);
        for (const int sample : samples)
            if (sample >= 0 && sample < limit)
                expected[sample / (limit / bins)]++;
        expect("histogram", counts.read(), expected);
    }
}

} // namespace

int main(int argc, char **argv) {
    return run_named_part(argc, argv,
                          {{"reduce", reduce},
                           {"radix_sort", radix_sort},
                           {"merge_sort", merge_sort},
                           {"histogram", histogram}});
}

/* rocPRIM's algorithms in which each workgroup spins until an earlier one has published its sum. */
#include <algorithm>
#include <numeric>

#include "program.h"

#include <rocprim/device/device_scan.hpp>
#include <rocprim/device/device_select.hpp>

namespace {

void scan() {
    auto values = random_values<int>(many, -1000, 1000);
    device_array<int> input(values), sums(many);
    with_storage([&](void *storage, size_t &size) {
        return rocprim::inclusive_scan(storage, size, input.data, sums.data, many, rocprim::plus<int>());
    });
    std::partial_sum(values.begin(), values.end(), values.begin());
    expect("scan", sums.read(), values);
}

struct is_multiple_of_three {
    __host__ __device__ bool operator()(int value) const {
        return value % 3 == 0;
    }
};

void select_some() {
    const auto values = random_values<int>(many, 0, 1000000);
    device_array<int> input(values), selected(many);
    device_array<size_t> count(1);
    with_storage([&](void *storage, size_t &size) {
        return rocprim::select(storage, size, input.data, selected.data, count.data, many,
                               is_multiple_of_three());
    });
    std::vector<int> expected;
    std::copy_if(values.begin(), values.end(), std::back_inserter(expected), is_multiple_of_three());
    expect("number selected", count.read(), {expected.size()});
    expect("select", selected.read(expected.size()), expected);
}

} // namespace

int main(int argc, char **argv) {
    return run_named_part(argc, argv, {{"scan", scan}, {"select", select_some}});
}

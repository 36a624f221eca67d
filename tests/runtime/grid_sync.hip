/* Values pass backwards round a ring of blocks, so each step needs the whole grid to have finished the last.
 */
#include <hip/hip_runtime.h>

#include <hip/hip_cooperative_groups.h>

#include <cstdio>
#include <cstring>

constexpr unsigned blocks = 40, threads = 128, count = blocks * threads, steps = 3;

__global__ void rotate(unsigned *ring) {
    const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    const unsigned rank = grid.thread_rank();
    unsigned value = grid.is_valid() ? rank : 0;
    for (unsigned step = 0; step < steps; step++) {
        ring[rank] = value;
        grid.sync();
        value = ring[(rank + threads) % grid.size()];
        grid.sync();
    }
    ring[rank] = value;
}

__global__ void pass_between_devices(int *words, bool synchronises) {
    cooperative_groups::multi_grid_group grids = cooperative_groups::this_multi_grid();
    if (grids.grid_rank() == 1)
        words[1] = 42;
    if (synchronises)
        grids.sync();
    if (grids.grid_rank() == 0)
        words[0] = words[1];
}

int run_on_two_devices(bool synchronises) {
    int *words = nullptr;
    void *arguments[] = {static_cast<void *>(&words), &synchronises};
    hipLaunchParams launches[2];
    for (int device = 0; device < 2; device++) {
        launches[device] = {reinterpret_cast<void *>(pass_between_devices), 1, 1, arguments, 0, nullptr};
        if (hipSetDevice(device) != hipSuccess || hipStreamCreate(&launches[device].stream) != hipSuccess)
            return 1;
    }
    if (hipHostMalloc(&words, 2 * sizeof *words) != hipSuccess ||
        hipLaunchCooperativeKernelMultiDevice(launches, 2, 0) != hipSuccess)
        return 1;
    std::printf("%d\n", words[0]);
    return 0;
}

int main(int argc, char **argv) {
    if (argc > 1)
        return run_on_two_devices(std::strcmp(argv[1], "sync") == 0);
    unsigned *ring = nullptr, wrong = 0;
    void *arguments[] = {static_cast<void *>(&ring)};
    if (hipMallocManaged(&ring, count * sizeof *ring) != hipSuccess ||
        hipLaunchCooperativeKernel(rotate, blocks, threads, arguments, 0, nullptr) != hipSuccess ||
        hipDeviceSynchronize() != hipSuccess)
        return 1;
    for (unsigned i = 0; i < count; i++)
        wrong += ring[i] != (i + steps * threads) % count;
    std::printf("%u wrong\n%s\n", wrong,
                hipGetErrorName(hipLaunchCooperativeKernel(rotate, 1 << 20, threads, arguments, 0, nullptr)));
}

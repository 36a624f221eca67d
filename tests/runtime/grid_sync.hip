/* Values pass backwards round a ring of blocks, so each step needs the whole grid to have finished the last.
 */
#include <hip/hip_runtime.h>

#include <hip/hip_cooperative_groups.h>

#include <cstdio>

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

int main() {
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

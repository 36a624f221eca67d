/* An ordinary HIP program. Its argument names what it does, and it prints what it saw. */
#undef NDEBUG
#include <hip/hip_runtime.h>

#include <pthread.h>

#include <cassert>
#include <cstdio>
#include <string>

__device__ int on_device = 5;
__device__ int *relocated = &on_device;
__constant__ int constants[2];
__managed__ int managed = 7;

__global__ void use_variables() {
    *relocated += constants[1] * managed;
    managed = -1;
}

__global__ void greet() {
    const unsigned thread = threadIdx.x, block = blockIdx.x;
    if (thread % 40 == 1)
        printf("thread %u of block %u: %s, %5.2f, %lld\n", thread, block,
               "a string that is longer than the 56 bytes of one hostcall packet", -1.5, -(1LL << 40));
}

__device__ int flag, datum;

/* The reader dawdles, so the flag has all but surely come. */
__global__ void warn_and_go_on() {
    if (blockIdx.x == 0) {
        datum = 5;
        __hip_atomic_store(&flag, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
        return;
    }
    for (int i = 0; i < 5000; i++)
        __builtin_amdgcn_s_sleep(1);
    if (!__hip_atomic_load(&flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT))
        printf("too early\n");
    managed = datum;
}

/* Both blocks store only if the first comes first. */
__global__ void announce_the_best(bool is_quiet) {
    const int value = blockIdx.x + 1;
    if (atomicMax(&flag, value) >= value || is_quiet)
        return;
    printf("%d leads\n", value);
    datum = value;
}

/* Each pair of blocks has a counter. Both store if both count themselves before either looks. */
__global__ void finish_in_pairs(int *counters, int *finishers, int delay) {
    for (int i = 0; i < delay; i++)
        asm volatile("s_nop 0");
    const unsigned pair = blockIdx.x * 7919U % gridDim.x / 2;
    atomicAdd(&counters[pair], 1);
    if (__hip_atomic_load(&counters[pair], __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT) == 2)
        finishers[pair] = blockIdx.x + 1;
}

/* Only the block in the middle stores. */
__global__ void note_the_middle(int delay) {
    for (int i = 0; i < delay; i++)
        asm volatile("s_nop 0");
    if (atomicAdd(&flag, 1) == gridDim.x / 2)
        datum = 1;
}

__global__ void meet_or_give_up() {
    atomicAdd(&flag, 1);
    for (int tries = 0; __hip_atomic_load(&flag, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT) < 2; tries++)
        if (tries == 1000000000)
            __builtin_trap();
}

/* The first block tells the host of its result, and the host tells the second. */
__global__ void relay(int *flags, int awaited) {
    if (blockIdx.x == 0) {
        datum = 1;
        __threadfence_system();
        __hip_atomic_store(&flags[0], 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM);
        return;
    }
    while (__hip_atomic_load(&flags[1], __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_SYSTEM) < awaited) {
    }
    datum++;
}

__global__ void insist(int value) {
    assert(threadIdx.x != 3 || value == 1);
}

__global__ void store(int *values, unsigned index) {
    values[index] = 1;
}

__global__ void wait_for(const volatile int *flag) {
    while (*flag != 1) {
    }
}

/* Newer device libraries synchronise a grid in this way, on the words that a cooperative launch provides. */
__global__ void meet(unsigned *arrivals_seen) {
    constexpr int grid_argument = 11, counter_word = 8, workgroups_word = 10;
    unsigned *grid =
        static_cast<unsigned *const *>((const void *)__builtin_amdgcn_implicitarg_ptr())[grid_argument];
    atomicAdd(&grid[counter_word], 1);
    while (__atomic_load_n(&grid[counter_word], __ATOMIC_RELAXED) < grid[workgroups_word])
        __builtin_amdgcn_s_sleep(1);
    atomicAdd(arrivals_seen, __atomic_load_n(&grid[counter_word], __ATOMIC_RELAXED));
}

namespace {

void show(hipError_t status) {
    std::printf("%s\n", hipGetErrorName(status));
}

void variables() {
    const int three = 3;
    int result = 0;
    managed += 3;
    show(hipMemcpyToSymbol(HIP_SYMBOL(constants), &three, sizeof three, sizeof(int)));
    use_variables<<<1, 1>>>();
    show(hipMemcpyFromSymbol(&result, HIP_SYMBOL(on_device), sizeof result));
    std::printf("%d %d\n", result, managed);
}

void cooperate() {
    unsigned *arrivals_seen = nullptr;
    void *arguments[] = {static_cast<void *>(&arrivals_seen)};
    if (hipMallocManaged(&arrivals_seen, sizeof *arrivals_seen) != hipSuccess)
        return;
    *arrivals_seen = 0;
    show(hipLaunchCooperativeKernel(meet, dim3(10, 5, 2), 1, arguments, 0, nullptr));
    show(hipDeviceSynchronize());
    std::printf("%u\n", *arrivals_seen);
}

void relay_between_blocks(int awaited) {
    int *flags = nullptr;
    if (hipHostMalloc(&flags, 2 * sizeof(int)) != hipSuccess)
        return;
    flags[0] = flags[1] = 0;
    relay<<<2, 1>>>(flags, awaited);
    while (awaited && !__atomic_load_n(&flags[0], __ATOMIC_ACQUIRE)) {
    }
    __atomic_store_n(&flags[1], awaited, __ATOMIC_RELEASE);
    show(hipDeviceSynchronize());
}

void spoil_capture() {
    hipStream_t stream = nullptr;
    hipGraph_t graph = nullptr;
    if (hipStreamCreate(&stream) != hipSuccess ||
        hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal) != hipSuccess ||
        hipStreamSynchronize(stream) == hipSuccess)
        return;
    greet<<<1, 1, 0, stream>>>();
    show(hipStreamEndCapture(stream, &graph));
}

void use_memory(const std::string &how) {
    int *values = nullptr;
    if (hipMalloc(&values, 40) != hipSuccess || hipMemset(values, 0, 40) != hipSuccess ||
        (how == "freed" && hipFree(values) != hipSuccess))
        return;
    if (how == "endless")
        wait_for<<<1, 1>>>(values);
    else
        store<<<1, 1>>>(values, how == "overrun" ? 10 : 0);
    show(hipGetLastError());
    show(hipDeviceSynchronize());
}

void refuse_node(bool shows, bool launches) {
    hipKernelNodeParams kernel = {};
    kernel.func = reinterpret_cast<void *>(greet);
    kernel.gridDim = 1;
    kernel.blockDim = 2048;
    hipGraph_t graph = nullptr;
    hipGraphNode_t node = nullptr;
    hipGraphExec_t executable = nullptr;
    (void)hipGraphCreate(&graph, 0);
    const hipError_t status = hipGraphAddKernelNode(&node, graph, nullptr, 0, &kernel);
    if (shows)
        show(status);
    (void)hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0);
    if (launches)
        (void)hipGraphLaunch(executable, nullptr);
    (void)hipDeviceSynchronize();
}

} // namespace

int main(int argc, char **argv) {
    const std::string what = argc > 1 ? argv[1] : "";
    if (what == "variables") {
        variables();
    } else if (what == "printf") {
        greet<<<2, 64>>>();
        show(hipDeviceSynchronize());
    } else if (what == "warn") {
        warn_and_go_on<<<2, 1>>>();
        show(hipDeviceSynchronize());
    } else if (what == "best") {
        announce_the_best<<<2, 1>>>(false);
        show(hipDeviceSynchronize());
    } else if (what == "often") {
        for (int i = 0; i < 200; i++)
            announce_the_best<<<2, 1>>>(true);
        show(hipDeviceSynchronize());
    } else if (what == "pairs") {
        const size_t blocks = std::stoi(argv[2]);
        int *counters = nullptr;
        (void)hipMalloc(&counters, 2 * blocks * sizeof(int));
        (void)hipMemset(counters, 0, blocks * sizeof(int));
        finish_in_pairs<<<blocks, 1>>>(counters, counters + blocks, std::stoi(argv[3]));
        show(hipDeviceSynchronize());
    } else if (what == "middle") {
        note_the_middle<<<1000, 1>>>(std::stoi(argv[2]));
        show(hipDeviceSynchronize());
    } else if (what == "patient") {
        meet_or_give_up<<<2, 1>>>();
        show(hipDeviceSynchronize());
    } else if (what == "relay") {
        relay_between_blocks(std::stoi(argv[2]));
    } else if (what == "assert") {
        insist<<<1, 64>>>(argc > 2);
        show(hipDeviceSynchronize());
    } else if (what == "cooperate") {
        cooperate();
    } else if (what == "oversize") {
        greet<<<1, 2048>>>();
        show(argc > 2 ? hipGetLastError() : hipDeviceSynchronize());
    } else if (what == "refused") {
        const hipError_t status =
            hipLaunchKernel(reinterpret_cast<const void *>(greet), 1, 2048, nullptr, 0, nullptr);
        if (argc > 2)
            show(status);
        return hipDeviceSynchronize();
    } else if (what == "refused-node") {
        const std::string how = argc > 2 ? argv[2] : "";
        refuse_node(how == "show", how != "unlaunched");
    } else if (what == "main-thread-ends") {
        greet<<<1, 2>>>();
        pthread_exit(nullptr);
    } else if (what == "spoilt-capture") {
        spoil_capture();
    } else if (what == "bad-calls") {
        (void)hipSetDevice(99);
        (void)hipFree(&argc);
    } else if (what == "array") {
        show(hipFreeArray(nullptr));
    } else {
        use_memory(what);
    }
}

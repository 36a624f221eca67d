/* Correct kernels that meet a limit of the search for races, if the number that they are given is large. */
#include <hip/hip_runtime.h>

#include <string>

namespace {

constexpr int TABLE_WORDS = 16384, PARTS = 24;

__device__ int table[TABLE_WORDS], arrived, result;

__device__ void work(int steps) {
    for (int i = 0; i < steps; i++)
        asm volatile("s_nop 0");
}

__device__ bool arrives_last() {
    __shared__ bool is_last;
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        is_last = atomicAdd(&arrived, 1) == int(gridDim.x) - 1;
        __threadfence();
    }
    __syncthreads();
    return is_last;
}

/* Each block's reads come before its count, and so in no order with those of the others. */
__global__ void read_then_clear() {
    int sum = 0;
    for (int i = threadIdx.x; i < TABLE_WORDS; i += blockDim.x)
        sum += table[i];
    if (sum)
        atomicAdd(&result, sum);
    if (arrives_last())
        for (int i = threadIdx.x; i < TABLE_WORDS; i += blockDim.x)
            table[i] = 1;
}

__global__ void collect_from_the_middle() {
    table[blockIdx.x] = 1;
    if (arrives_last())
        result = table[gridDim.x / 2];
}

/* Every hundredth to come has a store of its own. */
__global__ void take_parts(int steps) {
    const int ticket = atomicAdd(&arrived, 1);
#pragma unroll
    for (int part = 0; part < PARTS; part++) {
        if (ticket == 100 * part + 50) {
            work(steps);
            table[part] = ticket;
            asm volatile("; part %0" ::"n"(part) : "memory");
        }
    }
}

/* The first wave has gone on far beyond its flag when the second looks at that. */
__global__ void look_late(int steps) {
    __shared__ int flag;
    [[maybe_unused]] __shared__ volatile int progress;
    if (threadIdx.x == 0)
        flag = 0;
    __syncthreads();
    if (threadIdx.x == 0) {
        arrived = 1;
        __hip_atomic_store(&flag, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_WORKGROUP);
        for (int i = 0; i < steps; i++) {
            table[i] = i;
            progress = i;
            asm volatile("" ::: "memory");
        }
    } else if (threadIdx.x == blockDim.x - 1) {
        work(20 * steps);
        while (!__hip_atomic_load(&flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WORKGROUP)) {
        }
        result = arrived;
    }
}

__global__ void wait_so_long(int tries) {
    __shared__ int flag;
    if (threadIdx.x == 0)
        flag = 0;
    __syncthreads();
    if (threadIdx.x == 0) {
        arrived = 1;
        __hip_atomic_store(&flag, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_WORKGROUP);
    } else if (threadIdx.x == blockDim.x - 1) {
        while (!__hip_atomic_load(&flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WORKGROUP))
            if (!--tries)
                return;
        result = arrived;
    }
}

/* Trials follow no flag of one byte. */
__global__ void wait_for_byte(int tries) {
    static __device__ char flag;
    if (blockIdx.x == 0) {
        arrived = 1;
        __hip_atomic_store(&flag, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
        return;
    }
    while (!__hip_atomic_load(&flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT))
        if (!--tries)
            return;
    result = arrived;
}

__global__ void sleep_until_all_have_come() {
    atomicAdd(&arrived, 1);
    while (__hip_atomic_load(&arrived, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT) < int(gridDim.x))
        __builtin_amdgcn_s_sleep(1);
}

/* If the second wave goes first, it has to wait at every stage. */
__global__ void follow_stages(int stages) {
    for (int stage = 0; stage < stages; stage++) {
        if (threadIdx.x == 0) {
            table[stage] = stage;
            __hip_atomic_store(&arrived, stage + 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
        } else if (threadIdx.x == blockDim.x - 1) {
            while (__hip_atomic_load(&arrived, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT) <= stage) {
            }
            result += table[stage];
        }
    }
}

} // namespace

int main(int, char **argv) {
    const std::string what = argv[1];
    const int size = std::stoi(argv[2]);
    if (what == "readers")
        read_then_clear<<<size, 64>>>();
    else if (what == "collector")
        collect_from_the_middle<<<size, 1>>>();
    else if (what == "flag")
        look_late<<<1, 128>>>(size);
    else if (what == "wait")
        wait_so_long<<<1, 128>>>(size);
    else if (what == "bytes")
        wait_for_byte<<<2, 1>>>(size);
    else if (what == "sleeper")
        sleep_until_all_have_come<<<4, 1>>>();
    else if (what == "stages")
        follow_stages<<<1, 128>>>(size);
    else
        take_parts<<<100 * PARTS, 1>>>(size);
    return hipDeviceSynchronize();
}

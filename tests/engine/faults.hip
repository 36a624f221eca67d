/* Kernels that go wrong, and kernels that only look as if they might. */
#include <hip/hip_runtime.h>

#define KERNEL extern "C" __global__ void

KERNEL copy_from(const int *in, int *out, int shift) {
    out[threadIdx.x] = in[(int)threadIdx.x + shift];
}

KERNEL store_through(int *pointer) {
    pointer[threadIdx.x] = 1;
}

KERNEL add_at_byte(char *bytes, int offset) {
    atomicAdd(reinterpret_cast<int *>(bytes + offset), 1);
}

__constant__ static const int table[4] = {1, 2, 3, 4};

KERNEL write_constant(int *out) {
    const int *place = table;
    asm volatile("" : "+v"(place));
    out[0] = *const_cast<volatile int *>(place) = 5;
}

KERNEL index_stack(int *out, int index) {
    volatile int stack[64];
    stack[index] = 1;
    out[0] = stack[index];
}

KERNEL call_through(void (*function)()) {
    function();
}

KERNEL trap_in_lane(unsigned thread) {
    if (threadIdx.x == thread)
        __builtin_trap();
}

KERNEL unmodelled(float *out) {
    out[threadIdx.x] = __builtin_amdgcn_cubeid(out[0], out[1], out[2]);
}

KERNEL wait_for_flag(int *flag) {
    while (threadIdx.x == 70 && !__atomic_load_n(flag, __ATOMIC_RELAXED)) {
    }
    __syncthreads();
}

KERNEL count_for_ever(unsigned *out, unsigned never) {
    unsigned long long count = 1;
    while (count != never)
        asm volatile("" : "+v"(count += 2));
    out[0] = 1;
}

/* Each workgroup waits for the one `step` away to take its ticket first. */
KERNEL take_turns(int *tickets, int *next, int step, int sleeps) {
    const unsigned other = blockIdx.x + step;
    while (other < gridDim.x && __atomic_load_n(&tickets[other], __ATOMIC_ACQUIRE) < 0) {
        if (sleeps)
            __builtin_amdgcn_s_sleep(1);
    }
    __atomic_store_n(&tickets[blockIdx.x], atomicAdd(next, 1), __ATOMIC_RELEASE);
}

/* The first wave waits for the last, with no barrier. */
KERNEL wait_within_group(int *out) {
    __shared__ int flag;
    flag = 0;
    __syncthreads();
    if (threadIdx.x == blockDim.x - 1)
        atomicExch(&flag, 7);
    if (threadIdx.x == 0) {
        while (!atomicAdd(&flag, 0)) {
        }
        out[0] = atomicAdd(&flag, 0);
    }
}

KERNEL leave_before_barrier(int *out) {
    __shared__ int values[64];
    if (threadIdx.x >= 64)
        return;
    values[threadIdx.x] = (int)threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = values[63 - threadIdx.x];
}

KERNEL read_unwritten(unsigned *out) {
    __shared__ volatile unsigned values[64];
    out[threadIdx.x] = values[threadIdx.x];
}

KERNEL count_all(unsigned long long *total) {
    atomicAdd(total, ((unsigned long long)blockIdx.x * blockDim.x) + threadIdx.x);
}

KERNEL wait_without_signal() {
#ifdef __GFX12__
    __builtin_amdgcn_s_barrier_wait(-1);
#endif
}

/* v_permlanex16_b32 v6, v5, 0, 0 op_sel:[0,1], as LLVM 15 encodes it. */
KERNEL old_permlane(unsigned *out) {
#ifdef __GFX10__
    unsigned value;
    asm volatile("v_mov_b32 v5, %1\n.long 0xd7781206, 0x42010105\nv_mov_b32 %0, v6"
                 : "=v"(value)
                 : "v"(threadIdx.x + 100)
                 : "v5", "v6");
    out[threadIdx.x] = value;
#else
    (void)out;
#endif
}

/* An ordinary HIP program with several streams or devices. Its argument names what it does. */
#include <hip/hip_runtime.h>

#include <chrono>
#include <cstdio>
#include <dlfcn.h>
#include <string>

__global__ void say(int number) {
    printf("%d", number);
}

__global__ void wait_for(const volatile int *flag) {
    while (*flag != 1) {
    }
}

__global__ void store(int *word) {
    *word = 1;
}

__global__ void spend(unsigned long long ticks) {
    for (const unsigned long long start = __builtin_readsteadycounter();
         __builtin_readsteadycounter() - start < ticks;) {
    }
}

__device__ __noinline__ int descend(int depth) {
    volatile int frame[64];
    frame[depth % 64] = depth;
    return depth ? descend(depth - 1) + frame[depth % 64] : 0;
}

__global__ void recurse(int *sum, int depth) {
    *sum = descend(depth);
}

namespace {

bool leave_unordered() {
    for (int number = 0; number < 8; number++) {
        hipStream_t stream = nullptr;
        if (hipStreamCreate(&stream) != hipSuccess)
            return false;
        say<<<1, 1, 0, stream>>>(number);
    }
    return true;
}

bool wall_clock_keeps_its_rate() {
    constexpr int milliseconds = 200;
    constexpr auto rate_attribute = static_cast<hipDeviceAttribute_t>(10017); /* HIP 5.2 has no name for it */
    int kilohertz = 0;
    if (hipDeviceGetAttribute(&kilohertz, rate_attribute, 0) != hipSuccess)
        return false;
    const auto start = std::chrono::steady_clock::now();
    spend<<<1, 1>>>(1ULL * kilohertz * milliseconds);
    return hipDeviceSynchronize() == hipSuccess &&
           std::chrono::steady_clock::now() - start >= std::chrono::milliseconds(milliseconds);
}

/* HIP 5.2 does not declare the call. */
bool limit_stack(size_t bytes) {
    return reinterpret_cast<int (*)(int, size_t)>(dlsym(RTLD_DEFAULT, "hipDeviceSetLimit"))(0, bytes) == 0;
}

} // namespace

int main(int argc, char **argv) {
    const std::string what = argc > 1 ? argv[1] : "";
    int *word = nullptr;
    if (what == "unordered")
        return !leave_unordered();
    if (what == "clock")
        return !wall_clock_keeps_its_rate();
    if (hipMalloc(&word, sizeof *word) != hipSuccess || hipMemset(word, 0, sizeof *word) != hipSuccess)
        return 2;
    if (what == "deadlock") {
        wait_for<<<1, 1>>>(word);
    } else if (what == "recurse") {
        if (!limit_stack(100 << 10))
            return 2;
        recurse<<<1, 1>>>(word, std::stoi(argv[2]));
    } else if (hipSetDevice(1) != hipSuccess ||
               (what == "peer" && hipDeviceEnablePeerAccess(0, 0) != hipSuccess)) {
        return 2;
    }
    store<<<1, 1>>>(word);
    std::printf("%s\n", hipGetErrorName(hipDeviceSynchronize()));
}

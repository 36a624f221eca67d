/* bench-checks-work WORK SCALE: runs one piece of work a few times, and prints the least processor time of a
 * run, the bytes of device memory that it touches, and the peak of the process's memory. */
#include <sys/resource.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <map>
#include <string>
#include <vector>

#include "../emulator/work.hip"
#undef KERNEL
#include "../../kernels/cooperative_groups/cg_algorithms.hip"

/* No two neighbouring words have one writer. */
__global__ void transpose(const int *from, int *to, unsigned rows) {
    const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
    to[column * rows + blockIdx.y] = from[blockIdx.y * gridDim.x * blockDim.x + column];
}

/* Its workgroups meet at a counter, so it is rehearsed. The last to finish adds up their sums. */
__global__ void sum(const int *values, unsigned count, int *sums, unsigned *finished) {
    __shared__ int of_block;
    int own = 0;
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        own += values[i];
    if (threadIdx.x == 0)
        of_block = 0;
    __syncthreads();
    atomicAdd(&of_block, own);
    __syncthreads();
    if (threadIdx.x != 0)
        return;
    sums[blockIdx.x] = of_block;
    __threadfence();
    if (atomicAdd(finished, 1) % gridDim.x != gridDim.x - 1)
        return;
    __threadfence();
    for (unsigned block = 1; block < gridDim.x; block++)
        sums[0] += sums[block];
}

enum { STEPS = 4, ROW = 1024 };

/* Each store replaces another wave's read, which the checks must keep in case a third stores that value. */
__global__ void rotate(int *values) {
    int *own = values + blockIdx.x * blockDim.x;
    for (int step = 0; step < STEPS; step++) {
        const int next = own[(threadIdx.x + 65) % blockDim.x];
        __syncthreads();
        own[threadIdx.x] = next + 1;
        __syncthreads();
    }
}

/* Each word has a writer, what that hands over, and three readers, all of which must be kept. */
__global__ void stencil(int *from, int *to, unsigned count) {
    const auto grid = cooperative_groups::this_grid();
    for (int step = 0; step < STEPS; step++) {
        for (unsigned i = ROW + grid.thread_rank(); i < count - ROW; i += grid.size())
            to[i] = (from[i - ROW] + from[i - 1] + from[i + 1] + from[i + ROW]) / 4 + 1;
        grid.sync();
        int *const newer = to;
        to = from;
        from = newer;
    }
}

/* One to one, and far from orderly, if `count` is a multiple of 256: the factor is a prime. */
__device__ unsigned shuffled(unsigned i, unsigned count) {
    i ^= i >> 7 & 0xff;
    return unsigned(i * uint64_t(2654435761) % count);
}

/* No wave has two words of one line, and the lines fill side by side. */
__global__ void scatter(int *to, unsigned count) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    to[shuffled(i, count)] = 7;
}

/* Each bin has updates of several workgroups, which nothing orders. */
__global__ void histogram(int *bins, unsigned count) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&bins[shuffled(i, count * STEPS) / STEPS], 1);
}

/* Each workgroup comes after all those before it, and what its stores hand over says so. */
__global__ void chain(int *values, int *totals) {
    __shared__ int before;
    if (threadIdx.x == 0) {
        int total = 0;
        while (blockIdx.x && !total)
            total = __hip_atomic_load(&totals[blockIdx.x - 1], __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT);
        __hip_atomic_store(&totals[blockIdx.x], total + 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
        before = total;
    }
    __syncthreads();
    for (unsigned step = 0; step < STEPS; step++)
        values[(blockIdx.x * STEPS + step) * blockDim.x + threadIdx.x] += before;
}

__global__ void increment(const int *from, int *to) {
    to[threadIdx.x] = from[threadIdx.x] + 1;
}

static size_t touched;

static void require(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "%s failed\n", what);
        exit(EXIT_FAILURE);
    }
}

template <class T> static T *allocate(size_t count, const T *contents = nullptr) {
    T *memory = nullptr;
    require(hipMalloc(&memory, count * sizeof(T)) == hipSuccess, "hipMalloc");
    require(!contents || hipMemcpy(memory, contents, count * sizeof(T), hipMemcpyHostToDevice) == hipSuccess,
            "hipMemcpy");
    touched += count * sizeof(T);
    return memory;
}

template <class T> static T fetch(const T *element) {
    T value;
    require(hipMemcpy(&value, element, sizeof value, hipMemcpyDeviceToHost) == hipSuccess, "hipMemcpy");
    return value;
}

enum { ROUNDS = 3 };

template <class Launch> static double best_time(Launch launch) {
    double best = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
        const clock_t start = clock();
        launch();
        require(hipDeviceSynchronize() == hipSuccess, "the launch");
        best = std::min(best, double(clock() - start) / CLOCKS_PER_SEC);
    }
    return best;
}

/* Ten times the work is 2.15 times the side. */
static double time_gemm(unsigned scale) {
    const unsigned size = scale == 1 ? 416 : 896;
    const std::vector<float> ones(size * size, 1);
    const float *a = allocate(ones.size(), ones.data()), *b = allocate(ones.size(), ones.data());
    float *c = allocate<float>(ones.size());
    const double seconds =
        best_time([=] { gemm<<<dim3(size / TILE, size / TILE), dim3(TILE, TILE)>>>(a, b, c, size); });
    require(fetch(c + ones.size() - 1) == float(size), "the product");
    return seconds;
}

/* As in the case cg.filter, which is this at scale 10: four values in five are kept. */
static double time_filter(unsigned scale) {
    std::vector<int32_t> values(1000000 * scale);
    std::generate(values.begin(), values.end(), [] { return rand() % 5; });
    const uint32_t count = values.size(), positives = count - std::count(values.begin(), values.end(), 0);
    const int32_t *input = allocate(count, values.data());
    int32_t *kept = allocate<int32_t>(positives);
    uint32_t *sources = allocate<uint32_t>(positives), *counter = allocate<uint32_t>(1);
    const double seconds = best_time([=] {
        require(hipMemset(counter, 0, sizeof *counter) == hipSuccess, "hipMemset");
        filter<<<(count + 511) / 512, 512>>>(input, count, counter, kept, sources);
    });
    require(fetch(counter) == positives, "the filter");
    return seconds;
}

static double time_transpose(unsigned scale) {
    const unsigned columns = 1024, rows = 512 * scale;
    const std::vector<int> sevens(rows * columns, 7);
    const int *from = allocate(sevens.size(), sevens.data());
    int *to = allocate<int>(sevens.size());
    const double seconds = best_time([=] { transpose<<<dim3(columns / 256, rows), 256>>>(from, to, rows); });
    require(fetch(to + sevens.size() - 1) == 7, "the transpose");
    return seconds;
}

static double time_sum(unsigned scale) {
    const unsigned blocks = 250 * scale, zero = 0;
    const std::vector<int> ones(1000000 * scale, 1);
    const int *values = allocate(ones.size(), ones.data());
    int *sums = allocate<int>(blocks);
    unsigned *finished = allocate(1, &zero);
    const double seconds = best_time([&] { sum<<<blocks, 256>>>(values, ones.size(), sums, finished); });
    require(fetch(sums) == int(ones.size()), "the sum");
    return seconds;
}

static double time_rotate(unsigned scale) {
    const std::vector<int> zeros(1024 * 1024 * scale);
    int *values = allocate(zeros.size(), zeros.data());
    const double seconds = best_time([&] { rotate<<<zeros.size() / 256, 256>>>(values); });
    require(fetch(values) == ROUNDS * STEPS, "the rotation");
    return seconds;
}

static double time_stencil(unsigned scale) {
    unsigned count = 512 * ROW * scale;
    const std::vector<int> zeros(count);
    int *from = allocate(count, zeros.data()), *to = allocate(count, zeros.data());
    void *arguments[] = {&from, &to, &count};
    const double seconds = best_time([&] {
        require(hipLaunchCooperativeKernel(reinterpret_cast<const void *>(stencil), 16, 256, arguments, 0,
                                           nullptr) == hipSuccess,
                "the launch");
    });
    require(fetch(from + count / 2) == ROUNDS * STEPS, "the stencil");
    return seconds;
}

static double time_scatter(unsigned scale) {
    const std::vector<int> zeros(1024 * 1024 * scale);
    int *to = allocate(zeros.size(), zeros.data());
    const double seconds = best_time([&] { scatter<<<zeros.size() / 256, 256>>>(to, zeros.size()); });
    require(fetch(to + zeros.size() / 3) == 7, "the scatter");
    return seconds;
}

static double time_histogram(unsigned scale) {
    const std::vector<int> zeros(256 * 1024 * scale);
    int *bins = allocate(zeros.size(), zeros.data());
    const double seconds =
        best_time([&] { histogram<<<zeros.size() * STEPS / 256, 256>>>(bins, zeros.size()); });
    require(fetch(bins + zeros.size() / 3) == ROUNDS * STEPS, "the histogram");
    return seconds;
}

static double time_chain(unsigned scale) {
    const unsigned blocks = 1024 * scale;
    const std::vector<int> zeros(blocks * STEPS * 256);
    int *values = allocate(zeros.size(), zeros.data()), *totals = allocate<int>(blocks);
    const double seconds = best_time([&] {
        require(hipMemset(totals, 0, blocks * sizeof *totals) == hipSuccess, "hipMemset");
        chain<<<blocks, 256>>>(values, totals);
    });
    require(fetch(values + zeros.size() - 1) == int(ROUNDS * (blocks - 1)), "the chain");
    return seconds;
}

enum { LAUNCHES = 10000, WORDS = 64 };

static int *allocate_zeros(bool is_pinned) {
    static const int zeros[WORDS] = {};
    int *words = nullptr;
    if (!is_pinned)
        return allocate(WORDS, zeros);
    require(hipHostMalloc(&words, sizeof zeros) == hipSuccess, "hipHostMalloc");
    return static_cast<int *>(memset(words, 0, sizeof zeros));
}

/* Launches of one wave, each followed by a wait. */
template <bool IsPinned> static double time_waits(unsigned scale) {
    const int *from = allocate_zeros(IsPinned);
    int *to = allocate_zeros(IsPinned);
    const double seconds = best_time([=] {
        for (unsigned i = 0; i < LAUNCHES * scale; i++) {
            increment<<<1, WORDS>>>(from, to);
            require(hipDeviceSynchronize() == hipSuccess, "the launch");
        }
    });
    require(fetch(to) == 1, "the increment");
    return seconds;
}

/* The same launches, dealt out to streams that read one input, and with no wait until the last. */
static double time_streams(unsigned scale) {
    const int *from = allocate_zeros(false);
    hipStream_t streams[8];
    int *results[8];
    for (unsigned i = 0; i < 8; i++) {
        require(hipStreamCreate(&streams[i]) == hipSuccess, "hipStreamCreate");
        results[i] = allocate_zeros(false);
    }
    const double seconds = best_time([&] {
        for (unsigned i = 0; i < LAUNCHES * scale; i++)
            increment<<<1, WORDS, 0, streams[i % 8]>>>(from, results[i % 8]);
    });
    require(fetch(results[7]) == 1, "the increment");
    return seconds;
}

int main(int argc, char **argv) {
    static const std::map<std::string, double (*)(unsigned)> works = {
        {"gemm", time_gemm},       {"filter", time_filter},       {"transpose", time_transpose},
        {"sum", time_sum},         {"waits", time_waits<false>},  {"pinned", time_waits<true>},
        {"streams", time_streams}, {"rotate", time_rotate},       {"stencil", time_stencil},
        {"scatter", time_scatter}, {"histogram", time_histogram}, {"chain", time_chain}};
    require(argc == 3 && works.count(argv[1]), "reading WORK and SCALE");
    const double seconds = works.at(argv[1])(strtoul(argv[2], nullptr, 10));
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%g %zu %ld\n", seconds, touched, usage.ru_maxrss * 1024);
}

/* Idioms that share memory between streams, or with the host. The first argument names one, and a second
 * makes it faulty. A sound one checks its numbers too. */
#include <hip/hip_runtime.h>

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>

constexpr unsigned count = 64;
constexpr size_t bytes = count * sizeof(int);

__device__ int table[count];
__constant__ int constants[count];
__managed__ int managed_table[count];

__global__ void fill(int *words, int value) {
    words[threadIdx.x] = value;
}

__global__ void increment(const int *from, int *to) {
    to[threadIdx.x] = from[threadIdx.x] + 1;
}

__global__ void tally(int *total) {
    atomicAdd(total, 1);
}

__global__ void look_up(int *to) {
    to[threadIdx.x] = table[threadIdx.x];
}

__global__ void look_up_constant(int *to) {
    to[threadIdx.x] = constants[threadIdx.x];
}

__global__ void tally_by_swaps(int *total) {
    for (int expected = *total, found = 0; (found = atomicCAS(total, expected, expected + 1)) != expected;)
        expected = found;
}

/* It leaves the flag clear for the next round. */
__global__ void fill_once_published(int *words, int *flag) {
    while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE)) {
    }
    __syncthreads();
    words[threadIdx.x] = 8;
    if (threadIdx.x == 0)
        *flag = 0;
}

__global__ void fill_managed_table() {
    managed_table[threadIdx.x] = 7;
}

__global__ void publish(int *words, int *flag) {
    words[threadIdx.x] = 7;
    __threadfence_system();
    __syncthreads();
    if (threadIdx.x == 0)
        __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
}

__global__ void publish_and_linger(int *words, int *flag) {
    words[threadIdx.x] = 7;
    __threadfence_system();
    __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
    for (int i = 0; i < 100000; i++)
        asm volatile("s_nop 0");
}

__global__ void increment_once_published(const int *from, int *to, const int *flag) {
    while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE)) {
    }
    to[threadIdx.x] = from[threadIdx.x] + 1;
}

namespace {

bool faulty;
hipStream_t first, second;

void require(bool holds) {
    if (!holds)
        std::exit(2);
}

void must(hipError_t status) {
    require(status == hipSuccess);
}

/* It reads every word, even in a faulty run. */
void expect(const volatile int *words, int value, size_t length = count) {
    size_t wrong = 0;
    for (size_t i = 0; i < length; i++)
        wrong += words[i] != value;
    require(faulty || !wrong);
}

void expect_on_device(const int *words, int value) {
    int copy[count];
    const hipError_t status = hipDeviceSynchronize();
    require(faulty || status == hipSuccess);
    must(hipMemcpy(copy, words, bytes, hipMemcpyDeviceToHost));
    expect(copy, value);
}

hipStream_t new_stream(unsigned flags = hipStreamNonBlocking) {
    hipStream_t stream = nullptr;
    must(hipStreamCreateWithFlags(&stream, flags));
    return stream;
}

int *on_device(size_t size = bytes) {
    int *words = nullptr;
    must(hipMalloc(&words, size));
    must(hipMemset(words, 0, size));
    must(hipStreamSynchronize(nullptr));
    return words;
}

int *pinned(size_t size = bytes) {
    int *words = nullptr;
    must(hipHostMalloc(&words, size));
    return static_cast<int *>(std::memset(words, 0, size));
}

int *from_pool(hipStream_t stream) {
    void *block = nullptr;
    must(hipMallocAsync(&block, bytes, stream));
    return static_cast<int *>(block);
}

hipEvent_t record(hipStream_t stream) {
    hipEvent_t event = nullptr;
    must(hipEventCreate(&event));
    must(hipEventRecord(event, stream));
    return event;
}

void hand_over(hipStream_t from, hipStream_t to) {
    must(hipStreamWaitEvent(to, record(from), 0));
}

void wait_unless_faulty(hipStream_t stream) {
    if (!faulty)
        must(hipStreamSynchronize(stream));
}

/* Enough waits for the second make its work run too, but then the program cannot know that it has. */
void run_first_stream() {
    for (int wait = 0; wait < 20; wait++)
        must(hipStreamSynchronize(faulty ? second : first));
}

template <class Calls> void capture_and_launch(Calls calls) {
    hipGraph_t graph = nullptr;
    hipGraphExec_t executable = nullptr;
    must(hipStreamBeginCapture(first, hipStreamCaptureModeGlobal));
    calls();
    must(hipStreamEndCapture(first, &graph));
    must(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    for (int launch = 0; launch < 2; launch++)
        must(hipGraphLaunch(executable, first));
}

/* Between commands. */

template <class Order> void produce_and_consume(Order order) {
    int *made = on_device(), *result = on_device();
    fill<<<1, count, 0, first>>>(made, 7);
    order();
    increment<<<1, count, 0, second>>>(made, result);
    expect_on_device(result, 8);
}

void event() {
    hipEvent_t too_early = record(first);
    produce_and_consume([&] { must(hipStreamWaitEvent(second, faulty ? too_early : record(first), 0)); });
}

void host_wait() {
    produce_and_consume([] { must(hipStreamSynchronize(faulty ? second : first)); });
}

void query() {
    produce_and_consume([] {
        while (hipStreamQuery(first) == hipErrorNotReady && !faulty) {
        }
    });
}

/* The producer has run by the time of the second launch, but the program cannot know that. */
void pause_only() {
    pinned(); /* with shared memory, work that is left alone starts sooner */
    produce_and_consume([] {
        usleep(200000);
        wait_unless_faulty(first);
    });
}

void stream_value() {
    int *flag = on_device();
    produce_and_consume([flag] {
        must(hipStreamWriteValue32(first, flag, 1, 0));
        if (!faulty)
            must(hipStreamWaitValue32(second, flag, 1, hipStreamWaitValueEq, ~0U));
    });
}

/* The faulty one asks once, and goes on whatever it is told. */
void flag_polled_by_copies() {
    int *made = on_device(), *flag = on_device(), *result = on_device(), seen = 0;
    publish<<<1, count, 0, first>>>(made, flag);
    do
        must(hipMemcpy(&seen, flag, sizeof seen, hipMemcpyDeviceToHost));
    while (!seen && !faulty);
    increment<<<1, count, 0, second>>>(made, result);
    expect_on_device(result, 8);
}

/* These copies are no poll, since launches come between them. */
void total_of_each_round() {
    int *total = on_device(), seen = 0;
    for (int round = 0; round < 3; round++) {
        tally<<<1, count, 0, first>>>(total);
        if (round == 0 || !faulty)
            must(hipStreamSynchronize(first));
        must(hipMemcpy(&seen, total, sizeof seen, hipMemcpyDeviceToHost));
    }
}

void null_stream() {
    int *words = on_device();
    must(hipMemset(words, 1, bytes));
    increment<<<1, count, 0, new_stream(faulty ? hipStreamNonBlocking : hipStreamDefault)>>>(words, words);
    expect_on_device(words, 0x01010102);
}

void neighbouring_bytes() {
    int *words = on_device();
    must(hipMemsetAsync(words, 1, 101 + faulty, first));
    must(hipMemsetAsync(reinterpret_cast<char *>(words) + 101, 1, bytes - 101, second));
    expect_on_device(words, 0x01010101);
}

void columns() {
    int *words = on_device();
    must(hipMemset2DAsync(words, 32, 1, 16 + faulty, 8, first));
    must(hipMemset2DAsync(words + 4, 32, 1, 16, 8, second));
    expect_on_device(words, 0x01010101);
}

void two_readers() {
    int *input = on_device(), *one = on_device(), *other = on_device();
    increment<<<1, count, 0, first>>>(input, one);
    increment<<<1, count, 0, second>>>(input, faulty ? input : other);
    expect_on_device(one, 1);
}

void atomics() {
    int *total = on_device();
    must(hipMemsetAsync(total, 0, sizeof *total, first));
    wait_unless_faulty(first);
    tally<<<1, count, 0, first>>>(total);
    tally<<<1, count, 0, second>>>(total);
}

void flag_between_kernels() {
    int *made = on_device(), *result = on_device(), *flags = on_device();
    must(hipMemset(flags + 1, 1, sizeof *flags));
    must(hipDeviceSynchronize());
    increment_once_published<<<1, count, 0, second>>>(made, result, flags + faulty);
    publish<<<1, count, 0, first>>>(made, flags);
    expect_on_device(result, 8);
}

void flag_that_is_reset() {
    int *words = on_device(), *flags = on_device();
    must(hipMemset(flags + 1, 1, sizeof *flags));
    must(hipDeviceSynchronize());
    fill_once_published<<<1, count, 0, second>>>(words, flags + faulty);
    publish<<<1, count, 0, first>>>(words, flags);
    expect_on_device(words, 8);
}

/* That a kernel waits for one flag does not order its other stores. */
void store_beside_a_flag() {
    int *total = on_device(), *flag = on_device();
    must(hipMemsetAsync(flag, 1, sizeof *flag, second));
    tally<<<1, count, 0, first>>>(total);
    wait_unless_faulty(first);
    fill_once_published<<<1, count, 0, second>>>(total, flag);
}

void swaps() {
    int *total = on_device();
    must(hipMemsetAsync(total, 0, sizeof *total, first));
    run_first_stream();
    tally_by_swaps<<<1, count, 0, second>>>(total);
}

/* The faulty one overwrites a buffer that the kernel of two rounds ago may still be reading. */
void double_buffer() {
    const int *source = pinned();
    int *buffers[] = {on_device(), on_device()}, *result = on_device();
    hipEvent_t consumed[] = {record(second), record(second)};
    for (int round = 0; round < 6; round++) {
        if (!faulty)
            must(hipStreamWaitEvent(first, consumed[round % 2], 0));
        must(hipMemcpyAsync(buffers[round % 2], source, bytes, hipMemcpyHostToDevice, first));
        hand_over(first, second);
        increment<<<1, count, 0, second>>>(buffers[round % 2], result);
        consumed[round % 2] = record(second);
    }
    expect_on_device(result, 1);
}

void variable() {
    int *result = on_device();
    must(hipMemcpyToSymbolAsync(table, pinned(), bytes, 0, hipMemcpyHostToDevice, faulty ? second : first));
    look_up<<<1, count, 0, first>>>(result);
    expect_on_device(result, 0);
}

void constant() {
    const int next[count] = {1};
    look_up_constant<<<1, count, 0, first>>>(on_device());
    wait_unless_faulty(first);
    must(hipMemcpyToSymbol(constants, next, bytes));
}

void other_device() {
    int *made = on_device();
    fill<<<1, count>>>(made, 7);
    wait_unless_faulty(nullptr);
    must(hipSetDevice(1));
    int *copy = on_device();
    must(hipMemcpyPeerAsync(copy, 1, made, 0, bytes, nullptr));
    expect_on_device(copy, 7);
}

void graph_branches() {
    int *made = on_device(), *result = on_device();
    capture_and_launch([=] {
        hand_over(first, second);
        fill<<<1, count, 0, second>>>(made, 7);
        if (!faulty)
            hand_over(second, first);
        increment<<<1, count, 0, first>>>(made, result);
        hand_over(second, first);
    });
    expect_on_device(result, 8);
}

void graph_and_stream() {
    int *made = on_device(), *result = on_device();
    capture_and_launch([=] { fill<<<1, count, 0, first>>>(made, 7); });
    increment<<<1, count, 0, faulty ? second : first>>>(made, result);
    expect_on_device(result, 8);
}

/* Stream-ordered memory. */

void use_before_allocation() {
    fill<<<1, count, 0, first>>>(on_device(), 6);
    int *block = from_pool(first);
    if (!faulty)
        hand_over(first, second);
    fill<<<1, count, 0, second>>>(block, 7);
    must(hipStreamSynchronize(second));
}

void allocation_in_idle_stream() {
    int *busy = on_device();
    fill<<<1, count, 0, first>>>(busy, 6);
    run_first_stream();
    must(hipMemsetAsync(from_pool(first), 0, bytes, second));
}

void free_under_kernel() {
    int *block = from_pool(first);
    hand_over(first, second);
    fill<<<1, count, 0, second>>>(block, 7);
    if (!faulty)
        hand_over(second, first);
    must(hipFreeAsync(block, first));
}

/* Here the kernel runs before the free. */
void free_after_kernel() {
    int *block = from_pool(first), *busy = on_device();
    hand_over(first, second);
    fill<<<1, count, 0, second>>>(block, 7);
    fill<<<1, count, 0, first>>>(busy, 7);
    if (!faulty)
        hand_over(second, first);
    must(hipFreeAsync(block, first));
    must(hipStreamSynchronize(second));
}

void copy_after_free() {
    int *block = from_pool(first), *result = on_device();
    fill<<<1, count, 0, first>>>(block, 7);
    if (faulty)
        must(hipFreeAsync(block, first));
    must(hipMemcpyAsync(result, block, bytes, hipMemcpyDeviceToDevice, first));
    if (!faulty)
        must(hipFreeAsync(block, first));
    expect_on_device(result, 7);
}

void block_lent_again() {
    int *block = from_pool(first);
    fill<<<1, count, 0, first>>>(block, 6);
    must(hipFreeAsync(block, first));
    int *again = from_pool(first);
    require(again == block);
    if (!faulty)
        hand_over(first, second);
    fill<<<1, count, 0, second>>>(again, 7);
    expect_on_device(again, 7);
}

/* Between a command and the host. */

void refill(int *source) {
    int *buffer = on_device();
    for (int round = 1; round <= 3; round++) {
        std::fill_n(source, count, round);
        must(hipMemcpyAsync(buffer, source, bytes, hipMemcpyHostToDevice, first));
        wait_unless_faulty(first);
    }
    expect_on_device(buffer, 3);
}

void refill_pinned() {
    refill(pinned());
}

void refill_registered() {
    static int source[count];
    must(hipHostRegister(source, bytes, 0));
    refill(source);
}

/* A system call can write there too, beside a pending copy. */
void refill_other_half() {
    int *source = pinned(2 * bytes), *buffer = on_device(), ends[2], words[count];
    std::fill_n(words, count, 7);
    require(pipe(ends) == 0 && write(ends[1], words, bytes) == bytes);
    must(hipMemcpyAsync(buffer, source, bytes, hipMemcpyHostToDevice, first));
    require(read(ends[0], source + count - faulty, bytes) == bytes);
    expect_on_device(buffer, 0);
}

void read_the_source() {
    int *source = pinned(), *result = on_device();
    increment<<<1, count, 0, first>>>(source, result);
    expect(source, 0);
    if (faulty)
        source[5] = 1;
    expect_on_device(result, 1);
}

void copied_result() {
    int *made = on_device(), *result = pinned();
    fill<<<1, count, 0, first>>>(made, 7);
    hipEvent_t too_early = record(first);
    must(hipMemcpyAsync(result, made, bytes, hipMemcpyDeviceToHost, first));
    must(hipEventSynchronize(faulty ? too_early : record(first)));
    expect(result, 7);
}

/* AMD's runtime waits for such a copy of rows, and not for a plain one. */
void copy_within_host() {
    int *source = pinned(), *result = pinned();
    std::fill_n(source, count, 7);
    must(faulty ? hipMemcpyAsync(result, source, bytes, hipMemcpyHostToHost, first)
                : hipMemcpy2DAsync(result, 32, source, 32, 32, bytes / 32, hipMemcpyHostToHost, first));
    expect(result, 7);
}

void managed_result() {
    int *result = nullptr;
    must(hipMallocManaged(&result, bytes));
    fill<<<1, count, 0, first>>>(result, 7);
    wait_unless_faulty(first);
    expect(result, 7);
}

void managed_total() {
    int *total = nullptr;
    must(hipMallocManaged(&total, sizeof *total));
    *total = 0;
    tally<<<1, count, 0, first>>>(total);
    wait_unless_faulty(first);
    expect(total, count, 1);
}

void managed_variable() {
    fill_managed_table<<<1, count, 0, first>>>();
    wait_unless_faulty(first);
    expect(managed_table, 7);
}

void graph_result() {
    int *result = pinned();
    capture_and_launch([=] { fill<<<1, count, 0, first>>>(result, 7); });
    wait_unless_faulty(first);
    expect(result, 7);
}

/* The host reads one half while the other is under way; the faulty one reads both. */
void chunks() {
    constexpr size_t half = 1 << 17;
    int *made = on_device(half * sizeof(int)), *result = pinned(2 * half * sizeof(int));
    must(hipMemcpyAsync(result, made, half * sizeof(int), hipMemcpyDeviceToHost, first));
    must(hipMemcpyAsync(result + half, made, half * sizeof(int), hipMemcpyDeviceToHost, second));
    must(hipStreamSynchronize(first));
    expect(result, 0, faulty ? 2 * half : half);
}

void polled_flag() {
    int *result = pinned(), *flag = pinned();
    publish<<<1, count, 0, first>>>(result, flag);
    while (!faulty && !__atomic_load_n(flag, __ATOMIC_ACQUIRE))
        std::this_thread::yield();
    expect(result, 7);
}

/* The wait begins while the kernel runs. */
void polled_and_then_awaited() {
    int *result = pinned(), *flag = pinned(sizeof(int));
    publish_and_linger<<<1, count, 0, first>>>(result, flag);
    while (!faulty && !__atomic_load_n(flag, __ATOMIC_ACQUIRE))
        std::this_thread::yield();
    expect(result, 7);
    must(hipDeviceSynchronize());
}

void flag_from_host() {
    int *source = pinned(), *flag = pinned(), *result = on_device();
    if (faulty)
        increment<<<1, count, 0, first>>>(source, result);
    else
        increment_once_published<<<1, count, 0, first>>>(source, result, flag);
    std::fill_n(source, count, 7);
    __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
    expect_on_device(result, 8);
}

void host_function() {
    static std::atomic<bool> is_ready;
    int *result = pinned();
    fill<<<1, count, 0, first>>>(result, 7);
    must(hipStreamAddCallback(first, [](hipStream_t, hipError_t, void *) { is_ready = true; }, nullptr, 0));
    while (!faulty && !is_ready)
        std::this_thread::yield();
    expect(result, 7);
}

void another_thread_waits() {
    int *result = pinned();
    fill<<<1, count, 0, first>>>(result, 7);
    std::thread([] { must(hipStreamSynchronize(faulty ? second : first)); }).join();
    expect(result, 7);
}

/* What a child writes stays its own. */
void forked_child() {
    int *result = pinned(), status = 0;
    if (fork() == 0) {
        std::fill_n(result, count, 1);
        _exit(0);
    }
    require(wait(&status) > 0 && status == 0);
    increment<<<1, count, 0, first>>>(result, result);
    wait_unless_faulty(first);
    expect(result, 1);
}

/* Device memory. */

void host_writes() {
    int *words = nullptr;
    must(hipExtMallocWithFlags(reinterpret_cast<void **>(&words), bytes,
                               faulty ? hipDeviceMallocDefault : hipDeviceMallocFinegrained));
    std::fill_n(words, count, 7);
    expect_on_device(words, 7);
}

void read_after_launches(int launches) {
    int *result = on_device();
    for (int launch = 0; launch < launches; launch++) {
        fill<<<1, count>>>(result, 7);
        must(hipDeviceSynchronize());
    }
    faulty ? expect(result, 7) : expect_on_device(result, 7);
}

void host_reads() {
    read_after_launches(100);
}

/* The program's own handler mends a fault of its own, and must get no other. */
void own_handler() {
    static void *page = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    std::signal(SIGSEGV, [](int) {
        static int faults;
        if (faults++ || mprotect(page, 1, PROT_READ) != 0)
            _exit(3);
    });
    on_device();
    expect(static_cast<int *>(page), 0);
    read_after_launches(1);
}

/* These have no faulty twin. */

void crash() {
    on_device();
    expect(static_cast<int *>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)), 0);
}

void many_streams() {
    constexpr int streams = 1025;
    int *words = on_device(streams * sizeof(int));
    for (int i = 0; i < streams; i++)
        must(hipMemsetAsync(words + i, 0, sizeof(int), new_stream()));
}

void many_allocations() {
    void *block = nullptr;
    for (int i = 0; i < 8193; i++)
        must(hipMalloc(&block, 1));
}

void large_pinned() {
    int *words = nullptr;
    must(hipHostMalloc(&words, 65 << 20));
    fill<<<1, count>>>(words, 7);
}

void long_loop() {
    int *words = pinned();
    for (int round = 0; round < 6000; round++) {
        must(hipMemsetAsync(words, round, bytes, first));
        must(hipStreamSynchronize(first));
    }
}

#define IDIOM(name) {#name, name}
const struct {
    const char *name;
    void (*run)();
} idioms[] = {
    IDIOM(event),
    IDIOM(host_wait),
    IDIOM(query),
    IDIOM(pause_only),
    IDIOM(stream_value),
    IDIOM(flag_polled_by_copies),
    IDIOM(total_of_each_round),
    IDIOM(null_stream),
    IDIOM(neighbouring_bytes),
    IDIOM(columns),
    IDIOM(two_readers),
    IDIOM(atomics),
    IDIOM(flag_between_kernels),
    IDIOM(flag_that_is_reset),
    IDIOM(store_beside_a_flag),
    IDIOM(swaps),
    IDIOM(double_buffer),
    IDIOM(variable),
    IDIOM(constant),
    IDIOM(other_device),
    IDIOM(graph_branches),
    IDIOM(graph_and_stream),
    IDIOM(use_before_allocation),
    IDIOM(allocation_in_idle_stream),
    IDIOM(free_under_kernel),
    IDIOM(free_after_kernel),
    IDIOM(copy_after_free),
    IDIOM(block_lent_again),
    IDIOM(refill_pinned),
    IDIOM(refill_registered),
    IDIOM(refill_other_half),
    IDIOM(read_the_source),
    IDIOM(copied_result),
    IDIOM(copy_within_host),
    IDIOM(managed_result),
    IDIOM(managed_total),
    IDIOM(managed_variable),
    IDIOM(graph_result),
    IDIOM(chunks),
    IDIOM(polled_flag),
    IDIOM(polled_and_then_awaited),
    IDIOM(flag_from_host),
    IDIOM(host_function),
    IDIOM(another_thread_waits),
    IDIOM(forked_child),
    IDIOM(host_writes),
    IDIOM(host_reads),
    IDIOM(own_handler),
    IDIOM(crash),
    IDIOM(many_streams),
    IDIOM(many_allocations),
    IDIOM(large_pinned),
    IDIOM(long_loop),
};

} // namespace

int main(int argc, char **argv) {
    faulty = argc > 2;
    first = new_stream();
    second = new_stream();
    for (const auto &idiom : idioms)
        if (argc > 1 && std::strcmp(idiom.name, argv[1]) == 0)
            return idiom.run(), 0;
    return 2;
}

/* Shared by the programs here. They are ordinary HIP programs that know nothing of wavecheck: each runs the
 * part that its argument names, and prints "N values agree" only if every result matched the host's. */
#ifndef OUTSIDE_PROGRAM_H
#define OUTSIDE_PROGRAM_H

#include <hip/hip_runtime.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream> /* which rocPRIM uses without including */
#include <random>
#include <vector>

/* Both libraries' statuses are 0 for success. */
#define MUST(call) must(static_cast<int>(call), #call)

inline void must(int status, const char *call) {
    if (status == 0)
        return;
    std::fprintf(stderr, "%s returned %d\n", call, status);
    std::exit(EXIT_FAILURE);
}

template <class T> class device_array {
  public:
    explicit device_array(size_t count) : count(count) {
        MUST(hipMalloc(&data, count * sizeof(T)));
    }
    explicit device_array(const std::vector<T> &values) : device_array(values.size()) {
        MUST(hipMemcpy(data, values.data(), count * sizeof(T), hipMemcpyHostToDevice));
    }
    device_array(const device_array &) = delete;
    device_array &operator=(const device_array &) = delete;
    ~device_array() {
        MUST(hipFree(data));
    }
    std::vector<T> read(size_t at_most = SIZE_MAX) const {
        std::vector<T> values(std::min(count, at_most));
        MUST(hipGetLastError());
        MUST(hipMemcpy(values.data(), data, values.size() * sizeof(T), hipMemcpyDeviceToHost));
        return values;
    }

    T *data = nullptr;
    const size_t count;
};

inline size_t values_compared = 0;

template <class T>
void expect(const char *what, const std::vector<T> &actual, const std::vector<T> &expected,
            double tolerance = 0) {
    MUST(actual.size() != expected.size() || expected.empty());
    for (size_t i = 0; i < expected.size(); i++) {
        if (actual[i] == expected[i] ||
            (tolerance > 0 && std::fabs(double(actual[i]) - double(expected[i])) <= tolerance))
            continue;
        std::fprintf(stderr, "%s: element %zu is %.17g, not %.17g\n", what, i, double(actual[i]),
                     double(expected[i]));
        std::exit(EXIT_FAILURE);
    }
    values_compared += expected.size();
}

/* Whole numbers, so that sums of floats are exact in any order. */
template <class T> std::vector<T> random_values(size_t count, long long lowest, long long highest) {
    std::mt19937_64 engine(count);
    std::uniform_int_distribution<long long> distribution(lowest, highest);
    std::vector<T> values(count);
    for (T &value : values)
        value = static_cast<T>(distribution(engine));
    return values;
}

/* A prime: dozens of workgroups, and a partial one at the end. */
constexpr size_t many = 100003;

/* Each of rocPRIM's algorithms is called once for the size of its storage, and again to run. */
template <class Algorithm> void with_storage(Algorithm algorithm) {
    size_t size = 0;
    MUST(algorithm(nullptr, size));
    device_array<char> storage(size);
    MUST(algorithm(storage.data, size));
    MUST(hipDeviceSynchronize());
}

struct part {
    const char *name;
    void (*run)();
};

inline int run_named_part(int argc, char **argv, std::initializer_list<part> parts) {
    for (const part &candidate : parts)
        if (argc == 2 && std::strcmp(argv[1], candidate.name) == 0)
            candidate.run();
    MUST(values_compared == 0);
    std::printf("%zu values agree\n", values_compared);
    return EXIT_SUCCESS;
}

#endif

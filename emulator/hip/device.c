/* The one device, its one context, and their settings. */
#include "emulator/memory.h"
#include "hip.h"

enum { LIMIT_STACK, LIMIT_PRINTF_FIFO, LIMIT_MALLOC_HEAP, LIMITS };

static size_t limits[LIMITS] = {
    [LIMIT_STACK] = 1024, [LIMIT_PRINTF_FIFO] = 1 << 20, [LIMIT_MALLOC_HEAP] = 8 << 20};
static unsigned device_flags;
static char the_context;

hip_status hip_check_device(int device) {
    return device == 0 ? hipSuccess
                       : HIP_FAIL(hipErrorInvalidDevice, "there is no device %d, only device 0", device);
}

size_t hip_stack_limit(void) {
    return limits[LIMIT_STACK];
}

static hip_status answer(int *result, int value) {
    HIP_NEED(result != NULL);
    *result = value;
    return hipSuccess;
}

hip_status hipInit(unsigned flags) {
    HIP_CALL();
    HIP_NEED(flags == 0);
    return hipSuccess;
}

/* Like HIP's own, this answers with no device. The minor versions are those whose ABIs were followed. */
hip_status hipRuntimeGetVersion(int *version) {
    HIP_LOCK();
    const int minor = hip_major_version == 5 ? 2 : hip_major_version == 6 ? 3 : 0;
    return answer(version, hip_major_version * 10000000 + minor * 100000);
}
HIP_ALIAS(hipDriverGetVersion, hipRuntimeGetVersion);

hip_status hipGetDeviceCount(int *count) {
    if (count)
        *count = 0;
    HIP_CALL();
    return answer(count, 1);
}

hip_status hipGetDevice(int *device) {
    HIP_CALL();
    return answer(device, 0);
}
HIP_ALIAS(hipCtxGetDevice, hipGetDevice);

hip_status hipSetDevice(int device) {
    HIP_CALL();
    return hip_check_device(device);
}
HIP_ALIAS(hipDevicePrimaryCtxRelease, hipSetDevice);

hip_status hipDeviceGet(int *device, int ordinal) {
    HIP_CALL();
    HIP_TRY(hip_check_device(ordinal));
    return answer(device, ordinal);
}

hip_status hipChooseDevice(int *device, const void *wishes) {
    HIP_CALL();
    HIP_NEED(wishes != NULL);
    return answer(device, 0);
}
HIP_ALIAS(hipChooseDeviceR0000, hipChooseDevice);
HIP_ALIAS(hipChooseDeviceR0600, hipChooseDevice);

hip_status hipDeviceCanAccessPeer(int *can, int device, int peer) {
    HIP_CALL();
    HIP_TRY(hip_check_device(device));
    HIP_TRY(hip_check_device(peer));
    return answer(can, false);
}

hip_status hipDeviceSynchronize(void) {
    HIP_CALL();
    return hip_synchronize();
}
HIP_ALIAS(hipCtxSynchronize, hipDeviceSynchronize);

hip_status hipDeviceReset(void) {
    HIP_CALL();
    hip_unload_registered_modules();
    emu_memory_release_all(1U << EMU_MEMORY_DEVICE | 1U << EMU_MEMORY_PINNED | 1U << EMU_MEMORY_MANAGED |
                           1U << EMU_MEMORY_REGISTERED);
    return hip_synchronize();
}

hip_status hipSetDeviceFlags(unsigned flags) {
    HIP_CALL();
    device_flags = flags;
    return hipSuccess;
}

hip_status hipGetDeviceFlags(unsigned *flags) {
    HIP_CALL();
    return answer((int *)flags, (int)device_flags);
}

static hip_status check_limit(unsigned limit) {
    return limit < LIMITS ? hipSuccess : HIP_FAIL(hipErrorUnsupportedLimit, "limit %u is not known", limit);
}

hip_status hipDeviceGetLimit(size_t *value, unsigned limit) {
    HIP_CALL();
    HIP_NEED(value != NULL);
    HIP_TRY(check_limit(limit));
    *value = limits[limit];
    return hipSuccess;
}

hip_status hipDeviceSetLimit(unsigned limit, size_t value) {
    HIP_CALL();
    HIP_TRY(check_limit(limit));
    HIP_NEED(limit != LIMIT_STACK || value <= EMU_SCRATCH_LIMIT);
    limits[limit] = value;
    return hipSuccess;
}

/* A hint that AMD's devices ignore too. */
hip_status hipDeviceSetCacheConfig(int preference) {
    HIP_CALL();
    HIP_NEED(preference >= 0 && preference <= 3);
    return hipSuccess;
}
HIP_ALIAS(hipDeviceSetSharedMemConfig, hipDeviceSetCacheConfig);

hip_status hipDeviceGetCacheConfig(int *preference) {
    HIP_CALL();
    return answer(preference, 0);
}

hip_status hipCtxGetCurrent(void **context) {
    HIP_CALL();
    HIP_NEED(context != NULL);
    *context = &the_context;
    return hipSuccess;
}
HIP_ALIAS(hipCtxPopCurrent, hipCtxGetCurrent);

hip_status hipCtxSetCurrent(const void *context) {
    HIP_CALL();
    return !context || context == &the_context
               ? hipSuccess
               : HIP_FAIL(hipErrorInvalidContext, "%p is not a context", context);
}
HIP_ALIAS(hipCtxPushCurrent, hipCtxSetCurrent);
HIP_ALIAS(hipCtxDestroy, hipCtxSetCurrent);

hip_status hipDevicePrimaryCtxRetain(void **context, int device) {
    HIP_CALL();
    HIP_TRY(hip_check_device(device));
    return hipCtxGetCurrent(context);
}

hip_status hipCtxCreate(void **context, unsigned flags, int device) {
    HIP_CALL();
    device_flags = flags;
    return hipDevicePrimaryCtxRetain(context, device);
}

/* The HIP runtime's C ABI, over the emulator. No HIP header is used: these types state the layouts that HIP
 * 5, 6 and 7 share, and `hip_major_version` chooses where they differ.
 *
 * To add a call, define it. exports.txt names every call, and one that is not defined reports that it is not
 * supported. All work is done before its call returns, so a stream is never busy. */
#ifndef EMULATOR_HIP_HIP_H
#define EMULATOR_HIP_HIP_H

#include "emulator/session.h"

typedef enum hip_status {
    hipSuccess = 0,
#define HIP_ERROR(code, name, text) hipError##name = (code),
#include "errors.def"
#undef HIP_ERROR
} hip_status;

typedef struct hip_dim3 {
    uint32_t x, y, z;
} hip_dim3;

typedef struct hip_extent {
    size_t width, height, depth;
} hip_extent;

typedef struct hip_pitched_pointer {
    void *pointer;
    size_t pitch, width, height;
} hip_pitched_pointer;

typedef struct hip_stream hip_stream;
typedef struct hip_event hip_event;

/* Each library has its own. */
extern const int hip_major_version;

/* Opens every call: holds the runtime's one lock until the call returns, and fails if there is no device. */
#define HIP_CALL()                                                                      \
    __attribute__((cleanup(hip_leave))) const hip_status entered = hip_enter(__func__); \
    HIP_TRY(entered)

/* For the extension table and for registration, which need no device and leave the last error alone. */
#define HIP_LOCK() __attribute__((cleanup(hip_leave), unused)) const hip_status entered = hip_lock()

#define HIP_TRY(call)                    \
    do {                                 \
        const hip_status tried = (call); \
        if (tried != hipSuccess)         \
            return tried;                \
    } while (0)

#define HIP_NEED(condition) \
    HIP_TRY((condition) ? hipSuccess : HIP_FAIL(hipErrorInvalidValue, "it needs %s", #condition))

/* Records why the running call fails, and yields `status`. */
#define HIP_FAIL(status, ...) (hip_record_failure(status, __VA_ARGS__), (status))

/* Code built with a default stream for each thread calls NAME_spt. */
#define HIP_PER_THREAD_TWIN(name) HIP_ALIAS(name##_spt, name)
#define HIP_ALIAS(other_name, name) extern __typeof__(name) other_name __attribute__((alias(#name)))

hip_status hip_lock(void);
hip_status hip_enter(const char *call);
void hip_leave(const hip_status *entered);
void hip_after_each_call(void (*hook)(void));
void hip_record_failure(hip_status status, const char *format, ...) WC_PRINTF(2);
hip_status hip_translate(emu_status status, const wc_error *error);
hip_status hip_unsupported(const char *call);
const char *hip_last_failure(void);

/* A refused launch counts against a program that does not ask for the error: at once if <<<>>> has dropped
 * the status, and if the status was `returned`, when the thread goes on to wait for the device. */
void hip_note_refused_launch(hip_status status, bool returned);

/* A kernel's fault is reported by the next call that would wait for the kernel, once. */
void hip_defer_fault(emu_finding_kind kind, const wc_error *error);
hip_status hip_synchronize(void);
/* As the extension table's `settle`. */
void hip_settle(void);

/* The handles that a program holds, so that a stale one is an error and not a crash. */
typedef enum hip_handle_kind {
    HIP_STREAM,
    HIP_EVENT,
    HIP_MODULE,
    HIP_FUNCTION,
    HIP_HANDLE_KINDS
} hip_handle_kind;
void hip_handle_add(hip_handle_kind kind, const void *handle);
void hip_handle_remove(hip_handle_kind kind, const void *handle);
hip_status hip_check_handle(hip_handle_kind kind, const void *handle);

hip_status hip_check_device(int device);
hip_status hip_check_stream(const hip_stream *stream);
size_t hip_stack_limit(void);

hip_status hip_load_module(emu_module **module, const void *image, size_t length);
void hip_unload_module(emu_module *module);

/* What the compiler's start-up code registered, by the address that host code knows it under. */
hip_status hip_registered_kernel(const void *host_function, const emu_kernel **kernel);
hip_status hip_registered_variable(const void *host_variable, emu_variable *variable);
/* Each fat binary is loaded afresh when it is next used. */
void hip_unload_registered_modules(void);
/* Under --lcov, lists the lines of every fat binary, used or not. */
void hip_cover_fat_binaries(void);

hip_status hipEventRecord(hip_event *event, hip_stream *stream);
const char *hipGetErrorName(hip_status status);

#endif

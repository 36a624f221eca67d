/* What every call shares: the lock, errors and handles. */
#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "hip.h"

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static _Thread_local struct {
    unsigned depth;
    const char *call; /* the outermost */
    hip_status of_latest_call, latest_failure;
    wc_error reason;
    /* A launch that was refused, and whose error the program has not asked for. */
    enum { NO_REFUSAL, REFUSAL_RETURNED, REFUSAL_COUNTED } refusal;
    hip_status of_refusal;
} this_thread;

static const char *name_of_error(hip_status status);

static struct {
    hip_status status;
    wc_error reason;
} fault;

static void *handles[HIP_HANDLE_KINDS];

hip_status hip_lock(void) {
    pthread_mutex_lock(&lock);
    if (this_thread.depth++ == 0)
        this_thread.call = NULL;
    return hipSuccess;
}

hip_status hip_enter(const char *call) {
    hip_lock();
    if (this_thread.call)
        return hipSuccess;
    this_thread.call = call;
    this_thread.of_latest_call = hipSuccess;
    wc_error error;
    return emu_session_arch(&error) ? hipSuccess : HIP_FAIL(hipErrorNoDevice, "%s", error.message);
}

static void (*after_each_call)(void);

void hip_after_each_call(void (*hook)(void)) {
    after_each_call = hook;
}

void hip_leave(const hip_status *entered) {
    (void)entered;
    if (after_each_call && this_thread.depth == 1 && this_thread.call)
        after_each_call();
    this_thread.depth--;
    pthread_mutex_unlock(&lock);
}

static void record(hip_status status, const char *reason) {
    this_thread.of_latest_call = this_thread.latest_failure = status;
    wc_error_set(&this_thread.reason, "%s", reason);
}

void hip_record_failure(hip_status status, const char *format, ...) {
    wc_error reason;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason.message, sizeof reason.message, format, arguments);
    va_end(arguments);
    record(status, reason.message);
    if (this_thread.call)
        emu_session_call_failed(this_thread.call, status, name_of_error(status), reason.message);
}

const char *hip_last_failure(void) {
    return this_thread.reason.message;
}

hip_status hip_translate(emu_status status, const wc_error *error) {
    static const hip_status codes[EMU_STATUSES] = {
        [EMU_INVALID_VALUE] = hipErrorInvalidValue,
        [EMU_INVALID_IMAGE] = hipErrorInvalidImage,
        [EMU_WRONG_TARGET] = hipErrorNoBinaryForGpu,
        [EMU_OUT_OF_MEMORY] = hipErrorOutOfMemory,
        [EMU_IMPOSSIBLE_GRID] = hipErrorInvalidConfiguration,
        [EMU_BEYOND_LAUNCH_BOUNDS] = hipErrorLaunchFailure,
        [EMU_TOO_MUCH_SCRATCH] = hipErrorLaunchOutOfResources,
        [EMU_GRID_NOT_RESIDENT] = hipErrorCooperativeLaunchTooLarge,
        [EMU_UNSUPPORTED] = hipErrorNotSupported,
    };
    return status == EMU_OK ? hipSuccess : HIP_FAIL(codes[status], "%s", error->message);
}

/* Each such call is named once, however many other notes there have been. */
hip_status hip_unsupported(const char *call) {
    static WC_LIST(const char *) named;
    HIP_LOCK();
    wc_error reason;
    wc_error_set(&reason, "%s is not supported by the emulator", call);
    record(hipErrorNotSupported, reason.message);
    /* A program may probe for a feature and do without it, but work that never ran is no pass. */
    if (emu_session_arch(NULL) && strstr(call, "Launch"))
        emu_session_count_refusal();
    for (size_t i = 0; i < named.count; i++)
        if (named.items[i] == call)
            return hipErrorNotSupported;
    WC_PUSH(&named, call);
    fprintf(stderr, "wavecheck: %s\n", reason.message);
    return hipErrorNotSupported;
}

static hip_status status_of_fault(emu_finding_kind kind) {
    switch (kind) {
    case EMU_STRAY_ACCESS: return hipErrorIllegalAddress;
    case EMU_DEADLOCK:
    case EMU_ENDLESS_LOOP: return hipErrorLaunchTimeOut;
    case EMU_NOT_MODELLED: return hipErrorNotSupported;
    default: return emu_assertion_failed() ? hipErrorAssert : hipErrorLaunchFailure;
    }
}

void hip_defer_fault(emu_finding_kind kind, const wc_error *error) {
    if (fault.status != hipSuccess)
        return;
    fault.status = status_of_fault(kind);
    fault.reason = *error;
}

static void count_refusal(void) {
    emu_session_count_refusal();
    this_thread.refusal = REFUSAL_COUNTED;
}

hip_status hip_synchronize(void) {
    if (this_thread.refusal == REFUSAL_RETURNED)
        count_refusal();
    const hip_status status = fault.status;
    fault.status = hipSuccess;
    if (status != hipSuccess)
        record(status, fault.reason.message); /* with no note: the finding has been shown */
    return status;
}

void hip_settle(void) {
    HIP_LOCK();
    this_thread.refusal = NO_REFUSAL;
    fault.status = hipSuccess;
}

static int compare_addresses(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

void hip_handle_add(hip_handle_kind kind, const void *handle) {
    tsearch(handle, &handles[kind], compare_addresses);
}

void hip_handle_remove(hip_handle_kind kind, const void *handle) {
    tdelete(handle, &handles[kind], compare_addresses);
}

hip_status hip_check_handle(hip_handle_kind kind, const void *handle) {
    static const char *const nouns[HIP_HANDLE_KINDS] = {"a stream", "an event", "a module", "a function"};
    if (handle && tfind(handle, &handles[kind], compare_addresses))
        return hipSuccess;
    return HIP_FAIL(hipErrorInvalidHandle, "%p is not %s, or is one no longer", handle, nouns[kind]);
}

void hip_note_refused_launch(hip_status status, bool returned) {
    this_thread.of_refusal = status;
    if (returned)
        this_thread.refusal = REFUSAL_RETURNED;
    else
        count_refusal();
}

static hip_status read_error(hip_status status) {
    if (this_thread.refusal == NO_REFUSAL || status != this_thread.of_refusal)
        return status;
    HIP_LOCK();
    if (this_thread.refusal == REFUSAL_COUNTED)
        emu_session_withdraw_refusal();
    this_thread.refusal = NO_REFUSAL;
    return status;
}

/* Before HIP 7 each call replaced the last error, even with success. Since then only failures do. */
hip_status hipPeekAtLastError(void) {
    return read_error(hip_major_version >= 7 ? this_thread.latest_failure : this_thread.of_latest_call);
}

hip_status hipExtGetLastError(void) {
    const hip_status status = read_error(this_thread.of_latest_call);
    this_thread.of_latest_call = hipSuccess;
    return status;
}

hip_status hipGetLastError(void) {
    const hip_status status = hipPeekAtLastError();
    this_thread.of_latest_call = this_thread.latest_failure = hipSuccess;
    return status;
}

typedef struct error_row {
    hip_status status;
    const char *name, *text;
} error_row;

static const error_row *row_of_error(hip_status status) {
    static const error_row rows[] = {
        {hipSuccess, "hipSuccess", "no error"},
#define HIP_ERROR(code, name, text) {hipError##name, "hipError" #name, text},
#include "errors.def"
#undef HIP_ERROR
    };
    const error_row *unknown = rows;
    for (const error_row *row = rows; row < rows + WC_COUNT(rows); row++) {
        if (row->status == status)
            return row;
        if (row->status == hipErrorUnknown)
            unknown = row;
    }
    return unknown;
}

static const char *name_of_error(hip_status status) {
    return row_of_error(status)->name;
}

/* A program that has a launch's status put into words has seen it. */
static hip_status read_returned(hip_status status) {
    return this_thread.refusal == REFUSAL_RETURNED ? read_error(status) : status;
}

const char *hipGetErrorName(hip_status status) {
    return name_of_error(read_returned(status));
}

const char *hipGetErrorString(hip_status status) {
    const error_row *row = row_of_error(read_returned(status));
    return row->text ? row->text : row->name;
}

hip_status hipDrvGetErrorName(hip_status status, const char **name) {
    HIP_CALL();
    HIP_NEED(name != NULL && row_of_error(status)->status == status);
    *name = hipGetErrorName(status);
    return hipSuccess;
}

hip_status hipDrvGetErrorString(hip_status status, const char **text) {
    HIP_CALL();
    HIP_TRY(hipDrvGetErrorName(status, text));
    *text = hipGetErrorString(status);
    return hipSuccess;
}

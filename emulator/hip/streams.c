/* Streams and events. Work is done as it is issued, which is one of the orders that any streams allow. */
#include <stdlib.h>

#include "hip.h"
#include "support/clock.h"

enum { LAST_BUILT_IN_STREAM = 2 }; /* after the null stream come the legacy and the per-thread one */
enum { STREAM_NON_BLOCKING = 1, EVENT_WITHOUT_TIMING = 2, GREATEST_PRIORITY = -1, LEAST_PRIORITY = 1 };

struct hip_stream {
    unsigned flags;
    int priority;
};

struct hip_event {
    unsigned flags;
    bool recorded;
    double time;
};

static bool is_built_in(const hip_stream *stream) {
    return (uintptr_t)stream <= LAST_BUILT_IN_STREAM;
}

hip_status hip_check_stream(const hip_stream *stream) {
    return is_built_in(stream) ? hipSuccess : hip_check_handle(HIP_STREAM, stream);
}

hip_status hipStreamCreateWithPriority(hip_stream **stream, unsigned flags, int priority) {
    HIP_CALL();
    HIP_NEED(stream != NULL && flags <= STREAM_NON_BLOCKING);
    *stream = wc_calloc(1, sizeof **stream);
    **stream = (hip_stream){flags, WC_MAX(WC_MIN(priority, LEAST_PRIORITY), GREATEST_PRIORITY)};
    hip_handle_add(HIP_STREAM, *stream);
    return hipSuccess;
}

hip_status hipStreamCreateWithFlags(hip_stream **stream, unsigned flags) {
    HIP_CALL();
    return hipStreamCreateWithPriority(stream, flags, 0);
}

hip_status hipStreamCreate(hip_stream **stream) {
    HIP_CALL();
    return hipStreamCreateWithPriority(stream, 0, 0);
}

hip_status hipStreamDestroy(hip_stream *stream) {
    HIP_CALL();
    HIP_TRY(hip_check_handle(HIP_STREAM, stream));
    hip_handle_remove(HIP_STREAM, stream);
    free(stream);
    return hipSuccess;
}

hip_status hipDeviceGetStreamPriorityRange(int *least, int *greatest) {
    HIP_CALL();
    if (least)
        *least = LEAST_PRIORITY;
    if (greatest)
        *greatest = GREATEST_PRIORITY;
    return hipSuccess;
}

hip_status hipStreamGetFlags(const hip_stream *stream, unsigned *flags) {
    HIP_CALL();
    HIP_NEED(flags != NULL);
    HIP_TRY(hip_check_stream(stream));
    *flags = is_built_in(stream) ? 0 : stream->flags;
    return hipSuccess;
}
HIP_PER_THREAD_TWIN(hipStreamGetFlags);

hip_status hipStreamGetPriority(const hip_stream *stream, int *priority) {
    HIP_CALL();
    HIP_NEED(priority != NULL);
    HIP_TRY(hip_check_stream(stream));
    *priority = is_built_in(stream) ? 0 : stream->priority;
    return hipSuccess;
}
HIP_PER_THREAD_TWIN(hipStreamGetPriority);

/* Both answers are 0: the device's number, and "not capturing". */
hip_status hipStreamGetDevice(const hip_stream *stream, int *answer) {
    HIP_CALL();
    HIP_NEED(answer != NULL);
    HIP_TRY(hip_check_stream(stream));
    *answer = 0;
    return hipSuccess;
}
HIP_ALIAS(hipStreamIsCapturing, hipStreamGetDevice);
HIP_ALIAS(hipStreamIsCapturing_spt, hipStreamGetDevice);

int hipGetStreamDeviceId(const hip_stream *stream) {
    int device = -1;
    hipStreamGetDevice(stream, &device);
    return device;
}

hip_status hipStreamSynchronize(const hip_stream *stream) {
    HIP_CALL();
    HIP_TRY(hip_check_stream(stream));
    return hip_synchronize();
}
HIP_PER_THREAD_TWIN(hipStreamSynchronize);
HIP_ALIAS(hipStreamQuery, hipStreamSynchronize);
HIP_ALIAS(hipStreamQuery_spt, hipStreamSynchronize);

hip_status hipStreamWaitEvent(const hip_stream *stream, const hip_event *event, unsigned flags) {
    HIP_CALL();
    HIP_NEED(flags == 0);
    HIP_TRY(hip_check_stream(stream));
    return hip_check_handle(HIP_EVENT, event);
}
HIP_PER_THREAD_TWIN(hipStreamWaitEvent);

/* The callback itself runs outside the lock, since it may wait for another of the program's threads. */
static hip_status check_callback(const char *call, const hip_stream *stream, bool has_function) {
    __attribute__((cleanup(hip_leave))) const hip_status entered = hip_enter(call);
    HIP_TRY(entered);
    HIP_NEED(has_function);
    return hip_check_stream(stream);
}

hip_status hipLaunchHostFunc(hip_stream *stream, void (*function)(void *), void *data) {
    HIP_TRY(check_callback(__func__, stream, function != NULL));
    function(data);
    return hipSuccess;
}
HIP_PER_THREAD_TWIN(hipLaunchHostFunc);

hip_status hipStreamAddCallback(hip_stream *stream, void (*function)(hip_stream *, hip_status, void *),
                                void *data, unsigned flags) {
    (void)flags; /* reserved */
    HIP_TRY(check_callback(__func__, stream, function != NULL));
    function(stream, hipSuccess, data);
    return hipSuccess;
}
HIP_PER_THREAD_TWIN(hipStreamAddCallback);

hip_status hipEventCreateWithFlags(hip_event **event, unsigned flags) {
    HIP_CALL();
    HIP_NEED(event != NULL);
    *event = wc_calloc(1, sizeof **event);
    (*event)->flags = flags;
    hip_handle_add(HIP_EVENT, *event);
    return hipSuccess;
}

hip_status hipEventCreate(hip_event **event) {
    HIP_CALL();
    return hipEventCreateWithFlags(event, 0);
}

hip_status hipEventDestroy(hip_event *event) {
    HIP_CALL();
    HIP_TRY(hip_check_handle(HIP_EVENT, event));
    hip_handle_remove(HIP_EVENT, event);
    free(event);
    return hipSuccess;
}

hip_status hipEventRecord(hip_event *event, hip_stream *stream) {
    HIP_CALL();
    HIP_TRY(hip_check_handle(HIP_EVENT, event));
    HIP_TRY(hip_check_stream(stream));
    event->recorded = true;
    event->time = wc_now();
    return hipSuccess;
}
HIP_PER_THREAD_TWIN(hipEventRecord);

/* The one flag matters only while a graph is captured. */
hip_status hipEventRecordWithFlags(hip_event *event, hip_stream *stream, unsigned flags) {
    HIP_CALL();
    HIP_NEED(flags <= 1);
    return hipEventRecord(event, stream);
}

hip_status hipEventSynchronize(const hip_event *event) {
    HIP_CALL();
    HIP_TRY(hip_check_handle(HIP_EVENT, event));
    return hip_synchronize();
}
HIP_ALIAS(hipEventQuery, hipEventSynchronize);

static hip_status check_timed(const hip_event *event) {
    HIP_TRY(hip_check_handle(HIP_EVENT, event));
    if (!event->recorded || event->flags & EVENT_WITHOUT_TIMING)
        return HIP_FAIL(hipErrorInvalidHandle,
                        "an event has not been recorded, or was created without timing");
    return hipSuccess;
}

/* This is the host's time, and says nothing of a card's. */
hip_status hipEventElapsedTime(float *milliseconds, const hip_event *start, const hip_event *stop) {
    HIP_CALL();
    HIP_NEED(milliseconds != NULL);
    HIP_TRY(check_timed(start));
    HIP_TRY(check_timed(stop));
    *milliseconds = (float)((stop->time - start->time) * 1e3);
    return hipSuccess;
}

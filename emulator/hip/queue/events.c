/* Events: clr, hip_event.cpp. An event names the marker of its latest record. */
#include <stdlib.h>

#include "device/device.h"
#include "graph/capture.h"
#include "queue/stream.h"

enum { BLOCKING_SYNC = 1, WITHOUT_TIMING = 2, INTERPROCESS = 4 };
/* No system fence, release to the device, and release to the system. */
static const unsigned release_flags = 0xe0000000;

static void finish_event(void *object) {
    hip_event *event = object;
    hip_release(event->record);
    free((void *)event->frontier.items);
}

hip_status hipEventCreateWithFlags(hip_event **event, unsigned flags) {
    HIP_CALL();
    HIP_NEED(event != NULL);
    if (flags & ~(BLOCKING_SYNC | WITHOUT_TIMING | INTERPROCESS | release_flags) ||
        __builtin_popcount(flags & release_flags) > 1 || (flags & INTERPROCESS && !(flags & WITHOUT_TIMING)))
        return HIP_FAIL(HIP_BAD_EVENT_FLAGS, "0x%x has an unknown flag, or flags that exclude each other",
                        flags);
    *event = hip_object_create(sizeof **event, finish_event);
    (*event)->device = hip_current_device();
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
    HIP_TRY(hip_check_handle(HIP_EVENT, event, event ? HIP_EVENT_DESTROYED_TWICE : HIP_NULL_HANDLE));
    hip_handle_remove(HIP_EVENT, event);
    hip_release(event);
    return hipSuccess;
}

static hip_status check_event(const hip_event *event) {
    return hip_check_handle(HIP_EVENT, event, HIP_NULL_HANDLE);
}

void hip_event_set_record(hip_event *event, hip_command *record) {
    hip_retain(record);
    hip_release(event->record);
    event->record = record;
    event->capture_id = 0;
}

/* An external record becomes a node of a captured graph, where another only orders the graph's nodes. */
hip_status hipEventRecordWithFlags(hip_event *event, hip_stream *handle, unsigned is_external) {
    HIP_CALL();
    hip_stream *stream = NULL;
    HIP_NEED(is_external <= 1);
    HIP_TRY(check_event(event));
    HIP_TRY(hip_find_stream(handle, &stream));
    if (stream->capture)
        return hip_capture_record(stream, event, is_external);
    if (event->device != stream->device)
        return HIP_FAIL(HIP_EVENT_OF_OTHER_DEVICE, "the event is device %u's, and the stream device %u's",
                        event->device->ordinal, stream->device->ordinal);
    hip_event_set_record(event, hip_enqueue(stream, &(hip_work){.kind = HIP_WORK_MARKER}));
    return hipSuccess;
}

hip_status hipEventRecord(hip_event *event, hip_stream *handle) {
    HIP_CALL();
    return hipEventRecordWithFlags(event, handle, false);
}
HIP_PER_THREAD_TWIN(hipEventRecord, (hip_event * event, hip_stream *handle), event, handle)

hip_status hipStreamWaitEvent(hip_stream *handle, hip_event *event, unsigned is_external) {
    HIP_CALL();
    hip_stream *stream = NULL;
    HIP_TRY(check_event(event));
    HIP_TRY(hip_find_stream_or(handle, HIP_STREAM_DESTROYED_BEFORE_EVENT_WAIT, &stream));
    if (hip_is_captured(event))
        return hip_capture_join(stream, event);
    HIP_REFUSE_IF(is_external == 1, HIP_EXTERNAL_EVENT_WAIT, "its flags must be 0");
    HIP_NEED(is_external <= 1);
    if (stream->capture && is_external)
        return hip_capture_node(
            stream, &(hip_contents){.type = HIP_NODE_EVENT_WAIT, .work.object = hip_retain(event)});
    hip_enqueue_after(stream, &(hip_work){.kind = HIP_WORK_MARKER}, event->record, HIP_AFTER_EVENT);
    return hipSuccess;
}
HIP_PER_THREAD_TWIN(hipStreamWaitEvent, (hip_stream * handle, hip_event *event, unsigned flags), handle,
                    event, flags)

hip_status hipEventSynchronize(const hip_event *event) {
    HIP_CALL();
    HIP_TRY(check_event(event));
    HIP_TRY(hip_forbid_captured_event(event));
    if (event->record && event->record->stream_id)
        HIP_TRY(hip_forbid_unsafe_call_in_capture());
    return hip_await(event->device, event->record);
}

hip_status hipEventQuery(const hip_event *event) {
    HIP_CALL();
    HIP_TRY(check_event(event));
    HIP_TRY(hip_forbid_captured_event(event));
    return hip_ask_after(event->device, event->record);
}

/* This is the host's time, and says nothing of a card's. */
hip_status hipEventElapsedTime(float *milliseconds, const hip_event *start, const hip_event *stop) {
    HIP_CALL();
    HIP_NEED(milliseconds != NULL);
    HIP_TRY(check_event(start));
    HIP_TRY(check_event(stop));
    HIP_NEED_OR(HIP_EVENT_OF_OTHER_DEVICE, start->device == stop->device);
    if (!start->record || !stop->record || (start->flags | stop->flags) & WITHOUT_TIMING)
        return HIP_FAIL(HIP_EVENT_NOT_TIMED, "an event has not been recorded, or was created without timing");
    hip_command *first = hip_retain(start->record), *second = hip_retain(stop->record);
    const bool second_done = hip_poll(second), done = (first == second || hip_poll(first)) && second_done;
    if (done)
        *milliseconds = (float)((double)(int64_t)(second->done_at - first->done_at) / 1e6);
    hip_release(first);
    hip_release(second);
    return done ? hipSuccess : hip_not_ready();
}

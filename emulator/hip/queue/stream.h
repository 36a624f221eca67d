/* Streams and events, which give commands their edges. */
#ifndef EMULATOR_HIP_QUEUE_STREAM_H
#define EMULATOR_HIP_QUEUE_STREAM_H

#include "queue/queue.h"

enum { HIP_GREATEST_PRIORITY = -1, HIP_LEAST_PRIORITY = 1 };

typedef WC_LIST(struct hip_node *) hip_node_list;

struct hip_stream {
    hip_device *device;
    uint64_t id; /* 0 for a null stream */
    unsigned flags;
    int priority;
    WC_LIST(uint32_t) cu_mask;
    bool is_per_thread;
    pthread_t thread;
    hip_command *last;
    /* While it is captured, its work becomes nodes, and the next will depend on `frontier`. */
    struct hip_capture *capture;
    hip_node_list frontier;
};

struct hip_event {
    hip_object object;
    hip_device *device;
    unsigned flags;
    hip_command *record; /* the latest, or null */
    /* If it was last recorded in a capture: which, and that stream's frontier then. */
    uint64_t capture_id;
    hip_node_list frontier;
};

/* From a handle, which may also name the null stream or the thread's own, to a stream. */
hip_status hip_find_stream_or(hip_stream *handle, hip_condition if_destroyed, hip_stream **stream);
static inline hip_status hip_find_stream(hip_stream *handle, hip_stream **stream) {
    return hip_find_stream_or(handle, HIP_STREAM_DESTROYED, stream);
}
bool hip_is_blocking(const hip_stream *stream);
/* Destroys all but its null stream. They must be idle. */
void hip_destroy_streams(hip_device *device);

/* Issues the next command of a stream. The result lasts until the one after it. */
hip_command *hip_enqueue(hip_stream *stream, const hip_work *work);
/* It follows another command as well, which may be null. */
hip_command *hip_enqueue_after(hip_stream *stream, const hip_work *work, hip_command *before,
                               hip_edge_kind kind);
/* hip_enqueue(), unless the stream is captured. */
hip_status hip_submit(hip_stream *stream, const hip_work *work);

/* What the host's waits share. They report a fault of the device's, once. `command` may be null. */
hip_status hip_await(hip_device *device, hip_command *command);
hip_status hip_await_stream(hip_stream *stream);
hip_status hip_await_device(hip_device *device);
/* The same for a query. */
hip_status hip_ask_after(hip_device *device, hip_command *command);

void hip_event_set_record(hip_event *event, hip_command *record);
hip_status hipEventRecord(hip_event *event, hip_stream *handle);

#endif

/* clr, hip_graph.cpp, and the CHECK_STREAM_CAPTURE macros of hip_internal.hpp. */
#include "graph/capture.h"

#include <stdlib.h>

#include "device/device.h"

typedef enum capture_mode { GLOBAL, THREAD_LOCAL, RELAXED } capture_mode;
typedef enum capture_status { NOT_CAPTURING, ACTIVE, INVALIDATED } capture_status;

typedef struct hip_capture {
    uint64_t id;
    hip_graph *graph;
    bool owns_graph, is_invalidated;
    capture_mode mode;
    pthread_t thread;
    WC_LIST(hip_stream *) streams; /* the first began it */
} hip_capture;

static WC_LIST(hip_capture *) captures;
static _Thread_local capture_mode thread_mode;

static void add_to_frontier(hip_node_list *frontier, hip_node *const *nodes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        HIP_REMOVE(frontier, nodes[i]);
        WC_PUSH(frontier, nodes[i]);
    }
}

static hip_status check_valid(const hip_capture *capture) {
    return capture->is_invalidated ? HIP_FAIL(HIP_CAPTURE_INVALIDATED,
                                              "an earlier call that a capture does not allow has spoilt it")
                                   : hipSuccess;
}

hip_status hip_capture_node(hip_stream *stream, const hip_contents *contents) {
    hip_node *node = NULL;
    if (stream->capture->is_invalidated)
        hip_release(contents->work.object);
    HIP_TRY(check_valid(stream->capture));
    HIP_TRY(hip_add_node(&node, stream->capture->graph, stream->frontier.items, stream->frontier.count,
                         contents));
    stream->frontier.count = 0;
    WC_PUSH(&stream->frontier, node);
    return hipSuccess;
}

hip_status hip_capture_work(hip_stream *stream, const hip_work *work) {
    static const hip_node_type types[] = {[HIP_WORK_KERNEL] = HIP_NODE_KERNEL,
                                          [HIP_WORK_COPY] = HIP_NODE_COPY,
                                          [HIP_WORK_FILL] = HIP_NODE_FILL,
                                          [HIP_WORK_HOST_CALL] = HIP_NODE_HOST,
                                          [HIP_WORK_FREE] = HIP_NODE_FREE};
    hip_retain(work->object);
    return hip_capture_node(stream, &(hip_contents){.type = types[work->kind], .work = *work});
}

hip_status hip_capture_allocation(hip_stream *stream, const hip_pool *pool, size_t size, void **start) {
    hip_allocation_parameters parameters = {
        .pool = {.allocation_type = HIP_ALLOCATION_PINNED,
                 .location = {HIP_LOCATION_DEVICE, (int)pool->device->ordinal}},
        .size = size};
    hip_contents contents;
    HIP_TRY(hip_describe_allocation(&parameters, &contents));
    emu_memory_grant(parameters.start, pool->readers, pool->writers);
    HIP_TRY(hip_capture_node(stream, &contents));
    *start = parameters.start;
    return hipSuccess;
}

hip_status hip_capture_record(hip_stream *stream, hip_event *event, bool is_external) {
    if (is_external)
        return hip_capture_node(
            stream, &(hip_contents){.type = HIP_NODE_EVENT_RECORD, .work.object = hip_retain(event)});
    event->capture_id = stream->capture->id;
    event->frontier.count = 0;
    add_to_frontier(&event->frontier, stream->frontier.items, stream->frontier.count);
    return hipSuccess;
}

static hip_capture *capture_of(const hip_event *event) {
    for (size_t i = 0; i < captures.count; i++)
        if (captures.items[i]->id == event->capture_id)
            return captures.items[i];
    return NULL;
}

bool hip_is_captured(const hip_event *event) {
    return capture_of(event) != NULL;
}

hip_status hip_capture_join(hip_stream *stream, const hip_event *event) {
    hip_capture *capture = capture_of(event);
    HIP_NEED_OR(HIP_NULL_HANDLE, stream->id != 0);
    if (stream->capture && stream->capture != capture)
        return HIP_FAIL(HIP_CAPTURES_MERGE, "the stream and the event are in different captures");
    if (!stream->capture)
        WC_PUSH(&capture->streams, stream);
    stream->capture = capture;
    add_to_frontier(&stream->frontier, event->frontier.items, event->frontier.count);
    return hipSuccess;
}

static void release_stream(hip_stream *stream) {
    free((void *)stream->frontier.items);
    stream->frontier = (hip_node_list){0};
    stream->capture = NULL;
}

static void end(hip_capture *capture, bool keeps_graph) {
    for (size_t i = 0; i < capture->streams.count; i++)
        release_stream(capture->streams.items[i]);
    if (!keeps_graph && capture->owns_graph && hip_is_handle(HIP_GRAPH, capture->graph))
        hip_graph_destroy(capture->graph);
    HIP_REMOVE(&captures, capture);
    free((void *)capture->streams.items);
    free(capture);
}

void hip_leave_capture(hip_stream *stream) {
    hip_capture *capture = stream->capture;
    if (capture && capture->streams.items[0] == stream) {
        end(capture, false);
    } else if (capture) {
        HIP_REMOVE(&capture->streams, stream);
        release_stream(stream);
    }
}

static hip_status spoil(hip_capture *capture, hip_condition condition) {
    capture->is_invalidated = true;
    return HIP_FAIL(condition,
                    "it is not allowed while a stream is being captured, and has spoilt the capture");
}

static bool is_own(const hip_capture *capture) {
    return pthread_equal(capture->thread, pthread_self());
}

static hip_status spoil_all(bool whatever_the_modes, hip_condition condition) {
    hip_capture *spoilt = NULL;
    for (size_t i = 0; i < captures.count; i++) {
        hip_capture *capture = captures.items[i];
        const bool modes_forbid = is_own(capture) ? thread_mode != RELAXED && capture->mode != RELAXED
                                                  : thread_mode == GLOBAL && capture->mode == GLOBAL;
        if (whatever_the_modes || modes_forbid) {
            capture->is_invalidated = true;
            spoilt = capture;
        }
    }
    return spoilt ? spoil(spoilt, condition) : hipSuccess;
}

hip_status hip_forbid_unsafe_call_in_capture(void) {
    return spoil_all(false, HIP_UNSAFE_IN_CAPTURE);
}

hip_status hip_forbid_during_any_capture(hip_condition condition) {
    return spoil_all(true, condition);
}

hip_status hip_forbid_wait_in_capture(const hip_stream *stream) {
    if (stream->capture)
        return spoil(stream->capture, HIP_UNSAFE_IN_CAPTURE);
    return stream->id ? hip_forbid_unsafe_call_in_capture() : hipSuccess;
}

hip_status hip_forbid_captured_event(const hip_event *event) {
    return hip_is_captured(event) ? spoil(capture_of(event), HIP_CAPTURED_EVENT) : hipSuccess;
}

hip_status hipThreadExchangeStreamCaptureMode(capture_mode *mode) {
    HIP_CALL();
    HIP_NEED(mode != NULL && *mode <= RELAXED);
    const capture_mode before = thread_mode;
    thread_mode = *mode;
    *mode = before;
    return hipSuccess;
}

static hip_status check_dependencies(const hip_graph *graph, hip_node *const *nodes, size_t count) {
    HIP_NEED(count <= graph->nodes.count && (nodes != NULL || count == 0));
    for (size_t i = 0; i < count; i++) {
        HIP_TRY(hip_check_node(nodes[i]));
        HIP_NEED(nodes[i]->graph == graph);
    }
    return hipSuccess;
}

/* A null `graph` means a new one. */
static hip_status begin(hip_stream *handle, capture_mode mode, hip_graph *graph, hip_node *const *nodes,
                        size_t count) {
    static uint64_t begun;
    hip_stream *stream = NULL;
    HIP_TRY(hip_find_stream(handle, &stream));
    if (!stream->id)
        return HIP_FAIL(HIP_UNSAFE_IN_CAPTURE, "the null stream cannot be captured");
    HIP_NEED(mode <= RELAXED);
    HIP_NEED_OR(HIP_WRONG_CAPTURE_STATE, stream->capture == NULL);
    hip_capture *capture = stream->capture = wc_calloc(1, sizeof *capture);
    *capture = (hip_capture){.id = ++begun,
                             .graph = graph ? graph : hip_graph_create(stream->device),
                             .owns_graph = !graph,
                             .mode = mode,
                             .thread = pthread_self()};
    WC_PUSH(&capture->streams, stream);
    WC_PUSH(&captures, capture);
    add_to_frontier(&stream->frontier, nodes, count);
    return hipSuccess;
}

hip_status hipStreamBeginCapture(hip_stream *handle, capture_mode mode) {
    HIP_CALL();
    return begin(handle, mode, NULL, NULL, 0);
}
HIP_PER_THREAD_TWIN(hipStreamBeginCapture, (hip_stream * handle, capture_mode mode), handle, mode)

hip_status hipStreamBeginCaptureToGraph(hip_stream *handle, hip_graph *graph, hip_node *const *nodes,
                                        const void *edge_data, size_t count, capture_mode mode) {
    HIP_CALL();
    HIP_NEED_OR(HIP_UNSUPPORTED, edge_data == NULL);
    HIP_TRY(hip_check_graph(graph));
    HIP_NEED(count > 0 || nodes == NULL);
    HIP_TRY(check_dependencies(graph, nodes, count));
    return begin(handle, mode, graph, nodes, count);
}

/* The last node of each stream that was drawn in must lead back to the first stream. */
static hip_status check_joined(const hip_capture *capture) {
    const hip_node_list *ends = &capture->streams.items[0]->frontier;
    for (size_t i = 1; i < capture->streams.count; i++) {
        const hip_node_list *frontier = &capture->streams.items[i]->frontier;
        for (hip_node **node = frontier->items; node != frontier->items + frontier->count; node++) {
            bool joined = !hip_is_handle(HIP_NODE, *node) || (*node)->dependents.count;
            for (size_t end = 0; end < ends->count; end++)
                joined |= ends->items[end] == *node;
            if (!joined)
                return HIP_FAIL(HIP_CAPTURE_UNJOINED,
                                "a stream's work was forked, and the first never waited for it");
        }
    }
    return hipSuccess;
}

hip_status hipStreamEndCapture(hip_stream *handle, hip_graph **graph) {
    HIP_CALL();
    hip_stream *stream = NULL;
    HIP_NEED(graph != NULL);
    HIP_TRY(hip_find_stream(handle, &stream));
    hip_capture *capture = stream->capture;
    HIP_NEED_OR(HIP_WRONG_CAPTURE_STATE, capture != NULL);
    if (capture->streams.items[0] != stream)
        return HIP_FAIL(HIP_CAPTURE_UNMATCHED, "another stream began the capture");
    if (capture->mode != RELAXED && !is_own(capture))
        return HIP_FAIL(HIP_CAPTURE_OF_OTHER_THREAD, "another thread began the capture");
    const hip_status status = capture->is_invalidated ? check_valid(capture) : check_joined(capture);
    *graph = status == hipSuccess ? capture->graph : NULL;
    end(capture, status == hipSuccess);
    return status;
}
HIP_PER_THREAD_TWIN(hipStreamEndCapture, (hip_stream * handle, hip_graph **graph), handle, graph)

static bool captures_blocking_stream(void) {
    for (size_t i = 0; i < captures.count; i++)
        for (size_t member = 0; member < captures.items[i]->streams.count; member++)
            if (!captures.items[i]->is_invalidated &&
                hip_is_blocking(captures.items[i]->streams.items[member]))
                return true;
    return false;
}

hip_status hipStreamGetCaptureInfo_v2(hip_stream *handle, capture_status *status, unsigned long long *id,
                                      hip_graph **graph, hip_node ***frontier, size_t *count) {
    HIP_CALL();
    hip_stream *stream = NULL;
    HIP_NEED(status != NULL);
    HIP_TRY(hip_find_stream(handle, &stream));
    if (!stream->id && captures_blocking_stream())
        return HIP_FAIL(HIP_IMPLICIT_IN_CAPTURE,
                        "the null stream would wait for a stream that is being captured");
    const hip_capture *capture = stream->capture;
    *status = !capture ? NOT_CAPTURING : capture->is_invalidated ? INVALIDATED : ACTIVE;
    if (*status != ACTIVE)
        return hipSuccess;
    if (id)
        *id = capture->id;
    if (graph)
        *graph = capture->graph;
    if (frontier)
        *frontier = stream->frontier.items;
    if (count)
        *count = stream->frontier.count;
    return hipSuccess;
}
HIP_PER_THREAD_TWIN(hipStreamGetCaptureInfo_v2,
                    (hip_stream * handle, capture_status *status, unsigned long long *id, hip_graph **graph,
                     hip_node ***frontier, size_t *count),
                    handle, status, id, graph, frontier, count)

hip_status hipStreamGetCaptureInfo(hip_stream *handle, capture_status *status, unsigned long long *id) {
    HIP_CALL();
    return hipStreamGetCaptureInfo_v2(handle, status, id, NULL, NULL, NULL);
}
HIP_PER_THREAD_TWIN(hipStreamGetCaptureInfo,
                    (hip_stream * handle, capture_status *status, unsigned long long *id), handle, status, id)

hip_status hipStreamIsCapturing(hip_stream *handle, capture_status *status) {
    HIP_CALL();
    return hipStreamGetCaptureInfo(handle, status, NULL);
}
HIP_PER_THREAD_TWIN(hipStreamIsCapturing, (hip_stream * handle, capture_status *status), handle, status)

hip_status hipStreamUpdateCaptureDependencies(hip_stream *handle, hip_node *const *nodes, size_t count,
                                              unsigned replaces) {
    HIP_CALL();
    hip_stream *stream = NULL;
    HIP_TRY(hip_find_stream(handle, &stream));
    HIP_NEED_OR(HIP_WRONG_CAPTURE_STATE, stream->capture != NULL);
    HIP_NEED(replaces <= 1);
    HIP_TRY(hip_check_graph(stream->capture->graph));
    HIP_TRY(check_dependencies(stream->capture->graph, nodes, count));
    /* `nodes` may be the frontier itself, as hipStreamGetCaptureInfo_v2 gave it. */
    hip_node_list frontier = {0};
    add_to_frontier(&frontier, stream->frontier.items, replaces ? 0 : stream->frontier.count);
    add_to_frontier(&frontier, nodes, count);
    free((void *)stream->frontier.items);
    stream->frontier = frontier;
    return hipSuccess;
}

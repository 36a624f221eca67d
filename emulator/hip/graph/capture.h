/* Stream capture, as the rest of the runtime sees it. */
#ifndef EMULATOR_HIP_GRAPH_CAPTURE_H
#define EMULATOR_HIP_GRAPH_CAPTURE_H

#include "graph/graph.h"

/* Each of these is for a stream that is being captured. The first takes over the contents' reference. */
hip_status hip_capture_node(hip_stream *stream, const hip_contents *contents);
hip_status hip_capture_work(hip_stream *stream, const hip_work *work);
hip_status hip_capture_allocation(hip_stream *stream, const hip_pool *pool, size_t size, void **start);
hip_status hip_capture_record(hip_stream *stream, hip_event *event, bool is_external);

/* Whether it was last recorded in a capture that is still going on. */
bool hip_is_captured(const hip_event *event);
/* Waiting for such an event draws the stream into its capture. */
hip_status hip_capture_join(hip_stream *stream, const hip_event *event);
/* The stream is about to be destroyed. */
void hip_leave_capture(hip_stream *stream);

/* What may not be done during a capture. Doing it spoils the capture. */
hip_status
hip_forbid_unsafe_call_in_capture(void); /* as the modes of the thread and of each capture have it */
hip_status hip_forbid_during_any_capture(hip_condition condition);
hip_status hip_forbid_wait_in_capture(const hip_stream *stream);
hip_status hip_forbid_captured_event(const hip_event *event);

#endif

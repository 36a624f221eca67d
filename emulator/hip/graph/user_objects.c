/* A program's own objects, kept alive by graphs: clr, hip_graph.cpp. AMD's runtime takes a stale one, or a
 * release of too many references, without a word, and does nothing. */
#include <limits.h>
#include <stdlib.h>

#include "graph/graph.h"

enum { NO_DESTRUCTOR_SYNC = 1, MOVE = 1 };

typedef struct hip_user_object {
    hip_object object; /* each graph that lists it has a reference, and so has the handle */
    size_t count;      /* of the references that the program and its graphs know of */
    void (*destroy)(void *data);
    void *data;
} hip_user_object;

static void count_down(hip_user_object *object, size_t count) {
    if (count == 0 || count > object->count || (object->count -= count))
        return;
    hip_handle_remove(HIP_USER_OBJECT, object);
    object->destroy(object->data);
    hip_release(object);
}

static hip_user_reference *reference_in(const hip_graph *graph, const hip_user_object *object) {
    for (size_t i = 0; i < graph->user_objects.count; i++)
        if (graph->user_objects.items[i].object == object)
            return &graph->user_objects.items[i];
    return NULL;
}

static void give(hip_graph *graph, hip_user_object *object, size_t count) {
    hip_user_reference *held = reference_in(graph, object);
    if (held)
        held->count += count;
    else
        WC_PUSH(&graph->user_objects, (hip_user_reference){hip_retain(object), count});
}

void hip_share_user_objects(const hip_graph *from, hip_graph *to) {
    for (size_t i = 0; i < from->user_objects.count; i++) {
        const hip_user_reference *held = &from->user_objects.items[i];
        if (held->count && held->object->count) {
            held->object->count++;
            give(to, held->object, 1);
        }
    }
}

void hip_drop_user_objects(hip_graph *graph) {
    for (size_t i = 0; i < graph->user_objects.count; i++) {
        const hip_user_reference *held = &graph->user_objects.items[i];
        count_down(held->object, WC_MIN(held->count, held->object->count));
        hip_release(held->object);
    }
    free(graph->user_objects.items);
}

static hip_status check_count(const void *object, unsigned count) {
    HIP_NEED(object != NULL && count > 0 && count <= INT_MAX);
    return hipSuccess;
}

hip_status hipUserObjectCreate(hip_user_object **object, void *data, void (*destroy)(void *), unsigned count,
                               unsigned flags) {
    HIP_CALL();
    HIP_TRY(check_count((const void *)object, count));
    HIP_NEED(destroy != NULL && flags == NO_DESTRUCTOR_SYNC);
    *object = hip_object_create(sizeof **object, NULL);
    **object = (hip_user_object){(*object)->object, count, destroy, data};
    hip_handle_add(HIP_USER_OBJECT, *object);
    return hipSuccess;
}

hip_status hipUserObjectRetain(hip_user_object *object, unsigned count) {
    HIP_CALL();
    HIP_TRY(check_count(object, count));
    if (hip_is_handle(HIP_USER_OBJECT, object))
        object->count += count;
    return hipSuccess;
}

hip_status hipUserObjectRelease(hip_user_object *object, unsigned count) {
    HIP_CALL();
    HIP_TRY(check_count(object, count));
    if (hip_is_handle(HIP_USER_OBJECT, object))
        count_down(object, count);
    return hipSuccess;
}

hip_status hipGraphRetainUserObject(hip_graph *graph, hip_user_object *object, unsigned count,
                                    unsigned flags) {
    HIP_CALL();
    HIP_TRY(hip_check_graph(graph));
    HIP_TRY(check_count(object, count));
    HIP_NEED(flags <= MOVE);
    if (!hip_is_handle(HIP_USER_OBJECT, object))
        return hipSuccess;
    object->count += flags == MOVE ? 0 : count;
    give(graph, object, count);
    return hipSuccess;
}

hip_status hipGraphReleaseUserObject(const hip_graph *graph, hip_user_object *object, unsigned count) {
    HIP_CALL();
    HIP_TRY(hip_check_graph(graph));
    HIP_TRY(check_count(object, count));
    hip_user_reference *held = reference_in(graph, object);
    if (held && count <= object->count) {
        held->count -= WC_MIN(held->count, (size_t)count);
        count_down(object, count);
    }
    return hipSuccess;
}

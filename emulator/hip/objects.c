/* Counted objects, and the handles by which a program knows them. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "hip.h"

void *hip_object_create(size_t size, void (*finish)(void *object)) {
    hip_object *object = wc_calloc(1, size);
    *object = (hip_object){1, finish};
    return object;
}

void *hip_retain(void *object) {
    if (object)
        ((hip_object *)object)->references++;
    return object;
}

void hip_release(void *object) {
    hip_object *counted = object;
    if (!counted || --counted->references)
        return;
    if (counted->finish)
        counted->finish(object);
    free(object);
}

static void *handles[HIP_HANDLE_KINDS];

static int compare_addresses(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

void hip_handle_add(hip_handle_kind kind, const void *handle) {
    tsearch(handle, &handles[kind], compare_addresses);
}

void hip_handle_remove(hip_handle_kind kind, const void *handle) {
    tdelete(handle, &handles[kind], compare_addresses);
}

bool hip_is_handle(hip_handle_kind kind, const void *handle) {
    return tfind(handle, &handles[kind], compare_addresses) != NULL;
}

hip_status hip_refuse_handle(hip_handle_kind kind, const void *handle, hip_condition condition) {
    static const char *const nouns[HIP_HANDLE_KINDS] = {
        [HIP_STREAM] = "a stream",
        [HIP_EVENT] = "an event",
        [HIP_MODULE] = "a module",
        [HIP_FUNCTION] = "a function",
        [HIP_POOL] = "a memory pool",
        [HIP_PHYSICAL_MEMORY] = "an allocation handle",
        [HIP_GRAPH] = "a graph",
        [HIP_NODE] = "a graph node",
        [HIP_EXECUTABLE] = "an executable graph",
        [HIP_USER_OBJECT] = "a user object",
    };
    return HIP_FAIL(condition, "%p is not %s, or is one no longer", handle, nouns[kind]);
}

bool hip_remove_pointer(void *items, size_t *count, const void *item) {
    const void **pointers = (const void **)items;
    for (size_t i = 0; i < *count; i++) {
        if (pointers[i] == item) {
            memmove((void *)&pointers[i], (const void *)&pointers[i + 1], (--*count - i) * sizeof *pointers);
            return true;
        }
    }
    return false;
}

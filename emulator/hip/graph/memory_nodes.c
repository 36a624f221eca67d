/* Nodes that copy, fill, allocate and free: clr, hip_graph.cpp and hip_graph_internal.hpp. */
#include "code/module.h"
#include "device/device.h"
#include "graph/graph.h"

static hip_contents copy_contents(void) {
    return (hip_contents){.type = HIP_NODE_COPY, .work.kind = HIP_WORK_COPY};
}

hip_status hip_describe_copy_node(const hip_copy_parameters *parameters, hip_contents *contents) {
    *contents = copy_contents();
    HIP_TRY(hip_describe_copy_3d(parameters, &contents->work.copy));
    contents->given_form = HIP_GIVEN_3D;
    contents->given.copy = *parameters;
    return hipSuccess;
}
HIP_NODE_CALLS(Memcpy, const hip_copy_parameters *, hip_describe_copy_node)

static struct hip_copy_end as_end(hip_volume volume, hip_extent extent) {
    return (struct hip_copy_end){.memory = {volume.start, volume.pitch, extent.width,
                                            volume.pitch ? volume.slice_pitch / volume.pitch : 0}};
}

hip_status hipGraphMemcpyNodeGetParams(const hip_node *node, hip_copy_parameters *parameters) {
    HIP_CALL();
    HIP_TRY(hip_check_node_type(node, HIP_NODE_COPY));
    const hip_copy *copy = &node->contents.work.copy;
    if (node->contents.given_form == HIP_GIVEN_3D)
        HIP_ANSWER(parameters, node->contents.given.copy);
    HIP_ANSWER(parameters,
               ((hip_copy_parameters){as_end(copy->from, copy->extent), as_end(copy->to, copy->extent),
                                      copy->extent, copy->direction}));
}

static hip_status describe_driver_copy(const hip_driver_copy *parameters, hip_contents *contents) {
    *contents = copy_contents();
    HIP_TRY(hip_describe_driver_copy_3d(parameters, &contents->work.copy));
    contents->given_form = HIP_GIVEN_DRIVER_3D;
    contents->given.driver_copy = *parameters;
    return hipSuccess;
}

hip_status hipDrvGraphAddMemcpyNode(hip_node **node, hip_graph *graph, hip_node *const *dependencies,
                                    size_t count, const hip_driver_copy *parameters,
                                    const hip_device *context) {
    HIP_CALL();
    hip_contents contents;
    HIP_NEED(context != NULL);
    HIP_TRY(describe_driver_copy(parameters, &contents));
    return hip_add_node(node, graph, dependencies, count, &contents);
}

hip_status hipDrvGraphMemcpyNodeSetParams(hip_node *node, const hip_driver_copy *parameters) {
    HIP_CALL();
    hip_contents contents;
    HIP_TRY(describe_driver_copy(parameters, &contents));
    return hip_set_node(node, &contents);
}

hip_status hipDrvGraphExecMemcpyNodeSetParams(const hip_executable *executable, const hip_node *node,
                                              const hip_driver_copy *parameters) {
    HIP_CALL();
    hip_contents contents;
    HIP_TRY(describe_driver_copy(parameters, &contents));
    return hip_set_executable_node(executable, node, &contents);
}

hip_status hipDrvGraphMemcpyNodeGetParams(const hip_node *node, hip_driver_copy *parameters) {
    HIP_CALL();
    HIP_TRY(hip_check_node_type(node, HIP_NODE_COPY));
    HIP_NEED(node->contents.given_form == HIP_GIVEN_DRIVER_3D);
    HIP_ANSWER(parameters, node->contents.given.driver_copy);
}

/* Unlike a call, a node must have the right direction where one end is ordinary host memory. */
static hip_status describe_row(void *to, const void *from, size_t size, int direction, bool is_change,
                               hip_contents *contents) {
    *contents = copy_contents();
    HIP_NEED(size > 0 && !(is_change && to == from));
    HIP_TRY(hip_describe_copy(to, from, size, direction, &contents->work.copy));
    if (hip_is_pageable(to) != hip_is_pageable(from) && direction != HIP_ANY_DIRECTION)
        HIP_NEED(direction == (hip_is_pageable(to) ? HIP_DEVICE_TO_HOST : HIP_HOST_TO_DEVICE));
    return hipSuccess;
}

/* AMD's runtime looks at the direction of a symbol's copy only when the node is changed. */
static hip_status describe_symbol_row(const void *symbol, bool to_symbol, void *other, size_t size,
                                      size_t offset, int direction, bool is_change, hip_contents *contents) {
    void *part = NULL;
    emu_block block = {.kind = EMU_MEMORY_PINNED};
    HIP_NEED_OR(HIP_NOT_A_VARIABLE, symbol != NULL || !is_change);
    HIP_NEED(other != NULL && size > 0 && !(is_change && hip_is_registered(other)));
    HIP_TRY(hip_part_of_variable(symbol, offset, size, &part));
    const bool within = direction == HIP_DEVICE_TO_DEVICE || direction == HIP_DEVICE_TO_DEVICE_BY_DMA;
    const bool across = direction == (to_symbol ? HIP_HOST_TO_DEVICE : HIP_DEVICE_TO_HOST);
    const bool fits =
        emu_memory_block(other, &block) ? within || (across && block.kind != EMU_MEMORY_DEVICE) : across;
    if (is_change && !fits && direction != HIP_ANY_DIRECTION)
        return HIP_FAIL(to_symbol ? HIP_BAD_ARGUMENT : HIP_BAD_SYMBOL_DIRECTION, "the direction is not %d",
                        direction);
    *contents = copy_contents();
    return hip_describe_copy(to_symbol ? part : other, to_symbol ? other : part, size, direction,
                             &contents->work.copy);
}

static hip_status describe_to_symbol(const void *symbol, const void *from, size_t size, size_t offset,
                                     int direction, bool is_change, hip_contents *contents) {
    return describe_symbol_row(symbol, true, (void *)from, size, offset, direction, is_change, contents);
}

static hip_status describe_from_symbol(void *to, const void *symbol, size_t size, size_t offset,
                                       int direction, bool is_change, hip_contents *contents) {
    return describe_symbol_row(symbol, false, to, size, offset, direction, is_change, contents);
}

#define BARE(...) __VA_ARGS__
#define ROW_COPY_CALLS(suffix, describe, parameters, ...)                                                    \
    hip_status hipGraphAddMemcpyNode##suffix(hip_node **node, hip_graph *graph,                              \
                                             hip_node *const *dependencies, size_t count, BARE parameters) { \
        HIP_CALL();                                                                                          \
        hip_contents contents;                                                                               \
        HIP_TRY(describe(__VA_ARGS__, false, &contents));                                                    \
        return hip_add_node(node, graph, dependencies, count, &contents);                                    \
    }                                                                                                        \
    hip_status hipGraphMemcpyNodeSetParams##suffix(hip_node *node, BARE parameters) {                        \
        HIP_CALL();                                                                                          \
        hip_contents contents;                                                                               \
        HIP_TRY(describe(__VA_ARGS__, true, &contents));                                                     \
        return hip_set_node(node, &contents);                                                                \
    }                                                                                                        \
    hip_status hipGraphExecMemcpyNodeSetParams##suffix(const hip_executable *executable,                     \
                                                       const hip_node *node, BARE parameters) {              \
        HIP_CALL();                                                                                          \
        hip_contents contents;                                                                               \
        HIP_TRY(describe(__VA_ARGS__, true, &contents));                                                     \
        return hip_set_executable_node(executable, node, &contents);                                         \
    }
ROW_COPY_CALLS(1D, describe_row, (void *to, const void *from, size_t size, int direction), to, from, size,
               direction)
ROW_COPY_CALLS(ToSymbol, describe_to_symbol,
               (const void *symbol, const void *from, size_t size, size_t offset, int direction), symbol,
               from, size, offset, direction)
ROW_COPY_CALLS(FromSymbol, describe_from_symbol,
               (void *to, const void *symbol, size_t size, size_t offset, int direction), to, symbol, size,
               offset, direction)

/* hipMemsetParams. The width is in elements. AMD announced another order for HIP 7, but ships this one. */
typedef struct fill_parameters {
    void *to;
    unsigned element_size;
    size_t height, pitch;
    unsigned value;
    size_t width;
} fill_parameters;

hip_status hip_describe_fill_node(const void *parameters, hip_contents *contents) {
    const fill_parameters *given = parameters;
    HIP_NEED(given != NULL && given->width > 0 && given->width <= SIZE_MAX / sizeof(uint32_t) &&
             given->height > 0);
    HIP_NEED(given->element_size == 1 || given->element_size == 2 || given->element_size == 4);
    const hip_fill fill = {.to = {given->to, given->pitch, 0},
                           .extent = {given->width * given->element_size, given->height, 1},
                           .value = given->value,
                           .element_size = given->element_size};
    emu_block block;
    HIP_TRY(hip_check_fill(&fill));
    HIP_NEED(!emu_memory_block(given->to, &block) || given->pitch <= block.size / given->height);
    *contents = (hip_contents){.type = HIP_NODE_FILL, .work = {.kind = HIP_WORK_FILL, .fill = fill}};
    return hipSuccess;
}
HIP_NODE_CALLS(Memset, const void *, hip_describe_fill_node)

hip_status hipGraphMemsetNodeGetParams(const hip_node *node, void *parameters) {
    HIP_CALL();
    HIP_TRY(hip_check_node_type(node, HIP_NODE_FILL));
    HIP_NEED(parameters != NULL);
    const hip_fill *fill = &node->contents.work.fill;
    *(fill_parameters *)parameters = (fill_parameters){.to = fill->to.start,
                                                       .element_size = fill->element_size,
                                                       .height = fill->extent.height,
                                                       .pitch = fill->to.pitch,
                                                       .value = (unsigned)fill->value,
                                                       .width = fill->extent.width / fill->element_size};
    return hipSuccess;
}

/* HIP_MEMSET_NODE_PARAMS, which the hipDrv calls take before HIP 7. */
typedef struct driver_fill_parameters {
    void *to;
    size_t pitch;
    unsigned value, element_size;
    size_t width, height;
} driver_fill_parameters;

static hip_status describe_driver_fill(const void *parameters, hip_contents *contents) {
    const driver_fill_parameters *given = parameters;
    if (hip_major_version >= 7 || !given)
        return hip_describe_fill_node(parameters, contents);
    return hip_describe_fill_node(&(fill_parameters){given->to, given->element_size, given->height,
                                                     given->pitch, given->value, given->width},
                                  contents);
}

hip_status hipDrvGraphAddMemsetNode(hip_node **node, hip_graph *graph, hip_node *const *dependencies,
                                    size_t count, const void *parameters) {
    HIP_CALL();
    hip_contents contents;
    HIP_TRY(describe_driver_fill(parameters, &contents));
    return hip_add_node(node, graph, dependencies, count, &contents);
}

hip_status hipDrvGraphExecMemsetNodeSetParams(const hip_executable *executable, const hip_node *node,
                                              const void *parameters) {
    HIP_CALL();
    hip_contents contents;
    HIP_TRY(describe_driver_fill(parameters, &contents));
    return hip_set_executable_node(executable, node, &contents);
}

/* The address is fixed now, and has memory behind it only from the node's turn in a launch until it is freed.
 */
hip_status hip_describe_allocation(hip_allocation_parameters *parameters, hip_contents *contents) {
    HIP_NEED(parameters != NULL);
    parameters->start = NULL;
    HIP_NEED(parameters->size > 0 && parameters->pool.allocation_type == HIP_ALLOCATION_PINNED);
    HIP_NEED(hip_is_device_location(parameters->pool.location));
    emu_device_set readers = 0, writers = 0;
    for (size_t i = 0; parameters->accesses && i < parameters->access_count; i++) {
        HIP_NEED(hip_is_device_location(parameters->accesses[i].location));
        hip_grant(&parameters->accesses[i], &readers, &writers);
    }
    hip_allocation *allocation = NULL;
    HIP_TRY(hip_pool_reserve(hip_device_at((unsigned)parameters->pool.location.id)->graph_pool,
                             parameters->size, &allocation));
    emu_memory_set_in_use(allocation->start, false);
    emu_memory_grant(allocation->start, readers, writers);
    parameters->start = allocation->start;
    *contents = (hip_contents){.type = HIP_NODE_ALLOCATE,
                               .work = {.kind = HIP_WORK_ALLOCATE, .object = allocation},
                               .given.allocation = *parameters};
    return hipSuccess;
}

hip_status hipGraphAddMemAllocNode(hip_node **node, hip_graph *graph, hip_node *const *dependencies,
                                   size_t count, hip_allocation_parameters *parameters) {
    HIP_CALL();
    hip_contents contents;
    HIP_TRY(hip_describe_allocation(parameters, &contents));
    return hip_add_node(node, graph, dependencies, count, &contents);
}

hip_status hipGraphMemAllocNodeGetParams(const hip_node *node, hip_allocation_parameters *parameters) {
    HIP_CALL();
    HIP_TRY(hip_check_node_type(node, HIP_NODE_ALLOCATE));
    HIP_ANSWER(parameters, node->contents.given.allocation);
}

hip_status hip_describe_free(void *start, hip_contents *contents) {
    hip_allocation *allocation = hip_allocation_at(start);
    if (!allocation || allocation->start != start || !allocation->pool || !allocation->pool->is_for_graphs ||
        allocation->has_free_node)
        return HIP_FAIL(HIP_BAD_FREE, "%p is not a graph's allocation, or has a node to free it already",
                        start);
    *contents = (hip_contents){.type = HIP_NODE_FREE,
                               .work = {.kind = HIP_WORK_FREE, .object = hip_retain(allocation)}};
    return hipSuccess;
}

hip_status hipGraphAddMemFreeNode(hip_node **node, hip_graph *graph, hip_node *const *dependencies,
                                  size_t count, void *start) {
    HIP_CALL();
    hip_contents contents;
    HIP_NEED(count > 0 || dependencies == NULL);
    HIP_TRY(hip_describe_free(start, &contents));
    return hip_add_node(node, graph, dependencies, count, &contents);
}
HIP_ALIAS(hipDrvGraphAddMemFreeNode, hipGraphAddMemFreeNode);

hip_status hipGraphMemFreeNodeGetParams(const hip_node *node, void **start) {
    HIP_CALL();
    HIP_TRY(hip_check_node_type(node, HIP_NODE_FREE));
    HIP_ANSWER(start, ((const hip_allocation *)node->contents.work.object)->start);
}

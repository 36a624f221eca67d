/* Graphs: work with edges, kept to be issued later, and again. */
#ifndef EMULATOR_HIP_GRAPH_GRAPH_H
#define EMULATOR_HIP_GRAPH_GRAPH_H

#include "memory/copy.h"
#include "memory/pool.h"
#include "queue/stream.h"

typedef struct hip_graph hip_graph;
typedef struct hip_executable hip_executable;

/* hipGraphNodeType. */
typedef enum hip_node_type {
    HIP_NODE_KERNEL,
    HIP_NODE_COPY,
    HIP_NODE_FILL,
    HIP_NODE_HOST,
    HIP_NODE_CHILD,
    HIP_NODE_EMPTY,
    HIP_NODE_EVENT_WAIT,
    HIP_NODE_EVENT_RECORD,
    HIP_NODE_SEMAPHORE_SIGNAL,
    HIP_NODE_SEMAPHORE_WAIT,
    HIP_NODE_ALLOCATE,
    HIP_NODE_FREE,
} hip_node_type;

/* hipMemAllocNodeParams. */
typedef struct hip_allocation_parameters {
    hip_pool_properties pool;
    const hip_access *accesses;
    size_t access_count, size;
    void *start;
} hip_allocation_parameters;

/* All that a node does. It has a reference to its work's object, which for an event's node is the event. */
typedef struct hip_contents {
    hip_node_type type;
    hip_work work;
    hip_graph *child; /* a node has a copy of its own */
    /* What the program gave, where the work does not say it all. */
    enum { HIP_GIVEN_NOTHING, HIP_GIVEN_3D, HIP_GIVEN_DRIVER_3D } given_form;
    union {
        hip_copy_parameters copy;
        hip_driver_copy driver_copy;
        hip_allocation_parameters allocation;
    } given;
} hip_contents;

/* hipKernelNodeAttrValue. */
typedef union hip_kernel_attribute {
    struct {
        void *start;
        int hit_property;
        float hit_ratio;
        int miss_property;
        size_t size;
    } window;
    int number;
} hip_kernel_attribute;

typedef struct hip_node {
    hip_graph *graph;
    uint64_t id, copy_of; /* a graph's nodes are in the order of both */
    uint64_t origin;      /* the id of the first of its line of copies */
    hip_contents contents;
    hip_node_list dependencies, dependents;
    bool is_disabled;
    int attribute; /* the one that has been set, or 0 */
    hip_kernel_attribute attribute_value;
    /* For whoever is walking the graph. */
    union {
        size_t unmet;
        struct hip_node *copy;
        hip_command *command;
    } walk;
} hip_node;

typedef struct hip_user_reference {
    struct hip_user_object *object;
    size_t count;
} hip_user_reference;

struct hip_graph {
    hip_device *device;
    hip_node_list nodes;
    WC_LIST(hip_user_reference) user_objects;
    bool is_copy, is_child, is_instantiated;
};

/* graph.c. A graph and its nodes are handles until they are destroyed. */
hip_graph *hip_graph_create(hip_device *device);
hip_graph *hip_graph_copy(const hip_graph *graph);
void hip_graph_destroy(hip_graph *graph);
hip_status hip_check_graph(const hip_graph *graph);
hip_status hip_check_node(const hip_node *node);
hip_status hip_check_node_type(const hip_node *node, hip_node_type type);
bool hip_has_memory_nodes(const hip_graph *graph);
/* Each after those that it depends on. It is shorter than the graph if there is a cycle. The caller frees it.
 */
hip_node_list hip_sorted_nodes(const hip_graph *graph);

/* These three take over the contents' reference, even when they fail. */
hip_status hip_add_node(hip_node **node, hip_graph *graph, hip_node *const *dependencies, size_t count,
                        const hip_contents *contents);
hip_status hip_set_node(hip_node *node, const hip_contents *contents);
/* executable.c. It changes the executable graph's copy of the node. */
hip_status hip_set_executable_node(const hip_executable *executable, const hip_node *node,
                                   const hip_contents *contents);

/* memory_nodes.c */
hip_status hip_describe_allocation(hip_allocation_parameters *parameters, hip_contents *contents);
hip_status hip_describe_free(void *start, hip_contents *contents);
hip_status hip_describe_copy_node(const hip_copy_parameters *parameters, hip_contents *contents);
hip_status hip_describe_fill_node(const void *parameters, hip_contents *contents);

/* user_objects.c */
void hip_share_user_objects(const hip_graph *from, hip_graph *to);
void hip_drop_user_objects(hip_graph *graph);

/* The three calls for a type of node whose parameters are one structure. */
#define HIP_NODE_CALLS(kind, parameter_type, describe)                                                   \
    hip_status hipGraphAdd##kind##Node(hip_node **node, hip_graph *graph, hip_node *const *dependencies, \
                                       size_t count, parameter_type parameters) {                        \
        HIP_CALL();                                                                                      \
        hip_contents contents;                                                                           \
        HIP_TRY(describe(parameters, &contents));                                                        \
        return hip_add_node(node, graph, dependencies, count, &contents);                                \
    }                                                                                                    \
    HIP_NODE_SETTERS(kind##NodeSetParams, parameter_type, describe)

#define HIP_NODE_SETTERS(name, parameter_type, describe)                                  \
    hip_status hipGraph##name(hip_node *node, parameter_type parameters) {                \
        HIP_CALL();                                                                       \
        hip_contents contents;                                                            \
        HIP_TRY(describe(parameters, &contents));                                         \
        return hip_set_node(node, &contents);                                             \
    }                                                                                     \
    hip_status hipGraphExec##name(const hip_executable *executable, const hip_node *node, \
                                  parameter_type parameters) {                            \
        HIP_CALL();                                                                       \
        hip_contents contents;                                                            \
        HIP_TRY(describe(parameters, &contents));                                         \
        return hip_set_executable_node(executable, node, &contents);                      \
    }

#endif

/* A graph as Graphviz draws it. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "code/launch.h"
#include "graph/graph.h"

static void print_label(FILE *file, const hip_contents *contents) {
    static const char *const types[] = {
        [HIP_NODE_KERNEL] = "KERNEL",         [HIP_NODE_COPY] = "MEMCPY",
        [HIP_NODE_FILL] = "MEMSET",           [HIP_NODE_HOST] = "HOST",
        [HIP_NODE_CHILD] = "GRAPH",           [HIP_NODE_EMPTY] = "EMPTY",
        [HIP_NODE_EVENT_WAIT] = "EVENT_WAIT", [HIP_NODE_EVENT_RECORD] = "EVENT_RECORD",
        [HIP_NODE_ALLOCATE] = "MEM_ALLOC",    [HIP_NODE_FREE] = "MEM_FREE"};
    static const char *const directions[] = {"HtoH", "HtoD", "DtoH", "DtoD"};
    fputs(types[contents->type], file);
    if (contents->type == HIP_NODE_COPY && (size_t)contents->work.copy.direction < WC_COUNT(directions))
        fprintf(file, "\\n%s", directions[contents->work.copy.direction]);
    if (contents->type != HIP_NODE_KERNEL)
        return;
    fputs("\\n", file);
    for (const char *letter = ((const hip_launch *)contents->work.object)->dispatch.kernel->name; *letter;
         letter++)
        fprintf(file, "%s%c", strchr("\"\\", *letter) ? "\\" : "", *letter);
}

static void print_nodes(FILE *file, const hip_graph *graph) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const hip_node *node = graph->nodes.items[i];
        fprintf(file, "node%" PRIu64 " [label=\"", node->id);
        print_label(file, &node->contents);
        fputs("\"];\n", file);
        for (size_t edge = 0; edge < node->dependents.count; edge++)
            fprintf(file, "node%" PRIu64 " -> node%" PRIu64 ";\n", node->id,
                    node->dependents.items[edge]->id);
        if (node->contents.child) {
            fprintf(file, "subgraph cluster_%" PRIu64 " {\n", node->id);
            print_nodes(file, node->contents.child);
            fputs("}\n", file);
        }
    }
}

/* Its flags ask for more detail, which is not given. */
hip_status hipGraphDebugDotPrint(const hip_graph *graph, const char *path) {
    HIP_CALL();
    HIP_TRY(hip_check_graph(graph));
    HIP_NEED(path != NULL);
    FILE *file = fopen(path, "we");
    if (file) {
        fputs("digraph dot {\n", file);
        print_nodes(file, graph);
        fputs("}\n", file);
    }
    return file && fclose(file) == 0
               ? hipSuccess
               : HIP_FAIL(HIP_CANNOT_WRITE_FILE, "cannot write %s: %s", path, strerror(errno));
}

/* How --trace and --lcov reach the emulator, in any number of processes, and how their results come back.
 *
 * The process that has read the option owns a log: a file in memory, which a variable names to every process
 * under it. What is written there survives the writer's crash. Only the owner prints a verdict, or touches
 * the user's file. */
#ifndef ARCH_DEBUG_LOGS_H
#define ARCH_DEBUG_LOGS_H

#include <stdbool.h>
#include <stdint.h>

#define WC_ENVIRONMENT_TRACE_LOG "WAVECHECK_EMULATOR_TRACE_LOG"
#define WC_ENVIRONMENT_COVERAGE_LOG "WAVECHECK_EMULATOR_COVERAGE_LOG"

enum { WC_TRACE_PATTERN_BYTES = 4096, WC_TRACE_NAMES = 8, WC_TRACE_NAME_BYTES = 256 };

typedef struct wc_trace_request {
    char kernel[WC_TRACE_PATTERN_BYTES];
    enum { WC_TRACE_BY_NUMBER, WC_TRACE_BY_ID, WC_TRACE_EVERY_WORKGROUP } workgroups;
    uint64_t number; /* of the workgroup, with x running fastest */
    uint64_t id[3];
    bool every_wave;
    uint64_t wave;
    uint64_t limit; /* of instructions, in all processes together */
} wc_trace_request;

/* The start of the trace's log, which writers map. A process whose stderr is the owner's prints its trace
 * there. Any other appends it to the log, for the owner to print. */
typedef struct wc_trace_log {
    wc_trace_request request;
    uint64_t stderr_device, stderr_inode;
    _Atomic uint64_t instructions; /* it goes past the limit if the trace was cut */
    /* To explain an empty trace: how many launches matched, the shape of the first, and some that did not. */
    _Atomic uint64_t matches;
    uint32_t workgroups[3], waves;
    _Atomic uint32_t other_count;
    char others[WC_TRACE_NAMES][WC_TRACE_NAME_BYTES];
} wc_trace_log;

/* One source line of a module, or one function. Strings are offsets from the start of their block. */
typedef struct wc_coverage_counter {
    _Atomic uint64_t count;
    uint32_t file, line;
    uint32_t function; /* its symbol; 0 for a line */
} wc_coverage_counter;

/* The coverage log has a block for each module: this, and then its strings. A writer appends the block under
 * flock, and maps it to count. */
typedef struct wc_coverage_block {
    uint64_t bytes; /* whole pages */
    uint32_t counter_count;
    uint32_t kernel_without_lines; /* a symbol, if the module has no line table; else 0 */
    wc_coverage_counter counters[];
} wc_coverage_block;

#endif

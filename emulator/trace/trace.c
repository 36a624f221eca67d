/* The observer behind --trace: it chooses the launches and waves, keeps to the limit, and sends the text on.
 */
#include <fcntl.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arch/debug_logs.h"
#include "emulator/debugging.h"
#include "emulator/source.h"
#include "machine/grid.h"
#include "support/file.h"
#include "trace/kernel_names.h"
#include "trace/observers.h"
#include "trace/op_text.h"

typedef struct known_kernel {
    char *symbol, *name;
    bool matches;
} known_kernel;

static struct {
    wc_trace_log *log;
    int descriptor;
    pthread_mutex_t lock;
    void *kernels; /* a tree of known_kernel, since demangling takes a process */
} trace = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* The wave whose lines the output ended with, so that another's get a heading. */
static const emu_wave *_Atomic last_written;

/* What a workgroup has while it is being traced. */
struct emu_group_trace {
    const char *kernel_name;
    wc_text text;
    const emu_wave *last_wave; /* in `text` */
    bool is_within_op;
    uint64_t active; /* EXEC, as that operation issued */
};

bool emu_trace_open(wc_error *error) {
    const char *path = getenv(WC_ENVIRONMENT_TRACE_LOG);
    if (trace.log || !path)
        return true;
    trace.descriptor = open(path, O_RDWR | O_APPEND | O_CLOEXEC);
    void *log = mmap(NULL, sizeof *trace.log, PROT_READ | PROT_WRITE, MAP_SHARED, trace.descriptor, 0);
    if (log == MAP_FAILED)
        return wc_error_set(error, "cannot map %s, so the trace would be lost", path);
    trace.log = log;
    return true;
}

static int compare_kernels(const void *a, const void *b) {
    return strcmp(((const known_kernel *)a)->symbol, ((const known_kernel *)b)->symbol);
}

static void note_other_kernel(const char *name) {
    wc_trace_log *log = trace.log;
    for (unsigned i = 0; i < WC_TRACE_NAMES; i++)
        if (strncmp(log->others[i], name, WC_TRACE_NAME_BYTES - 1) == 0)
            return;
    const uint32_t place = log->other_count++;
    if (place < WC_TRACE_NAMES)
        snprintf(log->others[place], WC_TRACE_NAME_BYTES, "%s", name);
}

static const known_kernel *look_up(const char *symbol) {
    pthread_mutex_lock(&trace.lock);
    known_kernel *const *node = (known_kernel *const *)tfind(&(known_kernel){.symbol = (char *)symbol},
                                                             &trace.kernels, compare_kernels);
    known_kernel *kernel = node ? *node : wc_calloc(1, sizeof *kernel);
    if (!node) {
        const char *pattern = trace.log->request.kernel;
        *kernel = (known_kernel){.symbol = wc_strdup(symbol), .name = emu_demangle(symbol)};
        kernel->matches = wc_glob_matches(pattern, symbol) || emu_kernel_name_matches(pattern, kernel->name);
        if (!kernel->matches)
            note_other_kernel(kernel->name);
        tsearch(kernel, &trace.kernels, compare_kernels);
    }
    pthread_mutex_unlock(&trace.lock);
    return kernel;
}

static void send(const wc_text *text) {
    struct stat status;
    const bool is_owners = fstat(STDERR_FILENO, &status) == 0 && status.st_dev == trace.log->stderr_device &&
                           status.st_ino == trace.log->stderr_inode;
    wc_write_all(is_owners ? STDERR_FILENO : trace.descriptor, text->data, text->length);
}

static void flush(struct emu_group_trace *state) {
    if (!state->text.length)
        return;
    pthread_mutex_lock(&trace.lock);
    send(&state->text);
    last_written = state->last_wave;
    pthread_mutex_unlock(&trace.lock);
    wc_text_free(&state->text);
}

/* One workgroup is written as it goes, in case it hangs. Several run at once, so each is kept until it ends.
 */
static void flush_unless_kept(struct emu_group_trace *state) {
    if (trace.log->request.workgroups != WC_TRACE_EVERY_WORKGROUP)
        flush(state);
}

static bool is_chosen(const emu_group *group) {
    const wc_trace_request *request = &trace.log->request;
    const uint32_t *id = group->id, *groups = group->worker->grid->groups;
    if (request->workgroups == WC_TRACE_BY_NUMBER)
        return id[0] + groups[0] * (id[1] + (uint64_t)groups[1] * id[2]) == request->number;
    return request->workgroups == WC_TRACE_EVERY_WORKGROUP ||
           (id[0] == request->id[0] && id[1] == request->id[1] && id[2] == request->id[2]);
}

static void end_group(void *context, emu_group *group) {
    (void)context;
    if (group->trace)
        flush(group->trace);
    free(group->trace);
    group->trace = NULL;
}

static void start_group(void *context, emu_group *group) {
    end_group(context, group);
    if (!is_chosen(group) || trace.log->instructions > trace.log->request.limit)
        return;
    group->trace = wc_calloc(1, sizeof *group->trace);
    group->trace->kernel_name = look_up(group->launch->kernel->name)->name;
}

static void append_heading(struct emu_group_trace *state, const emu_wave *wave) {
    const emu_group *group = wave->group;
    const bool is_first = !state->last_wave;
    wc_text_printf(&state->text, "wavecheck: trace of %s, workgroup (%u, %u, %u), wave %u\n",
                   state->kernel_name, group->id[0], group->id[1], group->id[2], wave->index);
    if (is_first && !group->launch->kernel->module->has_line_table)
        wc_text_printf(&state->text,
                       "wavecheck: for source lines, compile it with -gline-tables-only or -g\n");
    state->last_wave = wave;
}

static void issue(void *context, emu_wave *wave, const emu_op *op) {
    const wc_trace_request *request = &trace.log->request;
    struct emu_group_trace *state = wave->group->trace;
    if (!state || !(request->every_wave || request->wave == wave->index))
        return;
    if (trace.log->instructions++ >= request->limit) {
        end_group(context, wave->group);
        return;
    }
    if (state->last_wave != wave || (!state->text.length && last_written != wave))
        append_heading(state, wave);
    state->is_within_op = true;
    state->active = emu_exec(wave);
    emu_append_issue(&state->text, wave, op);
    flush_unless_kept(state);
}

static void memory_access(void *context, emu_wave *wave, const emu_op *op, const emu_memory_event *event) {
    (void)context;
    struct emu_group_trace *state = wave->group->trace;
    if (state && state->is_within_op)
        emu_append_access(&state->text, wave, op, event);
}

static void result(void *context, emu_wave *wave, const emu_op *op) {
    (void)context;
    struct emu_group_trace *state = wave->group->trace;
    if (!state || !state->is_within_op)
        return;
    state->is_within_op = false;
    emu_append_results(&state->text, wave, op, state->active);
    flush_unless_kept(state);
}

static void note_shape(const emu_launch *launch) {
    const unsigned lanes = launch->kernel->wave_size;
    for (unsigned axis = 0; axis < 3; axis++)
        trace.log->workgroups[axis] = (launch->grid[axis] - 1) / launch->block[axis] + 1;
    trace.log->waves = (launch->block[0] * launch->block[1] * launch->block[2] + lanes - 1) / lanes;
}

const emu_observer *emu_trace_observer_for(const emu_launch *launch) {
    static const emu_observer observer = {.group_started = start_group,
                                          .group_freed = end_group,
                                          .issue = issue,
                                          .access = memory_access,
                                          .result = result};
    if (!trace.log || trace.log->instructions > trace.log->request.limit ||
        !look_up(launch->kernel->name)->matches)
        return NULL;
    if (trace.log->matches++ == 0)
        note_shape(launch);
    return &observer;
}

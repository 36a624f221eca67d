/* Reads --trace's argument, prints what the emulator has traced elsewhere, and explains a trace that is empty
 * or cut short. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arch/debug_logs.h"
#include "debugging/logs.h"
#include "support/memory.h"

enum { DEFAULT_LIMIT = 10000 };

static struct {
    char *text; /* the argument; null while there is no trace */
    wc_memory_file log;
    off_t printed;
} trace;

/* Cuts `*rest` at its first colon that is not part of a C++ name's "::". */
static char *next_field(char **rest) {
    char *field = *rest, *colon = field ? strchr(field, ':') : NULL;
    while (colon && colon[1] == ':')
        colon = strchr(colon + 2, ':');
    *rest = colon ? colon + 1 : NULL;
    if (colon)
        *colon = '\0';
    return field;
}

static bool read_workgroup(char *text, wc_trace_request *request) {
    if (strcmp(text, "*") == 0) {
        request->workgroups = WC_TRACE_EVERY_WORKGROUP;
        return true;
    }
    if (!strchr(text, ','))
        return wc_parse_unsigned(text, UINT64_MAX, &request->number);
    request->workgroups = WC_TRACE_BY_ID;
    for (size_t axis = 0; text && axis < WC_COUNT(request->id); axis++) {
        char *number = strsep(&text, ",");
        number += strspn(number, "( "); /* a finding writes (1, 2, 3) */
        if (wc_ends_with(number, ")"))
            number[strlen(number) - 1] = '\0';
        if (!wc_parse_unsigned(number, UINT32_MAX, &request->id[axis]))
            return false;
    }
    return !text;
}

static bool read_request(char *rest, wc_trace_request *request, wc_error *error) {
    const char *kernel = next_field(&rest);
    char *workgroup = next_field(&rest);
    const char *wave = rest;
    if (!*kernel || strlen(kernel) >= sizeof request->kernel)
        return wc_error_set(error, "KERNEL must have 1 to %zu characters", sizeof request->kernel - 1);
    snprintf(request->kernel, sizeof request->kernel, "%s", kernel);
    if (workgroup && !read_workgroup(workgroup, request))
        return wc_error_set(error, "WORKGROUP must be a number, X,Y,Z or *");
    request->every_wave = wave && strcmp(wave, "*") == 0;
    return !wave || request->every_wave || wc_parse_unsigned(wave, UINT32_MAX, &request->wave) ||
           wc_error_set(error, "WAVE must be a number or *");
}

bool wc_trace_begin(const char *text, uint64_t limit, wc_error *error) {
    if (trace.text)
        return true;
    wc_trace_log log = {.request.limit = limit ? limit : DEFAULT_LIMIT};
    char *copy = wc_strdup(text);
    const bool is_sound = read_request(copy, &log.request, error);
    free(copy);
    if (!is_sound)
        return wc_error_prefix(error, "--trace '%.200s' is not KERNEL[:WORKGROUP[:WAVE]]", text);
    struct stat status = {0};
    fstat(STDERR_FILENO, &status);
    log.stderr_device = status.st_dev;
    log.stderr_inode = status.st_ino;
    if (!wc_debug_log_create(&trace.log, WC_ENVIRONMENT_TRACE_LOG, &log, sizeof log, error))
        return false;
    trace.text = wc_strdup(text);
    trace.printed = sizeof log;
    return true;
}

void wc_debugging_pass_on(const char *case_name) {
    char chunk[BUFSIZ];
    for (ssize_t got = 0;
         trace.text && (got = pread(trace.log.descriptor, chunk, sizeof chunk, trace.printed)) > 0;
         trace.printed += got) {
        fflush(stdout);
        if (case_name)
            fprintf(stderr, "wavecheck: in case %s\n", case_name);
        case_name = NULL;
        fwrite(chunk, 1, (size_t)got, stderr);
    }
}

static void explain_no_match(const wc_trace_log *log) {
    fprintf(stderr, "wavecheck: --trace '%s' matches no launch. %s\n", trace.text,
            log->other_count ? "These kernels ran:" : "No kernel ran on the emulator.");
    for (uint32_t i = 0; i < log->other_count && i < WC_TRACE_NAMES; i++)
        fprintf(stderr, "  %s\n", log->others[i]);
    if (log->other_count > WC_TRACE_NAMES)
        fprintf(stderr, "  and others\n");
}

void wc_trace_end(void) {
    wc_trace_log log;
    if (!trace.text || pread(trace.log.descriptor, &log, sizeof log, 0) != (ssize_t)sizeof log)
        return;
    wc_debugging_pass_on(NULL);
    fflush(stdout);
    if (!log.matches)
        explain_no_match(&log);
    else if (!log.instructions)
        fprintf(stderr,
                "wavecheck: --trace '%s' matches a kernel, but that workgroup and wave never ran. The first "
                "such launch had %" PRIu32 " x %" PRIu32 " x %" PRIu32 " workgroups of %" PRIu32
                " wave%s, all counted from 0\n",
                trace.text, log.workgroups[0], log.workgroups[1], log.workgroups[2], log.waves,
                log.waves == 1 ? "" : "s");
    else if (log.instructions > log.request.limit)
        fprintf(stderr,
                "wavecheck: the trace stops after %" PRIu64 " instructions; --trace-limit N raises that\n",
                log.request.limit);
}

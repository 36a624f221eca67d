/* The result of one case: plain data, which owns its strings. Reporters see it after the case has ended. */
#ifndef HARNESS_RESULT_H
#define HARNESS_RESULT_H

#include <jansson.h>
#include <stdint.h>

#include "support/memory.h"
#include "support/text.h"

typedef enum wc_status {
    WC_STATUS_PASSED,
    WC_STATUS_FAILED,
    WC_STATUS_SKIPPED,
    WC_STATUS_KNOWN_FAILURE, /* listed in a known-failure file, or tagged [!mayfail] or [!shouldfail] */
    WC_STATUS_NOT_RUN,       /* the run stopped first; never a success */
    WC_STATUS_COUNT
} wc_status;

typedef enum wc_failure_kind {
    WC_FAILURE_ASSERTION,
    WC_FAILURE_MISMATCH,      /* a device buffer differs from its reference */
    WC_FAILURE_FINDING,       /* one of the emulator's checks fired */
    WC_FAILURE_REFUSAL,       /* the emulator does not model something */
    WC_FAILURE_RUNTIME_ERROR, /* the GPU runtime or a tool returned an error */
    WC_FAILURE_CRASH,
    WC_FAILURE_TIMEOUT,
    WC_FAILURE_EXCEPTION,
    WC_FAILURE_MISUSE, /* the test is at fault: it checked nothing, or named no real capability */
    WC_FAILURE_UNEXPECTED_PASS,
    WC_FAILURE_KIND_COUNT
} wc_failure_kind;

typedef enum wc_event_type {
    WC_EVENT_PASS, /* kept only under --success */
    WC_EVENT_FAILURE,
    WC_EVENT_SKIP,
    WC_EVENT_WARNING,
    WC_EVENT_TYPE_COUNT
} wc_event_type;

/* The spellings in files: "known-failure", "runtime-error". */
extern const char *const wc_status_names[WC_STATUS_COUNT];
extern const char *const wc_failure_kind_names[WC_FAILURE_KIND_COUNT];

typedef WC_LIST(char *) wc_strings;

bool wc_strings_contain(const wc_strings *strings, const char *text);
void wc_strings_free(wc_strings *strings);

/* Any string may be null. */
typedef struct wc_event {
    wc_event_type type;
    wc_failure_kind kind;
    char *file;
    int line;
    char *macro;      /* "CHECK" */
    char *expression; /* "x == 2" */
    char *expansion;  /* "1 == 2" */
    char *message;
    wc_strings info;    /* from INFO and CAPTURE */
    size_t section;     /* 0 outside sections, otherwise 1 + an index into the result's */
    json_t *attachment; /* null, or an object whose "type" says what it is: "lane-map", "error-map" */
} wc_event;

typedef struct wc_section_result {
    char *name;
    size_t parent; /* as wc_event.section; a parent comes before its children */
    char *file;
    int line;
    uint64_t passed_checks, failed_checks; /* without those of its children */
    double seconds;
} wc_section_result;

typedef struct wc_result {
    char *name;
    wc_strings tags;
    char *file;
    int line;
    wc_status status;
    char *reason;    /* why it was skipped, is a known failure, or was not run */
    char *reproduce; /* a shell command, for a failure */
    uint64_t passed_checks, failed_checks, launches, suppressed_findings;
    uint64_t failed_calls; /* HIP calls that returned an error, which only the emulator counts */
    double seconds;
    unsigned failed_attempts; /* earlier tries that failed; with WC_STATUS_PASSED, a flake */
    char *output, *errors;    /* what it printed, if that was captured */
    char *kernel_log;         /* what the kernel logged during a case that failed on hardware */
    /* Null until known: target after wc_target(), the others once the case has used a device. */
    char *target, *device, *hip_version, *compiler_version, *runtime_version;
    bool emulated;
    WC_LIST(wc_event) events;
    WC_LIST(wc_section_result) sections;
} wc_result;

/* Adds a failure that the case could not record itself, such as a crash, and marks the result failed. */
void wc_result_add_failure(wc_result *result, wc_failure_kind kind, const char *format, ...) WC_PRINTF(3);
/* Moves the failures and counts of `more`, which has no sections, into `result`, and frees it. */
void wc_result_absorb(wc_result *result, wc_result *more);
/* Null if there is none. */
const wc_event *wc_result_first_failure(const wc_result *result);
/* Appends "outer/inner" for a wc_event.section. */
void wc_result_section_path(const wc_result *result, size_t section, wc_text *path);
/* Best is a tag that the source's folder is named after; then the name's first part; then any tag. `result`
 * may be null. The caller frees it. */
char *wc_area_of(const char *name, const wc_result *result, const char *fallback);
void wc_event_free(wc_event *event);
void wc_result_free(wc_result *result);

/* Members are named as above, with hyphens; empty ones are left out. Bytes that are not UTF-8 become \xNN. */
json_t *wc_result_to_json(const wc_result *result);
bool wc_result_from_json(const json_t *json, wc_result *result, wc_error *error);
/* The same on one line, for passing between processes. The caller frees the text. */
char *wc_result_to_text(const wc_result *result);
bool wc_result_from_text(const char *text, size_t length, wc_result *result);

#endif

/* A GPU's page fault or reset reaches a program as little more than a signal or a hang; the driver explains
 * it in the kernel's log. The format is that of Linux's Documentation/ABI/testing/dev-kmsg. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/device.h"
#include "harness/options.h"

/* The first lines give the cause, so those are kept. A buffer too small for a record is an error. */
enum { LOG_LIMIT = 65536, RECORD_LIMIT = 8192 };

static int descriptor = -1;

void wc_kernel_log_begin(void) {
    if (wc_get_options()->device == WC_DEVICE_EMULATOR)
        return;
    const char *path = getenv("WAVECHECK_KERNEL_LOG");
    descriptor = open(path && *path ? path : "/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor >= 0)
        lseek(descriptor, 0, SEEK_END);
}

static wc_text read_new_records(void) {
    wc_text records = {0};
    char record[RECORD_LIMIT];
    while (records.length < LOG_LIMIT) {
        const ssize_t length = read(descriptor, record, sizeof record);
        if (length > 0)
            wc_text_append(&records, record, (size_t)length);
        else if (length == 0 || errno != EPIPE) /* which says that some were overwritten */
            break;
    }
    return records;
}

/* "PRIORITY,SEQUENCE,MICROSECONDS,FLAGS;TEXT" becomes what dmesg shows. Indented lines are keys and values.
 */
static void append_line(wc_text *log, const char *line) {
    const char *text = strchr(line, ';'), *sequence = strchr(line, ',');
    const char *time = sequence ? strchr(sequence + 1, ',') : NULL;
    if (text && time && time < text && *line != ' ') {
        const uint64_t microseconds = strtoull(time + 1, NULL, 10);
        wc_text_printf(log, "[%5" PRIu64 ".%06" PRIu64 "] %s\n", microseconds / 1000000,
                       microseconds % 1000000, text + 1);
    } else if (*line && *line != ' ') {
        wc_text_printf(log, "%s\n", line);
    }
}

/* A case that was killed never said which device it used. */
static bool may_have_failed_on_hardware(const wc_result *result) {
    if (!wc_result_first_failure(result))
        return false;
    return result->device ? !result->emulated : wc_strings_contain(&result->tags, "gpu");
}

void wc_kernel_log_end(wc_result *result) {
    if (descriptor < 0)
        return;
    if (may_have_failed_on_hardware(result)) {
        wc_text records = read_new_records(), log = {0};
        for (char *rest = records.data; rest;)
            append_line(&log, strsep(&rest, "\n"));
        if (records.length >= LOG_LIMIT)
            wc_text_printf(&log, "[later lines omitted]\n");
        result->kernel_log = log.data;
        wc_text_free(&records);
    }
    close(descriptor);
    descriptor = -1;
}

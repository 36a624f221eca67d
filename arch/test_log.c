#include "arch/test_log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/file.h"

static const char *path(void) {
    const char *named = getenv(WC_ENVIRONMENT_TEST_LOG);
    return named ? named : "";
}

bool wc_test_log_create(wc_error *error) {
    const int descriptor = memfd_create("wavecheck-test-log", MFD_CLOEXEC);
    if (descriptor < 0)
        return wc_error_set(error, "cannot make a file in memory: %s", strerror(errno));
    /* By this process's own id, since a child may close the descriptors that it inherits. */
    char *own_path = wc_format("/proc/%d/fd/%d", (int)getpid(), descriptor);
    setenv(WC_ENVIRONMENT_TEST_LOG, own_path, true);
    free(own_path);
    return true;
}

bool wc_test_log_is_named(void) {
    return *path() != '\0';
}

off_t wc_test_log_size(void) {
    struct stat status;
    return stat(path(), &status) == 0 ? status.st_size : -1;
}

bool wc_test_log_append(json_t *record) {
    char *text = json_dumps(record, JSON_COMPACT);
    json_decref(record);
    const int descriptor = text ? open(path(), O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    bool written = descriptor >= 0;
    if (written) {
        const size_t length = strlen(text);
        text[length] = '\n';
        written = wc_write_all(descriptor, text, length + 1);
        close(descriptor);
    }
    free(text);
    return written;
}

json_t *wc_test_log_read(off_t *offset) {
    FILE *log = fopen(path(), "re");
    if (!log)
        return NULL;
    json_t *records = fseeko(log, *offset, SEEK_SET) == 0 ? json_array() : NULL;
    char *line = NULL;
    size_t room = 0;
    /* A line without its end is still being written, and waits for the next call. */
    for (ssize_t length; records && (length = getline(&line, &room, log)) > 0 && line[length - 1] == '\n';) {
        *offset += length;
        json_array_append_new(records, json_loadb(line, (size_t)length, 0, NULL));
    }
    free(line);
    fclose(log);
    return records;
}

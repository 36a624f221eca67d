/* Adds what the emulator has counted to --lcov's file, which other runs may be adding to as well. */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arch/debug_logs.h"
#include "debugging/logs.h"
#include "debugging/tracefile.h"

static struct {
    char *path; /* absolute; null while there is no coverage */
    wc_memory_file log;
} coverage;

/* Each writer puts a new file in the old one's place, so a lock counts only if its file is still there. */
static int open_locked(const char *path, struct stat *status, wc_error *error) {
    for (;;) {
        const int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        const bool opened = descriptor >= 0 && fstat(descriptor, status) == 0;
        const bool is_special = opened && !S_ISREG(status->st_mode);
        const bool locked = opened && !is_special && flock(descriptor, LOCK_EX) == 0;
        const int cause = errno;
        struct stat present;
        if (locked && stat(path, &present) == 0 && present.st_ino == status->st_ino)
            return descriptor;
        if (descriptor >= 0)
            close(descriptor);
        if (!locked && (is_special || cause != EINTR)) {
            wc_error_set(error, "cannot write %s: %s", path,
                         is_special ? "it is not a plain file" : strerror(cause));
            return -1;
        }
    }
}

/* Whole or not at all, so that a full disk or a signal loses no earlier run. */
static bool replace_file(const char *path, mode_t mode, const wc_text *text, wc_error *error) {
    char *draft = wc_format("%s.%d.tmp", path, (int)getpid());
    const bool replaced = wc_file_write(draft, wc_text_string(text), text->length, error) &&
                          ((chmod(draft, mode & ALLPERMS) == 0 && rename(draft, path) == 0) ||
                           wc_error_set(error, "cannot replace %s: %s", path, strerror(errno)));
    if (!replaced)
        unlink(draft);
    free(draft);
    return replaced;
}

static void tell_totals(const char *path, bool had_runs, wc_tracefile_totals totals) {
    fprintf(stderr, "wavecheck: coverage %s %s: %zu of %zu lines of device code have run\n",
            had_runs ? "added to the earlier runs in" : "written to", path, totals.lines_hit, totals.lines);
}

/* With no `news`, it only finds out whether the file can be added to. */
static bool add_to_file(const char *path, wc_tracefile *news, wc_error *error) {
    struct stat status;
    const int descriptor = open_locked(path, &status, error);
    if (descriptor < 0)
        return false;
    wc_text earlier = {0}, merged = {0};
    wc_tracefile unused = {0};
    bool added = wc_read_to_end(descriptor, path, INT32_MAX, &earlier, error) &&
                 (wc_tracefile_read(news ? news : &unused, &earlier, error) ||
                  wc_error_prefix(error, "%s is not an lcov file, and is left as it is", path));
    if (added && news) {
        const wc_tracefile_totals totals = wc_tracefile_write(news, &merged);
        added = replace_file(path, status.st_mode, &merged, error);
        if (added)
            tell_totals(path, earlier.length > 0, totals);
    }
    close(descriptor);
    wc_tracefile_free(&unused);
    wc_text_free(&earlier);
    wc_text_free(&merged);
    return added;
}

bool wc_coverage_begin(const char *path, wc_error *error) {
    if (coverage.path)
        return true;
    if (!add_to_file(path, NULL, error) ||
        !wc_debug_log_create(&coverage.log, WC_ENVIRONMENT_COVERAGE_LOG, "", 0, error))
        return wc_error_prefix(error, "--lcov");
    /* A case may change the directory, and a link is to stay one. */
    coverage.path = realpath(path, NULL);
    if (!coverage.path)
        return wc_error_set(error, "--lcov: cannot find %s: %s", path, strerror(errno));
    /* The file is replaced whole, by way of another beside it. */
    char *folder = wc_strndup(coverage.path, (size_t)(strrchr(coverage.path, '/') + 1 - coverage.path));
    const bool is_writable = access(folder, W_OK) == 0 ||
                             wc_error_set(error, "--lcov: cannot write in %s: %s", folder, strerror(errno));
    free(folder);
    return is_writable;
}

/* The counts are taken out, so that a second session in this process adds only its own. */
static void take_counts(char *log, size_t length, wc_tracefile *tracefile) {
    const char *without_lines = NULL;
    bool has_others = false;
    for (size_t at = 0; at < length;) {
        char *start = log + at;
        wc_coverage_block *block = (wc_coverage_block *)start;
        if (!block->bytes || block->bytes > length - at)
            break;
        for (uint32_t i = 0; i < block->counter_count; i++) {
            wc_coverage_counter *counter = &block->counters[i];
            WC_PUSH(&tracefile->entries,
                    (wc_covered){.file = start + counter->file,
                                 .function = counter->function ? start + counter->function : NULL,
                                 .line = counter->line,
                                 .count = atomic_exchange(&counter->count, 0)});
        }
        if (block->kernel_without_lines) {
            without_lines = without_lines ? without_lines : start + block->kernel_without_lines;
            has_others |= strcmp(without_lines, start + block->kernel_without_lines) != 0;
        }
        at += block->bytes;
    }
    if (without_lines)
        fprintf(
            stderr,
            "wavecheck: --lcov leaves out the code object of %s%s, for want of a line table: compile with "
            "-gline-tables-only or -g\n",
            without_lines, has_others ? ", and others" : "");
}

bool wc_coverage_end(wc_error *error) {
    if (!coverage.path)
        return true;
    const size_t length = (size_t)lseek(coverage.log.descriptor, 0, SEEK_END);
    char *log =
        length ? mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, coverage.log.descriptor, 0) : NULL;
    if (log == MAP_FAILED)
        return wc_error_set(error, "--lcov: cannot read the counts: %s", strerror(errno));
    wc_tracefile news = {0};
    fflush(stdout);
    take_counts(log, length, &news);
    const bool added = add_to_file(coverage.path, &news, error);
    wc_tracefile_free(&news);
    if (log)
        munmap(log, length);
    return added || wc_error_prefix(error, "--lcov");
}

#include "journal_write.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/options.h"
#include "harness/running.h"
#include "journal_folder.h"
#include "journal_header.h"
#include "support/file.h"
#include "support/json.h"

/* Of each stream that a case printed, whatever --output-limit says. The second holds once the journal is half
 * full, which leaves the rest for verdicts. */
enum { STREAM_LIMIT = 2 << 20, LEAN_STREAM_LIMIT = 1024 };

static bool run_has_started;

static bool fail_to_write(const wc_journal *journal, wc_error *error) {
    return wc_error_set(error, "cannot write the journal %s: %s", journal->path, strerror(errno));
}

/* Takes the reference. One write a line, so that a kill damages the last line at most. */
static bool append(wc_journal *journal, json_t *record, wc_error *error) {
    char *text = json_dumps(record, JSON_COMPACT);
    json_decref(record);
    if (!text)
        return fail_to_write(journal, error);
    const size_t length = strlen(text);
    text[length] = '\n';
    const bool fits = journal->size + length < WC_JOURNAL_SIZE_LIMIT;
    errno = EFBIG;
    const bool written = (fits && wc_write_all(journal->descriptor, text, length + 1) &&
                          (!journal->durable || fdatasync(journal->descriptor) == 0 || errno == EINVAL)) ||
                         fail_to_write(journal, error);
    journal->size += written ? length + 1 : 0;
    free(text);
    return written;
}

static bool check_same_run(const wc_journal *journal, const json_t *header, wc_error *error) {
    if (journal->earlier.count != 1)
        return wc_error_set(error, "cannot resume %s: it holds several runs", journal->path);
    const json_t *earlier = journal->earlier.items[0].header;
    if (!wc_journal_check_same_run(earlier, header, error))
        return wc_error_prefix(error, "cannot resume %s", journal->path);
    if (!json_object_get(earlier, "checks"))
        fprintf(stderr, "warning: %s is too old to say with which checks and files its results were judged\n",
                journal->path);
    return true;
}

/* A record that lacks only its newline is dropped with the rest of a torn line, so parse whole lines only. */
static bool resume(wc_journal *journal, const json_t *header, wc_error *error) {
    wc_text text = {0};
    bool ready = wc_file_read(journal->path, WC_JOURNAL_SIZE_LIMIT, &text, error);
    const char *last_newline = ready ? memrchr(text.data, '\n', text.length) : NULL;
    const size_t whole = last_newline ? (size_t)(last_newline - text.data) + 1 : 0;
    if (whole > 0)
        ready = wc_journal_parse(journal->path, text.data, whole, &journal->earlier, error) &&
                check_same_run(journal, header, error);
    wc_text_free(&text);
    if (!ready)
        return false;

    journal->earlier_index = json_object();
    for (size_t i = 0; whole > 0 && i < journal->earlier.items[0].results.count; i++)
        json_object_set_new(journal->earlier_index, journal->earlier.items[0].results.items[i].name,
                            json_integer((json_int_t)i));
    journal->size = whole;
    if (ftruncate(journal->descriptor, (off_t)whole) != 0)
        return fail_to_write(journal, error);
    return whole == 0 || !journal->earlier.items[0].refused ||
           append(journal, json_pack("{sn}", "refused"), error);
}

static bool looks_like_a_journal(int descriptor) {
    static const char opening[] = "{\"" WC_JOURNAL_KEY "\"";
    char start[sizeof opening - 1];
    const ssize_t length = pread(descriptor, start, sizeof start, 0);
    return length >= 0 && memcmp(start, opening, (size_t)length) == 0;
}

/* Some network file systems have no locks; that is no reason to refuse. */
static bool lock(int descriptor) {
    return flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

static bool open_file(wc_journal *journal, const json_t *header, wc_error *error) {
    journal->descriptor = open(journal->path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    struct stat status;
    if (journal->descriptor < 0 || fstat(journal->descriptor, &status) != 0)
        return fail_to_write(journal, error);
    if (!S_ISREG(status.st_mode))
        return true;
    if (!lock(journal->descriptor))
        return wc_error_set(error,
                            "another run is writing %s; to share a place, name a folder: --journal DIR/",
                            journal->path);
    if (!looks_like_a_journal(journal->descriptor))
        return wc_error_set(error, "%s exists and is not a journal, so it was left alone", journal->path);
    if (wc_get_options()->resume)
        return resume(journal, header, error);
    /* ext4 writes a truncated file out when it is closed, which a new one can be spared. */
    return status.st_size == 0 || ftruncate(journal->descriptor, 0) == 0 || fail_to_write(journal, error);
}

static void note_refusal_in_folder(json_t *refusal, bool is_request_sound) {
    json_t *header = wc_journal_header(NULL);
    wc_folder_sign(header);
    wc_journal journal = {.path = wc_folder_refusal_path(header, is_request_sound)};
    wc_make_directories(wc_journal_folder(), NULL);
    journal.descriptor = open(journal.path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    append(&journal, header, NULL);
    append(&journal, refusal, NULL);
    wc_journal_close(&journal, NULL);
}

/* The run would have replaced the file. Its results are kept, but no longer make a clean report. */
static void note_refusal_in_file(json_t *refusal) {
    wc_journal journal = {.path = wc_strdup(wc_get_options()->journal)};
    journal.descriptor = open(journal.path, O_RDWR | O_APPEND | O_CLOEXEC);
    struct stat status;
    char last = '\0';
    if (journal.descriptor >= 0 && fstat(journal.descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
        lock(journal.descriptor) && looks_like_a_journal(journal.descriptor) &&
        pread(journal.descriptor, &last, 1, status.st_size - 1) == 1 && last == '\n')
        append(&journal, json_incref(refusal), NULL);
    json_decref(refusal);
    wc_journal_close(&journal, NULL);
}

/* The refusal is the error to tell, so no failure here is. */
void wc_runner_note_refusal(const char *reason, bool is_request_sound) {
    const wc_options *options = wc_get_options();
    if (!options->journal || options->child || wc_only_lists() || run_has_started ||
        (options->resume && !wc_journal_folder()))
        return;
    json_t *refusal = json_pack("{so}", "refused", wc_json_from_text(reason));
    if (wc_journal_folder())
        note_refusal_in_folder(refusal, is_request_sound && options->is_sound &&
                                            (!options->arch || wc_find_target(options->arch, NULL)));
    else
        note_refusal_in_file(refusal);
}

static bool open_in_folder(wc_journal *journal, json_t *header, const wc_session *session, wc_error *error) {
    const wc_options *options = wc_get_options();
    wc_folder_sign(header);
    journal->path = wc_folder_journal_path(header, session);
    if (!wc_make_directories(journal->folder, error))
        return false;
    if (!options->resume) {
        wc_folder_retire_earlier_builds(header);
        wc_folder_keep_failures_of_other_seeds(journal->path, header);
    }
    wc_folder_forget_refusals(header);
    /* Its journal would replace none of the others. */
    if (wc_session_unsharded_cases(session)->count == 0 && !options->allow_running_no_tests)
        wc_runner_note_refusal("no case was selected", false);
    return open_file(journal, header, error);
}

bool wc_journal_open(wc_journal *journal, const wc_session *session, wc_error *error) {
    const wc_options *options = wc_get_options();
    *journal = (wc_journal){.descriptor = -1, .folder = wc_journal_folder()};
    if (!options->journal)
        return !options->resume ||
               wc_error_set(error, "--resume needs --journal, to know which run to finish");

    json_t *header = wc_journal_header(session);
    journal->path = journal->folder ? NULL : wc_strdup(options->journal);
    run_has_started = (journal->folder ? open_in_folder(journal, header, session, error)
                                       : open_file(journal, header, error)) &&
                      (journal->earlier.count > 0 || append(journal, json_incref(header), error));
    json_decref(header);
    return run_has_started;
}

bool wc_journal_close(wc_journal *journal, wc_error *error) {
    const bool closed =
        journal->descriptor < 0 || close(journal->descriptor) == 0 || fail_to_write(journal, error);
    wc_journal_runs_free(&journal->earlier);
    json_decref(journal->earlier_index);
    free(journal->path);
    return closed;
}

bool wc_journal_begin_case(wc_journal *journal, const wc_case *test, wc_error *error) {
    return !journal->path ||
           append(journal, json_pack("{so}", "begin", wc_json_from_text(test->name)), error);
}

/* The start and the end, as the runner keeps them. Null for null. The caller frees it. */
static char *shortened(const char *stream, size_t limit) {
    const size_t length = stream ? strlen(stream) : 0;
    if (length <= limit)
        return stream ? wc_strdup(stream) : NULL;
    return wc_format("%.*s\n[%zu bytes omitted from the journal]\n%s", (int)(limit / 2), stream,
                     length - limit, stream + length - limit / 2);
}

bool wc_journal_add_result(wc_journal *journal, const char *record, const wc_result *result,
                           wc_error *error) {
    if (!journal->path)
        return true;
    journal->durable |= result->device && !result->emulated;
    const size_t limit = journal->size < WC_JOURNAL_SIZE_LIMIT / 2 ? STREAM_LIMIT : LEAN_STREAM_LIMIT;
    wc_result kept = *result;
    kept.output = shortened(result->output, limit);
    kept.errors = shortened(result->errors, limit);
    const bool written = append(journal, json_pack("{so}", record, wc_result_to_json(&kept)), error);
    free(kept.output);
    free(kept.errors);
    return written;
}

bool wc_journal_add_stop(wc_journal *journal, const char *reason, wc_error *error) {
    return !journal->path || append(journal, json_pack("{so}", "stopped", wc_json_from_text(reason)), error);
}

const wc_result *wc_journal_earlier_result(const wc_journal *journal, const wc_case *test) {
    if (journal->earlier.count == 0)
        return NULL;
    json_t *name = wc_json_from_text(test->name);
    const json_t *place = json_object_get(journal->earlier_index, json_string_value(name));
    json_decref(name);
    return place ? &journal->earlier.items[0].results.items[json_integer_value(place)] : NULL;
}

unsigned wc_journal_deaths_in(const wc_journal *journal, const wc_case *test) {
    const wc_journal_run *run = journal->earlier.items;
    return run && run->unfinished && strcmp(run->unfinished, test->name) == 0 ? run->unfinished_starts : 0;
}

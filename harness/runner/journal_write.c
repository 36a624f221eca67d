#include "journal_write.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "harness/options.h"
#include "harness/running.h"
#include "support/file.h"
#include "support/json.h"
#include "support/random.h"

static json_t *names_of(const wc_case_list *cases) {
    json_t *names = json_array();
    for (size_t i = 0; i < cases->count; i++)
        json_array_append_new(names, wc_json_from_text(cases->items[i]->name));
    return names;
}

static json_t *strings_of(const wc_arguments *arguments) {
    json_t *strings = json_array();
    for (size_t i = 0; i < arguments->count; i++)
        json_array_append_new(strings, wc_json_from_text(arguments->items[i]));
    return strings;
}

static json_t *target_name(const char *typed) {
    if (!typed)
        return NULL;
    wc_error ignored;
    const wc_arch *arch = wc_find_target(typed, &ignored);
    return wc_json_from_text(arch ? wc_arch_name(arch) : typed);
}

static json_t *make_header(const wc_session *session) {
    static const char *const devices[] = {
        [WC_DEVICE_AUTO] = "auto", [WC_DEVICE_HARDWARE] = "hardware", [WC_DEVICE_EMULATOR] = "emulator"};
    const wc_options *options = wc_get_options();
    char host[256] = "", started[32];
    gethostname(host, sizeof host - 1);
    struct tm calendar;
    strftime(started, sizeof started, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &calendar));

    json_t *header = json_pack("{si}", WC_JOURNAL_KEY, WC_JOURNAL_VERSION);
    json_object_set_new(header, "suite", wc_json_from_text(basename(options->program)));
    json_object_set_new(header, "target", target_name(options->arch));
    json_object_set_new(header, "device", json_string(devices[options->device]));
    json_object_set_new(header, "tier", json_string(options->tier == WC_TIER_NIGHTLY ? "nightly" : "quick"));
    json_object_set_new(header, "seed", json_integer(options->seed));
    json_object_set_new(header, "caps", strings_of(&options->caps));
    json_object_set_new(header, "no-caps", strings_of(&options->no_caps));
    json_object_set_new(header, "sections", strings_of(&options->sections));
    json_object_set_new(header, "host", wc_json_from_text(host));
    json_object_set_new(header, "started", json_string(started));
    json_object_set_new(header, "cases", names_of(wc_session_cases(session)));
    if (options->shard_count > 1) {
        json_object_set_new(header, "shard-index", json_integer((json_int_t)options->shard_index));
        json_object_set_new(header, "shard-count", json_integer((json_int_t)options->shard_count));
        json_object_set_new(header, "selected", names_of(wc_session_unsharded_cases(session)));
    }
    return header;
}

static void append_file_name_part(wc_text *path, const char *text) {
    for (size_t i = 0; text[i] && i < 48; i++) {
        const bool plain = isalnum((unsigned char)text[i]) || (i > 0 && strchr(".-", text[i]));
        wc_text_append(path, plain ? &text[i] : "_", 1);
    }
    wc_text_append(path, "-", 1);
}

/* The same selection always gets the same name, whatever its seed and order, so a new run replaces the old
 * and --resume finds it. */
static char *path_in_folder(const char *folder, const json_t *header, const wc_session *session) {
    const char *suite = wc_json_string_or(header, "suite", "");
    const char *target = wc_json_string_or(header, "target", "default");
    const wc_case_list *cases = wc_session_unsharded_cases(session);
    const uint64_t salt = wc_hash_string(wc_hash_string(0, suite), target);
    uint64_t hash = 0;
    for (size_t i = 0; i < cases->count; i++)
        hash += wc_hash_string(salt, cases->items[i]->name);

    wc_text path = {0};
    wc_text_printf(&path, "%s%s", folder, wc_ends_with(folder, "/") ? "" : "/");
    append_file_name_part(&path, target);
    append_file_name_part(&path, cases->count == 1 ? cases->items[0]->name : suite);
    const wc_options *options = wc_get_options();
    if (options->shard_count > 1)
        wc_text_printf(&path, "%" PRIu64 "of%" PRIu64 "-", options->shard_index, options->shard_count);
    wc_text_printf(&path, "%016" PRIx64 WC_JOURNAL_SUFFIX, hash);
    return wc_text_take(&path);
}

static bool fail_to_write(const wc_journal *journal, wc_error *error) {
    return wc_error_set(error, "cannot write the journal %s: %s", journal->path, strerror(errno));
}

/* Takes the reference. One write a line, so that a kill damages the last line at most. */
static bool append(const wc_journal *journal, json_t *record, wc_error *error) {
    char *text = json_dumps(record, JSON_COMPACT);
    json_decref(record);
    if (!text)
        return fail_to_write(journal, error);
    const size_t length = strlen(text);
    text[length] = '\n';
    const bool written = (wc_write_all(journal->descriptor, text, length + 1) &&
                          (!journal->durable || fdatasync(journal->descriptor) == 0 || errno == EINVAL)) ||
                         fail_to_write(journal, error);
    free(text);
    return written;
}

static bool check_same_run(const wc_journal *journal, const json_t *header, wc_error *error) {
    static const char *const keys[] = {"suite",   "target",   "device",      "tier",        "seed", "caps",
                                       "no-caps", "sections", "shard-count", "shard-index", "cases"};
    if (journal->earlier.count != 1)
        return wc_error_set(error, "cannot resume %s: it holds several runs", journal->path);
    for (size_t i = 0; i < WC_COUNT(keys); i++) {
        const json_t *then = json_object_get(journal->earlier.items[0].header, keys[i]);
        const json_t *now = json_object_get(header, keys[i]);
        if (then == now || json_equal(then, now))
            continue;
        char *text = then ? json_dumps(then, JSON_ENCODE_ANY) : NULL;
        wc_error_set(error, "cannot resume %s: that run had a different \"%s\" (%.200s); repeat its options",
                     journal->path, keys[i], text ? text : "none");
        free(text);
        return false;
    }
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
    return ftruncate(journal->descriptor, (off_t)whole) == 0 || fail_to_write(journal, error);
}

static bool looks_like_a_journal(int descriptor) {
    static const char opening[] = "{\"" WC_JOURNAL_KEY "\"";
    char start[sizeof opening - 1];
    const ssize_t length = pread(descriptor, start, sizeof start, 0);
    return length >= 0 && memcmp(start, opening, (size_t)length) == 0;
}

static bool open_file(wc_journal *journal, const json_t *header, wc_error *error) {
    journal->descriptor = open(journal->path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    struct stat status;
    if (journal->descriptor < 0 || fstat(journal->descriptor, &status) != 0)
        return fail_to_write(journal, error);
    if (!S_ISREG(status.st_mode))
        return true;
    /* Some network file systems have no locks; that is no reason to refuse. */
    if (flock(journal->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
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

bool wc_journal_open(wc_journal *journal, const wc_session *session, wc_error *error) {
    const wc_options *options = wc_get_options();
    *journal = (wc_journal){.descriptor = -1};
    if (!options->journal)
        return !options->resume ||
               wc_error_set(error, "--resume needs --journal, to know which run to finish");

    struct stat status;
    if (wc_ends_with(options->journal, "/") ||
        (stat(options->journal, &status) == 0 && S_ISDIR(status.st_mode)))
        journal->folder = wc_strdup(options->journal);
    json_t *header = make_header(session);
    journal->path =
        journal->folder ? path_in_folder(journal->folder, header, session) : wc_strdup(options->journal);
    const bool opened = (!journal->folder || wc_make_directories(journal->folder, error)) &&
                        open_file(journal, header, error) &&
                        (journal->earlier.count > 0 || append(journal, json_incref(header), error));
    json_decref(header);
    return opened;
}

bool wc_journal_close(wc_journal *journal, wc_error *error) {
    const bool closed =
        journal->descriptor < 0 || close(journal->descriptor) == 0 || fail_to_write(journal, error);
    wc_journal_runs_free(&journal->earlier);
    json_decref(journal->earlier_index);
    free(journal->path);
    free(journal->folder);
    return closed;
}

bool wc_journal_begin_case(wc_journal *journal, const wc_case *test, wc_error *error) {
    return !journal->path ||
           append(journal, json_pack("{so}", "begin", wc_json_from_text(test->name)), error);
}

bool wc_journal_add_result(wc_journal *journal, const char *record, const wc_result *result,
                           wc_error *error) {
    journal->durable |= result->device && !result->emulated;
    return !journal->path || append(journal, json_pack("{so}", record, wc_result_to_json(result)), error);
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

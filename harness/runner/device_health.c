#include "device_health.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "harness/options.h"
#include "isolate.h"
#include "supervise.h"
#include "support/file.h"
#include "support/random.h"

/* A probe of a hung GPU takes its whole timeout, so a fresh note is believed without another. */
enum { SECONDS_A_NOTE_IS_BELIEVED = 30 };

bool wc_may_have_hurt_device(const wc_case *test, const wc_result *result) {
    const bool used_device = result->device || wc_has_tag(test, "gpu");
    return used_device && wc_get_options()->device != WC_DEVICE_EMULATOR &&
           (wc_result_has_failure(result, WC_FAILURE_CRASH) ||
            wc_result_has_failure(result, WC_FAILURE_TIMEOUT) ||
            wc_result_has_failure(result, WC_FAILURE_RUNTIME_ERROR));
}

/* One note for each device, as far as the host, the options and the environment tell devices apart. */
static char *note_path(const char *folder) {
    const wc_options *options = wc_get_options();
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    uint64_t hash = wc_hash_string(wc_hash_string(options->device, host), options->arch ? options->arch : "");
    for (char **variable = environ; *variable; variable++)
        if (strstr(*variable, "_VISIBLE_DEVICES=") || wc_starts_with(*variable, "CTEST_RESOURCE_GROUP_0_"))
            hash += wc_hash_string(0, *variable);
    return wc_format("%s/device-lost-%016" PRIx64 ".txt", folder, hash);
}

static bool probe_and_note(const char *folder, const char *when, wc_error *error) {
    const bool answers = wc_probe_isolated(error);
    if (wc_stop_signal())
        return true; /* the probe was cut short, and proves nothing */
    if (!answers)
        wc_error_prefix(error, "the device does not answer %s", when);
    if (folder) {
        char *path = note_path(folder);
        if (answers)
            unlink(path);
        else
            wc_file_write(path, error->message, strlen(error->message), NULL); /* it only saves time */
        free(path);
    }
    return answers;
}

bool wc_check_device_after(const wc_case *test, const char *folder, wc_error *error) {
    char *when = wc_format("after %s", test->name);
    const bool answers = probe_and_note(folder, when, error);
    free(when);
    return answers;
}

bool wc_check_device_at_start(const char *folder, wc_error *error) {
    if (!folder)
        return true;
    char *path = note_path(folder);
    struct stat status;
    bool answers = stat(path, &status) != 0;
    if (!answers && (wc_get_options()->resume || time(NULL) - status.st_mtime > SECONDS_A_NOTE_IS_BELIEVED)) {
        answers = probe_and_note(folder, "since an earlier fault", error);
    } else if (!answers) {
        wc_text note = {0};
        if (wc_file_read(path, sizeof error->message, &note, error))
            wc_error_set(error, "%s", wc_text_string(&note));
        wc_text_free(&note);
    }
    free(path);
    return answers;
}

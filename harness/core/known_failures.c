#include "harness/known_failures.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "arch/table.h"
#include "core/words.h"
#include "harness/needs.h"
#include "harness/options.h"
#include "support/json.h"

enum { FORMAT_VERSION = 1 };

/* A fault of the test itself is never excused. */
enum { LISTABLE_KINDS = WC_FAILURE_MISUSE };

typedef struct entry {
    json_t *json;
    unsigned kinds; /* a bit for each wc_failure_kind */
    char *file;
} entry;

static WC_LIST(entry) entries;
static wc_strings files;

static const wc_json_field file_fields[] = {
    {"version", WC_JSON_INTEGER, WC_JSON_REQUIRED}, {"failures", WC_JSON_OBJECTS, WC_JSON_REQUIRED}, {0}};

static const wc_json_field entry_fields[] = {
    {"cases", WC_JSON_STRING | WC_JSON_STRINGS, WC_JSON_REQUIRED},
    {"kind", WC_JSON_STRING | WC_JSON_STRINGS, WC_JSON_REQUIRED},
    {"reason", WC_JSON_STRING, WC_JSON_REQUIRED},
    {"link", WC_JSON_STRING, WC_JSON_OPTIONAL},
    {"message", WC_JSON_STRING, WC_JSON_OPTIONAL},
    {"intermittent", WC_JSON_BOOLEAN, WC_JSON_OPTIONAL},
    {"targets", WC_JSON_STRING | WC_JSON_STRINGS, WC_JSON_OPTIONAL},
    {"needs", WC_JSON_STRING, WC_JSON_OPTIONAL},
    {"device", WC_JSON_STRING, WC_JSON_OPTIONAL},
    {"hip", WC_JSON_STRING, WC_JSON_OPTIONAL},
    {"compiler", WC_JSON_STRING, WC_JSON_OPTIONAL},
    {"runtime", WC_JSON_STRING, WC_JSON_OPTIONAL},
    {0},
};

static const char *const version_keys[] = {"hip", "compiler", "runtime"};

/* A member that is one string or an array of them. Null past the end. */
static const char *string_at(const json_t *object, const char *key, size_t index) {
    const json_t *value = json_object_get(object, key);
    if (json_is_string(value))
        return index == 0 ? json_string_value(value) : NULL;
    return json_string_value(json_array_get(value, index));
}

static unsigned long long next_component(const char **text) {
    if (!isdigit((unsigned char)**text))
        return 0;
    char *end = NULL;
    const unsigned long long component = strtoull(*text, &end, 10);
    *text = end[0] == '.' && isdigit((unsigned char)end[1]) ? end + 1 : end;
    return component;
}

bool wc_version_in_range(const char *version, const char *range, bool *inside) {
    version += strcspn(version, "0123456789");
    *inside = *version != '\0';
    range += strspn(range, " ");
    do {
        wc_relation relation = WC_EQ;
        wc_relation_parse(&range, &relation);
        range += strspn(range, " ");
        if (!isdigit((unsigned char)*range))
            return false;
        int order = 0;
        for (const char *rest = version; isdigit((unsigned char)*range);) {
            const unsigned long long actual = next_component(&rest), bound = next_component(&range);
            order = order ? order : (actual > bound) - (actual < bound);
        }
        *inside &= wc_relation_holds(relation, order);
        range += strspn(range, " ,");
    } while (*range);
    return true;
}

static wc_need_verdict judge_needs(const json_t *json, const wc_arch *target, wc_error *why) {
    wc_strings terms = {0};
    wc_needs_split(wc_json_string_or(json, "needs", NULL), &terms);
    const wc_need_verdict verdict = wc_needs_judge(target, terms.items, terms.count, why);
    wc_strings_free(&terms);
    return verdict;
}

static bool read_kinds(const wc_json *file, const json_t *json, unsigned *kinds) {
    for (size_t i = 0; string_at(json, "kind", i); i++) {
        const char *name = string_at(json, "kind", i);
        unsigned kind = 0;
        while (kind < LISTABLE_KINDS && strcmp(name, wc_failure_kind_names[kind]) != 0)
            kind++;
        if (kind == LISTABLE_KINDS) {
            wc_text known = {0};
            for (kind = 0; kind < LISTABLE_KINDS; kind++)
                wc_text_printf(&known, "%s%s", kind ? ", " : "", wc_failure_kind_names[kind]);
            wc_json_fail(file, json, "kind", "\"%s\" is not a kind of failure: %s", name,
                         wc_text_string(&known));
            wc_text_free(&known);
            return false;
        }
        *kinds |= 1U << kind;
    }
    return true;
}

static bool check_conditions(const wc_json *file, const json_t *json) {
    wc_error why;
    for (size_t i = 0; string_at(json, "targets", i); i++)
        if (!wc_arch_find(string_at(json, "targets", i), &why))
            return wc_json_fail(file, json, "targets", "%s", why.message);
    if (json_object_get(json, "needs") && judge_needs(json, wc_arch_at(0), &why) == WC_NEED_MALFORMED)
        return wc_json_fail(file, json, "needs", "%s", why.message);
    const char *device = wc_json_string_or(json, "device", "emulated");
    if (strcmp(device, "emulated") != 0 && strcmp(device, "hardware") != 0)
        return wc_json_fail(file, json, "device", "\"device\" is \"emulated\" or \"hardware\", not \"%s\"",
                            device);
    for (size_t i = 0; i < WC_COUNT(version_keys); i++) {
        const char *range = wc_json_string_or(json, version_keys[i], "0");
        bool inside = false;
        if (!wc_version_in_range("0", range, &inside))
            return wc_json_fail(file, json, version_keys[i],
                                "\"%s\" is not a range of versions such as \"5.2\" or \">=5.2 <6\"", range);
    }
    return true;
}

static bool read_entry(const wc_json *file, json_t *json) {
    if (!wc_json_check_object(file, json, entry_fields))
        return false;
    static const char *const never_empty[] = {"cases", "kind", "reason", "targets"};
    for (size_t i = 0; i < WC_COUNT(never_empty); i++) {
        const char *first = string_at(json, never_empty[i], 0);
        if (json_object_get(json, never_empty[i]) && (!first || wc_trim(&first) == 0))
            return wc_json_fail(file, json, never_empty[i], "\"%s\" is empty", never_empty[i]);
    }
    unsigned kinds = 0;
    if (!read_kinds(file, json, &kinds) || !check_conditions(file, json))
        return false;
    WC_PUSH(&entries, (entry){json_incref(json), kinds, wc_strdup(file->name)});
    return true;
}

static void truncate_entries(size_t count) {
    while (entries.count > count) {
        entry *last = &entries.items[--entries.count];
        json_decref(last->json);
        free(last->file);
    }
}

/* Frees `file`. */
static bool read_file(wc_json *file, bool parsed) {
    const size_t before = entries.count;
    bool ok = parsed && wc_json_check_version(file, FORMAT_VERSION) &&
              wc_json_check_object(file, file->root, file_fields);
    const json_t *failures = ok ? json_object_get(file->root, "failures") : NULL;
    for (size_t i = 0; ok && i < json_array_size(failures); i++)
        ok = read_entry(file, json_array_get(failures, i));
    if (!ok)
        truncate_entries(before);
    wc_json_free(file);
    return ok;
}

bool wc_known_failures_parse(const char *name, const void *bytes, size_t length, wc_error *error) {
    wc_json file;
    return read_file(&file, wc_json_parse(&file, name, bytes, length, error));
}

void wc_known_failures_reset(void) {
    truncate_entries(0);
}

const wc_strings *wc_known_failure_files(void) {
    return &files;
}

static bool load(const char *path, wc_error *error) {
    WC_PUSH(&files, wc_strdup(path));
    wc_json file;
    return read_file(&file, wc_json_read(&file, path, error));
}

static bool load_shipped(wc_error *error) {
    char *program = realpath("/proc/self/exe", NULL), *slash = program ? strrchr(program, '/') : NULL;
    char *folder = wc_format("%.*s/../share/wavecheck/known-failures", slash ? (int)(slash - program) : 1,
                             slash ? program : ".");
    struct dirent **names = NULL;
    const int count = scandir(folder, &names, NULL, alphasort);
    bool ok = true;
    for (int i = 0; i < count; i++) {
        char *path = wc_format("%s/%s", folder, names[i]->d_name);
        ok = ok && (!wc_ends_with(path, ".json") || load(path, error));
        free(path);
        free(names[i]);
    }
    free((void *)names);
    free(folder);
    free(program);
    return ok;
}

bool wc_known_failures_prepare(wc_error *error) {
    const wc_options *options = wc_get_options();
    bool ok = options->no_known_failures || load_shipped(error);
    for (size_t i = 0; ok && i < options->known_failures.count; i++)
        ok = load(options->known_failures.items[i], error);
    return ok;
}

static bool names_case(const json_t *json, const char *name) {
    char *folded = wc_fold_name(name);
    bool named = false;
    for (size_t i = 0; !named && string_at(json, "cases", i); i++) {
        char *pattern = wc_fold_name(string_at(json, "cases", i));
        named = wc_glob_matches(pattern, folded);
        free(pattern);
    }
    free(folded);
    return named;
}

/* A derived row runs its base's code, and so has its base's faults. */
static bool names_target(const json_t *json, const wc_arch *target) {
    for (size_t i = 0; target && string_at(json, "targets", i); i++) {
        const wc_arch *listed = wc_arch_find(string_at(json, "targets", i), NULL);
        if (listed && (strcmp(wc_arch_name(listed), wc_arch_name(target)) == 0 ||
                       strcmp(wc_arch_name(listed), wc_arch_processor(target)) == 0))
            return true;
    }
    return !json_object_get(json, "targets");
}

static const char *device_used(const wc_result *result) {
    static const char *const chosen[] = {
        [WC_DEVICE_AUTO] = "", [WC_DEVICE_HARDWARE] = "hardware", [WC_DEVICE_EMULATOR] = "emulated"};
    if (!result->device)
        return chosen[wc_get_options()->device];
    return result->emulated ? "emulated" : "hardware";
}

/* A condition on something unknown does not hold. */
static bool applies(const json_t *json, const wc_result *result, const wc_arch *target) {
    if (!names_case(json, result->name) || !names_target(json, target))
        return false;
    if (json_object_get(json, "needs") && (!target || judge_needs(json, target, NULL) != WC_NEED_MET))
        return false;
    const char *device = wc_json_string_or(json, "device", NULL);
    if (device && strcmp(device, device_used(result)) != 0)
        return false;
    const char *const versions[] = {result->hip_version, result->compiler_version, result->runtime_version};
    for (size_t i = 0; i < WC_COUNT(version_keys); i++) {
        const char *range = wc_json_string_or(json, version_keys[i], NULL);
        bool inside = false;
        if (range && !(versions[i] && wc_version_in_range(versions[i], range, &inside) && inside))
            return false;
    }
    return true;
}

static bool explains(const entry *listed, const wc_event *failure) {
    const char *wanted = wc_json_string_or(listed->json, "message", NULL);
    const char *const texts[] = {failure->message, failure->expression, failure->expansion};
    bool mentioned = !wanted;
    for (size_t i = 0; wanted && i < WC_COUNT(texts); i++)
        mentioned |= texts[i] && strstr(texts[i], wanted);
    return mentioned && listed->kinds >> failure->kind & 1;
}

void wc_known_failures_classify(const wc_event *failure, wc_text *key) {
    wc_text_printf(key, "%s", wc_failure_kind_names[failure->kind]);
    for (size_t i = 0; i < entries.count; i++)
        if (explains(&entries.items[i], failure))
            wc_text_printf(key, " %zu", i);
}

static const entry *find_explanation(const wc_result *result, const wc_arch *target,
                                     const wc_event *failure) {
    for (size_t i = 0; i < entries.count; i++)
        if (explains(&entries.items[i], failure) && applies(entries.items[i].json, result, target))
            return &entries.items[i];
    return NULL;
}

static void excuse_failure(wc_result *result, const wc_arch *target) {
    const entry *first = NULL;
    for (size_t i = 0; i < result->events.count; i++) {
        if (result->events.items[i].type != WC_EVENT_FAILURE)
            continue;
        const entry *explanation = find_explanation(result, target, &result->events.items[i]);
        if (!explanation)
            return;
        first = first ? first : explanation;
    }
    if (!first)
        return;
    const char *reason = wc_json_string_or(first->json, "reason", ""),
               *link = wc_json_string_or(first->json, "link", NULL);
    result->status = WC_STATUS_KNOWN_FAILURE;
    free(result->reason);
    result->reason = link ? wc_format("%s (%s)", reason, link) : wc_strdup(reason);
}

void wc_known_failures_apply(wc_result *result, const wc_arch *target) {
    if (result->status == WC_STATUS_FAILED)
        excuse_failure(result, target);
    /* Under --section, the part that fails may not have run. */
    const bool whole_case_passed =
        result->status == WC_STATUS_PASSED && wc_get_options()->sections.count == 0;
    for (size_t i = 0; i < entries.count && (whole_case_passed || result->status == WC_STATUS_FAILED); i++) {
        const entry *listed = &entries.items[i];
        if (!applies(listed->json, result, target))
            continue;
        const char *reason = wc_json_string_or(listed->json, "reason", "");
        if (!whole_case_passed) {
            free(result->reason);
            result->reason =
                wc_format("a known failure is listed, but the case failed in another way: %s", reason);
            return;
        }
        if (!json_is_true(json_object_get(listed->json, "intermittent"))) {
            wc_result_add_failure(result, WC_FAILURE_UNEXPECTED_PASS,
                                  "a known failure now passes: remove or narrow its entry in %s (%s)",
                                  listed->file, reason);
            return;
        }
    }
}

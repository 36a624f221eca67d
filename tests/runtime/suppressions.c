/* Suppression files. */
#include <string.h>
#include <wavecheck/wavecheck.h>

#include "emulator/suppressions.h"

static void free_list(void *list) {
    emu_suppressions_free(list);
}

/* Apostrophes stand for quotation marks. Null if the text is refused. */
static const emu_suppressions *parse(const char *entries, wc_error *error) {
    char *text = wc_sprintf("{'version': 1, 'suppressions': [\n%s]}", entries);
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    emu_suppressions *list = WC_NEW(emu_suppressions, 1);
    wc_defer(free_list, list);
    wc_json file;
    const bool parsed =
        wc_json_parse(&file, "known.json", text, strlen(text), error) && emu_suppressions_add(list, &file);
    wc_json_free(&file);
    CHECK(parsed || list->count == 0);
    return parsed ? list : NULL;
}

static bool suppresses(const char *fields) {
    const emu_finding finding = {
        .kind = EMU_LDS_RACE, .kernel = "_Z4scanIiEvPT_", .instruction = "ds_read_b64 v[0:1], v2"};
    wc_error error;
    const emu_suppressions *list = parse(wc_sprintf("{%s, 'reason': 'known'}", fields), &error);
    REQUIRE_OK(list, error);
    return emu_suppressions_match(list, &finding, "void scan<int>(int*)");
}

TEST_CASE("suppressions.match kernel, kind and instruction") {
    CHECK(suppresses("'kernel': '_Z4scanIiEvPT_', 'kind': 'lds-race'"));
    CHECK(suppresses("'kernel': '* scan<*>(*', 'kind': 'lds-race'"));
    CHECK(suppresses("'kernel': '*', 'kind': 'lds-race', 'instruction': 'ds_read_b64 v[0:1]*'"));
    CHECK_FALSE(suppresses("'kernel': 'scan', 'kind': 'lds-race'"));
    CHECK_FALSE(suppresses("'kernel': '*scan<float>*', 'kind': 'lds-race'"));
    CHECK_FALSE(suppresses("'kernel': '*', 'kind': 'missing-wait'"));
    CHECK_FALSE(suppresses("'kernel': '*', 'kind': 'lds-race', 'instruction': 'ds_write*'"));
}

static void check_refusal(const char *entry, const char *cause) {
    wc_error error = {""};
    CHECK(parse(wc_sprintf("{'kernel': '*', 'kind': 'lds-race', 'reason': 'fine'},\n%s", entry), &error) ==
          NULL);
    CHECK_CONTAINS(error.message, "known.json:3:");
    CHECK_CONTAINS(error.message, cause);
}

TEST_CASE("suppressions.a bad entry is named by its line") {
    check_refusal("{'kernel': '*', 'kind': 'lds_race', 'reason': 'x'}", "the nearest is lds-race");
    check_refusal("{'kernel': '*', 'kind': 'stray-access', 'reason': 'x'}", "cannot be suppressed");
    check_refusal("{'kernel': '*', 'kind': 'lds-race'}", "reason");
    check_refusal("{'kernel': '*', 'kind': 'lds-race', 'reason': ''}", "the reason is empty");
    check_refusal("{'kernal': '*', 'kind': 'lds-race', 'reason': 'x'}", "kernel");
}

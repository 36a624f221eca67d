/* Any text as a spec and as an input file. And as a case's name, which the spec made for it must select. */
#include <stdlib.h>
#include <string.h>

#include "harness/listing.h"
#include "harness/spec.h"

static bool selects(const wc_spec *spec, char *name) {
    char *tags[] = {".", "fast"};
    const wc_case test = {.name = name, .tags = {tags, WC_COUNT(tags), WC_COUNT(tags)}};
    bool selected = false;
    for (size_t i = 0; i < spec->alternatives.count; i++) {
        wc_text description = {0};
        wc_alternative_describe(&spec->alternatives.items[i], &description);
        wc_text_free(&description);
        selected |= wc_alternative_matches(&spec->alternatives.items[i], &test);
    }
    return selected;
}

static void check_round_trip(char *name) {
    char *text = wc_spec_for_name(name), *longer = wc_format("x%sx", name);
    wc_spec spec = {0};
    if (*text == '-' || !wc_spec_add_argument(&spec, text, NULL) || !selects(&spec, name) ||
        selects(&spec, longer))
        wc_panic("the spec %s does not select its case alone", text);
    wc_spec_free(&spec);
    free(longer);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    char *text = wc_strndup(length ? (const char *)bytes : "", length);
    wc_spec spec = {0};
    wc_spec_add_lines(&spec, text);
    wc_spec_add_argument(&spec, text, NULL);
    selects(&spec, text);
    wc_spec_free(&spec);
    if (*text)
        check_round_trip(text);
    free(text);
    return 0;
}

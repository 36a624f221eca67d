#include "values.h"

#include <stdlib.h>
#include <string.h>

static void free_arch(void *arch) {
    wc_arch_free(arch);
}

const wc_arch *synthetic_arch(const char *name, const char *capabilities) {
    wc_arch *arch = wc_arch_create(name);
    wc_defer(free_arch, arch);
    char *rest = wc_sprintf("%s", capabilities);
    for (char *word = strtok_r(rest, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        const char *capability = strsep(&word, "=");
        int64_t value = word ? strtol(word, NULL, 10) : 0;
        wc_error error;
        REQUIRE_FALSE(wc_arch_has(arch, capability));
        REQUIRE_OK(wc_arch_add(arch, capability, value, &error), error);
        REQUIRE(wc_arch_has(arch, capability));
    }
    return arch;
}

static void free_wait(void *wait) {
    wc_waitcount_free(wait);
    free(wait);
}

wc_waitcount *keep(wc_waitcount wait) {
    wc_waitcount *kept = malloc(sizeof *kept);
    if (!kept)
        FAIL("out of memory");
    *kept = wait;
    wc_defer(free_wait, kept);
    return kept;
}

char *text_of(const wc_waitcount *wait, wc_log_level level) {
    wc_error error;
    char *text = wc_waitcount_text(wait, level, &error);
    if (!text)
        FAIL("%s", error.message);
    wc_defer(free, text);
    return text;
}

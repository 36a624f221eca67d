#include "trace/kernel_names.h"

#include <stdlib.h>
#include <string.h>

#include "support/memory.h"
#include "support/text.h"

/* How much of `text` is left without the brackets that end it, and what they hold. */
static size_t length_before(const char *text, size_t length, const char brackets[2]) {
    if (!length || text[length - 1] != brackets[1])
        return length;
    unsigned depth = 0;
    for (size_t at = length; at-- > 0;) {
        depth += text[at] == brackets[1];
        if (text[at] == brackets[0] && --depth == 0)
            return at;
    }
    return length;
}

static bool matches_part(const char *pattern, const char *start, const char *end) {
    char *part = wc_strndup(start, (size_t)(end - start));
    const bool matches = wc_glob_matches(pattern, part);
    free(part);
    return matches;
}

bool emu_kernel_name_matches(const char *pattern, const char *demangled) {
    const char *name = demangled + (wc_starts_with(demangled, "void ") ? strlen("void ") : 0);
    const size_t with_arguments = length_before(name, strlen(name), "()");
    const size_t bare = length_before(name, with_arguments, "<>");
    for (size_t start = 0; start < bare; start++) {
        const bool starts_name = start == 0 || (start >= 2 && wc_starts_with(name + start - 2, "::"));
        if (starts_name && (matches_part(pattern, name + start, name + bare) ||
                            matches_part(pattern, name + start, name + with_arguments) ||
                            wc_glob_matches(pattern, name + start)))
            return true;
    }
    return wc_glob_matches(pattern, demangled);
}

#include "core/words.h"

#include <ctype.h>
#include <string.h>

char *wc_copy_or_null(const char *text) {
    return text ? wc_strdup(text) : NULL;
}

size_t wc_trim(const char **text) {
    while (isspace((unsigned char)**text))
        ++*text;
    size_t length = strlen(*text);
    while (length > 0 && isspace((unsigned char)(*text)[length - 1]))
        length--;
    return length;
}

char *wc_fold_name(const char *name) {
    const size_t length = wc_trim(&name);
    char *folded = wc_strndup(name, length);
    for (char *letter = folded; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return folded;
}

size_t wc_printable_length(const char *text) {
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return bytes[0] >= ' ' && bytes[0] != 0x7f;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return 0;
    const size_t length = 2 + (size_t)(bytes[0] >= 0xe0) + (size_t)(bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    /* Below these lie overlong forms and the C1 controls. XML also forbids U+FFFE and U+FFFF. */
    static const uint32_t least[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[length] || code > 0x10ffff || is_surrogate || (code | 1) == 0xffff ? 0 : length;
}

void wc_append_printable(wc_text *out, const char *text, const char *kept) {
    while (*text) {
        const size_t length = strchr(kept, *text) ? 1 : wc_printable_length(text);
        if (length)
            wc_text_append(out, text, length);
        else
            wc_text_printf(out, "\\x%02X", (unsigned char)*text);
        text += length ? length : 1;
    }
}

const char *const wc_relation_symbols[WC_GE + 1] = {[WC_EQ] = "==", [WC_NE] = "!=", [WC_LT] = "<",
                                                    [WC_LE] = "<=", [WC_GT] = ">",  [WC_GE] = ">="};

bool wc_relation_parse(const char **text, wc_relation *relation) {
    /* Backwards, so that <= is tried before <. */
    for (int candidate = WC_GE; candidate >= WC_EQ; candidate--) {
        if (wc_starts_with(*text, wc_relation_symbols[candidate])) {
            *text += strlen(wc_relation_symbols[candidate]);
            *relation = (wc_relation)candidate;
            return true;
        }
    }
    return false;
}

bool wc_relation_holds(wc_relation relation, int order) {
    return WC_HOLDS(order, relation, 0);
}

/* The text that C++ builds piece by piece, for a message or for a value of its own. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <wavecheck/detail/cxx_calls.h>

#include "core/run.h"

enum { MOST_ITEMS_SHOWN = 256 };

/* Several may be open, since a piece of one message may come from a function that has its own. */
struct wc_draft {
    wc_text text;
    wc_draft *earlier;
};

static __thread wc_draft *latest;

wc_draft *wc_draft_begin(void) {
    wc_draft *draft = wc_calloc(1, sizeof *draft);
    draft->earlier = latest;
    return latest = draft;
}

static void discard(wc_draft *draft) {
    wc_draft **link = &latest;
    while (*link != draft)
        link = &(*link)->earlier;
    *link = draft->earlier;
    wc_text_free(&draft->text);
    free(draft);
}

void wc_drafts_clear(void) {
    while (latest)
        discard(latest);
}

const char *wc_draft_end(wc_draft *draft) {
    const char *message = wc_message("%s", wc_text_string(&draft->text));
    discard(draft);
    return message;
}

void wc_draft_move(wc_draft *draft, wc_text *text) {
    wc_text_append(text, wc_text_string(&draft->text), draft->text.length);
    discard(draft);
}

wc_datum wc_draft_datum(wc_draft *draft) {
    return (wc_datum){WC_DATUM_DRAFT, {.as_draft = draft}};
}

void wc_draft_add(wc_draft *draft, wc_datum value, bool decorated) {
    (decorated ? wc_datum_describe : wc_datum_mention)(value, &draft->text);
}

wc_chars wc_c_chars(const char *text) {
    return (wc_chars){text, text ? strlen(text) : 0};
}

void wc_draft_add_chars(wc_draft *draft, wc_chars chars, bool decorated) {
    if (!chars.start) {
        wc_text_printf(&draft->text, "NULL");
        return;
    }
    wc_text_append(&draft->text, "\"", decorated);
    /* A NUL would end the report's string. */
    for (const char *at = chars.start, *end = at + chars.size; at < end; at++)
        wc_text_append(&draft->text, *at ? at : "\\0", *at ? 1 : 2);
    wc_text_append(&draft->text, "\"", decorated);
}

void wc_draft_add_letter(wc_draft *draft, char letter) {
    if (isprint((unsigned char)letter))
        wc_text_printf(&draft->text, "'%c'", letter);
    else
        wc_text_printf(&draft->text, "%d", letter);
}

bool wc_draft_item(wc_draft *draft, size_t index) {
    if (index < MOST_ITEMS_SHOWN)
        wc_text_printf(&draft->text, index ? ", " : "{ ");
    return index < MOST_ITEMS_SHOWN;
}

void wc_draft_close_items(wc_draft *draft, size_t count) {
    if (count > MOST_ITEMS_SHOWN)
        wc_text_printf(&draft->text, ", and %zu more", count - MOST_ITEMS_SHOWN);
    wc_text_printf(&draft->text, count ? " }" : "{ }");
}

const char *wc_last_name(const char *qualified) {
    const char *colon = strrchr(qualified, ':');
    return colon ? colon + 1 : qualified;
}

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

#include "support/error.h"

static void *obtained(void *memory) {
    if (!memory)
        wc_panic("out of memory");
    return memory;
}

void *wc_calloc(size_t count, size_t size) {
    return obtained(calloc(count ? count : 1, size ? size : 1));
}

void *wc_realloc(void *memory, size_t count, size_t size) {
    return obtained(reallocarray(memory, count ? count : 1, size ? size : 1));
}

char *wc_strdup(const char *text) {
    return obtained(strdup(text));
}

char *wc_strndup(const char *text, size_t length) {
    return obtained(strndup(text, length));
}

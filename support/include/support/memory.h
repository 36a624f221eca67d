/* Allocation that cannot fail: exhaustion aborts. Bound sizes that come from input before calling these. */
#ifndef SUPPORT_MEMORY_H
#define SUPPORT_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WC_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define WC_MIN(a, b) ((a) < (b) ? (a) : (b))
#define WC_MAX(a, b) ((a) > (b) ? (a) : (b))

static inline size_t wc_round_up(size_t size, size_t unit) {
    return (size + unit - 1) / unit * unit;
}

/* Whether `size` bytes at `offset` lie within `length`, whatever the numbers. */
static inline bool wc_fits(uint64_t offset, uint64_t size, uint64_t length) {
    return offset <= length && size <= length - offset;
}

/* Zeroed, and never null, even for a count of 0. */
__attribute__((returns_nonnull)) void *wc_calloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *wc_realloc(void *memory, size_t count, size_t size);
__attribute__((returns_nonnull)) char *wc_strdup(const char *text);
__attribute__((returns_nonnull)) char *wc_strndup(const char *text, size_t length);

/* A growing array. Zero-initialise it, and free `items`. */
#define WC_LIST(type)           \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* Appends its second argument, which may be a compound literal and must not refer to the list's items. */
#define WC_PUSH(list, ...)                                                                             \
    do {                                                                                               \
        __typeof__(list) pushed_to = (list);                                                           \
        if (pushed_to->count == pushed_to->capacity) {                                                 \
            pushed_to->capacity = pushed_to->capacity ? 2 * pushed_to->capacity : 8;                   \
            pushed_to->items = (__typeof__(pushed_to->items))wc_realloc(                               \
                (void *)pushed_to->items, pushed_to->capacity, sizeof(__typeof__(*pushed_to->items))); \
        }                                                                                              \
        pushed_to->items[pushed_to->count] = (__VA_ARGS__);                                            \
        pushed_to->count++;                                                                            \
    } while (0)

#endif

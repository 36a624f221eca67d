#include "element.h"

#include <inttypes.h>
#include <string.h>

#include "harness/running.h"

enum { MOST_BYTES_SHOWN = 32 };

wc_element wc_number_element(wc_number_type type) {
    if ((unsigned)type >= WC_NUMBER_TYPE_COUNT)
        wc_fail_case(NULL, 0, WC_FAILURE_MISUSE, "%d is no wc_number_type", (int)type);
    const bool is_native = type == WC_NUMBER_F32 || type == WC_NUMBER_F64;
    return (wc_element){is_native ? WC_ELEMENT_FLOAT : WC_NUMBER_KIND(type), (wc_number_bits(type) + 7) / 8};
}

bool wc_element_type(wc_element element, wc_number_type *type) {
    if (element.kind == WC_ELEMENT_FLOAT)
        *type = element.size == sizeof(float) ? WC_NUMBER_F32 : WC_NUMBER_F64;
    else if (element.kind >= WC_ELEMENT_NUMBER)
        *type = (wc_number_type)(element.kind - WC_ELEMENT_NUMBER);
    return element.kind == WC_ELEMENT_FLOAT || element.kind >= WC_ELEMENT_NUMBER;
}

bool wc_element_holds(wc_element stored, wc_element element) {
    const bool is_plain = stored.kind == WC_ELEMENT_BITS || stored.kind == WC_ELEMENT_SIGNED ||
                          stored.kind == WC_ELEMENT_UNSIGNED;
    /* Packed numbers may lie in words of any size. */
    return (is_plain || stored.kind == element.kind) &&
           (stored.size == element.size || wc_element_width(element) < 8);
}

wc_element wc_element_as(const char *file, int line, wc_number_type type, wc_element stored) {
    const wc_element element = wc_number_element(type);
    if (!wc_element_holds(stored, element))
        wc_fail_case(
            file, line, WC_FAILURE_MISUSE,
            "an array of %s must hold their bits, in integers of %zu bytes; wc_number_encode gives them",
            wc_number_name(type), element.size);
    return element;
}

size_t wc_element_width(wc_element element) {
    wc_number_type type;
    return wc_element_type(element, &type) ? wc_number_bits(type) : 8 * element.size;
}

size_t wc_elements_size(wc_element element, size_t count) {
    return (count * wc_element_width(element) + 7) / 8;
}

uint64_t wc_element_bits(wc_element element, const unsigned char *array, size_t index) {
    const size_t width = wc_element_width(element), first = index * width;
    uint64_t bits = 0;
    memcpy(&bits, array + first / 8, (first % 8 + width + 7) / 8);
    return bits >> first % 8 & UINT64_MAX >> (64 - width);
}

bool wc_elements_are_identical(wc_element element, const unsigned char *a, const unsigned char *b,
                               size_t index) {
    if (wc_element_width(element) < 8)
        return wc_element_bits(element, a, index) == wc_element_bits(element, b, index);
    return memcmp(a + index * element.size, b + index * element.size, element.size) == 0;
}

/* Enough to tell any two of the type apart. */
static int digits_for(wc_number_type type) {
    if (type == WC_NUMBER_F64 || wc_number_is_integer(type))
        return 17;
    return type == WC_NUMBER_F32 ? 9 : 6;
}

void wc_element_describe(wc_text *text, wc_element element, const unsigned char *array, size_t index) {
    if (element.size > sizeof(uint64_t)) {
        const unsigned char *bytes = array + index * element.size;
        for (size_t i = 0; i < WC_MIN(element.size, (size_t)MOST_BYTES_SHOWN); i++)
            wc_text_printf(text, "%s%02x", i && i % 4 == 0 ? " " : "", bytes[i]);
        wc_text_printf(text, "%s", element.size > MOST_BYTES_SHOWN ? " ..." : "");
        return;
    }
    const uint64_t bits = wc_element_bits(element, array, index);
    const unsigned unused_bits = 64 - 8 * (unsigned)element.size;
    wc_number_type type;
    if (wc_element_type(element, &type))
        wc_text_printf(text, "%.*g", digits_for(type), wc_number_decode(type, bits));
    else if (element.kind == WC_ELEMENT_SIGNED)
        wc_text_printf(text, "%" PRId64, (int64_t)(bits << unused_bits) >> unused_bits);
    else if (element.kind == WC_ELEMENT_UNSIGNED && bits <= UINT16_MAX)
        wc_text_printf(text, "%" PRIu64, bits);
    else
        wc_text_printf(text, "0x%0*" PRIx64, 2 * (int)element.size, bits);
}

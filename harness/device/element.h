/* The elements of buffers and arrays: their widths, their values and how reports spell them. */
#ifndef DEVICE_ELEMENT_H
#define DEVICE_ELEMENT_H

#include <wavecheck/device.h>

#include "support/text.h"

/* False for integers of C's types, pointers and structures. */
bool wc_element_type(wc_element element, wc_number_type *type);
/* Whether an array of `stored` can hold the bits of `element`, and says of itself nothing else. */
bool wc_element_holds(wc_element stored, wc_element element);

size_t wc_element_width(wc_element element); /* in bits */
size_t wc_elements_size(wc_element element, size_t count);
/* For elements of at most 64 bits. */
uint64_t wc_element_bits(wc_element element, const unsigned char *array, size_t index);
bool wc_elements_are_identical(wc_element element, const unsigned char *a, const unsigned char *b,
                               size_t index);

void wc_element_describe(wc_text *text, wc_element element, const unsigned char *array, size_t index);

#endif

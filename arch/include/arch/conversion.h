/* What the row of a scaled conversion says. Its operands are the result, the data, the random bits if it is
 * stochastic, and the scale. Elements lie end to end in consecutive registers, the first lowest. */
#ifndef ARCH_CONVERSION_H
#define ARCH_CONVERSION_H

#include <wavecheck/number.h>

typedef struct wc_conversion {
    wc_number_type to, from; /* widening multiplies by the scale, and narrowing divides by it */
    unsigned count;          /* of elements, in each lane */
    bool is_stochastic;
    bool interleaves;     /* there are two operands of data, which take turns */
    bool has_block_scale; /* an E8M0 byte that scale_sel finds in another lane; else the exponent of an f32 */
} wc_conversion;

#endif

/* No case opens this, and no program uses it. */
#include <hip/hip_runtime.h>

extern "C" __global__ void unopened(int *out) {
    out[threadIdx.x] = 5; /* UNOPENED */
}

#include <hip/hip_runtime.h>

#include "constant.h"

extern "C" __global__ void store(int *output) {
    *output = CONSTANT;
}

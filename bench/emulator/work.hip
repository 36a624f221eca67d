#include <hip/hip_runtime.h>

#define KERNEL extern "C" __global__
#define GLOBAL
#define LOCAL __shared__
#define FUNCTION __device__ static
#define GROUP(axis) ((axis) ? blockIdx.y : blockIdx.x)
#define ITEM(axis) ((axis) ? threadIdx.y : threadIdx.x)
#define BARRIER() __syncthreads()
#include "work.inc"

/* A thread's own element of an array, in blocks of `Threads`. The block's part is added in scalar registers,
 * so a kernel's arrays share no index, in which a wrong bit would only make two threads trade places. */
#ifndef KERNELS_OWN_ELEMENT_H
#define KERNELS_OWN_ELEMENT_H

#include "portable.h"

#include "element.h"

template <uint32_t Threads, class T> __device__ __forceinline__ T &own_element(T *array) {
    uint32_t thread = threadIdx.x;
#ifdef __AMDGCN__
    asm volatile("" : "+v"(thread)); /* or the compiler would scale it once, for all the arrays */
#endif
    return element(array + size_t{blockIdx.x} * Threads, thread);
}

#endif

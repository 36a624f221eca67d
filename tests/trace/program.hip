/* Launches what its arguments name, in their order. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "trace_kernels.hip"

int main(int argc, char **argv) {
    void *out = nullptr;
    if (hipMalloc(&out, 4096) != hipSuccess)
        return 1;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "float") == 0)
            shapes::ramp<<<dim3(2, 2), 128>>>((float *)out, 0.5F);
        else if (strcmp(argv[i], "double") == 0)
            shapes::ramp<<<1, 32>>>((double *)out, 0.25);
        else if (strcmp(argv[i], "branches") == 0)
            branches<<<1, 32>>>((int *)out, 32);
        else if (strcmp(argv[i], "beyond") == 0)
            branches<<<1, 32>>>((int *)out, 29);
        else if (strcmp(argv[i], "stray") == 0)
            idle<<<1, 32>>>(nullptr);
        else if (strcmp(argv[i], "die") == 0)
            _exit(9);
        if (hipDeviceSynchronize() != hipSuccess)
            return 1;
    }
    return 0;
}

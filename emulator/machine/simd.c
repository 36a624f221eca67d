#include "machine/simd.h"

#include <stdatomic.h>
#include <stdlib.h>

bool emu_host_has_avx2(void) {
#if defined(__x86_64__)
    static atomic_int answer = -1;
    /* Every processor with these three has the rest of EMU_AVX2's list, which older compilers cannot ask for.
     */
    if (answer < 0)
        answer = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                 __builtin_cpu_supports("bmi2") && !getenv("WAVECHECK_EMULATOR_BASELINE");
    return answer;
#else
    return false;
#endif
}

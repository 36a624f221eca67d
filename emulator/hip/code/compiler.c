/* HIPRTC needs no device, so AMD's own libhiprtc works beside the emulator. Before HIP 7, AMD's libamdhip64
 * exports its calls too, and programs bind to them there; ours pass them on. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "hip.h"
#include "support/text.h"

enum { RTC_INTERNAL_ERROR = 11 };

/* Every argument of these calls is an integer or a pointer, and none has more than eight. */
typedef intptr_t word;
typedef word compiler_call(word, word, word, word, word, word, word, word);

static compiler_call *find_call(const char *name) {
    static bool has_warned;
    char *file = wc_format("libhiprtc.so.%d", hip_major_version);
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    union {
        void *address;
        compiler_call *call;
    } found = {library ? dlsym(library, name) : NULL};
    if (!found.address && !__atomic_exchange_n(&has_warned, true, __ATOMIC_RELAXED))
        fprintf(stderr, "wavecheck: %s is not supported without AMD's %s: %s\n", name, file, dlerror());
    free(file);
    return found.call;
}

#define PASS_ON(name, if_absent)                                                \
    word name(word a, word b, word c, word d, word e, word f, word g, word h) { \
        compiler_call *call = find_call(#name);                                 \
        return call ? call(a, b, c, d, e, f, g, h) : (word)(if_absent);         \
    }
#define PASS_ON_STATUS(name) PASS_ON(name, RTC_INTERNAL_ERROR)

PASS_ON(hiprtcGetErrorString, "AMD's libhiprtc was not found")
PASS_ON_STATUS(hiprtcAddNameExpression)
PASS_ON_STATUS(hiprtcCompileProgram)
PASS_ON_STATUS(hiprtcCreateProgram)
PASS_ON_STATUS(hiprtcDestroyProgram)
PASS_ON_STATUS(hiprtcGetBitcode)
PASS_ON_STATUS(hiprtcGetBitcodeSize)
PASS_ON_STATUS(hiprtcGetCode)
PASS_ON_STATUS(hiprtcGetCodeSize)
PASS_ON_STATUS(hiprtcGetLoweredName)
PASS_ON_STATUS(hiprtcGetProgramLog)
PASS_ON_STATUS(hiprtcGetProgramLogSize)
PASS_ON_STATUS(hiprtcLinkAddData)
PASS_ON_STATUS(hiprtcLinkAddFile)
PASS_ON_STATUS(hiprtcLinkComplete)
PASS_ON_STATUS(hiprtcLinkCreate)
PASS_ON_STATUS(hiprtcLinkDestroy)
PASS_ON_STATUS(hiprtcVersion)

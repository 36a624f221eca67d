/* What the device says of itself. One table serves hipDeviceGetAttribute and both layouts of hipDeviceProp_t.
 */
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "emulator/memory.h"
#include "hip.h"

enum { NONE = -1, NAME_BYTES = 256 };
typedef enum layout { BEFORE_HIP_6, SINCE_HIP_6, LAYOUTS } layout;

static const struct {
    size_t size, arch_name_offset;
} layouts[LAYOUTS] = {[BEFORE_HIP_6] = {792, 396}, [SINCE_HIP_6] = {1472, 1160}};

/* Values below zero stand for what depends on the target or the host. */
enum { TOTAL_MEMORY = -1, LDS_SIZE = -2, WAVE_SIZE = -3, ISA_MAJOR = -4, ISA_MINOR = -5 };
/* hipDeviceArch_t: every kind of atomic, doubles, votes, ballots, shuffles, system fences and 3D grids. */
enum { ARCH_FEATURES = 0x97ff, NOMINAL_KILOHERTZ = 1000000 };

typedef struct property {
    int attribute;
    int offsets[LAYOUTS];
    unsigned size;
    int64_t value;
} property;

/* Whatever is not here is 0: there are no textures, no memory pools and no second device. */
static const property properties[] = {
    {84, {256, 288}, 8, TOTAL_MEMORY},                      /* totalGlobalMem */
    {74, {264, 296}, 8, LDS_SIZE},                          /* sharedMemPerBlock */
    {75, {NONE, 696}, 8, LDS_SIZE},                         /* sharedMemPerBlockOptin */
    {76, {NONE, 640}, 8, LDS_SIZE},                         /* sharedMemPerMultiprocessor */
    {10002, {376, 1416}, 8, LDS_SIZE},                      /* maxSharedMemoryPerMultiProcessor */
    {83, {320, 352}, 8, INT_MAX},                           /* totalConstMem */
    {71, {272, 304}, 4, EMU_REGISTERS_PER_MULTIPROCESSOR},  /* regsPerBlock */
    {72, {NONE, 648}, 4, EMU_REGISTERS_PER_MULTIPROCESSOR}, /* regsPerMultiprocessor */
    {87, {276, 308}, 4, WAVE_SIZE},                         /* warpSize */
    {56, {280, 320}, 4, EMU_WORK_ITEMS_PER_WORKGROUP},      /* maxThreadsPerBlock */
    {26, {284, 324}, 4, EMU_WORK_ITEMS_PER_WORKGROUP},      /* maxThreadsDim */
    {27, {288, 328}, 4, EMU_WORK_ITEMS_PER_WORKGROUP},
    {28, {292, 332}, 4, EMU_WORK_ITEMS_PER_WORKGROUP},
    {29, {296, 336}, 4, INT_MAX}, /* maxGridSize */
    {30, {300, 340}, 4, 65536},
    {31, {304, 344}, 4, 65536},
    {63, {336, 388}, 4, EMU_MULTIPROCESSORS},                     /* multiProcessorCount */
    {10015, {NONE, NONE}, 4, EMU_MULTIPROCESSORS},                /* PhysicalMultiProcessorCount */
    {57, {344, 624}, 4, EMU_WORK_ITEMS_PER_MULTIPROCESSOR},       /* maxThreadsPerMultiProcessor */
    {25, {NONE, 712}, 4, EMU_WORK_ITEMS_PER_MULTIPROCESSOR / 32}, /* maxBlocksPerMultiProcessor */
    {23, {328, 360}, 4, ISA_MAJOR},                               /* major */
    {61, {332, 364}, 4, ISA_MINOR},                               /* minor */
    {NONE, {356, 1428}, 4, ARCH_FEATURES},                        /* arch */
    {5, {308, 348}, 4, NOMINAL_KILOHERTZ},                        /* clockRate */
    {60, {312, 608}, 4, NOMINAL_KILOHERTZ},                       /* memoryClockRate */
    {10000, {352, 1424}, 4, NOMINAL_KILOHERTZ},                   /* clockInstructionRate */
    {10017, {NONE, NONE}, 4, NOMINAL_KILOHERTZ},                  /* WallClockRate */
    {59, {316, 612}, 4, 256},                                     /* memoryBusWidth */
    {19, {340, 616}, 4, 4 << 20},                                 /* l2CacheSize */
    {58, {712, 312}, 8, INT_MAX},                                 /* memPitch */
    {81, {720, 368}, 8, 256},                                     /* textureAlignment */
    {82, {728, 376}, 8, 256},                                     /* texturePitchAlignment */
    {10, {656, 688}, 4, true},                                    /* cooperativeLaunch */
    {3, {388, 400}, 4, true},                                     /* canMapHostMemory */
    {4, {NONE, 684}, 4, true},                                    /* canUseHostPointerForRegisteredMem */
    {90, {NONE, 728}, 4, true},                                   /* hostRegisterSupported */
    {15, {NONE, 664}, 4, true},                                   /* hostNativeAtomicSupported */
    {85, {NONE, 604}, 4, true},                                   /* unifiedAddressing */
    {24, {772, 652}, 4, true},                                    /* managedMemory */
    {9, {780, 676}, 4, true},                                     /* concurrentManagedAccess */
    {78, {NONE, 628}, 4, true},                                   /* streamPrioritiesSupported */
    {10016, {NONE, NONE}, 4, true},                               /* FineGrainSupport */
};

static int64_t value_of(const property *row) {
    const wc_arch *arch = emu_session_arch(NULL);
    const char *processor = wc_arch_processor(arch);
    switch (row->value) {
    case TOTAL_MEMORY: return (int64_t)emu_memory_capacity();
    case LDS_SIZE: return wc_arch_value(arch, "MaxLdsSize");
    case WAVE_SIZE: return wc_arch_value(arch, "DefaultWavefrontSize");
    case ISA_MAJOR: return wc_arch_value(arch, "IsaMajor");
    /* A processor's name ends with one digit each for the minor version and the stepping. */
    case ISA_MINOR: return strlen(processor) >= 2 ? processor[strlen(processor) - 2] - '0' : 0;
    default: return row->value;
    }
}

hip_status hipDeviceGetAttribute(int *value, int attribute, int device) {
    enum { PORTABLE_ATTRIBUTES = 92, FIRST_AMD_ATTRIBUTE = 10000, AMD_ATTRIBUTES = 18 };
    HIP_CALL();
    HIP_NEED(value != NULL);
    HIP_TRY(hip_check_device(device));
    if (attribute < 0 || attribute >= FIRST_AMD_ATTRIBUTE + AMD_ATTRIBUTES ||
        (attribute >= PORTABLE_ATTRIBUTES && attribute < FIRST_AMD_ATTRIBUTE))
        return HIP_FAIL(hipErrorInvalidValue, "attribute %d is not known", attribute);
    *value = 0;
    for (size_t i = 0; i < WC_COUNT(properties); i++)
        if (properties[i].attribute == attribute)
            *value = (int)WC_MIN(value_of(&properties[i]), INT_MAX);
    return hipSuccess;
}

hip_status hipDeviceGetName(char *name, int capacity, int device) {
    HIP_CALL();
    HIP_NEED(name != NULL && capacity > 0);
    HIP_TRY(hip_check_device(device));
    snprintf(name, (size_t)capacity, "wavecheck emulator (%s)", wc_arch_name(emu_session_arch(NULL)));
    return hipSuccess;
}

static hip_status fill_properties(char *fields, layout which, int device) {
    HIP_NEED(fields != NULL);
    HIP_TRY(hip_check_device(device));
    memset(fields, 0, layouts[which].size);
    for (size_t i = 0; i < WC_COUNT(properties); i++) {
        const int64_t value = value_of(&properties[i]);
        if (properties[i].offsets[which] != NONE)
            memcpy(fields + properties[i].offsets[which], &value, properties[i].size);
    }
    snprintf(fields + layouts[which].arch_name_offset, NAME_BYTES, "%s",
             wc_arch_processor(emu_session_arch(NULL)));
    return hipDeviceGetName(fields, NAME_BYTES, device);
}

hip_status hipGetDeviceProperties(void *fields, int device) {
    HIP_CALL();
    return fill_properties(fields, BEFORE_HIP_6, device);
}
HIP_ALIAS(hipGetDevicePropertiesR0000, hipGetDeviceProperties);

hip_status hipGetDevicePropertiesR0600(void *fields, int device) {
    HIP_CALL();
    return fill_properties(fields, SINCE_HIP_6, device);
}

hip_status hipDeviceComputeCapability(int *major, int *minor, int device) {
    HIP_CALL();
    HIP_NEED(major != NULL && minor != NULL);
    HIP_TRY(hip_check_device(device));
    *major = (int)value_of(&(property){.value = ISA_MAJOR});
    *minor = (int)value_of(&(property){.value = ISA_MINOR});
    return hipSuccess;
}

hip_status hipDeviceTotalMem(size_t *bytes, int device) {
    HIP_CALL();
    HIP_NEED(bytes != NULL);
    HIP_TRY(hip_check_device(device));
    *bytes = emu_memory_capacity();
    return hipSuccess;
}

hip_status hipDeviceGetPCIBusId(char *text, int capacity, int device) {
    HIP_CALL();
    HIP_NEED(text != NULL && capacity > 0);
    HIP_TRY(hip_check_device(device));
    snprintf(text, (size_t)capacity, "0000:00:00.0");
    return hipSuccess;
}

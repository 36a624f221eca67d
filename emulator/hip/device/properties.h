/* hipDeviceProp_t in its two layouts, and hipDeviceAttribute_t. Members keep HIP's names. Those that are
 * always 0 here, such as the limits of textures, are lumped together. */
#ifndef EMULATOR_HIP_DEVICE_PROPERTIES_H
#define EMULATOR_HIP_DEVICE_PROPERTIES_H

#include <stddef.h>

typedef struct hip_features {
    unsigned hasGlobalInt32Atomics : 1, hasGlobalFloatAtomicExch : 1, hasSharedInt32Atomics : 1,
        hasSharedFloatAtomicExch : 1, hasFloatAtomicAdd : 1, hasGlobalInt64Atomics : 1,
        hasSharedInt64Atomics : 1, hasDoubles : 1, hasWarpVote : 1, hasWarpBallot : 1, hasWarpShuffle : 1,
        hasFunnelShift : 1, hasThreadFenceSystem : 1, hasSyncThreadsExt : 1, hasSurfaceFuncs : 1,
        has3dGrid : 1;
} hip_features;

/* Since HIP 6. */
typedef struct hip_properties {
    char name[256], uuid[16], luid[8];
    unsigned luidDeviceNodeMask;
    size_t totalGlobalMem, sharedMemPerBlock;
    int regsPerBlock, warpSize;
    size_t memPitch;
    int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], clockRate;
    size_t totalConstMem;
    int major, minor;
    size_t textureAlignment, texturePitchAlignment;
    int deviceOverlap, multiProcessorCount, kernelExecTimeoutEnabled, integrated, canMapHostMemory,
        computeMode;
    int texture_and_surface_limits[40];
    size_t surfaceAlignment;
    int concurrentKernels, ECCEnabled, pciBusID, pciDeviceID, pciDomainID, tccDriver, asyncEngineCount,
        unifiedAddressing, memoryClockRate, memoryBusWidth, l2CacheSize, persistingL2CacheMaxSize,
        maxThreadsPerMultiProcessor, streamPrioritiesSupported, globalL1CacheSupported, localL1CacheSupported;
    size_t sharedMemPerMultiprocessor;
    int regsPerMultiprocessor, managedMemory, isMultiGpuBoard, multiGpuBoardGroupID,
        hostNativeAtomicSupported, singleToDoublePrecisionPerfRatio, pageableMemoryAccess,
        concurrentManagedAccess, computePreemptionSupported, canUseHostPointerForRegisteredMem,
        cooperativeLaunch, cooperativeMultiDeviceLaunch;
    size_t sharedMemPerBlockOptin;
    int pageableMemoryAccessUsesHostPageTables, directManagedMemAccessFromHost, maxBlocksPerMultiProcessor,
        accessPolicyMaxWindowSize;
    size_t reservedSharedMemPerBlock;
    int hostRegisterSupported, sparseHipArraySupported, hostRegisterReadOnlySupported,
        timelineSemaphoreInteropSupported, memoryPoolsSupported, sharing_and_clusters[8], reserved[95];
    char gcnArchName[256];
    size_t maxSharedMemoryPerMultiProcessor;
    int clockInstructionRate;
    hip_features arch;
    unsigned *hdpMemFlushCntl, *hdpRegFlushCntl;
    int cooperativeMultiDeviceUnmatched[4], isLargeBar, asicRevision;
} hip_properties;

/* Before HIP 6. */
typedef struct hip_old_properties {
    char name[256];
    size_t totalGlobalMem, sharedMemPerBlock;
    int regsPerBlock, warpSize, maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], clockRate,
        memoryClockRate, memoryBusWidth;
    size_t totalConstMem;
    int major, minor, multiProcessorCount, l2CacheSize, maxThreadsPerMultiProcessor, computeMode,
        clockInstructionRate;
    hip_features arch;
    int concurrentKernels, pciDomainID, pciBusID, pciDeviceID;
    size_t maxSharedMemoryPerMultiProcessor;
    int isMultiGpuBoard, canMapHostMemory, gcnArch;
    char gcnArchName[256];
    int integrated, cooperativeLaunch, cooperativeMultiDeviceLaunch, texture_limits[7];
    unsigned *hdpMemFlushCntl, *hdpRegFlushCntl;
    size_t memPitch, textureAlignment, texturePitchAlignment;
    int kernelExecTimeoutEnabled, ECCEnabled, tccDriver, cooperativeMultiDeviceUnmatched[4], isLargeBar,
        asicRevision, managedMemory, directManagedMemAccessFromHost, concurrentManagedAccess,
        pageableMemoryAccess, pageableMemoryAccessUsesHostPageTables;
} hip_old_properties;

_Static_assert(sizeof(hip_properties) == 1472 && sizeof(hip_old_properties) == 792, "HIP's sizes");

/* The attributes that are not 0 here, and those that AMD's runtime does not answer. */
typedef enum hip_attribute {
    EccEnabled = 0,
    AsyncEngineCount = 2,
    CanMapHostMemory,
    CanUseHostPointerForRegisteredMem,
    ClockRate,
    ConcurrentKernels = 8,
    ConcurrentManagedAccess,
    CooperativeLaunch,
    CooperativeMultiDeviceLaunch,
    DeviceOverlap,
    GlobalL1CacheSupported = 14,
    HostNativeAtomicSupported,
    L2CacheSize = 19,
    LocalL1CacheSupported,
    Luid,
    ComputeCapabilityMajor = 23,
    ManagedMemory,
    MaxBlocksPerMultiProcessor,
    MaxBlockDimX,
    MaxBlockDimY,
    MaxBlockDimZ,
    MaxGridDimX,
    MaxGridDimY,
    MaxGridDimZ,
    MaxThreadsDim = 55,
    MaxThreadsPerBlock,
    MaxThreadsPerMultiProcessor,
    MaxPitch,
    MemoryBusWidth,
    MemoryClockRate,
    ComputeCapabilityMinor,
    MultiprocessorCount = 63,
    PciBusId = 67,
    PersistingL2CacheMaxSize = 70,
    MaxRegistersPerBlock,
    MaxRegistersPerMultiprocessor,
    MaxSharedMemoryPerBlock = 74,
    SharedMemPerBlockOptin,
    SharedMemPerMultiprocessor,
    SingleToDoublePrecisionPerfRatio,
    StreamPrioritiesSupported,
    SurfaceAlignment,
    TccDriver,
    TextureAlignment,
    TexturePitchAlignment,
    TotalConstantMemory,
    TotalGlobalMem,
    UnifiedAddressing,
    WarpSize = 87,
    MemoryPoolsSupported,
    VirtualMemoryManagementSupported,
    HostRegisterSupported,
    LastPortableAttribute,
    ClockInstructionRate = 10000,
    MaxSharedMemoryPerMultiprocessor = 10002,
    HdpMemFlushCntl = 10005,
    HdpRegFlushCntl,
    CooperativeMultiDeviceUnmatchedFunc,
    CooperativeMultiDeviceUnmatchedGridDim,
    CooperativeMultiDeviceUnmatchedBlockDim,
    CooperativeMultiDeviceUnmatchedSharedMem,
    CanUseStreamWaitValue = 10013,
    PhysicalMultiProcessorCount = 10015,
    FineGrainSupport,
    WallClockRate,
} hip_attribute;

#endif

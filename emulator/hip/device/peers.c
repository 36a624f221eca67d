/* Access between devices: clr, hip_peer.cpp. Each is one hop of XGMI from every other. */
#include "device/device.h"

enum { LINK_XGMI = 4 };

hip_status hipDeviceCanAccessPeer(int *can, int device, int peer) {
    HIP_CALL();
    HIP_NEED(can != NULL);
    if (device != peer) {
        HIP_TRY(hip_check_device(device));
        HIP_TRY(hip_check_device(peer));
    }
    *can = device != peer;
    return hipSuccess;
}

static hip_status check_pair(int device, int peer) {
    HIP_TRY(hip_check_device(device));
    HIP_TRY(hip_check_device(peer));
    return device != peer ? hipSuccess : HIP_FAIL(HIP_BAD_DEVICE, "device %d is not its own peer", peer);
}

static hip_status set_access(int peer, bool enable) {
    hip_device *device = hip_current_device();
    HIP_TRY(check_pair((int)device->ordinal, peer));
    if ((device->peers >> peer & 1) == enable)
        return HIP_FAIL(enable ? HIP_PEER_ENABLED : HIP_PEER_NOT_ENABLED, "device %u %s access to device %d",
                        device->ordinal, enable ? "already has" : "has no", peer);
    device->peers ^= 1U << peer;
    return hipSuccess;
}

hip_status hipDeviceEnablePeerAccess(int peer, unsigned flags) {
    HIP_CALL();
    HIP_NEED(flags == 0);
    return set_access(peer, true);
}

hip_status hipDeviceDisablePeerAccess(int peer) {
    HIP_CALL();
    return set_access(peer, false);
}

hip_status hipDeviceGetP2PAttribute(int *value, unsigned attribute, int source, int destination) {
    enum { PERFORMANCE_RANK, ACCESS, NATIVE_ATOMICS, ARRAY_ACCESS };
    HIP_CALL();
    HIP_NEED(value != NULL);
    HIP_TRY(check_pair(source, destination));
    HIP_NEED(attribute <= ARRAY_ACCESS);
    *value = attribute == PERFORMANCE_RANK ? LINK_XGMI : true;
    return hipSuccess;
}

hip_status hipExtGetLinkTypeAndHopCount(int device, int peer, uint32_t *type, uint32_t *hops) {
    HIP_CALL();
    HIP_NEED(type != NULL && hops != NULL && device != peer && device >= 0 && peer >= 0);
    HIP_TRY(check_pair(device, peer));
    *type = LINK_XGMI;
    *hops = 1;
    return hipSuccess;
}

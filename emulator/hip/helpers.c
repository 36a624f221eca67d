/* Calls that have nothing to do with a device, and return something other than a status. */
#include "arch/formats.h"
#include "hip.h"

/* Older compilers call these for _Float16 in host code, and HIP supplies them. */
float __gnu_h2f_ieee(uint16_t half) {
    return wc_f16_to_f32(half);
}

uint16_t __gnu_f2h_ieee(float value) {
    return wc_f32_to_f16(value);
}

typedef struct channel_format {
    int x, y, z, w, kind;
} channel_format;

channel_format hipCreateChannelDesc(int x, int y, int z, int w, int kind) {
    return (channel_format){x, y, z, w, kind};
}

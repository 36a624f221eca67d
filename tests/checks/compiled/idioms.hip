/* What ordinary code does with memory, LDS and lanes, for LLVM to place waits and nops in. It includes no HIP
 * header, as it is compiled many times. Every kernel runs as one workgroup of 256. */
#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE static __attribute__((device))
#define SHARED __attribute__((shared))

typedef unsigned four __attribute__((ext_vector_type(4)));

DEVICE void synchronise() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

KERNEL transpose_tiles(const four *in, four *out, unsigned tiles) {
    SHARED four tile[16][17];
    const unsigned id = __builtin_amdgcn_workitem_id_x();
    for (unsigned i = 0; i < tiles; i++) {
        tile[id / 16][id % 16] = in[256 * i + id];
        synchronise();
        out[256 * i + id] = tile[id % 16][id / 16] + 1;
        synchronise();
    }
}

/* Its pointer is generic, so it reaches LDS by a flat access. */
DEVICE __attribute__((noinline)) void put_byte(unsigned char *place, unsigned value) {
    *place = (unsigned char)value;
}

/* Nothing here is a race: atomics, a compare-and-swap loop, one value from every wave, and interleaved bytes.
 */
KERNEL tally(const unsigned *in, unsigned *out, unsigned shared_value) {
    SHARED unsigned counts[16], largest;
    SHARED volatile unsigned agreed;
    SHARED unsigned char bytes[256];
    const unsigned id = __builtin_amdgcn_workitem_id_x(), value = in[id];
    if (id < 16)
        counts[id] = 0;
    largest = 0;
    synchronise();
    __atomic_fetch_add(&counts[value % 16], 1, __ATOMIC_RELAXED);
    unsigned seen = __atomic_load_n(&largest, __ATOMIC_RELAXED);
    while (seen < value &&
           !__atomic_compare_exchange_n(&largest, &seen, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    agreed = shared_value;
    const unsigned own = agreed;
    put_byte(&bytes[id % 64 * 4 + id / 64], value);
    synchronise();
    out[id] = counts[id % 16] + largest + own + bytes[id];
}

KERNEL arithmetic(const unsigned *in, unsigned *out, unsigned divisor) {
    const unsigned id = __builtin_amdgcn_workitem_id_x(), value = in[id];
    unsigned table[40];
    for (unsigned i = 0; i < 40; i++)
        table[i] = in[(id + i) % 256];
    const float ratio = (float)(value % 1000 * divisor) / (float)divisor;
    const unsigned picked = table[value % 40] / divisor + (unsigned)ratio;
    const unsigned neighbour = (unsigned)__builtin_amdgcn_update_dpp(0, (int)picked, 0xb1, 15, 15, true);
    out[id] = (neighbour > picked ? neighbour - picked : picked) +
              (unsigned)__builtin_amdgcn_readfirstlane((int)(id / 64));
}

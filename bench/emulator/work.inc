/* The work that both sides of each comparison do, in the C that HIP, OpenCL and the host share. The includer
 * defines KERNEL, GLOBAL, LOCAL, FUNCTION, GROUP(axis), ITEM(axis) and BARRIER(). */

#define TILE 16

/* One step of a hash: two multiplications, shifts, and an addition. */
FUNCTION unsigned scramble(unsigned x, unsigned round) {
    x = (x ^ (x >> 16)) * 0x7feb352dU;
    x = (x ^ (x >> 15)) * 0x846ca68bU;
    return x + round;
}

#ifdef KERNEL
KERNEL void integers(GLOBAL unsigned *values, unsigned rounds) {
    const unsigned i = GROUP(0) * 256 + ITEM(0);
    unsigned x = values[i];
    for (unsigned round = 0; round < rounds; round++)
        x = scramble(x, round);
    values[i] = x;
}

KERNEL void gemm(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *c, unsigned size) {
    LOCAL float tile_a[TILE][TILE], tile_b[TILE][TILE];
    const unsigned x = ITEM(0), y = ITEM(1), column = GROUP(0) * TILE + x, row = GROUP(1) * TILE + y;
    float sum = 0;
    for (unsigned start = 0; start < size; start += TILE) {
        tile_a[y][x] = a[row * size + start + x];
        tile_b[y][x] = b[(start + y) * size + column];
        BARRIER();
        for (unsigned k = 0; k < TILE; k++)
            sum += tile_a[y][k] * tile_b[k][x];
        BARRIER();
    }
    c[row * size + column] = sum;
}
#endif

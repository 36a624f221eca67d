/* The block-scale exchange: four waves of 64 each regroup a tile of 256 scales with permlane swaps. */
#ifndef GENERATOR_CONFORMANCE_BLOCK_SCALE_H
#define GENERATOR_CONFORMANCE_BLOCK_SCALE_H

#include <wavecheck/emitter.h>

enum { WC_SCALE_WAVES = 4, WC_SCALE_LANES = 64, WC_SCALE_REGISTERS = 4, WC_SCALE_MAX_SWAPS = 4 };

/* v_permlane<lanes>_swap_b32 on two of the four registers. */
typedef struct wc_lane_swap {
    unsigned lanes, a, b;
} wc_lane_swap;

typedef struct wc_scale_exchange {
    unsigned rows;                          /* of a wave's tile: 32 or 64 */
    wc_lane_swap swaps[WC_SCALE_MAX_SWAPS]; /* unused ones are zeroed */
} wc_scale_exchange;

/* The kernel takes (input, output), and is ready for wc_emitter_finish. */
wc_emitter *wc_emit_block_scale(const wc_arch *arch, const char *name, const wc_scale_exchange *exchange);

#endif

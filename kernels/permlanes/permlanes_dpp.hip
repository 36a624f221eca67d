/* Every DPP16 control, and DPP8. No builtin can ask DPP to fetch inactive lanes, so those modes are assembly.
 */
#include "wave.h"

enum { DPP_MODES = WC_CAP_HasDppFetchInactive ? 4 : 2 };

/* In `text`, %2 is n, and %3 to %6 are its two-bit fields. */
#define FETCH_INACTIVE(value, text, rows, banks)                                                           \
    asm volatile("v_mov_b32_dpp %0, %1 " text " fi:1"                                                      \
                 : "+&v"(value)                                                                            \
                 : "v"(w.a), "n"(n), "n"(n & 3), "n"(n >> 2 & 3), "n"(n >> 4 & 3), "n"(n >> 6), "n"(rows), \
                   "n"(banks))

#define MASKED_DPP_KERNEL(name, first, count, control, text, rows, banks)                                  \
    EXCHANGE_KERNEL(name) {                                                                                \
        for_constants<(first) * DPP_MODES, (count) * DPP_MODES>([&](auto step) {                           \
            static constexpr unsigned n = CONSTANT(step) / DPP_MODES, mode = CONSTANT(step) % DPP_MODES;   \
            if constexpr (RUNS_IN_MODE(n, count, mode, DPP_MODES))                                         \
                w.run([&](uint32_t value) {                                                                \
                    if constexpr (!(mode & MODE_FETCH_INACTIVE))                                           \
                        value = __builtin_amdgcn_update_dpp(value, w.a, control, rows, banks, mode != 0);  \
                    else if constexpr (mode & MODE_BOUND_CONTROL)                                          \
                        FETCH_INACTIVE(value, text " row_mask:%7 bank_mask:%8 bound_ctrl:1", rows, banks); \
                    else                                                                                   \
                        FETCH_INACTIVE(value, text " row_mask:%7 bank_mask:%8", rows, banks);              \
                    return value;                                                                          \
                });                                                                                        \
        });                                                                                                \
    }
#define DPP_KERNEL(name, first, count, control, text) \
    MASKED_DPP_KERNEL(name, first, count, control, text, 15, 15)

DPP_KERNEL(quad_perm, 0, 256, n, "quad_perm:[%3,%4,%5,%6]")
DPP_KERNEL(row_shl, 1, 15, 0x100 + n, "row_shl:%2")
DPP_KERNEL(row_shr, 1, 15, 0x110 + n, "row_shr:%2")
DPP_KERNEL(row_ror, 1, 15, 0x120 + n, "row_ror:%2")
DPP_KERNEL(row_mirror, 16, 1, 0x140, "row_mirror")
DPP_KERNEL(row_half_mirror, 8, 1, 0x141, "row_half_mirror")
MASKED_DPP_KERNEL(row_mask, 0, 16, 0x111, "row_shr:1", n, 15)
MASKED_DPP_KERNEL(bank_mask, 0, 16, 0x111, "row_shr:1", 15, n)

#if WC_CAP_HasDppWaveShifts
DPP_KERNEL(wave_shl, 1, 1, 0x130, "wave_shl:%2")
DPP_KERNEL(wave_rol, 1, 1, 0x134, "wave_rol:%2")
DPP_KERNEL(wave_shr, 1, 1, 0x138, "wave_shr:%2")
DPP_KERNEL(wave_ror, 1, 1, 0x13c, "wave_ror:%2")
#endif

#if WC_CAP_HasDppRowBcast
/* No source says what the rows before the broadcast lane receive, so they are masked off. */
MASKED_DPP_KERNEL(row_bcast15, 15, 1, 0x142, "row_bcast:15", 14, 15)
MASKED_DPP_KERNEL(row_bcast31, 31, 1, 0x143, "row_bcast:31", 12, 15)
#endif

#if WC_CAP_HasDppRowNewBcast
DPP_KERNEL(row_newbcast, 0, 16, 0x150 + n, "row_newbcast:%2")
#endif

#if WC_CAP_HasDppRowShare
DPP_KERNEL(row_share, 0, 16, 0x150 + n, "row_share:%2")
DPP_KERNEL(row_xmask, 0, 16, 0x160 + n, "row_xmask:%2")
#endif

#if WC_CAP_HasDpp8
EXCHANGE_KERNEL(dpp8) {
    for_constants<0, SAMPLED_VARIANTS>([&](auto n) {
        w.run([&](uint32_t) { return __builtin_amdgcn_mov_dpp8(w.a, DPP8_SELECTORS(CONSTANT(n))); });
    });
}

EXCHANGE_KERNEL(dpp8_fi) {
    for_constants<0, SAMPLED_VARIANTS>([&](auto n) {
        static constexpr unsigned lanes = DPP8_SELECTORS(CONSTANT(n));
        w.run([&](uint32_t value) {
            asm volatile("v_mov_b32_dpp %0, %1 dpp8:[%2,%3,%4,%5,%6,%7,%8,%9] fi:1"
                         : "+&v"(value)
                         : "v"(w.a), "n"(lanes & 7), "n"(lanes >> 3 & 7), "n"(lanes >> 6 & 7),
                           "n"(lanes >> 9 & 7), "n"(lanes >> 12 & 7), "n"(lanes >> 15 & 7),
                           "n"(lanes >> 18 & 7), "n"(lanes >> 21 & 7));
            return value;
        });
    });
}
#endif

/* The MODE register. Each of its bits is modelled, known to change no value, or refused when it is set. */
#ifndef EMULATOR_MACHINE_MODE_H
#define EMULATOR_MACHINE_MODE_H

#include <wavecheck/number.h>

#include "machine/op.h"

enum {
    EMU_MODE_F32_ROUNDING = 0x3,   /* an emu_rounding */
    EMU_MODE_OTHER_ROUNDING = 0xc, /* f16 and f64 */
    EMU_MODE_ROUNDING = 0xf,
    EMU_MODE_KEEP_F32_INPUTS = 1 << 4, /* clear: denormals become zero */
    EMU_MODE_KEEP_F32_RESULTS = 1 << 5,
    EMU_MODE_KEEP_OTHER_INPUTS = 1 << 6, /* f16 and f64 */
    EMU_MODE_KEEP_OTHER_RESULTS = 1 << 7,
    EMU_MODE_KEEP_DENORMALS = 0xf0,
    EMU_MODE_DX10_CLAMP = 1 << 8,      /* clamp makes 0 of a NaN */
    EMU_MODE_IEEE = 1 << 9,            /* min and max pass a signalling NaN on, and omod does nothing */
    EMU_MODE_VGPR_BANKS = 0xff << 12,  /* gfx1250: two bits each for the result and three sources */
    EMU_MODE_FP16_OVFL = 1 << 23,      /* a float of 16 bits or fewer overflows to its largest value */
    EMU_MODE_REPLAYS_GROUPS = 1 << 25, /* gfx1250: a page fault may replay several instructions */
    EMU_MODE_GPR_INDEXING = 1 << 27,   /* gfx9: M0 is added to the numbers of VGPRs */
    EMU_MODE_SKIPS_VECTORS = 1 << 28,  /* gfx9 */
    /* The bits that change what an instruction is, and not only what it computes; see emu_op_setting. */
    EMU_MODE_SETTING = EMU_MODE_VGPR_BANKS | EMU_MODE_SKIPS_VECTORS,
};

typedef enum emu_rounding { EMU_TO_NEAREST, EMU_UPWARDS, EMU_DOWNWARDS, EMU_TOWARDS_ZERO } emu_rounding;

/* All that changes what an ALU instruction computes, beyond its operands. */
typedef struct emu_mode {
    uint32_t bits; /* the modelled ones */
    uint32_t
        inert_bits; /* those that only read back; some have the places that other targets give to `bits` */
    uint32_t modelled, inert; /* which bits are which, on this target */
    wc_number_type fp8, bf8;  /* its flavours */
    bool saturates_infinity;  /* in a conversion to one of them under FP16_OVFL */
} emu_mode;

/* With no bit set. */
emu_mode emu_mode_of(const wc_arch *arch);

/* Names the first field among `bits` that is not modelled, such as "a reserved bit of MODE"; or null.
 */
const char *emu_mode_refusal(const wc_arch *arch, uint32_t bits);

/* Replaces the bits of `field`. Ends the launch if it sets one that is not modelled. */
void emu_set_mode(emu_wave *wave, const emu_op *op, uint32_t field, uint32_t bits);

/* gfx12 dropped IEEE and DX10_CLAMP, and behaves as if the first were clear and the second set. */
static inline bool emu_mode_clamps_nan(emu_mode mode) {
    return (mode.bits | ~mode.modelled) & EMU_MODE_DX10_CLAMP;
}

/* `field` is one of the two, or 0. */
static inline emu_rounding emu_mode_rounding(emu_mode mode, uint32_t field) {
    return (emu_rounding)((mode.bits & field) >> (field == EMU_MODE_OTHER_ROUNDING ? 2 : 0));
}

/* What is added to the number of an operand. `always` is as below. */
unsigned emu_operand_index(const emu_wave *wave, wc_indexed operand, wc_indexed always);
/* The VGPR that an operand names, now that M0 may be added to its number. `always` are the operands that the
 * instruction indexes in any mode. */
unsigned emu_indexed_vgpr(const emu_wave *wave, const emu_op *op, unsigned vgpr, wc_indexed operand,
                          wc_indexed always);
/* For an instruction of which no manual says what indexing does to it. */
void emu_refuse_indexing(const emu_wave *wave, const emu_op *op);

#endif

/* The fields are those of the "Mode register" tables of AMD's manuals, and of LLVM's SIDefines.h. */
#include "machine/mode.h"

#include "arch/formats.h"
#include "emulator/descriptor.h"
#include "machine/wave.h"

typedef enum treatment { MODELLED, INERT, REFUSED } treatment;

static const struct {
    uint32_t bits;
    emu_generations generations;
    treatment treatment;
    const char *name;
} fields[] = {
    {EMU_MODE_ROUNDING, EMU_ANY_GFX, MODELLED, "FP_ROUND"},
    {EMU_MODE_KEEP_DENORMALS, EMU_ANY_GFX, MODELLED, "FP_DENORM"},
    {EMU_MODE_DX10_CLAMP, EMU_BEFORE_GFX12, MODELLED, "DX10_CLAMP"},
    {EMU_MODE_IEEE, EMU_BEFORE_GFX12, MODELLED, "IEEE"},
    {1 << 10, EMU_BEFORE_GFX12, INERT, "LOD_CLAMPED"},
    {1 << 11, EMU_BEFORE_GFX12, REFUSED, "a trap after each instruction (MODE.DEBUG)"},
    {0x3ff << 12, EMU_BEFORE_GFX12, REFUSED, "a trap on exceptions (MODE.EXCP_EN)"},
    {EMU_MODE_VGPR_BANKS, EMU_GFX125, MODELLED, "VGPR_MSB"},
    {EMU_MODE_FP16_OVFL, EMU_ANY_GFX, MODELLED, "FP16_OVFL"},
    {3 << 24, EMU_GFX9, INERT, "POPS_PACKER"},
    {1 << 24, EMU_GFX12, INERT, "SCALAR_PREFETCH_EN"},
    {EMU_MODE_REPLAYS_GROUPS, EMU_GFX125, MODELLED, "REPLAY_MODE"},
    {1 << 26, EMU_GFX9, INERT, "DISABLE_PERF"},
    {1 << 26, EMU_GFX125, INERT, "FLAT_SCRATCH_IS_NV"},
    {EMU_MODE_GPR_INDEXING, EMU_GFX9, MODELLED, "GPR_IDX_EN"},
    {1 << 27, EMU_FROM_GFX10, INERT, "DISABLE_PERF"},
    {EMU_MODE_SKIPS_VECTORS, EMU_GFX9, MODELLED, "VSKIP"},
    {7U << 29, EMU_GFX9, REFUSED, "the branch stack (MODE.CSP)"},
};

static uint32_t bits_treated(emu_generations generation, treatment wanted) {
    uint32_t bits = 0;
    for (size_t i = 0; i < WC_COUNT(fields); i++)
        if (fields[i].generations & generation && fields[i].treatment == wanted)
            bits |= fields[i].bits;
    return bits;
}

emu_mode emu_mode_of(const wc_arch *arch) {
    const emu_generations generation = emu_generation_of(arch);
    return (emu_mode){.modelled = bits_treated(generation, MODELLED),
                      .inert = bits_treated(generation, INERT),
                      .fp8 = wc_number_flavour(arch, WC_NUMBER_E4M3),
                      .bf8 = wc_number_flavour(arch, WC_NUMBER_E5M2),
                      .saturates_infinity = !wc_arch_has(arch, "Fp8OverflowKeepsInfinity")};
}

const char *emu_mode_refusal(const wc_arch *arch, uint32_t bits) {
    const emu_generations generation = emu_generation_of(arch);
    for (size_t i = 0; i < WC_COUNT(fields); i++) {
        if (!(fields[i].generations & generation))
            continue;
        if (bits & fields[i].bits && fields[i].treatment == REFUSED)
            return fields[i].name;
        bits &= ~fields[i].bits;
    }
    return bits ? "a reserved bit of MODE" : NULL;
}

void emu_set_mode(emu_wave *wave, const emu_op *op, uint32_t field, uint32_t bits) {
    emu_mode *mode = &wave->mode;
    bits &= field;
    if (bits & ~(mode->modelled | mode->inert))
        emu_fault(wave, op, EMU_NOT_MODELLED, EMU_NO_LANE, "%s is not modelled",
                  emu_mode_refusal(wave->group->launch->kernel->module->arch, bits));
    mode->bits = (mode->bits & ~field) | (bits & mode->modelled);
    mode->inert_bits = (mode->inert_bits & ~field) | (bits & mode->inert);
}

unsigned emu_operand_index(const emu_wave *wave, wc_indexed operand, wc_indexed always) {
    enum { M0_INDEX = 0xff, M0_ENABLES_SHIFT = 12 };
    const uint32_t m0 = wave->s[WC_SGPR_M0];
    const bool is_enabled = wave->mode.bits & EMU_MODE_GPR_INDEXING && m0 >> M0_ENABLES_SHIFT & operand;
    return always & operand ? m0 : is_enabled ? m0 & M0_INDEX : 0;
}

unsigned emu_indexed_vgpr(const emu_wave *wave, const emu_op *op, unsigned vgpr, wc_indexed operand,
                          wc_indexed always) {
    const uint32_t m0 = wave->s[WC_SGPR_M0];
    const uint64_t index = emu_operand_index(wave, operand, always);
    if (index == 0)
        return vgpr;
    const emu_allocation *allocation = &wave->group->launch->kernel->descriptor.allocation;
    const bool has_banks = wave->mode.modelled & EMU_MODE_VGPR_BANKS,
               is_agpr = !has_banks && vgpr >= EMU_FIRST_AGPR;
    const unsigned number = vgpr - (is_agpr ? EMU_FIRST_AGPR : 0),
                   owned = is_agpr ? allocation->agprs : allocation->vgprs;
    if (number + index >= (has_banks ? WC_VGPR_COUNT : WC_BANK_VGPRS))
        emu_fault(wave, op, EMU_STRAY_ACCESS, EMU_NO_LANE, "M0 = %u indexes past the last VGPR", m0);
    if (number + index >= owned)
        emu_report(wave, op, NULL, EMU_BEYOND_DESCRIPTOR, EMU_NO_LANE,
                   "M0 = %u indexes %c%u, beyond the %u that the kernel descriptor allocates", m0,
                   is_agpr ? 'a' : 'v', number + (unsigned)index, owned);
    return vgpr + (unsigned)index;
}

void emu_refuse_indexing(const emu_wave *wave, const emu_op *op) {
    if (wave->mode.bits & EMU_MODE_GPR_INDEXING)
        emu_fault(wave, op, EMU_NOT_MODELLED, EMU_NO_LANE, "%s is not modelled under s_set_gpr_idx_on",
                  op->instruction->mnemonic);
}

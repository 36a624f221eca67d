#include "roles.h"

#include "support/error.h"

enum { READ = 1, WRITTEN = 2, PATTERN = 0x5a5aa5a5 };

/* Of the instruction that is running. */
static struct {
    uint8_t sgpr_roles[WC_SGPR_FILE_SIZE], vgpr_roles[EMU_VECTOR_REGISTERS];
    uint32_t sgprs[WC_SGPR_FILE_SIZE];
    emu_vgpr vgprs[EMU_VECTOR_REGISTERS];
} scrambled;

static void note_roles(const emu_wave *wave, const wc_instruction *instruction) {
    memset(scrambled.sgpr_roles, 0, sizeof scrambled.sgpr_roles);
    memset(scrambled.vgpr_roles, 0, sizeof scrambled.vgpr_roles);
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        const wc_operand *operand = &instruction->operands[i];
        for (unsigned n = 0; wc_operand_is_register(operand) && n < operand->count; n++) {
            uint8_t *role = operand->kind == WC_OPERAND_SGPR
                                ? &scrambled.sgpr_roles[operand->first + n]
                                : &scrambled.vgpr_roles[emu_vgpr_index(operand) + n];
            *role |= (operand->read ? READ : 0) | (operand->written ? WRITTEN : 0);
        }
    }
    /* No operand stands for FLAT_SCRATCH, which is set once, nor in wave32 for EXEC's unused half. */
    scrambled.sgpr_roles[WC_SGPR_FLAT_SCRATCH] |= READ;
    scrambled.sgpr_roles[WC_SGPR_FLAT_SCRATCH + 1] |= READ;
    if (wave->lanes == 32)
        scrambled.sgpr_roles[WC_SGPR_EXEC + 1] = READ | WRITTEN;
}

static uint32_t sgpr_pattern(unsigned index) {
    return index == WC_SGPR_SCC ? 1 : PATTERN;
}

static void scramble_lanes(uint32_t *vgpr, uint64_t lanes) {
    for (; lanes; lanes &= lanes - 1)
        vgpr[__builtin_ctzll(lanes)] ^= PATTERN;
}

static void scramble_whole(uint32_t *vgpr) {
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        vgpr[lane] ^= PATTERN;
}

/* Counts through the trial's VGPRs, and then its AGPRs. */
static unsigned nth_vgpr(const trial *tried, unsigned n) {
    return n < tried->vgprs ? n : EMU_FIRST_AGPR + n - tried->vgprs;
}

void scramble_unread(emu_wave *wave, const wc_instruction *instruction, const trial *tried) {
    note_roles(wave, instruction);
    for (unsigned n = 0; n < tried->vgprs + tried->agprs; n++) {
        const unsigned i = nth_vgpr(tried, n);
        if (!scrambled.vgpr_roles[i])
            scramble_whole(wave->v[i]);
        else if (scrambled.vgpr_roles[i] == WRITTEN && !tried->merges_result)
            scramble_lanes(wave->v[i], emu_exec(wave));
        memcpy(scrambled.vgprs[i], wave->v[i], sizeof(emu_vgpr));
    }
    for (unsigned i = 0; i < WC_SGPR_FILE_SIZE; i++)
        scrambled.sgprs[i] = wave->s[i] ^= scrambled.sgpr_roles[i] & READ ? 0 : sgpr_pattern(i);
}

bool restore_unwritten(emu_wave *wave, const trial *tried, wc_error *error) {
    for (unsigned n = 0; n < tried->vgprs + tried->agprs; n++) {
        const unsigned i = nth_vgpr(tried, n);
        if (!(scrambled.vgpr_roles[i] & WRITTEN) &&
            memcmp(scrambled.vgprs[i], wave->v[i], sizeof(emu_vgpr)) != 0)
            return wc_error_set(error, "it writes vector register %u, which is not marked as written", i);
        if (!scrambled.vgpr_roles[i])
            scramble_whole(wave->v[i]);
    }
    for (unsigned i = 0; i < WC_SGPR_FILE_SIZE; i++) {
        if (!(scrambled.sgpr_roles[i] & WRITTEN) && scrambled.sgprs[i] != wave->s[i])
            return wc_error_set(error, "it writes scalar register %u, which is not marked as written", i);
        if (!scrambled.sgpr_roles[i])
            wave->s[i] ^= sgpr_pattern(i);
    }
    return true;
}

/* Every generation spells its memory instructions differently, but from a small stock of words. */
#include <string.h>

#include "instructions/memory/transfer.h"
#include "support/memory.h"

static const struct {
    const char *patterns;
    unsigned bytes;
    emu_atomic_type type;
} size_words[] = {
    {"byte ubyte b8 u8", 1, EMU_ATOMIC_UNSIGNED},
    {"sbyte i8", 1, EMU_ATOMIC_SIGNED},
    {"short ushort b16 u16", 2, EMU_ATOMIC_UNSIGNED},
    {"sshort i16", 2, EMU_ATOMIC_SIGNED},
    {"dword b32 u32", 4, EMU_ATOMIC_UNSIGNED},
    {"i32", 4, EMU_ATOMIC_SIGNED},
    {"f32", 4, EMU_ATOMIC_REAL},
    {"f16", 4, EMU_ATOMIC_F16_PAIR},
    {"bf16", 4, EMU_ATOMIC_BF16_PAIR},
    {"dwordx2 x2 b64 u64", 8, EMU_ATOMIC_UNSIGNED},
    {"i64", 8, EMU_ATOMIC_SIGNED},
    {"f64", 8, EMU_ATOMIC_REAL},
    {"dwordx3 b96", 12, EMU_ATOMIC_UNSIGNED},
    {"dwordx4 b128", 16, EMU_ATOMIC_UNSIGNED},
    {"dwordx8 b256", 32, EMU_ATOMIC_UNSIGNED},
    {"dwordx16 b512", 64, EMU_ATOMIC_UNSIGNED},
};

/* A later word overrides an earlier one, as in sub_clamp; cond_sub is the exception. */
static const struct {
    const char *patterns;
    emu_atomic_operation operation;
    emu_atomic_type type;
} operation_words[] = {
    {"swap wrxchg", EMU_ATOMIC_SWAP, EMU_ATOMIC_UNSIGNED},
    {"cmpswap cmpst cmpstore", EMU_ATOMIC_COMPARE_SWAP, EMU_ATOMIC_UNSIGNED},
    {"add", EMU_ATOMIC_ADD, EMU_ATOMIC_UNSIGNED},
    {"sub", EMU_ATOMIC_SUBTRACT, EMU_ATOMIC_UNSIGNED},
    {"rsub", EMU_ATOMIC_SUBTRACT_FROM, EMU_ATOMIC_UNSIGNED},
    {"csub clamp", EMU_ATOMIC_SUBTRACT_TO_ZERO, EMU_ATOMIC_UNSIGNED},
    {"cond", EMU_ATOMIC_SUBTRACT_IF_POSSIBLE, EMU_ATOMIC_UNSIGNED},
    {"min umin", EMU_ATOMIC_MIN, EMU_ATOMIC_UNSIGNED},
    {"max umax", EMU_ATOMIC_MAX, EMU_ATOMIC_UNSIGNED},
    {"smin", EMU_ATOMIC_MIN, EMU_ATOMIC_SIGNED},
    {"smax", EMU_ATOMIC_MAX, EMU_ATOMIC_SIGNED},
    {"fmin", EMU_ATOMIC_MIN, EMU_ATOMIC_REAL},
    {"fmax", EMU_ATOMIC_MAX, EMU_ATOMIC_REAL},
    {"and", EMU_ATOMIC_AND, EMU_ATOMIC_UNSIGNED},
    {"or", EMU_ATOMIC_OR, EMU_ATOMIC_UNSIGNED},
    {"xor", EMU_ATOMIC_XOR, EMU_ATOMIC_UNSIGNED},
    {"mskor", EMU_ATOMIC_MASKED_OR, EMU_ATOMIC_UNSIGNED},
    {"inc", EMU_ATOMIC_INCREMENT, EMU_ATOMIC_UNSIGNED},
    {"dec", EMU_ATOMIC_DECREMENT, EMU_ATOMIC_UNSIGNED},
};

/* What these say, the instruction's kind of access or its family has already dealt with. */
static const char understood_words[] =
    "load store read write read2 write2 read2st64 write2st64 atomic rtn pk buffer "
    "async to lds";

static bool apply_word(const char *word, emu_transfer *transfer) {
    emu_atomic *atomic = &transfer->atomic;
    for (size_t i = 0; i < WC_COUNT(size_words); i++) {
        if (wc_mnemonic_matches(word, size_words[i].patterns)) {
            transfer->bytes = size_words[i].bytes;
            atomic->type = size_words[i].type ? size_words[i].type : atomic->type;
            return true;
        }
    }
    for (size_t i = 0; i < WC_COUNT(operation_words); i++) {
        if (wc_mnemonic_matches(word, operation_words[i].patterns)) {
            if (atomic->operation != EMU_ATOMIC_SUBTRACT_IF_POSSIBLE)
                *atomic = (emu_atomic){operation_words[i].operation, operation_words[i].type};
            return true;
        }
    }
    if (wc_mnemonic_matches(word, "d16 hi"))
        transfer->half = word[0] == 'h' ? WC_HALF_HIGH : WC_HALF_LOW;
    return wc_mnemonic_matches(word, "d16 hi") || wc_mnemonic_matches(word, understood_words);
}

static bool is_consistent(const emu_transfer *transfer, wc_unit unit) {
    const emu_atomic *atomic = &transfer->atomic;
    if (transfer->access == WC_ACCESS_LOAD || transfer->access == WC_ACCESS_STORE)
        return !atomic->operation && atomic->type <= EMU_ATOMIC_SIGNED &&
               (!transfer->half || transfer->bytes <= 2) && (transfer->bytes <= 16 || unit == WC_UNIT_SMEM);
    return (transfer->access == WC_ACCESS_ATOMIC || transfer->access == WC_ACCESS_ATOMIC_RETURN) &&
           !transfer->half && emu_atomic_is_modelled(*atomic, transfer->bytes);
}

bool emu_lower_transfer(emu_lowering *lowering, emu_transfer *transfer) {
    const wc_access access = lowering->instruction->access;
    *transfer =
        (emu_transfer){.access = access == WC_ACCESS_LOAD_TO_LDS ? WC_ACCESS_LOAD : access, .bytes = 4};
    char name[WC_MAX_MNEMONIC], *rest = memcpy(name, lowering->name, sizeof name);
    strsep(&rest, "_");
    while (rest)
        if (!apply_word(strsep(&rest, "_"), transfer))
            return emu_refuse_mnemonic(lowering);
    transfer->sign_extends = transfer->atomic.type == EMU_ATOMIC_SIGNED;
    transfer->clears_other_half = transfer->half && wc_arch_has(lowering->arch, "HasSramEcc");
    emu_take_cache_policy(lowering);
    return is_consistent(transfer, lowering->instruction->unit) || emu_refuse_mnemonic(lowering);
}

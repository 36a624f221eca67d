/* One line of AMDGPU assembly, as LLVM prints it, taken apart: what it is, and which registers it reads and
 * writes. The emitter and the emulator both start from this. */
#ifndef ARCH_INSTRUCTION_H
#define ARCH_INSTRUCTION_H

#include <stddef.h>

#include "arch/opcode.h"

/* Named scalar registers continue the numbering of s0..s105, so that one array holds them all. */
enum {
    WC_SGPR_COUNT = 106,
    WC_SGPR_VCC = 106,
    WC_SGPR_TTMP = 108,
    WC_SGPR_M0 = 124,
    WC_SGPR_EXEC = 126,
    WC_SGPR_FLAT_SCRATCH = 128,
    WC_SGPR_XNACK_MASK = 130,
    WC_SGPR_SCC = 132,
    WC_SGPR_FILE_SIZE = 134,
};

/* An encoding names 256 VGPRs, and gfx1250 has four banks of them. Here a register has its whole number. */
enum { WC_BANK_VGPRS = 256, WC_VGPR_COUNT = 4 * WC_BANK_VGPRS, WC_AGPR_COUNT = 256 };

typedef enum wc_operand_kind {
    WC_OPERAND_SGPR,
    WC_OPERAND_VGPR,
    WC_OPERAND_AGPR,
    WC_OPERAND_INTEGER,
    WC_OPERAND_REAL,
    WC_OPERAND_NULL, /* `null` and `off`: reads as 0, discards writes */
    WC_OPERAND_NAME, /* a label, src_shared_base, hwreg(...), sendmsg(...) */
} wc_operand_kind;

/* A piece of the parsed line. */
typedef struct wc_span {
    const char *start;
    unsigned length;
} wc_span;

typedef struct wc_operand {
    wc_operand_kind kind;
    uint16_t first, count; /* registers */
    bool read, written;    /* an accumulator is both */
    bool implicit;         /* not in the text: EXEC, SCC, M0, VCC */
    bool negate, absolute, sign_extend;
    wc_half half; /* also set on the destination of a d16 load */
    union {
        int64_t integer;
        double real;
    };
    wc_span text;
} wc_operand;

/* `glc`, `offset:16`, `op_sel:[0,1]`, `vmcnt(0)`: the value is what follows the colon, or is in the brackets.
 */
typedef struct wc_modifier {
    wc_span name, value;
} wc_modifier;

/* The modifiers that tell the caches how to treat an access. What each means depends on the generation. */
typedef struct wc_cache_policy {
    bool glc, slc, dlc, scc; /* up to gfx90a, and gfx10 and gfx11 */
    bool sc0, sc1, nt;       /* gfx942 and gfx950 */
    enum { WC_SCOPE_CU, WC_SCOPE_SE, WC_SCOPE_DEVICE, WC_SCOPE_SYSTEM } scope; /* from gfx12 on */
} wc_cache_policy;

enum { WC_MAX_MNEMONIC = 48, WC_MAX_OPERANDS = 15, WC_MAX_MODIFIERS = 12 };

typedef struct wc_instruction {
    const char *text; /* borrowed: it must outlive this, as the spans point into it */
    const wc_opcode *opcode;
    char mnemonic[WC_MAX_MNEMONIC]; /* as written, for messages; without _e32, _e64, _dpp, _sdwa or _dual */
    wc_unit unit;                   /* the opcode's */
    wc_access access;               /* the opcode's, as its modifiers change it */
    wc_cache_policy cache_policy;
    bool is_dpp, is_sdwa, is_e64;
    /* `x :: y`. The operands of y follow those of x, from `dual_operand` on. Null otherwise. */
    const wc_opcode *dual_opcode;
    uint8_t dual_operand;
    uint8_t explicit_count, operand_count; /* in the order of the text; the implicit ones come last */
    uint8_t modifier_count;
    wc_operand operands[WC_MAX_OPERANDS];
    wc_modifier modifiers[WC_MAX_MODIFIERS];
} wc_instruction;

/* Stands where there is no instruction: it has no operands, and takes no time. */
extern const wc_opcode wc_no_opcode;

/* `text` is one instruction, with no label or comment. It is not checked against any target. False if its
 * name has no row; `mnemonic` is then set. */
bool wc_instruction_parse(const char *text, unsigned wave_size, wc_instruction *instruction, wc_error *error);

/* Null if the instruction does not carry it. */
const wc_modifier *wc_instruction_modifier(const wc_instruction *instruction, const char *name);
/* The modifier's number; 1 for a bare flag; `absent` if it is not there. */
int64_t wc_instruction_number(const wc_instruction *instruction, const char *name, int64_t absent);

/* Barriers from 1 up are gfx1250's named ones, and 0 is none. */
enum { WC_BARRIER_CLUSTER = -3, WC_BARRIER_WORKGROUP = -1, WC_BARRIER_IN_M0 = INT16_MAX };
/* Which one a barrier instruction names. */
int wc_instruction_barrier(const wc_instruction *instruction);

/* How much of a mnemonic is left without the suffixes that name its encoding, such as _e64_dpp. */
size_t wc_mnemonic_stem(const char *mnemonic, size_t length);

bool wc_span_equals(wc_span span, const char *text);
/* Decimal or 0x, with or without a minus sign. */
bool wc_span_integer(wc_span span, int64_t *value);
bool wc_operand_is_register(const wc_operand *operand);
bool wc_operands_overlap(const wc_operand *a, const wc_operand *b);

#endif

/* One line of AMDGPU assembly, as LLVM prints it, taken apart: what it is, and which registers it reads and
 * writes. The emitter and the emulator both start from this. */
#ifndef ARCH_INSTRUCTION_H
#define ARCH_INSTRUCTION_H

#include <stddef.h>
#include <wavecheck/arch.h>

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

typedef enum wc_operand_kind {
    WC_OPERAND_SGPR,
    WC_OPERAND_VGPR,
    WC_OPERAND_AGPR,
    WC_OPERAND_INTEGER,
    WC_OPERAND_REAL,
    WC_OPERAND_NULL, /* `null` and `off`: reads as 0, discards writes */
    WC_OPERAND_NAME, /* a label, src_shared_base, hwreg(...), sendmsg(...) */
} wc_operand_kind;

typedef enum wc_half { WC_HALF_NONE, WC_HALF_LOW, WC_HALF_HIGH } wc_half; /* v0, v0.l, v0.h */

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

typedef enum wc_unit {
    WC_UNIT_SALU,
    WC_UNIT_CONTROL, /* branches, waits, nops, barriers, messages, hints */
    WC_UNIT_SMEM,
    WC_UNIT_VALU,
    WC_UNIT_MATRIX, /* MFMA and WMMA */
    WC_UNIT_DS,
    WC_UNIT_BUFFER,
    WC_UNIT_GLOBAL,
    WC_UNIT_SCRATCH,
    WC_UNIT_FLAT,
    WC_UNIT_OTHER, /* images, exports, tensors */
} wc_unit;

typedef enum wc_access {
    WC_ACCESS_NONE, /* for a memory unit: a cache operation, or a lane exchange through DS */
    WC_ACCESS_LOAD,
    WC_ACCESS_STORE,
    WC_ACCESS_ATOMIC,
    WC_ACCESS_ATOMIC_RETURN,
    WC_ACCESS_LOAD_TO_LDS,
    WC_ACCESS_STORE_FROM_LDS,
} wc_access;

enum { WC_MAX_MNEMONIC = 48, WC_MAX_OPERANDS = 14, WC_MAX_MODIFIERS = 12 };

typedef struct wc_instruction {
    const char *text;               /* borrowed: it must outlive this, as the spans point into it */
    char mnemonic[WC_MAX_MNEMONIC]; /* without _e32, _e64, _dpp, _sdwa; v_dual_add_f32 is v_add_f32 */
    wc_unit unit;
    wc_access access;
    bool is_dpp, is_sdwa, is_e64;
    /* `x :: y`. The operands of y follow those of x, from `dual_operand` on. Empty otherwise. */
    char dual_mnemonic[WC_MAX_MNEMONIC];
    uint8_t dual_operand;
    uint8_t explicit_count, operand_count; /* in the order of the text; the implicit ones come last */
    uint8_t modifier_count;
    wc_operand operands[WC_MAX_OPERANDS];
    wc_modifier modifiers[WC_MAX_MODIFIERS];
} wc_instruction;

/* `text` is one instruction, with no label or comment. It is not checked against any target. */
bool wc_instruction_parse(const char *text, unsigned wave_size, wc_instruction *instruction, wc_error *error);

/* Null if the instruction does not carry it. */
const wc_modifier *wc_instruction_modifier(const wc_instruction *instruction, const char *name);
/* The modifier's number; 1 for a bare flag; `absent` if it is not there. */
int64_t wc_instruction_number(const wc_instruction *instruction, const char *name, int64_t absent);

/* `patterns` are separated by spaces; in each, ? is any character and * any run: "v_cmpx_* s_*exec_b*". */
bool wc_mnemonic_matches(const char *mnemonic, const char *patterns);

bool wc_span_equals(wc_span span, const char *text);
/* Decimal or 0x, with or without a minus sign. */
bool wc_span_integer(wc_span span, int64_t *value);
bool wc_operand_is_register(const wc_operand *operand);
bool wc_operands_overlap(const wc_operand *a, const wc_operand *b);

#endif

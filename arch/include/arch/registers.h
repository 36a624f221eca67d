/* One numbering through all three register files, so that a range or a bit set can name any register. */
#ifndef ARCH_REGISTERS_H
#define ARCH_REGISTERS_H

#include "arch/instruction.h"

enum {
    WC_REGISTER_VGPR = 192,
    WC_REGISTER_AGPR = WC_REGISTER_VGPR + WC_VGPR_COUNT,
    WC_REGISTERS = WC_REGISTER_AGPR + WC_AGPR_COUNT,
};

typedef struct wc_register_range {
    uint16_t first, count;
} wc_register_range;

typedef struct wc_register_name {
    char text[24];
} wc_register_name;

/* Empty for an operand that is no register. */
wc_register_range wc_register_range_of(const wc_operand *operand);
/* The lowest register that is in both, or -1. */
int wc_register_shared(wc_register_range a, wc_register_range b);
wc_register_name wc_register_name_of(unsigned number);

#endif

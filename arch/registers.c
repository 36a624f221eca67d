#include "arch/registers.h"

#include <stdio.h>

#include "support/memory.h"

wc_register_range wc_register_range_of(const wc_operand *operand) {
    switch (operand->kind) {
    case WC_OPERAND_SGPR: return (wc_register_range){operand->first, operand->count};
    case WC_OPERAND_VGPR: return (wc_register_range){WC_REGISTER_VGPR + operand->first, operand->count};
    case WC_OPERAND_AGPR: return (wc_register_range){WC_REGISTER_AGPR + operand->first, operand->count};
    default: return (wc_register_range){0};
    }
}

int wc_register_shared(wc_register_range a, wc_register_range b) {
    const int first = WC_MAX(a.first, b.first);
    return first < a.first + a.count && first < b.first + b.count ? first : -1;
}

wc_register_name wc_register_name_of(unsigned number) {
    static const struct {
        unsigned first;
        bool numbered;
        const char *name;
    } files[] = {
        {WC_REGISTER_AGPR, true, "a"},
        {WC_REGISTER_VGPR, true, "v"},
        {WC_SGPR_SCC, false, "scc"},
        {WC_SGPR_XNACK_MASK, false, "xnack_mask"},
        {WC_SGPR_FLAT_SCRATCH, false, "flat_scratch"},
        {WC_SGPR_EXEC, false, "exec"},
        {WC_SGPR_M0, false, "m0"},
        {WC_SGPR_TTMP, true, "ttmp"},
        {WC_SGPR_VCC, false, "vcc"},
        {0, true, "s"},
    };
    size_t i = 0;
    while (number < files[i].first)
        i++;
    wc_register_name name;
    snprintf(name.text, sizeof name.text, files[i].numbered ? "%s%u" : "%s", files[i].name,
             number - files[i].first);
    return name;
}

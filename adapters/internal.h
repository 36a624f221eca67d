#ifndef ADAPTERS_INTERNAL_H
#define ADAPTERS_INTERNAL_H

#include <wavecheck/detail/adapter.h>

#include "arch/emulator_extension.h"

/* Null unless this process has loaded the emulator as its HIP runtime. */
const wc_emulator_extension *adapter_emulator(void);
/* The counts of this process; zeros on a GPU. */
wc_emulator_counts adapter_counts(void);
/* The term of wc_adapter_require that the gate stands for. The caller frees it. */
char *adapter_gate_term(const wc_adapter_gate *gate, int64_t value);

/* Reads what `wavecheck suite` wants of this process, and keeps it from its children. False if nothing. */
bool adapter_take_order(void);

#endif

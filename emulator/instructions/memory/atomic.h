#ifndef EMULATOR_EXEC_ATOMIC_H
#define EMULATOR_EXEC_ATOMIC_H

#include <stdbool.h>
#include <stdint.h>

typedef enum emu_atomic_operation {
    EMU_NOT_ATOMIC,
    EMU_ATOMIC_ADD,
    EMU_ATOMIC_MIN,
    EMU_ATOMIC_MAX,
    EMU_ATOMIC_SWAP,
    EMU_ATOMIC_COMPARE_SWAP, /* stores `data` if memory holds `second` */
    EMU_ATOMIC_SUBTRACT,
    EMU_ATOMIC_SUBTRACT_FROM,
    EMU_ATOMIC_SUBTRACT_TO_ZERO,
    EMU_ATOMIC_SUBTRACT_IF_POSSIBLE,
    EMU_ATOMIC_AND,
    EMU_ATOMIC_OR,
    EMU_ATOMIC_XOR,
    EMU_ATOMIC_MASKED_OR, /* clears `data`, then sets `second` */
    EMU_ATOMIC_INCREMENT, /* these two wrap at `data` */
    EMU_ATOMIC_DECREMENT,
} emu_atomic_operation;

typedef enum emu_atomic_type {
    EMU_ATOMIC_UNSIGNED,
    EMU_ATOMIC_SIGNED,
    EMU_ATOMIC_REAL,
    EMU_ATOMIC_F16_PAIR,
    EMU_ATOMIC_BF16_PAIR,
} emu_atomic_type;

typedef struct emu_atomic {
    emu_atomic_operation operation;
    emu_atomic_type type;
} emu_atomic;

bool emu_atomic_is_modelled(emu_atomic atomic, unsigned bytes);

static inline bool emu_atomic_has_second(emu_atomic atomic) {
    return atomic.operation == EMU_ATOMIC_COMPARE_SWAP || atomic.operation == EMU_ATOMIC_MASKED_OR;
}

/* On 4 or 8 aligned bytes, atomically for the host's threads too. Returns what they held. */
uint64_t emu_atomic_apply(emu_atomic atomic, void *memory, unsigned bytes, uint64_t data, uint64_t second);

#endif

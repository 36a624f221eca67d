#include "instructions/memory/turns.h"

#include "machine/op.h"
#include "support/memory.h"
#include "support/random.h"

void emu_give_way_in_a_loop(emu_wave *wave, const emu_op *op) {
    if (op->address <= wave->last_synchronised_at) {
        wave->group->gives_way = true;
        wave->state = EMU_WAVE_YIELDED;
    }
    wave->last_synchronised_at = op->address;
}

void emu_note_look(emu_wave *wave, uint64_t address, uint32_t value) {
    /* A wait that has gone on for long may have to run out, and yields less often so that it does. */
    enum { LONG_WAIT = 1 << 16, LOOKS_PER_YIELD = 64 };
    emu_looks *looks = &wave->looks;
    const uint64_t seen = wc_mix64(address) + value;
    bool is_repeat = false;
    for (size_t i = 0; i < WC_COUNT(looks->latest); i++)
        is_repeat |= looks->latest[i] == seen;
    if (!is_repeat)
        looks->latest[looks->different++ % WC_COUNT(looks->latest)] = seen;
    looks->in_vain = is_repeat ? looks->in_vain + 1 : 0;
    if (looks->in_vain >= EMU_LOOKS_OF_A_WAIT &&
        (looks->in_vain < LONG_WAIT || looks->in_vain % LOOKS_PER_YIELD == 0))
        wave->state = EMU_WAVE_YIELDED;
}

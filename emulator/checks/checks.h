/* The checks, as one observer. They watch; they never change what a kernel computes. */
#ifndef EMULATOR_CHECKS_CHECKS_H
#define EMULATOR_CHECKS_CHECKS_H

#include "machine/observer.h"

/* It takes no context. */
extern const emu_observer emu_checks;

/* For the wait instruction that has just issued: a bit for each wc_cnt on which it had something to wait for.
 */
unsigned emu_check_stalled_on(const emu_wave *wave);

#endif

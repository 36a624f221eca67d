/* Runs trials on the engine, as a listener that sets a wave's state before each and reads it afterwards. */
#ifndef TESTS_ROWS_RUN_H
#define TESTS_ROWS_RUN_H

#include "emulator/module.h"
#include "trial.h"

/* How a row was seen to issue, in trials that then passed; and whether one did not. */
typedef enum sighting { WITH_ALL_LANES = 1, WITH_SOME_LANES = 2, WITH_CLAMP = 4, FAILED = 8 } sighting;

/* Fails a check for a row's first trial that goes wrong. `sightings` has an element for each of wc_opcodes.
 */
void run_trials(const trial_list *list, const emu_kernel *kernel, unsigned *sightings);

#endif

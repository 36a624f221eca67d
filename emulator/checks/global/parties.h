/* A party is the workgroups that meet at one word, such as the counter of a tile; or at a few words that link
 * them. In a large grid they may be anywhere, so the launch notes them, and its rehearsals run them together.
 */
#ifndef EMULATOR_CHECKS_GLOBAL_PARTIES_H
#define EMULATOR_CHECKS_GLOBAL_PARTIES_H

#include "checks/global/state.h"

/* The words are sampled by `hash`, which must be the same in every run. */
void emu_note_encounter(emu_launch_global *launch, emu_site *site, emu_encounter encounter);

#endif

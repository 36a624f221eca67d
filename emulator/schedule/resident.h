/* A workgroup that has started and not finished: its storage, and running its waves in turn. */
#ifndef EMULATOR_SCHEDULE_RESIDENT_H
#define EMULATOR_SCHEDULE_RESIDENT_H

#include "machine/grid.h"

typedef struct emu_resident emu_resident;

typedef enum emu_turn {
    EMU_TURN_FINISHED,
    EMU_TURN_BUSY,     /* it ran all the instructions of its turn */
    EMU_TURN_GIVEN_UP, /* it goes round a queue or a lock, and others should get to that too */
    EMU_TURN_WAITING,  /* it did something, and now seems to wait for another workgroup */
    EMU_TURN_IDLE,     /* it came back to the state that it began in, and wrote nothing */
} emu_turn;

/* Storage for any workgroup of the launch; null if the host has no room. */
emu_resident *emu_resident_create(emu_worker *worker);
void emu_resident_free(emu_resident *resident);

emu_group *emu_resident_group(emu_resident *resident);

void emu_resident_start(emu_resident *resident, uint64_t index);
/* Adds to `polling` the instructions that it ran if it was only ever polling memory. */
emu_turn emu_resident_run(emu_resident *resident, uint64_t turn_instructions, uint64_t *polling);

/* Ends the launch, pointing at a wave that loops. */
__attribute__((noreturn)) void emu_resident_fault_endless(const emu_resident *resident, const char *evidence);

uint64_t emu_instruction_limit(const emu_launch *launch);

#endif

/* What the emulator has to say about a launch. Every finding fails it, even when the numbers are right. */
#ifndef EMULATOR_FINDING_H
#define EMULATOR_FINDING_H

#include <stdbool.h>
#include <stdint.h>

typedef enum emu_finding_kind {
    /* The checks find these, and the launch goes on. */
    EMU_MISSING_WAIT,
    EMU_MISSING_WAIT_STATES,
    EMU_LDS_RACE,
    EMU_BEYOND_DESCRIPTOR,
    EMU_GLOBAL_RACE,
    EMU_MISSING_FENCE,
    EMU_UNSET_VALUE,
    EMU_STREAM_RACE,
    /* A call of the runtime's failed. `kernel` is the call's name, and `instruction` its status. */
    EMU_FAILED_CALL,
    /* These end the launch. */
    EMU_STRAY_ACCESS,
    EMU_DEADLOCK,
    EMU_ENDLESS_LOOP,
    EMU_TRAP,
    /* A refusal, which says nothing about the kernel: an instruction that is not modelled, or no decoder. */
    EMU_NOT_MODELLED,
    EMU_FINDING_KINDS,
} emu_finding_kind;

enum { EMU_NO_LANE = -1, EMU_DEEPEST_CALL = 24 };

/* The addresses of the calls that led to an instruction, innermost first. */
typedef struct emu_callers {
    unsigned count;
    uint64_t addresses[EMU_DEEPEST_CALL];
} emu_callers;

typedef struct emu_finding {
    emu_finding_kind kind;
    bool of_call; /* it is about a HIP call and no kernel: `kernel` is the call's name */
    const char *kernel;
    uint64_t address;          /* as the code object's disassembly shows it */
    const char *instruction;   /* empty if decoding itself failed */
    uint64_t producer_address; /* the other instruction involved, or 0 */
    emu_callers callers, producer_callers;
    /* For a stream race: as `kernel` and `instruction`, of the other side. Else null. */
    const char *other_kernel, *other_instruction;
    /* For a race: the barrier that the wave had passed last, or the one that an access was in flight at. */
    uint64_t barrier;
    bool was_in_flight; /* it is the latter, so that a wait would mend the race */
    /* For a race between two updates, each a load and a store: the addresses of the stores. Else 0. */
    uint64_t update, producer_update;
    bool misleads;        /* a race, whose read decides which way its wave goes, or gives it an address */
    bool may_follow_race; /* a wrong value could have caused it, so it comes after the launch's other findings
                           */
    uint32_t workgroup[3];
    unsigned wave;
    int lane;
    const char *message; /* what is wrong; after the last semicolon, what to change */
    const char *advice;  /* the same in the terms of HIP source; null for the usual one of its kind */
} emu_finding;

/* "missing-wait", "lds-race", ... */
const char *emu_finding_kind_name(emu_finding_kind kind);

#endif

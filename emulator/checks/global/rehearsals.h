/* The checks' part in a launch's rehearsals, for schedule/rehearsal.h. Each has a shadow and clocks of its
 * own, so it sees no access from before it. What it shows of the sites is true of the launch too, and what it
 * suspects is judged at the end. */
#ifndef EMULATOR_CHECKS_GLOBAL_REHEARSALS_H
#define EMULATOR_CHECKS_GLOBAL_REHEARSALS_H

#include "checks/global/sites.h"
#include "checks/stage.h"

/* Unless they say otherwise, the other functions are only for a grid of which this is true. */
bool emu_global_may_depend_on_order(const emu_grid *grid);
/* Whether another order could change the verdict: a wave has read with an atomic what another changes, and
 * that may decide which accesses it makes, or whether those are in order. */
bool emu_global_waves_have_met(const emu_grid *grid);
/* An instruction at which they have met in the launch and in none of its rehearsals, or null. */
const emu_site *emu_global_unrehearsed_meeting(const emu_grid *grid);
/* Likewise, one that they have used to access memory. */
const emu_site *emu_global_unrehearsed_access(const emu_grid *grid);
/* One that only a few workgroups of many have used; or from which a wave has gone on as none has in a
 * rehearsal from the launch's start. The last workgroups do not count, if they had rehearsals of their own.
 */
const emu_site *emu_global_rare_route(const emu_grid *grid);
/* A read whose wait, or what follows that, was too long for a trial (early_read.h); or null. */
const emu_site *emu_global_unfinished_trial(const emu_grid *grid);
/* An access that relies on a signal, which neither a whole trial nor a rehearsal has put to the test. */
const emu_site *emu_global_untried_access(const emu_grid *grid);
/* Any at which waves have met. */
const emu_site *emu_global_meeting(const emu_grid *grid);
/* For any grid: an access that has not met all those in the archive that it could race with, or null. */
const emu_site *emu_global_unfinished_search(const emu_grid *grid);

/* Whether waves act on a word that one instruction updates and another may put back, as a lock's is. */
bool emu_global_has_protocol(const emu_grid *grid);

/* Before the launch runs: has it keep what memory held, and note its parties. */
void emu_global_prepare_to_rewind(const emu_grid *grid);
/* Whenever any grid starts or goes on. */
void emu_global_note_turn(const emu_grid *grid);
/* A launch can be rewound if it has not taken turns with another or heard from the host, and still has its
 * originals. */
bool emu_global_has_heard_from_host(const emu_grid *grid);
bool emu_global_has_taken_turns(const emu_grid *grid);
bool emu_global_has_originals(const emu_grid *grid);

enum { EMU_MOST_IN_PARTY = 64 };

/* See parties.h. */
typedef struct emu_party {
    unsigned count;
    bool is_first_of_kind;
    uint32_t groups[EMU_MOST_IN_PARTY];
} emu_party;

typedef WC_LIST(emu_party) emu_parties;

/* Those that are the first of their kind come first. The caller frees the items. */
emu_parties emu_global_find_parties(const emu_grid *grid);

typedef enum emu_starting_point { EMU_FROM_NOW, EMU_FROM_LAUNCH } emu_starting_point;

void emu_global_begin_rehearsals(const emu_grid *grid, emu_stage *stage, emu_starting_point start);
void emu_global_start_rehearsal(const emu_stage *stage);
void emu_global_end_rehearsal(const emu_stage *stage);
/* Later ones start from memory as the last has left it. They must be from the launch. */
void emu_global_keep_rehearsal(const emu_stage *stage);
void emu_global_end_rehearsals(const emu_grid *grid, const emu_stage *stage);

/* Grows whenever a wave of this rehearsal takes a turn that none before it has; see routes.h. */
unsigned emu_global_variety_of_routes(const emu_stage *stage);

/* The latest access of a rehearsal, which the checks see before any other listener. */
typedef struct emu_seen_access {
    const struct emu_site *site; /* null in the runtime's memory */
    unsigned runs;               /* see runs.h */
    bool is_atomic;              /* as far as they know yet */
} emu_seen_access;

emu_seen_access emu_global_latest_access(const emu_stage *stage);

#endif

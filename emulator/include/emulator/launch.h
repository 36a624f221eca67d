/* The execution engine, as the runtime sees it. */
#ifndef EMULATOR_LAUNCH_H
#define EMULATOR_LAUNCH_H

#include "arch/check_set.h"
#include "emulator/finding.h"
#include "emulator/footprint.h"
#include "emulator/memory.h"
#include "emulator/module.h"

/* A flat address with one of these upper halves is in LDS or in scratch. No host address has them. */
enum { EMU_SHARED_APERTURE = 0x01000000, EMU_PRIVATE_APERTURE = 0x02000000 };

typedef enum emu_jit {
    EMU_JIT_WHEN_HOT, /* in the background */
    EMU_JIT_OFF,
    EMU_JIT_ALWAYS, /* before the code first runs; a failure to compile it ends the launch */
} emu_jit;

bool emu_jit_from_environment(emu_jit *jit, wc_error *error);

/* What the user has asked for. It is passed whole from the session to the engine. */
typedef struct emu_launch_settings {
    wc_check_set checks;
    emu_jit jit;
    unsigned threads; /* 0: one for each processor */
    uint64_t seed;    /* of the garbage in registers and LDS, and of the order of workgroups and waves */
    uint64_t instruction_limit;      /* per workgroup, past which a loop counts as endless; 0: the default */
    size_t shadow_limit;             /* bytes, past which the checks of global memory stop; 0: the default */
    uint64_t rehearsal_effort;       /* times the usual limits on rehearsals in global memory; 0: once */
    bool remembers_writers;          /* see emulator/writer.h */
    struct emu_footprint *footprint; /* or null: filled in when the launch ends */
    struct emu_mutation *mutation;   /* or null */
    const struct emu_listener *extra_listener; /* or null: one more observer, such as a test's */
} emu_launch_settings;

/* The caller has checked all of this against the target's limits. */
typedef struct emu_launch {
    const emu_kernel *kernel;
    uint32_t grid[3];       /* in work-items, as in a dispatch packet; the last workgroup may be partial */
    uint32_t block[3];      /* at most 1024 work-items */
    uint32_t lds_bytes;     /* static and dynamic */
    uint32_t scratch_bytes; /* per work-item, a dynamic stack included */
    uint64_t kernarg, dispatch_packet, queue; /* device addresses */
    bool cooperative;
    uint64_t multi_grid_barrier; /* the word at which it meets grids on other devices, or 0 */

    emu_accessor accessor;
    emu_launch_settings settings;

    /* Both are called by one thread at a time. A finding lives only as long as the call, and one of the
     * checks comes once for each kind and instruction. */
    void (*on_finding)(void *context, const emu_finding *finding);
    /* Or null. A wave has sent a message or gone to sleep, and may be waiting for the host. */
    void (*on_host_request)(void *context);
    /* Or null. What the checks have left undone, which does not fail the launch. The place goes between the
     * texts. */
    void (*on_warning)(void *context, const char *before, const emu_code_place *place, const char *after);
    void *context;
    /* Or null. Whether printf waits for the host to clear that dword, given what the wave has stored in its
     * qword. */
    bool (*is_printf_flag)(uint64_t address, uint64_t qword);
} emu_launch;

typedef enum emu_progress {
    EMU_DONE,      /* or a finding has ended it */
    EMU_UNDER_WAY, /* it has got on, and may now be waiting for something else to run */
    EMU_STUCK,     /* it is where it was: only a write from outside can help it */
} emu_progress;

/* A launch in progress. `launch` must outlive it. */
typedef struct emu_grid emu_grid;
emu_grid *emu_grid_create(const emu_launch *launch);
/* Runs until it is done, or every workgroup has had a turn and none finished. A workgroup that waits for
 * another is set aside while others start, so a cooperative launch needs nothing more. */
emu_progress emu_grid_run(emu_grid *grid);
/* Ends a grid that is stuck, with a finding that points at a wave that loops. */
void emu_grid_give_up(emu_grid *grid, const char *evidence);
void emu_grid_free(emu_grid *grid);
/* Those that have been created and not freed. */
unsigned emu_grids_under_way(void);

/* The functions of a module, decoded on first use. */
struct emu_code *emu_code_create(const emu_module *module);
void emu_code_free(struct emu_code *code);

/* Lowers every function without running it; `refusal` is null for an instruction that is modelled. A kernel
 * whose descriptor a launch would refuse comes too, with a null `mnemonic`. */
typedef void emu_survey_visitor(void *context, const char *mnemonic, const char *text, const char *refusal);
bool emu_code_survey(const emu_module *module, emu_survey_visitor *visit, void *context, wc_error *error);

#endif

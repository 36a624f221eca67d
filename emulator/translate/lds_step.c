/* Plain loads and stores in LDS. One test of the bounds serves all of an instruction's addresses, and one
 * look at an address VGPR serves all the instructions that name it. */
#include "checks/checks.h"
#include "checks/unset/rows.h"
#include "checks/unset/unset.h"
#include "instructions/memory/ds.h"
#include "instructions/memory/moves.h"
#include "trace/observers.h"
#include "translate/steps.h"

/* What the interpreter's event would say. */
__attribute__((noinline)) static void tell_unset(emu_wave *wave, const emu_op *op, const emu_lds_lanes *lanes,
                                                 uint32_t offset, emu_transfer_vgprs vgprs) {
    emu_vgpr addresses;
    EMU_FOR_LANES(lane, wave->lanes)
        addresses[lane] = lanes->addresses[lane] + offset;
    emu_unset_observer.access(NULL, wave, op,
                              &(emu_memory_event){.space = EMU_SPACE_LDS,
                                                  .access = op->instruction->access,
                                                  .bytes = op->plan.ds->memory.transfer.bytes,
                                                  .lanes = lanes->active,
                                                  .offsets = addresses,
                                                  .data = vgprs.data,
                                                  .result = (const emu_vgpr *)vgprs.result});
}

EMU_AVX2 __attribute__((noinline)) static void describe(const emu_wave *wave, const emu_ds_plan *plan,
                                                        emu_lds_lanes *lanes) {
    if (wave->lanes == 64)
        emu_describe_lds_lanes(wave->v[plan->address], emu_exec(wave), 64, lanes);
    else
        emu_describe_lds_lanes(wave->v[plan->address], emu_exec(wave), 32, lanes);
}

/* The last three are constants wherever this is inlined. `bytes` is 0 for any of the rarer sizes. */
EMU_INLINE void run(emu_wave *wave, const emu_step *step, emu_slice *slice, bool loads, unsigned bytes,
                    unsigned lane_count) {
    const emu_op *op = step->first;
    const emu_ds_plan *plan = op->plan.ds;
    emu_transfer transfer = plan->memory.transfer;
    transfer.bytes = bytes ? bytes : transfer.bytes;
    emu_lds_lanes *lanes = &slice->lds;
    emu_reach_step(wave, step);
    if (wave->nans)
        emu_nans_catch_up(wave);
    if (wave->unset && op->block != wave->unset->clean_block)
        emu_unset_observer.issue(NULL, wave, op);
    if (!step->has_last_addresses || !lanes->active)
        describe(wave, plan, lanes);
    const uint32_t first = plan->offsets[0], last = plan->offsets[plan->address_count - 1];
    const uint64_t end = (uint64_t)lanes->high + WC_MAX(first, last) + transfer.bytes;
    if (!lanes->active || end > wave->group->lds_bytes) {
        lanes->active = 0;
        op->run(wave, op);
        return;
    }
    const unsigned registers = emu_transfer_registers(&transfer);
    const bool tells_unset =
        wave->unset && !emu_unset_can_ignore(wave, op, lanes->low + WC_MIN(first, last), (uint32_t)end);
    if (loads && wave->nans)
        emu_nans_note_load(wave, op, plan->memory.result, plan->address_count * registers);
    const bool tells_checks =
        wave->check && !(loads && plan->address_count == 2 &&
                         emu_check_lds_loads_at_once(wave, op, lanes, plan->offsets, transfer.bytes));
    emu_transfer_vgprs vgprs = emu_memory_vgprs(wave, &plan->memory);
    for (unsigned i = 0; i < plan->address_count; i++, vgprs.result += registers) {
        vgprs.data = loads ? NULL : i ? vgprs.second : vgprs.data;
        if (tells_checks)
            emu_check_lds_access(wave, op, lanes, plan->offsets[i], transfer.bytes, vgprs.data);
        if (tells_unset)
            tell_unset(wave, op, lanes, plan->offsets[i], vgprs);
        uint8_t *base = wave->group->lds + plan->offsets[i];
        if (loads)
            emu_load_lanes(&transfer, vgprs.result, base, lanes->addresses, lanes->active, lane_count,
                           lanes->stride);
        else
            emu_store_lanes(&transfer, vgprs.data, base, lanes->addresses, lanes->active, lane_count,
                            lanes->stride);
    }
}

/* clang-format off */
#define EACH_SIZE(X, loads, lanes) X(loads, 4, lanes) X(loads, 8, lanes) X(loads, 16, lanes) X(loads, 0, lanes)
#define EACH_FORM(X) EACH_SIZE(X, 0, 32) EACH_SIZE(X, 1, 32) EACH_SIZE(X, 0, 64) EACH_SIZE(X, 1, 64)
#define DEFINE(loads, bytes, lanes) \
    EMU_AVX2 static void run_##loads##_##bytes##_##lanes(emu_wave *wave, const emu_step *step, emu_slice *slice) { \
        run(wave, step, slice, loads, bytes, lanes); \
    }
#define LIST(loads, bytes, lanes) {run_##loads##_##bytes##_##lanes, loads, bytes, lanes},
EACH_FORM(DEFINE)
/* clang-format on */

emu_step_runner *emu_lds_step_for(const emu_op *op) {
    static const struct form {
        emu_step_runner *run;
        bool loads;
        unsigned bytes, lanes;
    } forms[] = {EACH_FORM(LIST)};
    const emu_transfer *transfer = &op->plan.ds->memory.transfer;
    const struct form *form = forms;
    while (form->loads != (transfer->access == WC_ACCESS_LOAD) ||
           form->lanes != op->block->routine->wave_size || (form->bytes && form->bytes != transfer->bytes))
        form++;
    return form->run;
}

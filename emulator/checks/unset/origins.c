#include "checks/unset/origins.h"

#include <inttypes.h>
#include <stdlib.h>

#include "checks/unset/state.h"
#include "machine/calls.h"
#include "support/text.h"

emu_unset_origin emu_unset_origin_of_load(const emu_wave *wave, const emu_op *op, emu_space space,
                                          uint64_t address) {
    emu_unset_origins *origins = &wave->group->unset->origins;
    emu_unset_origin *bucket =
        &origins
             ->buckets[(op->address / 4 + (wave->call ? wave->call->hash : 0)) % WC_COUNT(origins->buckets)];
    for (emu_unset_origin origin = *bucket; origin;) {
        emu_unset_load *load = &origins->loads.items[origin - EMU_ORIGIN_LOAD];
        if (load->op == op && load->call == wave->call && load->space == space) {
            load->address = address;
            return origin;
        }
        origin = load->next_in_bucket;
    }
    WC_PUSH(&origins->loads, (emu_unset_load){op, wave->call, space, address, *bucket});
    *bucket = (emu_unset_origin)(EMU_ORIGIN_LOAD + origins->loads.count - 1);
    return *bucket;
}

static const struct {
    const char *in_machine, *in_source;
} uses[] = {
    [EMU_USED_AS_ADDRESS] = {"forms the address", "This address is made from"},
    [EMU_USED_BY_BRANCH] = {"decides this branch", "This condition depends on"},
    [EMU_USED_FOR_EXEC] = {"decides EXEC", "This condition depends on"},
    [EMU_USED_IN_RESULT] = {"is stored to global memory", "This stores a result that is computed from"},
    [EMU_USED_BY_ATOMIC] = {NULL, "This atomic updates"},
};

static const char variable_advice[] = "a variable that was never given a value. Initialise it on every path.";

static const struct {
    const char *remedy, *advice;
} spaces[] = {
    [EMU_SPACE_GLOBAL] = {"clear or fill the allocation first",
                          "device memory that nothing has written. New memory is not zero: clear it with "
                          "`hipMemset`, or do not read it."},
    [EMU_SPACE_LDS] =
        {"write it first, or select another value in those lanes",
         "shared memory that no thread of the block has written. It does not start as zero: write "
         "all that is read, padding too."},
    [EMU_SPACE_SCRATCH] = {"write it first", variable_advice},
};

static wc_register_name name_of(const emu_wave *wave, unsigned row) {
    const bool is_agpr = row >= EMU_ROW_VGPR + EMU_FIRST_AGPR && !(wave->mode.modelled & EMU_MODE_VGPR_BANKS);
    return wc_register_name_of(is_agpr ? row - EMU_ROW_VGPR - EMU_FIRST_AGPR + WC_REGISTER_AGPR : row);
}

static void describe_place(wc_text *text, const emu_wave *wave, const emu_unset_load *load) {
    char place[256];
    switch (load->space) {
    case EMU_SPACE_GLOBAL:
        emu_memory_describe(wave->group->launch->accessor, load->address, place, sizeof place);
        wc_text_printf(text, "unset device memory, %s", place);
        break;
    case EMU_SPACE_LDS:
        wc_text_printf(text, "LDS byte 0x%" PRIx64 " before anything had written it", load->address);
        break;
    case EMU_SPACE_SCRATCH:
        wc_text_printf(text, "byte 0x%" PRIx64 " of scratch before anything had written it", load->address);
        break;
    }
}

void emu_unset_report(const emu_wave *wave, const emu_op *op, emu_unset_use use, unsigned row, int lane,
                      emu_unset_origin origin) {
    emu_unset_origins *origins = &wave->group->unset->origins;
    if (origins->reported_op == op && origins->reported_origin == origin)
        return;
    origins->reported_op = op;
    origins->reported_origin = origin;

    const emu_unset_load *load =
        origin >= EMU_ORIGIN_LOAD ? &origins->loads.items[origin - EMU_ORIGIN_LOAD] : NULL;
    emu_finding finding = emu_finding_at(wave, op, EMU_UNSET_VALUE, lane);
    wc_text message = {0};
    if (use == EMU_USED_BY_ATOMIC)
        wc_text_printf(&message, "it updates ");
    else
        wc_text_printf(&message, "%s %s, and %s ", row < EMU_REGISTER_ROWS ? name_of(wave, row).text : "LDS",
                       uses[use].in_machine, use == EMU_USED_IN_RESULT ? "is computed from" : "depends on");
    if (load) {
        finding.producer_address = load->op->address;
        finding.producer_callers = emu_callers_of(load->call);
        if (use != EMU_USED_BY_ATOMIC)
            wc_text_printf(&message, "`%s` at 0x%" PRIx64 ", which read ", load->op->instruction->text,
                           load->op->address);
        describe_place(&message, wave, load);
        wc_text_printf(&message, "; %s", spaces[load->space].remedy);
    } else {
        const wc_register_name name = name_of(wave, origin - EMU_ORIGIN_REGISTER);
        wc_text_printf(&message, "what %s held when the wave began; write %s first", name.text, name.text);
    }
    const bool may_be_masked = load && load->space != EMU_SPACE_SCRATCH && use == EMU_USED_IN_RESULT;
    char *advice =
        wc_format("%s %s%s", uses[use].in_source, load ? spaces[load->space].advice : variable_advice,
                  may_be_masked ? " A product with 0 does not hide it, as it may be a NaN." : "");
    finding.advice = advice;
    finding.may_follow_race = true; /* a read that ran before its write */
    emu_report_finding(wave, finding, "%s", wc_text_string(&message));
    free(advice);
    wc_text_free(&message);
}

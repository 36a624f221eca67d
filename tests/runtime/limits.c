/* Where the search for races meets a limit, it says so; and below the limit it says nothing. */
#include <common/scratch.h>

static const struct {
    const char *name, *needs;
    const char *small, *large, *note;
    const char *enough_effort; /* for the large one; or null */
} limits[] = {
    {"readers", .small = "20", "100", "too many earlier accesses for all to be compared with `global_store",
     "8"},
    {"collector", .small = "300", "16000", "no rehearsal or trial has put that to the test", NULL},
    {"flag", .small = "1000", "5000", "too many earlier accesses for all to be compared with `global_load",
     NULL},
    {"wait", .small = "1000", "20000", "a wait in LDS may give up before `global_load", "8"},
    {"bytes", .small = "30000", "1000000", "may give up, and a trial or a rehearsal was too short", NULL},
    {"stages", .small = "100", "2000", "rehearsed to its end in one order but not in the opposite", "8"},
    {"parts", .small = "0", "3000", "meet in more ways than there is time to rehearse", "8"},
};

static const char *errors_of(const char *kernel, const char *size, const char *effort) {
    return RUN_EXPECTING(0, WC_BINARY_DIR "/bin/wavecheck", "exec", "--arch", "gfx942", "--threads", "1",
                         "--rehearsal-effort", effort, WC_BINARY_DIR "/bin/runtime-limits", kernel, size)
        .errors;
}

/* A round of this wait has three steps, so its state is not the same every time that it is looked at. */
TEST_CASE("exec.says nothing of a wait that never gives up") {
    enter_scratch_folder();
    CHECK_STR_EQ(errors_of("sleeper", "0", "1"), "wavecheck: emulated gfx942: 1 launch, 0 findings\n");
}

TEST_CASE_TABLE("exec.tells_of_limit", "", limits) {
    const char *silence = "wavecheck: emulated gfx942: 1 launch, 0 findings\n";
    enter_scratch_folder();
    CHECK_STR_EQ(errors_of(row->name, row->small, "1"), silence);
    CHECK_CONTAINS(errors_of(row->name, row->large, "1"), row->note);
    if (row->enough_effort)
        CHECK_STR_EQ(errors_of(row->name, row->large, row->enough_effort), silence);
}

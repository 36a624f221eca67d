/* What holds of every wait-count value, tried on seeded random ones. */
#include <stdlib.h>
#include <string.h>

#include "support/file.h"
#include "support/process.h"
#include "values.h"

enum { TRIALS = 500, ROUND_TRIPS = 40, TOOL_SECONDS = 120 };

/* Small counts tie, and large ones pass every limit. */
static wc_waitcount *random_wait(void) {
    int counts[WC_WAIT_FIELD_COUNT];
    for (wc_wait_field field = 0; field < WC_WAIT_FIELD_COUNT; field++)
        counts[field] = (int)wc_random_int(WC_WAITCOUNT_NONE, wc_random() % 2 ? 2 : 100);
    wc_waitcount *wait = keep(wc_waitcount_of_all(wc_target(), counts, NULL));
    wait->sync_queues = (unsigned)wc_random_int(0, 2 * WC_SYNC_TENSOR - 1);
    return wait;
}

static wc_waitcount *combined(const wc_waitcount *a, const wc_waitcount *b) {
    wc_waitcount *both = keep(wc_waitcount_of_all(a->arch, a->counts, NULL));
    both->sync_queues = a->sync_queues;
    wc_waitcount_combine(both, b);
    return both;
}

static bool same(const wc_waitcount *a, const wc_waitcount *b) {
    return wc_waitcount_equal(a, b) && a->sync_queues == b->sync_queues;
}

static bool at_least_as_strict(int count, int than) {
    return than < 0 || (count >= 0 && count <= than);
}

TEST_CASE("waitcnt.combine_properties", "[waitcnt]") {
    for (int trial = 0; trial < TRIALS; trial++) {
        CAPTURE(trial);
        const wc_waitcount *a = random_wait(), *b = random_wait(), *c = random_wait(), *both = combined(a, b);
        REQUIRE(same(both, combined(b, a)));
        REQUIRE(same(combined(both, c), combined(a, combined(b, c))));
        REQUIRE(same(combined(a, a), a));
        REQUIRE(same(combined(a, keep(wc_waitcount_empty(NULL, NULL))), a));
        for (wc_wait_field field = 0; field < WC_WAIT_FIELD_COUNT; field++) {
            REQUIRE(at_least_as_strict(both->counts[field], a->counts[field]));
            REQUIRE(both->counts[field] == a->counts[field] || both->counts[field] == b->counts[field]);
        }
    }
}

TEST_CASE("waitcnt.saturate_properties", "[waitcnt]") {
    const wc_waitcount *largest = keep(wc_waitcount_max(wc_target(), NULL));
    for (int trial = 0; trial < TRIALS; trial++) {
        CAPTURE(trial);
        const wc_waitcount *wait = random_wait(), *saturated = keep(wc_waitcount_saturate(wait));
        REQUIRE(same(keep(wc_waitcount_saturate(saturated)), saturated));
        for (wc_wait_field field = 0; field < WC_WAIT_FIELD_COUNT; field++) {
            int before = wait->counts[field], after = saturated->counts[field];
            REQUIRE(at_least_as_strict(after, before));
            REQUIRE(before < 0 ? after == before : at_least_as_strict(after, largest->counts[field]));
        }
    }
}

/* What `argv` prints when the file `input` is its last argument. */
static wc_text run_llvm_tool(const char *argv[], size_t last, const wc_text *input) {
    wc_error error;
    char *path = wc_find_llvm_tool(argv[0], &error);
    REQUIRE_OK(path, error);
    wc_defer(free, path);
    wc_memory_file file;
    REQUIRE_OK(wc_memory_file_open(&file, input->data, input->length, &error), error);
    argv[0] = path;
    argv[last] = file.path;
    wc_process_result result = {0};
    bool ran = wc_process_run(argv, TOOL_SECONDS, &result, &error);
    wc_memory_file_close(&file);
    wc_defer(free, result.output.data);
    wc_defer(free, result.errors.data);
    REQUIRE_OK(ran, error);
    REQUIRE_STR_EQ(wc_text_string(&result.errors), "");
    return result.output;
}

static char *assemble_and_disassemble(const wc_text *source) {
    const char *processor = wc_sprintf("-mcpu=%s", wc_arch_processor(wc_target()));
    const char *assemble[] = {"clang", "-target", "amdgcn-amd-amdhsa", processor, "-c", "-o",
                              "-",     "-x",      "assembler",         "INPUT",   NULL};
    const char *disassemble[] = {"llvm-objdump", "-d", "INPUT", NULL};
    wc_text object = run_llvm_tool(assemble, 9, source);
    return run_llvm_tool(disassemble, 2, &object).data;
}

/* How LLVM spells each counter, and the fields that it counts. */
static const struct {
    const char *before_count;
    wc_wait_field field, other;
} spellings[] = {
    {"vmcnt(", WC_WAIT_LOAD, WC_WAIT_STORE},         {"lgkmcnt(", WC_WAIT_KM, WC_WAIT_DS},
    {"expcnt(", WC_WAIT_EXP, WC_WAIT_EXP},           {"s_waitcnt_vscnt null, ", WC_WAIT_VS, WC_WAIT_VS},
    {"s_wait_loadcnt ", WC_WAIT_LOAD, WC_WAIT_LOAD}, {"s_wait_storecnt ", WC_WAIT_STORE, WC_WAIT_STORE},
    {"s_wait_kmcnt ", WC_WAIT_KM, WC_WAIT_KM},       {"s_wait_dscnt ", WC_WAIT_DS, WC_WAIT_DS},
    {"s_wait_expcnt ", WC_WAIT_EXP, WC_WAIT_EXP},    {"s_wait_tensorcnt ", WC_WAIT_TENSOR, WC_WAIT_TENSOR},
};

static wc_waitcount *read_back(const char *disassembly) {
    wc_waitcount *wait = keep(wc_waitcount_empty(wc_target(), NULL));
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        const char *found = strstr(disassembly, spellings[i].before_count);
        if (!found)
            continue;
        int count = (int)strtol(found + strlen(spellings[i].before_count), NULL, 0);
        wait->counts[spellings[i].field] = wait->counts[spellings[i].other] = count;
    }
    return wait;
}

/* Where fields share a counter they share its count. The disassembler may leave out a count at its limit,
 * which waits for nothing, so every such count is made explicit. */
static wc_waitcount *as_hardware_sees(const wc_waitcount *wait) {
    wc_waitcount *seen = combined(wait, keep(wc_waitcount_empty(NULL, NULL)));
    if (wc_arch_has(wc_target(), "HasSplitWaitCounters"))
        return seen;
    seen->counts[WC_WAIT_LOAD] = seen->counts[WC_WAIT_STORE] = wc_waitcount_vmcnt(wait);
    seen->counts[WC_WAIT_KM] = seen->counts[WC_WAIT_DS] = wc_waitcount_lgkmcnt(wait);
    const wc_waitcount *largest = keep(wc_waitcount_max(wc_target(), NULL));
    for (wc_wait_field field = 0; field < WC_WAIT_FIELD_COUNT; field++)
        if (seen->counts[field] < 0)
            seen->counts[field] = largest->counts[field];
    return seen;
}

/* A random wait on the counters that the target has, saturated. */
static wc_waitcount *random_valid_wait(void) {
    const wc_waitcount *zero = keep(wc_waitcount_zero(wc_target(), NULL));
    wc_waitcount *wait = random_wait();
    for (wc_wait_field field = 0; field < WC_WAIT_FIELD_COUNT; field++)
        if (wc_waitcount_get(zero, field) < 0)
            wc_waitcount_set(wait, field, WC_WAITCOUNT_NONE);
    return keep(wc_waitcount_saturate(wait));
}

TEST_CASE("waitcnt.round_trip", "[waitcnt]") {
    REQUIRE_ARCH_CAP(SupportedISA);
    wc_waitcount *waits[ROUND_TRIPS] = {keep(wc_waitcount_zero(wc_target(), NULL)),
                                        keep(wc_waitcount_max(wc_target(), NULL))};
    for (size_t i = 2; i < ROUND_TRIPS; i++)
        waits[i] = random_valid_wait();
    const char *source = "";
    for (size_t i = 0; i < ROUND_TRIPS; i++) {
        wc_waitcount_add_comment(waits[i], "a comment");
        source = wc_sprintf("%s%ss_endpgm\n", source, text_of(waits[i], WC_LOG_TRACE));
    }

    char *rest = assemble_and_disassemble(&(wc_text){(char *)source, strlen(source), 0});
    for (size_t i = 0; i < ROUND_TRIPS; i++) {
        char *end = strstr(rest, "s_endpgm");
        REQUIRE(end);
        *end = '\0';
        INFO("%swas disassembled as%s", text_of(waits[i], WC_LOG_TERSE), rest);
        CHECK_ARRAY(as_hardware_sees(read_back(rest))->counts, as_hardware_sees(waits[i])->counts,
                    WC_WAIT_FIELD_COUNT);
        rest = end + 1;
    }
}

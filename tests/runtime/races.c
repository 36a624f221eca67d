/* The check stream-race, on the idioms of races.hip. */
#include <common/scratch.h>
#include <signal.h>
#include <string.h>

#define EXEC_ON(arch, status, ...)                                                                         \
    (enter_scratch_folder(), RUN_EXPECTING(status, WC_BINARY_DIR "/bin/wavecheck", "exec", "--arch", arch, \
                                           "--devices=2", __VA_ARGS__))
#define EXEC(...) EXEC_ON("gfx942", __VA_ARGS__)
#define PROGRAM "--", WC_BINARY_DIR "/bin/runtime-races"

#define FILL(stream) "hipLaunchKernel on stream " stream " of device 0: kernel fill(int*, int) writes it"
#define INCREMENT(stream) "on stream " stream " of device 0: kernel increment(int const*, int*) reads it"
#define CALL(name, stream, verb) name " on stream " stream " of device 0 " verb " it"
#define HOST_CHANGES "the host changes it"
#define HOST_TOUCHES "the host reads or writes it"

static const struct {
    const char *name, *needs;
    const char *one, *other; /* the sides of the faulty twin's finding */
} idioms[] = {
    {"event", NULL, FILL("1"), INCREMENT("2")},
    {"host_wait", NULL, FILL("1"), INCREMENT("2")},
    {"query", NULL, FILL("1"), INCREMENT("2")},
    {"pause_only", NULL, FILL("1"), INCREMENT("2")},
    {"stream_value", NULL, FILL("1"), INCREMENT("2")},
    {"flag_polled_by_copies", NULL, "kernel publish(", "hipMemcpy on the null stream of device 0 reads it"},
    {"total_of_each_round", NULL, "kernel tally(", "hipMemcpy on the null stream of device 0 reads it"},
    {"null_stream", NULL, "hipMemset on the null stream", "not ordered with a non-blocking one"},
    {"neighbouring_bytes", NULL, "101 bytes into", CALL("hipMemsetAsync", "2", "writes")},
    {"columns", NULL, "16 bytes into", CALL("hipMemset2DAsync", "1", "writes")},
    {"two_readers", NULL, INCREMENT("1"), "on stream 2 of device 0: kernel increment"},
    {"atomics", NULL, CALL("hipMemsetAsync", "1", "writes"), "kernel tally(int*) atomically changes it"},
    {"flag_between_kernels", NULL, "kernel publish(", "kernel increment_once_published("},
    {"flag_that_is_reset", NULL, "kernel publish(", "kernel fill_once_published("},
    {"store_beside_a_flag", NULL, "kernel tally(", "kernel fill_once_published(int*, int*) writes it"},
    {"swaps", NULL, CALL("hipMemsetAsync", "1", "writes"), "kernel tally_by_swaps("},
    {"double_buffer", NULL, INCREMENT("2"), CALL("hipMemcpyAsync", "1", "writes")},
    {"variable", NULL, CALL("hipMemcpyToSymbolAsync", "2", "writes"), "kernel look_up(int*) reads it"},
    {"constant", NULL, "kernel look_up_constant(int*) reads it", "hipMemcpyToSymbol on the null stream"},
    {"other_device", NULL, "the null stream of device 0: kernel fill",
     "the null stream of device 1 reads it"},
    {"graph_branches", NULL, "in a graph on stream 1 of device 0: kernel fill", "Add an edge"},
    {"graph_and_stream", NULL, "in a graph on stream 1 of device 0: kernel fill", INCREMENT("2")},
    {"use_before_allocation", NULL, CALL("hipMallocAsync", "1", "allocates"), FILL("2")},
    {"allocation_in_idle_stream", NULL, CALL("hipMallocAsync", "1", "allocates"),
     CALL("hipMemsetAsync", "2", "writes")},
    {"free_under_kernel", NULL, "on stream 2 of device 0: kernel fill", CALL("hipFreeAsync", "1", "frees")},
    {"free_after_kernel", NULL, FILL("2"), CALL("hipFreeAsync", "1", "frees")},
    {"copy_after_free", NULL, CALL("hipFreeAsync", "1", "frees"), CALL("hipMemcpyAsync", "1", "is given")},
    {"block_lent_again", NULL, FILL("2"), CALL("hipFreeAsync", "1", "frees")},
    {"refill_pinned", NULL, CALL("hipMemcpyAsync", "1", "reads"), HOST_CHANGES},
    {"refill_registered", NULL, CALL("hipMemcpyAsync", "1", "reads"), HOST_CHANGES},
    {"refill_other_half", NULL, "252 bytes into", HOST_CHANGES},
    {"read_the_source", NULL, INCREMENT("1"), HOST_CHANGES},
    {"copied_result", NULL, CALL("hipMemcpyAsync", "1", "writes"), HOST_TOUCHES},
    {"copy_within_host", NULL, CALL("hipMemcpyAsync", "1", "writes"), HOST_TOUCHES},
    {"managed_result", NULL, FILL("1"), HOST_TOUCHES},
    {"managed_variable", NULL, "kernel fill_managed_table() writes it", HOST_TOUCHES},
    {"graph_result", NULL, "in a graph on stream 1 of device 0: kernel fill", HOST_TOUCHES},
    {"chunks", NULL, CALL("hipMemcpyAsync", "2", "writes"), HOST_TOUCHES},
    {"polled_flag", NULL, "kernel publish(int*, int*) writes it", HOST_TOUCHES},
    {"polled_and_then_awaited", NULL, "kernel publish_and_linger(int*, int*) writes it", HOST_TOUCHES},
    {"flag_from_host", NULL, INCREMENT("1"), HOST_CHANGES},
    {"host_function", NULL, FILL("1"), HOST_TOUCHES},
    {"another_thread_waits", NULL, FILL("1"), HOST_TOUCHES},
    {"forked_child", NULL, "kernel increment(int const*, int*) writes it", HOST_TOUCHES},
    {"host_writes", NULL, "hipExtMallocWithFlags allocates it", HOST_TOUCHES},
    {"host_reads", NULL, "hipMalloc allocates it", HOST_TOUCHES},
    {"own_handler", NULL, "hipMalloc allocates it", HOST_TOUCHES},
};

TEST_CASE_TABLE("races.idiom", "", idioms) {
    static const struct {
        const char *arch, *seed;
    } runs[] = {{"gfx942", "--rng-seed=1"}, {"gfx90a", "--rng-seed=2"}};
    for (size_t i = 0; i < sizeof runs / sizeof *runs; i++) {
        INFO("on %s", runs[i].arch);
        CHECK_CONTAINS(EXEC_ON(runs[i].arch, 0, runs[i].seed, PROGRAM, row->name).errors, " 0 findings");
        const char *errors = EXEC_ON(runs[i].arch, 1, runs[i].seed, PROGRAM, row->name, "faulty").errors;
        CHECK_CONTAINS(errors, "stream-race in ");
        CHECK_CONTAINS(errors, row->one);
        CHECK_CONTAINS(errors, row->other);
    }
}

/* On gfx90a an atomic of the device's scope looks like one of the system's. */
TEST_CASE("races.the_host_may_not_read_a_total_before_its_atomics_are_done") {
    EXEC(0, PROGRAM, "managed_total");
    const char *errors = EXEC(1, PROGRAM, "managed_total", "faulty").errors;
    CHECK_CONTAINS(errors, "kernel tally(int*) atomically changes it");
    CHECK_CONTAINS(errors, HOST_TOUCHES);
}

/* "races.hip:N", for the one line that has the text. */
static const char *line_with(const char *text) {
    const char *source = read_file(SOURCE_FILE("tests/runtime/races.hip"));
    REQUIRE_EQ(count_occurrences(source, text), 1);
    return wc_sprintf("races.hip:%zu\n",
                      1 + count_occurrences(source, "\n") - count_occurrences(strstr(source, text), "\n"));
}

TEST_CASE("races.a_finding_gives_the_lines_of_calls_and_of_instructions") {
    const char *errors = EXEC(1, PROGRAM, "double_buffer", "faulty").errors;
    CHECK_CONTAINS(errors, line_with("hipMemcpyAsync(buffers["));
    CHECK_CONTAINS(errors, " 1 finding\n");
    CHECK_CONTAINS(EXEC(1, PROGRAM, "event", "faulty").errors, line_with("words[threadIdx.x] = value;"));
    CHECK_CONTAINS(EXEC(1, PROGRAM, "host_reads", "faulty").errors, line_with("wrong += words[i]"));
}

TEST_CASE("races.is_chosen_by_name") {
    EXEC(1, "--checks", "stream-race", PROGRAM, "event", "faulty");
    EXEC(0, "--checks", "global-race", PROGRAM, "event", "faulty");
    EXEC(0, "--checks", "global-race", PROGRAM, "host_reads", "faulty");
}

TEST_CASE("races.is_suppressed_by_either_side") {
    static const struct {
        const char *kernel, *idiom;
        int status;
    } rows[] = {{"fill(*", "event", 0},
                {"increment(*", "event", 0},
                {"tally(*", "event", 1},
                {"hipMemcpyAsync", "refill_pinned", 0},
                {"the host", "host_reads", 0}};
    const char *file = wc_sprintf("%s/known.json", enter_scratch_folder());
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        INFO("%s", rows[i].kernel);
        write_file(file, wc_sprintf("{\"version\": 1, \"suppressions\": [{\"kernel\": \"%s\", \"kind\": "
                                    "\"stream-race\", \"reason\": \"shown\"}]}",
                                    rows[i].kernel));
        CHECK_CONTAINS(EXEC(rows[i].status, "--suppressions", file, PROGRAM, rows[i].idiom, "faulty").errors,
                       rows[i].status ? " 1 finding" : "1 suppressed");
    }
}

TEST_CASE("races.a_crash_elsewhere_is_still_a_crash") {
    set_variable("ASAN_OPTIONS", "handle_segv=0");
    CHECK_CONTAINS(EXEC(128 + SIGSEGV, PROGRAM, "crash").errors, " 0 findings");
}

TEST_CASE("races.says_when_it_is_past_a_limit") {
    CHECK_CONTAINS(EXEC(0, PROGRAM, "many_streams").errors, "stream-race tells apart 1024 lines of work");
    CHECK_CONTAINS(EXEC(0, PROGRAM, "many_allocations").errors, "keeps the host out of 8192 allocations");
    CHECK_CONTAINS(EXEC(0, PROGRAM, "large_pinned").errors, "pinned or managed allocation of over 64 MiB");
    CHECK_EQ(count_occurrences(EXEC(0, PROGRAM, "long_loop").errors, "watches the host in only some turns"),
             1);
}

#include "fixture.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/file.h"

static void free_runs(void *runs) {
    wc_journal_runs_free(runs);
}

const wc_journal_run *read_journal(void) {
    wc_journal_runs *runs = WC_NEW(wc_journal_runs, 1);
    wc_defer(free_runs, runs);
    wc_error error;
    REQUIRE_OK(wc_journal_read(JOURNAL, runs, &error), error);
    REQUIRE_EQ(runs->count, 1);
    return runs->items;
}

const wc_result *result_of(const char *name) {
    const wc_journal_run *run = read_journal();
    for (size_t i = 0; i < run->results.count; i++)
        if (strcmp(run->results.items[i].name, name) == 0)
            return &run->results.items[i];
    FAIL("the journal has no result for %s", name);
}

int sleeper(void) {
    const long process = strtol(read_file("sleeper"), NULL, 10);
    REQUIRE_GT(process, 1);
    return (int)process;
}

/* In a container nothing may collect an orphan, so a zombie counts as dead. */
static bool is_alive(int process) {
    wc_text status = {0};
    const bool alive = wc_file_read(wc_sprintf("/proc/%d/stat", process), 4096, &status, NULL) &&
                       !strstr(status.data, ") Z");
    wc_text_free(&status);
    return alive;
}

bool sleeper_dies(void) {
    const int process = sleeper();
    for (int tries = 0; tries < 1000 && is_alive(process); tries++)
        usleep(10000);
    return !is_alive(process);
}

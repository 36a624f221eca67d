/* Runs fixture/unruly.c in a scratch folder, and reads its journal. */
#ifndef TESTS_RUNNER_FIXTURE_H
#define TESTS_RUNNER_FIXTURE_H

#include "common/scratch.h"
#include "harness/journal.h"

#define FIXTURE BUILT_PROGRAM("runner-fixture")
#define WAVECHECK BUILT_PROGRAM("wavecheck")
#define JOURNAL "run.jsonl"
#define RUN_FIXTURE(status, ...) RUN_EXPECTING(status, FIXTURE, "--journal", JOURNAL, __VA_ARGS__)

enum { CASES_FAILED = 42, RUN_STOPPED = 1 };

const wc_journal_run *read_journal(void);
const wc_result *result_of(const char *name);

/* The process that a case named in the file "sleeper". */
int sleeper(void);
/* Waits a while for it to die. */
bool sleeper_dies(void);

#endif

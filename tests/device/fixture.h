/* Runs one case of a fixture suite in another process, and reads back its result. */
#ifndef TESTS_DEVICE_FIXTURE_H
#define TESTS_DEVICE_FIXTURE_H

#include "common/scratch.h"
#include "harness/result.h"

enum { MOST_WORDS = 8 };

typedef struct fixture_run {
    const char *program; /* in bin/; null for device-fixtures */
    const char *name;
    const char *options[MOST_WORDS];
    const char *environment[MOST_WORDS]; /* "NAME=value" */
} fixture_run;

#define ON_EMULATOR "--device", "emulator", "--arch", "gfx942"
#define FAKE_GPUS(gpus) "WAVECHECK_HIP_LIBRARY=" FAKE_HIP, "FAKE_HIP_GPUS=" gpus

/* The result belongs to the running case. */
const wc_result *run_fixture(fixture_run run);
void check_passed(const wc_result *result);
/* Checks that the result holds one failure, of this kind and with this in its message. */
const wc_event *check_failed(const wc_result *result, wc_failure_kind kind, const char *message);

#endif

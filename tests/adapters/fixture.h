#ifndef ADAPTERS_FIXTURE_H
#define ADAPTERS_FIXTURE_H

#include "common/scratch.h"

/* Enters a scratch folder, and returns the path of bin/adapters-NAME. Skips if its framework is not
 * installed. */
const char *enter_with_fixture(const char *name);

#define WAVECHECK BUILT_PROGRAM("wavecheck")
#define EXEC WAVECHECK, "exec", "--arch", "gfx942", "--"
#define ON_EMULATOR "--arch", "gfx942", "--device", "emulator"

/* How many nodes of report.xml the XPath expression selects. */
__attribute__((format(printf, 1, 2))) long in_report(const char *format, ...);
/* "passed", "skipped" and so on, or for a failure its kinds: "finding crash". From the file `journal`. */
const char *outcome_of(const char *test);

#endif

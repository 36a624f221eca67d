/* Journals written by hand, so that these tests also pin the stored format. */
#ifndef TESTS_REPORT_JOURNALS_H
#define TESTS_REPORT_JOURNALS_H

#include "common/scratch.h"

#define REPORT(status, ...) RUN_EXPECTING(status, BUILT_PROGRAM("wavecheck"), "report", __VA_ARGS__)

/* Acts on a page, on Markdown and on a terminal unless it stays text. */
#define ODD_TEXT_AS_JSON "</script><img src=x id=injected><!-- *é* | [a](b) \\u001b[2J"

/* One run of one case. `members` is the result's JSON after its name, written with ' for "; null leaves the
 * case without a result. */
const char *run_of(const char *target, const char *name, const char *members);

#define PASSED "'status':'passed'"
#define FAILED "'status':'failed','events':[{'type':'failure','kind':'mismatch','message':'3 differ'}]"
#define FAILURE(kind) "{'type':'failure','kind':'" kind "','message':'of " kind "'}"
#define FAILED_BY(failures) "'status':'failed','events':[" failures "]"
#define SKIPPED "'status':'skipped','reason':'lacks HasMFMA'"
#define KNOWN "'status':'known-failure','reason':'a bug in HIP'"

#endif

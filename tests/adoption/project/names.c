/* Every case fails, so that one which ctest loses or never runs cannot be taken for a pass. */
#include <wavecheck/wavecheck.h>

#include "names.h"

static void fail_by_number(const void *row) {
    FAIL("case %d ran.", *(const int *)row);
}

WC_ADD_CASES {
    for (int i = 0; i < (int)(sizeof awkward_names / sizeof *awkward_names); i++)
        wc_add_case((wc_case_definition){
            .name = awkward_names[i], .body = fail_by_number, .row = &i, .row_size = sizeof i});
}

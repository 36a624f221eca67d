#include "common/scratch.h"

TEST_CASE("workflows.pass_actionlint") {
    require_program("actionlint");
    RUN_EXPECTING(0, "actionlint", "-config-file", SOURCE_FILE(".github/actionlint.yaml"),
                  SOURCE_FILE(".github/workflows/emulated.yml"),
                  SOURCE_FILE(".github/workflows/nightly.yml"));
}

#include "common/scratch.h"

#define WORKFLOWS WC_SOURCE_DIR "/.github/workflows/"

TEST_CASE("workflows.pass_actionlint") {
    require_program("actionlint");
    RUN_EXPECTING(0, "actionlint", "-config-file", WC_SOURCE_DIR "/.github/actionlint.yaml",
                  WORKFLOWS "emulated.yml", WORKFLOWS "nightly.yml");
}

/* Any bytes as a known-failure file, which is then applied to a pass and to a failure. */
#include "harness/known_failures.h"

static void apply_to_case(bool fails) {
    wc_result result = {.name = wc_strdup("cg.partition.w64"),
                        .status = WC_STATUS_PASSED,
                        .device = wc_strdup("emulator"),
                        .emulated = true,
                        .hip_version = wc_strdup("5.2.21153"),
                        .compiler_version = wc_strdup("22.1.8")};
    if (fails)
        wc_result_add_failure(&result, WC_FAILURE_MISMATCH, "sizes differ");
    wc_known_failures_apply(&result, wc_arch_find("gfx942", NULL));
    if (fails && result.status == WC_STATUS_PASSED)
        wc_panic("a failure became a pass");
    wc_result_free(&result);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    wc_error error = {""};
    if (!wc_known_failures_parse("fuzz.json", bytes, length, &error) && !*error.message)
        wc_panic("a refusal has no cause");
    apply_to_case(false);
    apply_to_case(true);
    wc_known_failures_reset();
    return 0;
}

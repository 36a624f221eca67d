/* A kernel's budget, which the fixtures' sources fix. */
#include "fixture.h"

TEST_CASE("resources.on_the_emulator") {
    check_passed(run_fixture((fixture_run){.name = "resources", .options = {ON_EMULATOR}}));
}

TEST_CASE("resources.on_a_gpu") {
    const wc_result *result = run_fixture((fixture_run){
        .name = "resources", .options = {"--device", "hardware"}, .environment = {FAKE_GPUS("gfx942")}});
    check_passed(result);
    CHECK_FALSE(result->emulated);
}

TEST_CASE("resources.of_a_linked_kernel") {
    fixture_run run = {.program = "device-single-source", .name = "resources", .options = {ON_EMULATOR}};
    check_passed(run_fixture(run));
    run.name = "resources_of_no_kernel";
    check_failed(run_fixture(run), WC_FAILURE_RUNTIME_ERROR, "HIP knows no kernel");
}

/* The device as the running case sees it: opened on first use, set up for each case, and heard at the end. */
#include <stdlib.h>
#include <string.h>

#include "arch/table.h"
#include "choice.h"
#include "internal.h"

enum { PROBE_SIZE = 4096 };

static struct {
    wc_device device;
    bool open;
    bool in_use;                      /* by the running case */
    bool called_hip;                  /* the running case has passed a HIP_CHECK */
    wc_emulator_counts counts_before; /* when the case began */
} state;

static wc_device_request request_for(const wc_arch *target) {
    return (wc_device_request){.choice = wc_get_options()->device, .target = target, .node_folder = "/dev"};
}

const char *wc_device_default_target(wc_error *error) {
    const wc_device_request request = request_for(NULL);
    const wc_arch *target = wc_device_target(&request, error);
    return target ? wc_arch_name(target) : NULL;
}

static bool open_device(wc_error *error) {
    const wc_device_request request = request_for(wc_target());
    state.open = state.open || wc_device_open(&request, &state.device, error);
    return state.open;
}

static bool configure_emulator(const wc_emulator_extension *emulator, wc_error *error) {
    const wc_options *options = wc_get_options();
    char *row = wc_arch_to_text(wc_target()), *checks = wc_check_set_text(options->checks);
    const wc_emulator_settings settings = {
        .version = WC_EMULATOR_VERSION,
        .arch_row = row,
        .seed = wc_seed(),
        .checks = checks,
        .threads = (unsigned)options->threads,
    };
    const bool configured = emulator->configure(&settings, error);
    free(checks);
    free(row);
    return configured;
}

static wc_emulator_counts emulator_counts(void) {
    wc_emulator_counts counts = {0};
    if (state.device.driver.emulator)
        state.device.driver.emulator->counts(&counts);
    return counts;
}

static void note_device(const wc_driver *driver) {
    int version;
    wc_require_status(driver->calls.version(&version), "asking for the runtime's version");
    char *runtime_version = driver->platform->format_version(version);
    wc_note_platform(&(wc_platform){
        .device = state.device.gpu.name,
        .emulated = driver->emulator != NULL,
        .runtime_version = runtime_version,
    });
    free(runtime_version);
}

const wc_driver *wc_case_driver(void) {
    const wc_driver *driver = &state.device.driver;
    if (state.in_use)
        return driver;
    if (!wc_case_is_running())
        wc_panic("buffers, kernels and launches can be used only inside a case");
    wc_error error;
    if (!open_device(&error) || (driver->emulator && !configure_emulator(driver->emulator, &error)))
        wc_fail_case(NULL, 0, WC_FAILURE_RUNTIME_ERROR, "%s", error.message);
    state.in_use = true;
    state.counts_before = emulator_counts();
    note_device(driver);
    return driver;
}

bool wc_device_is_emulated(void) {
    return wc_case_driver()->emulator != NULL;
}

void wc_require_status(int status, const char *action, ...) {
    if (status == 0)
        return;
    wc_text text = {0};
    va_list arguments;
    va_start(arguments, action);
    wc_text_vprintf(&text, action, arguments);
    va_end(arguments);
    wc_error error;
    wc_driver_check(&state.device.driver, status, wc_text_string(&text), &error);
    wc_text_free(&text);
    wc_fail_case(NULL, 0, WC_FAILURE_RUNTIME_ERROR, "%s", error.message);
}

void wc_check_clean_up(int status, const char *action) {
    wc_error error;
    if (!wc_driver_check(&state.device.driver, status, action, &error) && !wc_case_has_failed())
        wc_record_failure((wc_failure){.kind = WC_FAILURE_RUNTIME_ERROR, .message = error.message});
}

void wc_check_hip_status(const char *file, int line, const char *call, int status) {
    const wc_driver *driver = wc_case_driver();
    wc_problems problems = {0};
    wc_error error;
    const bool succeeded = wc_driver_check(driver, status, call, &error);
    /* A finding that ended a launch is the cause of the status, and says far more. */
    if (!wc_take_findings(&problems) && !succeeded)
        wc_add_problem(&problems, WC_LAUNCH_FAILED, "%s", error.message);
    wc_record_problems(file, line, &problems);
    if (!succeeded)
        wc_leave_case();
    state.called_hip = true;
}

/* Returns the error that HIP holds for this thread, and clears it. */
static int take_last_hip_error(const wc_driver *driver) {
    int (*get_last_error)(void);
    return wc_driver_find(driver, "hipGetLastError", &get_last_error) ? get_last_error() : 0;
}

void wc_device_begin_case(void) {
    state.in_use = state.called_hip = false;
    /* A program that calls HIP itself may do so at once, behind this layer's back. */
    if (wc_linked_hip_library())
        take_last_hip_error(wc_case_driver());
}

/* Collects what became of the launches that the case made with <<<>>>. */
static void finish_own_launches(const wc_driver *driver, wc_problems *problems) {
    const int held = take_last_hip_error(driver);
    wc_error error;
    const bool finished =
        wc_driver_check(driver, held, "a HIP call or launch whose error the case left behind", &error) &&
        wc_driver_check(driver, driver->calls.synchronize(), "waiting for the case's kernels", &error);
    if (!wc_take_findings(problems) && !finished && !wc_case_has_failed())
        wc_add_problem(problems, WC_LAUNCH_FAILED, "%s", error.message);
    const wc_emulator_counts counts = emulator_counts(), *before = &state.counts_before;
    if (finished && counts.refused_launches > before->refused_launches && !wc_case_has_failed())
        wc_add_problem(problems, WC_LAUNCH_FAILED, "a kernel of the case never ran. HIP's latest error: %s",
                       driver->emulator->last_error());
    if (finished)
        wc_check_exposed_buffers(problems);

    /* AMD's runtime does not tell of launches, so there a checked call has to stand for one. */
    const uint64_t launches = driver->emulator ? counts.launches - before->launches : state.called_hip;
    for (uint64_t counted = wc_take_launch_count(); counted < launches; counted++)
        wc_count_launch();
}

void wc_device_end_case(void) {
    if (!state.in_use)
        return;
    wc_count_suppressed_findings(emulator_counts().suppressed - state.counts_before.suppressed);
    if (!wc_linked_hip_library())
        return;
    wc_problems problems = {0};
    finish_own_launches(&state.device.driver, &problems);
    wc_record_problems(NULL, 0, &problems);
}

/* AMD's runtime fills memory with a kernel of its own, so this needs no code object to prove that kernels
 * run. */
void wc_device_probe(void) {
    unsigned char expected[PROBE_SIZE];
    memset(expected, WC_SENTINEL_BYTE, sizeof expected);
    CHECK_BUFFER(WC_OUTPUT("probe", unsigned char, PROBE_SIZE), expected);
}

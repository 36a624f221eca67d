/* Decides whether a run can go on after a fault. Under ctest each case is a run of its own, so a lost device
 * is noted in the journals' folder, where the next run finds it. `folder` may be null. */
#ifndef RUNNER_DEVICE_HEALTH_H
#define RUNNER_DEVICE_HEALTH_H

#include "harness/registry.h"

/* Whether the result is of a kind that can leave a GPU unusable. */
bool wc_may_have_hurt_device(const wc_case *test, const wc_result *result);

/* Both return false, with the reason, if the device is gone. */
bool wc_check_device_after(const wc_case *test, const char *folder, wc_error *error);
bool wc_check_device_at_start(const char *folder, wc_error *error);

#endif

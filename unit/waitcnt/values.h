/* Helpers for cases about the wait-count value. What they return belongs to the running case. */
#ifndef UNIT_WAITCNT_VALUES_H
#define UNIT_WAITCNT_VALUES_H

#include <wavecheck/waitcount.h>
#include <wavecheck/wavecheck.h>

/* A name with only these capabilities: "HasExpcnt MaxVmcnt=63". */
const wc_arch *synthetic_arch(const char *name, const char *capabilities);
wc_waitcount *keep(wc_waitcount wait);
char *text_of(const wc_waitcount *wait, wc_log_level level);

#endif

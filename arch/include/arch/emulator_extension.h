/* What HIP's ABI cannot carry. The emulator's libamdhip64 exports one table under WC_EMULATOR_SYMBOL, and a
 * runtime that has this symbol is emulated, whatever its path.
 *
 * The table and its structs grow only at their ends, each time with a higher version, so a caller accepts any
 * version from the one that it was built with upwards. */
#ifndef ARCH_EMULATOR_EXTENSION_H
#define ARCH_EMULATOR_EXTENSION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <wavecheck/error.h>

#define WC_EMULATOR_SYMBOL "wavecheck_emulator_extension"
enum { WC_EMULATOR_VERSION = 3, WC_EMULATOR_DEVICE_LIMIT = 16, WC_MOST_REHEARSAL_EFFORT = 100000 };

/* The settings of a program that does not call `configure`. `wavecheck exec` sets them. */
#define WC_ENVIRONMENT_ARCH "WAVECHECK_ARCH"                  /* the name of a built-in row */
#define WC_ENVIRONMENT_ARCH_TABLE "WAVECHECK_ARCH_TABLE"      /* paths between colons; not for the emulator */
#define WC_ENVIRONMENT_ARCH_ROW "WAVECHECK_EMULATOR_ROW"      /* as `arch_row`; it wins over the name */
#define WC_ENVIRONMENT_SEED "WAVECHECK_EMULATOR_SEED"         /* a number */
#define WC_ENVIRONMENT_CHECKS "WAVECHECK_EMULATOR_CHECKS"     /* as `checks` */
#define WC_ENVIRONMENT_THREADS "WAVECHECK_EMULATOR_THREADS"   /* a number */
#define WC_ENVIRONMENT_MUTATION "WAVECHECK_EMULATOR_MUTATION" /* as `mutation` */
#define WC_ENVIRONMENT_SUPPRESSIONS "WAVECHECK_EMULATOR_SUPPRESSIONS" /* paths, one to a line */
#define WC_ENVIRONMENT_LOOP_LIMIT "WAVECHECK_EMULATOR_LOOP_LIMIT"     /* instructions for each workgroup */
#define WC_ENVIRONMENT_JIT "WAVECHECK_EMULATOR_JIT"                   /* on, off or always */
#define WC_ENVIRONMENT_DEVICES "WAVECHECK_EMULATOR_DEVICES"           /* a number */
#define WC_ENVIRONMENT_DEADLOCK_TIMEOUT "WAVECHECK_EMULATOR_DEADLOCK_TIMEOUT" /* whole seconds */
#define WC_ENVIRONMENT_REHEARSAL_EFFORT "WAVECHECK_EMULATOR_REHEARSAL_EFFORT" /* a factor */
#define WC_ENVIRONMENT_COUNTS "WAVECHECK_EMULATOR_COUNTS" /* a file of one wc_emulator_counts, to add to */

typedef struct wc_emulator_settings {
    uint32_t version;     /* WC_EMULATOR_VERSION */
    const char *arch;     /* the name of a built-in row; null keeps the present row */
    const char *arch_row; /* or a whole row, derived or edited, as text; it wins over `arch` */
    uint64_t seed;        /* for the garbage in new memory and registers, and for the order of waves */
    bool checks_off;      /* stray accesses, unmodelled instructions and hangs still end a launch */
    unsigned threads;     /* 0 for the environment's choice, or else one for each processor */
    const char *mutation; /* the fault to inject; null for the environment's choice, or else none */
    /* From version 2 on. */
    const char *checks; /* as arch/check_set.h parses it; it wins over `checks_off` */
    /* From version 3 on. */
    unsigned devices;       /* 0 for the environment's choice, or else one */
    bool remembers_writers; /* for `describe_writer` */
} wc_emulator_settings;

typedef struct wc_emulator_finding {
    const char *kind;    /* a stable name, as suppression files spell it */
    const char *kernel;  /* the symbol */
    const char *message; /* the whole report, of one or more lines, with no final newline */
    bool ended_launch;   /* a fault or a refusal: the kernel's outputs are not to be believed */
} wc_emulator_finding;

typedef struct wc_emulator_counts {
    uint64_t launches, findings, suppressed; /* since the process began */
    /* Never started: for want of code that the emulator can run, or with an error that went unread. */
    uint64_t refused_launches;
    /* From version 2 on: `counts` writes these only for a caller that has configured with such a version. */
    uint64_t failed_calls; /* HIP calls that returned an error; an answer such as hipErrorNotReady is none */
    uint64_t pending_launches; /* issued, and not finished */
} wc_emulator_counts;

typedef struct wc_emulator_argument {
    uint32_t offset, size;
    bool is_pointer;
} wc_emulator_argument;

typedef struct wc_emulator_kernel {
    unsigned wave_size;
    size_t argument_count;                 /* the explicit ones */
    const wc_emulator_argument *arguments; /* they last as long as the module */
} wc_emulator_kernel;

typedef enum wc_emulator_refusal {
    WC_EMULATOR_NO_REFUSAL,
    WC_EMULATOR_REFUSED_EARLIER_CALL,
    WC_EMULATOR_REFUSED_LATEST_CALL
} wc_emulator_refusal;

typedef struct wc_emulator_extension {
    uint32_t version;
    /* Call it before any HIP function, and again at will between launches (for each case's seed, say).
     * Modules that are loaded keep their row. From the first call on, findings wait for `take_findings` and
     * are not printed. A finding that ends a launch also makes the next synchronising call fail, once. */
    bool (*configure)(const wc_emulator_settings *settings, wc_error *error);
    /* The name of the row in use; null if none has been chosen. */
    const char *(*arch_name)(void);
    /* Hands over each finding since the last call, oldest first, and returns how many there were. The strings
     * last until `receive` returns, which it must do. */
    size_t (*take_findings)(void (*receive)(const wc_emulator_finding *finding, void *context),
                            void *context);
    /* Why this thread's last failed HIP call failed: far more than its code says. Empty if none has. */
    const char *(*last_error)(void);
    void (*counts)(wc_emulator_counts *counts);
    /* hipModuleLoadData for an image of known length, so that a truncated one is an error and not a stray
     * read. `module` is a hipModule_t *, and the result a hipError_t. */
    int (*load_module)(void **module, const void *image, size_t length);
    /* `function` is a hipFunction_t. False if it is not one. */
    bool (*describe_kernel)(void *function, wc_emulator_kernel *kernel);
    /* Narrows what kernels may touch of the allocation that holds `start` to these bytes, so that even
     * reading a guard around them is a stray access. Copies still reach all of it. False if the range is not
     * allocated. */
    bool (*limit_access)(void *start, size_t length);
    /* From version 2 on. Has `hook` called as each HIP call returns, in its thread. It may use this table. */
    void (*after_each_call)(void (*hook)(void));
    /* From version 2 on. For the end of a test: finishes the work of every device, and keeps the test's
     * faults and this thread's refused launch from reaching the next. It is no HIP call, and sets no error.
     */
    void (*settle)(void);
    /* Under --lcov, lists the lines of a code object that may never be loaded. */
    void (*cover_image)(const void *image, size_t length);
    /* Whether the call of `last_error` failed only because the emulator does not model it. */
    wc_emulator_refusal (*refusal)(void);
    /* From version 3 on. Lines that say who last wrote a byte of device memory, beginning "was last written
     * by", and where a NaN began if it is part of one. The caller frees them. Null if that is not known. */
    char *(*describe_writer)(const void *address, bool is_nan);
} wc_emulator_extension;

#endif

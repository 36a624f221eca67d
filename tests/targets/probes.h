/* What LLVM can say about each capability. A new capability needs a line in one of the lists of probes.c. */
#ifndef TESTS_TARGETS_PROBES_H
#define TESTS_TARGETS_PROBES_H

/* A row has the flag exactly if the assembler accepts one of the spellings. "A|B" means either flag, and "!A"
 * its absence. A number is put in place of a '#': the row's must assemble, and the next must not. */
typedef struct assembler_probe {
    const char *capability;
    const char *spellings[3];
    const char *unless;      /* a flag that makes the probe meaningless */
    const char *accepted_by; /* a processor whose assembler takes the line although the chip cannot run it */
} assembler_probe;

/* A row has the flag exactly if the compiler's listing of the kernels in llvm.c holds the text. */
typedef struct listing_probe {
    const char *capability, *text;
} listing_probe;

/* Each ends with a null. */
extern const assembler_probe assembler_probes[];
extern const listing_probe listing_probes[];
extern const char *const measured_capabilities[];
extern const char *const unprobed_capabilities[];

#endif

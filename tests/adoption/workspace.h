/* A temporary folder outside the checkout, with blanks in its name, in which a case runs commands. */
#ifndef WORKSPACE_H
#define WORKSPACE_H

#include <wavecheck/wavecheck.h>

#include "common/scratch.h"

/* Enters a scratch folder, where CMake sees only the GPUs that "nodes" describes. Returns its path. */
const char *enter_workspace(void);

/* Each returns all that the command printed, and leaves the case unless the command succeeded, or failed. */
#define SUCCEEDS(...) run_to_outcome(true, (const char *const[]){__VA_ARGS__, NULL})
#define FAILS(...) run_to_outcome(false, (const char *const[]){__VA_ARGS__, NULL})
const char *run_to_outcome(bool success, const char *const argv[]);

/* Replaces the first `old_text` in a file, which must hold it. */
void edit_file(const char *path, const char *old_text, const char *new_text);

/* Installs the build, moves it to "prefix", and lets CMake and pkg-config find it there. */
void install_and_move(void);
void use_prefix(const char *prefix);
/* Copies a folder of the checkout to "source". */
void copy_project(const char *folder);
/* Enters a workspace that has the installed package, and tests/adoption/project as "source". */
void enter_project(void);

/* These work on "source" and "build". */
#define CONFIGURE_COMMAND "cmake", "-S", "source", "-B", "build", "-G", "Ninja"
#define BUILD_COMMAND "cmake", "--build", "build"
#define CTEST_COMMAND "ctest", "--test-dir", "build", "--no-tests=error", "--output-on-failure"

/* The names of the tests that ctest selects with this label, each followed by a blank. */
const char *tests_labelled(const char *label);

#endif

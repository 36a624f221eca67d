/* Runs one test of an adapted program, as the body of a case. */
#ifndef ADAPTED_TEST_H
#define ADAPTED_TEST_H

/* `command` starts the program with that test selected, and ends with a null. */
void wc_run_adapted_test(const char *const *command);

#endif

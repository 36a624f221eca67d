/* The host's side of the device library's hostcall protocol: printf, assert and device malloc. */
#ifndef EMULATOR_RUNTIME_HOSTCALL_H
#define EMULATOR_RUNTIME_HOSTCALL_H

#include "arch/metadata.h"
#include "support/text.h"

/* Device addresses for the hidden arguments; each is made on first use. 0 if memory has run out. */
uint64_t emu_hostcall_buffer(void);
uint64_t emu_hostcall_heap(void);
/* As in emu_launch. */
bool emu_hostcall_is_printf_flag(uint64_t address, uint64_t qword);

/* Answers every packet that waits. False if one asked for a service that is not supported. */
bool emu_hostcall_serve(bool *wrote_to_stderr, wc_error *error);
/* While no launch is under way: takes back whatever the waves of a launch that was cut short were holding. */
void emu_hostcall_reset(void);

/* Appends what a printf message says: a format, then its arguments, in 64-bit words. */
void emu_format_message(const uint64_t *words, size_t count, wc_text *output);
/* Prints it, and returns what printf does: the number of characters. */
size_t emu_print_message(const uint64_t *words, size_t count, bool to_stderr);

/* Code built with -mprintf-kind=buffered writes its messages to a buffer instead, which is printed and freed
 * when the kernel ends. Null if memory has run out. */
void *emu_printf_buffer_create(void);
void emu_printf_buffer_finish(void *memory, wc_printf_formats formats);

#endif

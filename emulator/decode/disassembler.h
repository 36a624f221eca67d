/* LLVM's disassembler, in a process of its own: it crashes on some bytes, and exits on an unknown target. */
#ifndef EMULATOR_DECODE_DISASSEMBLER_H
#define EMULATOR_DECODE_DISASSEMBLER_H

#include "emulator/module.h"

typedef void emu_line_visitor(void *context, uint64_t address, const char *text);

/* Visits each instruction in [start, end), in order. Bytes that are no instruction come as `.long ...`. */
bool emu_disassemble(const emu_module *module, unsigned wave_size, uint64_t start, uint64_t end,
                     emu_line_visitor *visit, void *context, wc_error *error);

#endif

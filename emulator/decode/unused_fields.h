/* A card ignores a field that an opcode does not use. LLVM's disassembler rejects the instruction unless the
 * field has the value that this LLVM would give it, and other assemblers and other versions give it others.
 */
#ifndef EMULATOR_DECODE_UNUSED_FIELDS_H
#define EMULATOR_DECODE_UNUSED_FIELDS_H

#include "emulator/module.h"

typedef unsigned __int128 emu_encoding; /* the bytes from the start of an instruction on */

/* Holds for every instruction whose first word has `opcode` in `opcode_bits`. */
typedef struct emu_unused_fields {
    uint32_t opcode, opcode_bits;
    emu_encoding bits, values; /* both 0 if no change to such fields makes LLVM decode it */
    unsigned size;             /* of the instruction, then */
} emu_unused_fields;

/* Asks LLVM which fields of a rejected instruction its opcode does not use, and what it wants in them.
 * `features` are the disassembler's. */
emu_unused_fields emu_find_unused_fields(const wc_arch *arch, const char *features, emu_encoding rejected);

#endif

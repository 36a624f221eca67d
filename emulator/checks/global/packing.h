/* A line's entries as a string of bits. In a scatter each word has an entry of its own, and in a gather
 * several, so they must take much less than their 16 bytes: here most take four or five. */
#ifndef EMULATOR_CHECKS_GLOBAL_PACKING_H
#define EMULATOR_CHECKS_GLOBAL_PACKING_H

#include "checks/global/touch.h"

/* Each field has as many bits as the greatest in the line needs. */
typedef struct emu_packing {
    uint16_t count, words;
    struct emu_widths {
        uint8_t site, traits, wave, tick;
    } widths;
} emu_packing;

/* Both functions touch a word beyond those that count. */
enum { EMU_MOST_PACKED_WORDS = 3 * EMU_MOST_ENTRIES };

emu_packing emu_pack(const emu_entries *entries, uint64_t words[EMU_MOST_PACKED_WORDS]);
void emu_unpack(emu_packing packing, const uint64_t words[EMU_MOST_PACKED_WORDS], emu_entries *entries);

#endif

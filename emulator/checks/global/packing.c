#include "checks/global/packing.h"

#include <string.h>

/* The sites of notes come first, so that they widen nothing. A note has its own width, in front of it. */
enum { NOTES = UINT16_MAX + 1 - EMU_FIRST_NOTE, WIDTH_OF_WIDTH = 6 };

/* At most 56 bits, which one word has from any bit of its first byte on. */
typedef struct field {
    uint64_t value;
    unsigned width;
} field;

static unsigned width_of(uint64_t value) {
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

static uint64_t low_bits(uint64_t value, unsigned width) {
    return value & ((UINT64_C(1) << width) - 1);
}

static field joined(field low, field high) {
    return (field){low.value | high.value << low.width, low.width + high.width};
}

/* A mask of bytes has one of three codes, which its lowest bits tell apart: an aligned block of 2^n bytes,
 * numbered as the nodes of a heap are; whole words; or any bytes. */
enum { BLOCK_WIDTH = 1 + 6, WORDS_WIDTH = 2 + 8, ANY_WIDTH = 2 + 32, WORDS_TAG = 1, ANY_TAG = 3 };

static uint32_t bytes_of_words(uint32_t words) {
    words = (words | words << 12) & 0x000f000f;
    words = (words | words << 6) & 0x03030303;
    return ((words | words << 3) & 0x11111111) * 0xf;
}

/* Those whose first byte is in the mask. */
static uint32_t words_of_bytes(uint32_t bytes) {
    bytes &= 0x11111111;
    bytes = (bytes | bytes >> 3) & 0x03030303;
    bytes = (bytes | bytes >> 6) & 0x000f000f;
    return (bytes | bytes >> 12) & 0xff;
}

static uint32_t bytes_of_block(unsigned number) {
    const unsigned depth = 31 - (unsigned)__builtin_clz(number), size = EMU_LINE_BYTES >> depth;
    return (uint32_t)low_bits(UINT32_MAX, size) << (number * size - EMU_LINE_BYTES);
}

static field code_for(uint32_t bytes) {
    const unsigned first = (unsigned)__builtin_ctz(bytes);
    const unsigned size = (unsigned)__builtin_ctzll((uint64_t)(bytes >> first) + 1);
    const unsigned block = (EMU_LINE_BYTES + first) >> __builtin_ctz(size);
    if (bytes_of_block(block) == bytes)
        return (field){block << 1, BLOCK_WIDTH};
    if ((bytes & 0x11111111) * 0xf == bytes)
        return (field){words_of_bytes(bytes) << 2 | WORDS_TAG, WORDS_WIDTH};
    return (field){(uint64_t)bytes << 2 | ANY_TAG, ANY_WIDTH};
}

typedef struct writer {
    uint8_t *next;
    field rest; /* what that byte has so far */
} writer;

static inline void put(writer *to, field more) {
    const field all = joined(to->rest, more);
    memcpy(to->next, &all.value, sizeof all.value);
    to->next += all.width / 8;
    to->rest = (field){all.value >> (all.width & ~7U), all.width % 8};
}

static struct emu_widths widths_for(const emu_entries *entries) {
    uint32_t sites = 0, traits = 0, waves = 0, ticks = 0;
    for (const emu_touch *entry = entries->items; entry < entries->items + entries->count; entry++) {
        const uint32_t if_access = entry->site < EMU_FIRST_NOTE ? UINT32_MAX : 0;
        sites |= (uint16_t)(entry->site + NOTES);
        traits |= entry->traits;
        waves |= entry->wave & if_access;
        ticks |= entry->tick & if_access;
    }
    return (struct emu_widths){(uint8_t)width_of(sites), (uint8_t)width_of(traits), (uint8_t)width_of(waves),
                               (uint8_t)width_of(ticks)};
}

emu_packing emu_pack(const emu_entries *entries, uint64_t words[EMU_MOST_PACKED_WORDS]) {
    const struct emu_widths widths = widths_for(entries);
    writer to = {.next = (uint8_t *)words};
    for (const emu_touch *entry = entries->items; entry < entries->items + entries->count; entry++) {
        put(&to, joined(code_for(entry->bytes), (field){(uint16_t)(entry->site + NOTES), widths.site}));
        if (entry->site < EMU_FIRST_NOTE) {
            put(&to, joined((field){entry->traits, widths.traits}, (field){entry->wave, widths.wave}));
            put(&to, (field){entry->tick, widths.tick});
        } else {
            const unsigned half = (width_of(entry->lanes) + 1) / 2;
            put(&to, joined((field){half, WIDTH_OF_WIDTH}, (field){low_bits(entry->lanes, half), half}));
            put(&to, (field){entry->lanes >> half, half});
        }
    }
    const size_t bits = 8 * (size_t)(to.next - (uint8_t *)words) + to.rest.width;
    return (emu_packing){(uint16_t)entries->count, (uint16_t)((bits + 63) / 64), widths};
}

typedef struct reader {
    const uint8_t *start;
    size_t bit;
} reader;

static inline uint64_t take(reader *from, unsigned width) {
    uint64_t word = 0;
    memcpy(&word, from->start + from->bit / 8, sizeof word);
    word >>= from->bit % 8;
    from->bit += width;
    return low_bits(word, width);
}

static uint32_t take_bytes(reader *from) {
    const uint64_t code = take(&(reader){from->start, from->bit}, ANY_WIDTH);
    if (code % 2 == 0) {
        from->bit += BLOCK_WIDTH;
        return bytes_of_block((unsigned)low_bits(code, BLOCK_WIDTH) >> 1);
    }
    from->bit += code % 4 == WORDS_TAG ? WORDS_WIDTH : ANY_WIDTH;
    return code % 4 == WORDS_TAG ? bytes_of_words((uint8_t)(code >> 2)) : (uint32_t)(code >> 2);
}

void emu_unpack(emu_packing packing, const uint64_t words[EMU_MOST_PACKED_WORDS], emu_entries *entries) {
    reader from = {.start = (const uint8_t *)words};
    entries->count = packing.count;
    for (emu_touch *entry = entries->items; entry < entries->items + packing.count; entry++) {
        entry->bytes = take_bytes(&from);
        entry->site = (uint16_t)(take(&from, packing.widths.site) - NOTES);
        if (entry->site < EMU_FIRST_NOTE) {
            entry->traits = (uint16_t)take(&from, packing.widths.traits);
            entry->wave = (uint32_t)take(&from, packing.widths.wave);
            entry->tick = (uint32_t)take(&from, packing.widths.tick);
        } else {
            const unsigned half = (unsigned)take(&from, WIDTH_OF_WIDTH);
            entry->traits = 0;
            entry->lanes = take(&from, half);
            entry->lanes |= take(&from, half) << half;
        }
    }
}

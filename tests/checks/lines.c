/* The packed lines of the shadow, beside plain arrays. */
#include <wavecheck/wavecheck.h>

#include "checks/global/line.h"
#include "machine/wave.h"

static emu_slabs slabs = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void free_slabs(void *unused) {
    (void)unused;
    emu_slabs_free(&slabs);
    slabs = (emu_slabs){.lock = PTHREAD_MUTEX_INITIALIZER};
}

static emu_cell_pool fresh_pool(void) {
    wc_defer(free_slabs, NULL);
    return (emu_cell_pool){.slabs = &slabs};
}

static uint64_t bits_up_to(unsigned width) {
    return width ? wc_random() >> (64 - width) : 0;
}

static uint32_t random_mask(void) {
    const unsigned first = wc_random() % 32, size = 1U << wc_random() % 6;
    uint32_t words = 0;
    switch (wc_random() % 4) {
    case 0: return UINT32_MAX >> (32 - size) << (first / size * size);
    case 1: return UINT32_MAX >> wc_random() % 32 << first;
    case 2:
        for (unsigned i = 0; i < size; i++)
            words |= 0xfU << 4 * (wc_random() % 8);
        return words;
    default: return (uint32_t)bits_up_to(32) | 1U << first;
    }
}

/* Each field has a width of its own, from none to all. */
static void fill(emu_entries *entries, unsigned count) {
    const unsigned sites = wc_random() % 17, traits = wc_random() % 17;
    const unsigned waves = wc_random() % 33, ticks = wc_random() % 33;
    for (entries->count = 0; entries->count < count;) {
        emu_touch entry = {.bytes = random_mask(), .site = (uint16_t)bits_up_to(sites)};
        if (wc_random() % 5 == 0)
            entry.site = wc_random() % 2 ? EMU_SIGNAL_SITE : EMU_LANES_SITE;
        if (entry.site >= EMU_FIRST_NOTE) {
            entry.lanes = bits_up_to(wc_random() % 65);
        } else {
            entry.traits = (uint16_t)bits_up_to(traits);
            entry.wave = (uint32_t)bits_up_to(waves);
            entry.tick = (uint32_t)bits_up_to(ticks);
        }
        emu_entries_add(entries, entry);
    }
}

TEST_CASE("lines.give_back_what_they_were_given", "[checks]") {
    enum { LINES = 8, STEPS = 4000 };
    static emu_entries expected[LINES], found;
    emu_line lines[LINES] = {0};
    emu_cell_pool pool = fresh_pool();
    for (unsigned step = 0; step < STEPS; step++) {
        const unsigned one = step < LINES ? step : wc_random() % LINES;
        fill(&expected[one], step % 500 == 0 ? EMU_MOST_ENTRIES : (unsigned)bits_up_to(wc_random() % 7));
        emu_line_write(&lines[one], &expected[one], &pool);
        for (unsigned i = 0; i < LINES && i <= step; i++) {
            emu_line_read(&lines[i], &found);
            CAPTURE(step, i);
            REQUIRE_EQ(found.count, expected[i].count);
            REQUIRE(!memcmp(found.items, expected[i].items, found.count * sizeof *found.items));
        }
    }
}

TEST_CASE("lines.hold_the_widest_entries", "[checks]") {
    static emu_entries expected, found;
    for (expected.count = 0; expected.count < EMU_MOST_ENTRIES;)
        emu_entries_add(&expected, (emu_touch){.bytes = 0x80000001,
                                               .site = EMU_FIRST_NOTE - 1,
                                               .traits = UINT16_MAX,
                                               .lanes = UINT64_MAX});
    emu_line line = {0};
    emu_cell_pool pool = fresh_pool();
    emu_line_write(&line, &expected, &pool);
    emu_line_read(&line, &found);
    CHECK(line.packing.words < EMU_MOST_PACKED_WORDS);
    REQUIRE_EQ(found.count, expected.count);
    CHECK(!memcmp(found.items, expected.items, found.count * sizeof *found.items));
}

/* All the lines grow side by side, each piece with a writer of its own among a million waves. Then they are
 * overwritten whole, and the same happens to other lines. */
TEST_CASE("lines.of_a_scatter_take_little_room", "[checks]") {
    enum { LINES = 4096 };
    const unsigned size = GENERATE(2, 4), most = size == 2 ? 4 : 3;
    static emu_line lines[2][LINES];
    static emu_entries entries;
    memset(lines, 0, sizeof lines);
    emu_cell_pool pool = fresh_pool();
    for (unsigned half = 0; half < 2; half++) {
        for (unsigned byte = 0; byte < EMU_LINE_BYTES; byte += size) {
            for (emu_line *line = lines[half]; line < lines[half] + LINES; line++) {
                emu_line_read(line, &entries);
                emu_entries_add(&entries, (emu_touch){.bytes = ((1U << size) - 1) << byte,
                                                      .site = 5,
                                                      .changes = 1,
                                                      .wave = (uint32_t)bits_up_to(18) * EMU_MAX_WAVES,
                                                      .tick = 9});
                emu_line_write(line, &entries, &pool);
            }
        }
        CAPTURE(size, half);
        CHECK_LE(sizeof lines[half] + slabs.total, (size_t)most * LINES * EMU_LINE_BYTES);
        entries.count = 1;
        for (emu_line *line = lines[half]; line < lines[half] + LINES; line++)
            emu_line_write(line, &entries, &pool);
    }
}

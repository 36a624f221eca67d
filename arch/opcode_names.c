/* From a name, in any generation's spelling, to its row. */
#include <pthread.h>
#include <string.h>

#include "arch/instruction.h"
#include "arch/matrix.h"
#include "support/error.h"
#include "support/memory.h"
#include "support/random.h"

typedef enum generation { ALSO, GFX10, GFX11, GFX12 } generation;

/* What a target has if it uses a generation's names. */
static const char *const capabilities[] = {
    [GFX10] = "HasExplicitNC", [GFX11] = "HasSizedMnemonics", [GFX12] = "HasExplicitScalarCO"};

static const struct {
    generation since;
    const char *row, *name;
} renamings[] = {
#define RENAMED(since, row, name) {since, #row, #name},
#include "arch/opcodes/spellings.def"
};

typedef struct entry {
    const char *name; /* null in a free slot */
    const wc_opcode *opcode;
    generation since;
    const char *gfx12_name; /* of a name that gfx12 changed */
} entry;

const wc_opcode wc_no_opcode = {.name = "", .unit = WC_UNIT_OTHER, .form = WC_FORM_OTHER};

enum { SLOTS = 4096 };
static entry slots[SLOTS];

static entry *slot_of(const char *name) {
    size_t slot = wc_hash_string(0, name) % SLOTS;
    while (slots[slot].name && strcmp(slots[slot].name, name) != 0)
        slot = (slot + 1) % SLOTS;
    return &slots[slot];
}

static void add(const char *name, const wc_opcode *opcode, generation since) {
    entry *slot = slot_of(name);
    if (slot->name || !opcode)
        wc_panic("arch/opcodes/ has %s for %s", opcode ? "two rows" : "a spelling and no row", name);
    *slot = (entry){name, opcode, since, NULL};
}

static void fill_slots(void) {
    if (wc_opcode_count + WC_COUNT(renamings) > SLOTS / 4 * 3)
        wc_panic("raise SLOTS in " __FILE__);
    for (const wc_opcode *opcode = wc_opcodes; opcode < wc_opcodes + wc_opcode_count; opcode++) {
        add(opcode->name, opcode, ALSO);
        if (opcode->matrix && opcode->matrix->old_name)
            add(opcode->matrix->old_name, opcode, ALSO);
    }
    for (size_t i = 0; i < WC_COUNT(renamings); i++) {
        entry *oldest = slot_of(renamings[i].row);
        add(renamings[i].name, oldest->opcode, renamings[i].since);
        if (renamings[i].since == GFX12)
            oldest->gfx12_name = renamings[i].name;
    }
}

static const entry *look_up(const char *name) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_slots);
    return slot_of(name);
}

const wc_opcode *wc_opcode_find(const char *name) {
    return look_up(name)->opcode;
}

const char *wc_opcode_respell(const wc_arch *arch, const char *name) {
    const entry *found = look_up(name);
    if (found->since != ALSO && !wc_arch_has(arch, capabilities[found->since]))
        return found->opcode->name;
    return found->gfx12_name && wc_arch_has(arch, capabilities[GFX12]) ? found->gfx12_name : name;
}

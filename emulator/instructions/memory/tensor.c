/* gfx1250's tensor loads and stores, which copy a tile of up to five dimensions between global memory and
 * LDS. The descriptor's fields are those of LLVM's lowering in AMDGPUToROCDL.cpp, and of rocjitsu. Outside
 * the tensor a load gives zeros and a store is dropped. Its mask of workgroups counts only in a cluster. */
#include <string.h>

#include "instructions/memory/spaces.h"
#include "instructions/scalar_operand.h"

enum { GROUPS = 4, AXES = 5, MOST_PIECE_BYTES = 16, MOST_COPIED_BYTES = 1 << 26 };

/* The descriptor is four groups of SGPRs. These are the places of their first bits, when put end to end. */
enum { GROUP0 = 0, GROUP1 = 128, GROUP2 = 384, GROUP3 = 512, DESCRIPTOR_BITS = 640 };
static const unsigned group_starts[GROUPS + 1] = {GROUP0, GROUP1, GROUP2, GROUP3, DESCRIPTOR_BITS};

typedef struct emu_tensor_plan {
    uint16_t groups[GROUPS]; /* EMU_SGPR_SINK for one that is left out, and reads as zeros */
} emu_tensor_plan;

/* Sizes and strides count elements. Axis 0 is contiguous. */
typedef struct tensor {
    uint32_t words[DESCRIPTOR_BITS / 32 + 2];
    uint64_t address, strides[AXES];
    uint32_t lds_address, extents[AXES], tile[AXES];
    unsigned rank, element_bytes;
    unsigned pad_interval, pad_bytes; /* a load leaves a gap in LDS after so many bytes; 0 for none */
    unsigned index_bits;              /* a gather takes the rows that its last two groups list; else 0 */
    unsigned iterations;
    uint64_t global_step, lds_step; /* from one iteration to the next */
} tensor;

static uint64_t field(const tensor *from, unsigned first, unsigned bits) {
    unsigned __int128 window = 0;
    memcpy(&window, &from->words[first / 32], 3 * sizeof *from->words);
    return (uint64_t)(window >> first % 32) & UINT64_MAX >> (64 - bits);
}

static void decode_axes(tensor *it) {
    static const struct {
        unsigned extent, tile, stride;
    } axes[AXES] = {{GROUP1 + 48, GROUP1 + 112, 0},
                    {GROUP1 + 80, GROUP1 + 128, GROUP1 + 160},
                    {GROUP2, GROUP1 + 144, GROUP1 + 208},
                    {GROUP2 + 32, GROUP2 + 112, GROUP2 + 64},
                    {GROUP3 + 48, GROUP3 + 80, GROUP3}};
    /* Iteration borrows the fields of the fourth axis. */
    const bool iterates = !it->index_bits && field(it, GROUP1 + 19, 1);
    it->iterations = iterates ? (unsigned)field(it, axes[3].tile, 16) + 1 : 1;
    it->lds_step = field(it, axes[3].extent, 32);
    it->global_step = field(it, axes[3].stride, 48);
    for (unsigned axis = 0; axis < (it->index_bits ? 2U : iterates ? 3U : AXES); axis++) {
        it->extents[axis] = (uint32_t)field(it, axes[axis].extent, 32);
        it->tile[axis] = (uint32_t)field(it, axes[axis].tile, 16);
        it->strides[axis] = axis ? field(it, axes[axis].stride, 48) : 1;
        it->rank = it->tile[axis] || it->index_bits ? axis + 1 : it->rank;
    }
}

static tensor decode(const emu_wave *wave, const emu_op *op) {
    tensor it = {0};
    for (unsigned i = 0; i < GROUPS; i++)
        if (op->plan.tensor->groups[i] != EMU_SGPR_SINK)
            memcpy(&it.words[group_starts[i] / 32], &wave->s[op->plan.tensor->groups[i]],
                   (group_starts[i + 1] - group_starts[i]) / 8);
    it.index_bits = field(&it, GROUP0 + 31, 1) ? 16U << field(&it, GROUP0 + 30, 1) : 0;
    it.lds_address = (uint32_t)field(&it, GROUP0 + 32, 32);
    it.address = field(&it, GROUP0 + 64, 57);
    it.element_bytes = 1U << field(&it, GROUP1 + 16, 2);
    if (field(&it, GROUP1 + 20, 1) && op->instruction->access == WC_ACCESS_LOAD_TO_LDS) {
        it.pad_interval = 8U << field(&it, GROUP1 + 22, 3);
        it.pad_bytes = 4 * ((unsigned)field(&it, GROUP1 + 25, 7) + 1);
    }
    decode_axes(&it);
    return it;
}

/* What the descriptor asks for that no source defines, or null. */
static const char *refusal_of(const tensor *it) {
    double bytes = (double)it->iterations * it->element_bytes;
    for (unsigned axis = 0; axis < it->rank; axis++) {
        if (!it->tile[axis] && it->tile[0] && !it->index_bits)
            return "a tile that has no size on one axis and a size on a later one";
        bytes *= it->tile[axis];
    }
    if (field(it, GROUP0, 2) > 1)
        return "a count above 1";
    if (field(it, GROUP1 + 18, 1))
        return "an arrival at a barrier in LDS";
    if (it->tile[1] * it->index_bits > DESCRIPTOR_BITS - GROUP2)
        return "more rows to gather than it has room to list";
    return bytes > MOST_COPIED_BYTES ? "a copy of more than 64 MiB" : NULL;
}

/* The copy is cut into pieces of one size, and a wave's worth of them is moved at a time. */
typedef struct batch {
    emu_access access;
    emu_transfer transfer;
    emu_addresses global;
    emu_vgpr lds;
    unsigned count;
    uint64_t inside; /* the pieces that are in the tensor */
} batch;

static void move_batch(batch *pieces) {
    emu_vgpr rows[MOST_PIECE_BYTES / 4] = {{0}};
    emu_access access = pieces->access;
    access.vgprs = (emu_transfer_vgprs){rows, (const emu_vgpr *)rows, NULL};
    if (pieces->transfer.access == WC_ACCESS_STORE)
        emu_collect_from_lds(&access, rows, pieces->lds, pieces->inside);
    emu_access_global(&access, &pieces->global, pieces->inside);
    if (pieces->transfer.access == WC_ACCESS_LOAD && pieces->count)
        emu_deposit_in_lds(&access, pieces->lds, pieces->transfer.bytes, UINT64_MAX >> (64 - pieces->count));
    pieces->count = 0;
    pieces->inside = 0;
}

/* `dense` is where the row would begin in the tile with no padding. Its first `inside` bytes exist. */
static void add_row(batch *pieces, const tensor *it, uint64_t address, uint64_t dense, unsigned inside) {
    for (unsigned at = 0; at < it->tile[0] * it->element_bytes; at += pieces->transfer.bytes) {
        const uint64_t gaps = it->pad_interval ? (dense + at) / it->pad_interval : 0;
        const uint64_t lds = it->lds_address + dense + at + gaps * it->pad_bytes;
        pieces->lds[pieces->count] = (uint32_t)WC_MIN(lds, (uint64_t)UINT32_MAX);
        emu_set_address(&pieces->global, pieces->count, address + at);
        pieces->inside |= (uint64_t)(at < inside) << pieces->count;
        if (++pieces->count == pieces->access.wave->lanes)
            move_batch(pieces);
    }
}

/* How far the tensor goes on along each axis, from the element at `offset`. */
static void find_room(const tensor *it, uint64_t offset, uint32_t room[AXES]) {
    for (unsigned axis = it->rank; axis-- > 0;) {
        const uint64_t origin = it->strides[axis] ? offset / it->strides[axis] : 0;
        offset -= origin * it->strides[axis];
        room[axis] = it->extents[axis] - (uint32_t)WC_MIN(origin, (uint64_t)it->extents[axis]);
    }
}

static void copy_tile(batch *pieces, const tensor *it, unsigned iteration) {
    const uint64_t origin = iteration * it->global_step;
    uint32_t room[AXES] = {0};
    find_room(it, origin, room);
    const unsigned row_bytes = it->tile[0] * it->element_bytes;
    const unsigned inside = WC_MIN(it->tile[0], room[0]) * it->element_bytes;
    uint64_t dense = iteration * it->lds_step * it->element_bytes, rows = 1;
    pieces->transfer.bytes =
        1U << __builtin_ctzll(row_bytes | inside | dense | it->pad_interval | MOST_PIECE_BYTES);
    for (unsigned axis = 1; axis < it->rank; axis++)
        rows *= it->tile[axis];
    for (uint64_t row = 0; row < rows; row++, dense += row_bytes) {
        uint64_t element = origin, rest = row;
        bool exists = true;
        for (unsigned axis = 1; axis < it->rank; rest /= it->tile[axis++]) {
            const uint64_t index = it->index_bits
                                       ? field(it, GROUP2 + (unsigned)row * it->index_bits, it->index_bits)
                                       : rest % it->tile[axis];
            exists &= index < room[axis];
            element += index * it->strides[axis];
        }
        add_row(pieces, it, it->address + element * it->element_bytes, dense, exists ? inside : 0);
    }
    move_batch(pieces);
}

static void run_tensor(emu_wave *wave, const emu_op *op) {
    const tensor it = decode(wave, op);
    if (!field(&it, GROUP0, 2)) /* a null tensor */
        return;
    const char *refusal = refusal_of(&it);
    if (refusal)
        emu_fault(wave, op, EMU_NOT_MODELLED, EMU_NO_LANE,
                  "the tensor descriptor asks for %s, which is not modelled", refusal);
    batch pieces = {.transfer.access =
                        op->instruction->access == WC_ACCESS_LOAD_TO_LDS ? WC_ACCESS_LOAD : WC_ACCESS_STORE};
    pieces.access = (emu_access){.wave = wave,
                                 .op = op,
                                 .transfer = &pieces.transfer,
                                 .move = emu_transfer_of(wave, emu_transfer_pick())};
    for (unsigned iteration = 0; it.tile[0] && iteration < it.iterations; iteration++)
        copy_tile(&pieces, &it, iteration);
}

bool emu_lower_tensor(emu_lowering *lowering) {
    const wc_instruction *instruction = lowering->instruction;
    emu_tensor_plan *plan = EMU_NEW_PLAN(lowering, tensor);
    emu_take_cache_policy(lowering);
    lowering->op->run = run_tensor;
    for (unsigned i = 0; i < GROUPS; i++) {
        plan->groups[i] = EMU_SGPR_SINK;
        const bool is_left_out =
            i >= 2 && (i >= instruction->explicit_count || instruction->operands[i].kind == WC_OPERAND_NULL);
        if (!is_left_out &&
            !emu_lower_sgprs(lowering, i, (group_starts[i + 1] - group_starts[i]) / 32, &plan->groups[i]))
            return false;
    }
    return true;
}

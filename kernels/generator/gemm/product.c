/* The K loops. A step takes macro_k of K, in sub-steps of one matrix instruction for each tile. A fragment is
 * one instruction's A or B. */
#include "kernel.h"
#include "support/memory.h"

/* How A or B reaches the matrix instructions. */
typedef struct feed {
    const gemm_side *side;
    gemm_cursor global; /* at K = 0: the thread's share of the macro tile or, without LDS, its fragment */
    gemm_cursor lds_write, lds_read;
    gemm_parcel share, fragment;
    unsigned first_tile, tiles; /* the part of the jam that the current loop serves */
} feed;

typedef struct product {
    const gemm_kernel *kernel;
    const gemm_plan *plan;
    wc_emitter *e;
    feed feeds[GEMM_SIDES];
    wc_reg position; /* an SGPR: the K at which this trip of the loop starts */
} product;

/* Registers for A and for B; none for a side that takes no part. */
typedef struct pair {
    wc_reg of[GEMM_SIDES];
} pair;

/* One macro tile's global loads, then one macro tile's LDS writes, to be emitted a few at a time. */
typedef struct traffic {
    gemm_cursor sources[GEMM_SIDES];
    pair loaded, written;
    unsigned buffer;
    unsigned loads, done;
} traffic;

/* The K step whose products are being emitted. */
typedef struct step {
    gemm_cursor sources[GEMM_SIDES]; /* where its fragments are */
    unsigned buffer;
    pair early;           /* the fragments of its first sub-steps, if the step before has read them */
    traffic *mixed;       /* to be spread between its instructions */
    unsigned mixed_among; /* how many instructions there are yet to spread it between */
} step;

static wc_reg across_of(const gemm_side *side, gemm_point point) {
    return side->k_is_row ? point.column : point.row;
}

static void open_feed(product *self, unsigned index) {
    wc_emitter *e = self->e;
    const gemm_kernel *kernel = self->kernel;
    const gemm_side *side = &self->plan->sides[index];
    bool edges = self->plan->problem->form.edges;
    feed *in = &self->feeds[index];
    in->side = side;
    in->tiles = self->plan->problem->fuse_loops ? side->jam : 1;
    in->fragment =
        gemm_operand_parcel(&side->layout, side->element_bytes, side->k_is_row, edges && !side->via_lds);
    gemm_point point = gemm_operand_point(e, &side->layout, side->k_is_row, kernel->lane);
    gemm_add(e, across_of(side, point), kernel->wave_origin[index]);
    if (side->via_lds) {
        gemm_displacement tile = side->staging.tile;
        wc_lds lds =
            wc_allocate_lds(e, self->plan->lds_buffers * tile.row * tile.column * side->element_bytes);
        in->lds_read = gemm_lds_cursor(e, lds, tile.row, side->element_bytes, point);
        gemm_release_point(e, point);
        point = gemm_spread_point(e, &side->staging, kernel->thread);
        in->lds_write = gemm_lds_cursor(e, lds, tile.row, side->element_bytes, point);
        in->share = gemm_spread_parcel(e, &side->staging, edges);
    }
    gemm_add(e, across_of(side, point), kernel->group_origin[index]);
    in->global = gemm_global_cursor(e, &kernel->inputs[index], point);
    gemm_release_point(e, point);
}

/* The feed's global cursor, `ahead` steps into the trip. A prefetch may ask for a step that K does not have.
 */
static gemm_cursor cursor_at_step(const product *self, const feed *in, unsigned ahead, bool may_be_past_k) {
    wc_emitter *e = self->e;
    gemm_cursor cursor = in->global;
    wc_reg k = wc_sgprs(e, 1);
    wc_reg bytes = wc_sgprs(e, 1);
    wc_emit(e, "s_add_u32 %s, %s, %u", k.name, self->position.name,
            ahead * self->plan->problem->form.macro_k);
    if (in->side->k_is_row)
        wc_emit(e, "s_mul_i32 %s, %s, %u", bytes.name, k.name, cursor.element_bytes);
    else
        wc_emit(e, "s_mul_i32 %s, %s, %s", bytes.name, k.name, cursor.matrix->column_bytes.name);
    if (may_be_past_k) {
        wc_emit(e, "s_cmp_lt_u32 %s, %s", k.name, self->kernel->k.name);
        wc_emit(e, "s_cselect_b32 %s, %s, " GEMM_OUTSIDE, bytes.name, bytes.name);
    }
    cursor.offset = wc_vgprs(e, 1);
    wc_emit(e, "v_add_nc_u32 %s, %s, %s", cursor.offset.name, bytes.name, in->global.offset.name);
    if (cursor.rows_left.file && in->side->k_is_row) {
        cursor.rows_left = wc_vgprs(e, 1);
        wc_emit(e, "v_subrev_nc_u32 %s, %s, %s", cursor.rows_left.name, k.name, in->global.rows_left.name);
    }
    wc_release(e, k);
    wc_release(e, bytes);
    return cursor;
}

static void release_step_cursor(const product *self, const feed *in, const gemm_cursor *cursor) {
    if (in->side->k_is_row)
        gemm_release_cursor(self->e, cursor);
    else
        wc_release(self->e, cursor->offset);
}

static gemm_displacement buffer_origin(const gemm_side *side, unsigned buffer) {
    return (gemm_displacement){0, buffer * side->staging.tile.column};
}

static pair allocate_shares(const product *self) {
    pair shares = {0};
    for (unsigned i = 0; i < GEMM_SIDES; i++) {
        if (self->plan->sides[i].via_lds)
            shares.of[i] = wc_vgprs(self->e, gemm_parcel_registers(&self->feeds[i].share));
    }
    return shares;
}

static void release_pair(const product *self, pair registers) {
    for (unsigned i = 0; i < GEMM_SIDES; i++) {
        if (registers.of[i].file)
            wc_release(self->e, registers.of[i]);
    }
}

static traffic begin_traffic(const product *self, unsigned ahead, bool may_be_past_k, pair loaded,
                             pair written, unsigned buffer) {
    traffic moves = {.loaded = loaded, .written = written, .buffer = buffer};
    for (unsigned i = 0; i < GEMM_SIDES; i++) {
        moves.loads += self->feeds[i].share.pieces;
        if (self->plan->sides[i].via_lds)
            moves.sources[i] = cursor_at_step(self, &self->feeds[i], ahead, may_be_past_k);
    }
    return moves;
}

static void advance_traffic(const product *self, traffic *moves, unsigned until) {
    for (; moves->done < until; moves->done++) {
        unsigned piece = moves->done % moves->loads;
        unsigned index = piece < self->feeds[GEMM_A].share.pieces ? GEMM_A : GEMM_B;
        piece -= index == GEMM_B ? self->feeds[GEMM_A].share.pieces : 0;
        const feed *in = &self->feeds[index];
        if (moves->done >= moves->loads) {
            gemm_move_piece(self->e, GEMM_STORE, &in->lds_write, buffer_origin(in->side, moves->buffer),
                            &in->share, moves->written.of[index], piece);
            continue;
        }
        gemm_move_piece(self->e, GEMM_LOAD, &moves->sources[index], (gemm_displacement){0}, &in->share,
                        moves->loaded.of[index], piece);
        if (piece + 1 == in->share.pieces)
            release_step_cursor(self, in, &moves->sources[index]);
    }
}

static void finish_loads(const product *self, traffic *moves) {
    advance_traffic(self, moves, moves->loads);
}

static void finish_writes(const product *self, traffic *moves) {
    advance_traffic(self, moves, 2 * moves->loads);
    wc_emit_barrier(self->e);
}

/* Pieces narrower than a dword arrive a register apiece, and are packed. */
static void read_fragment(wc_emitter *e, const feed *in, const gemm_cursor *cursor, gemm_displacement origin,
                          wc_reg fragment) {
    const gemm_parcel *parcel = &in->fragment;
    if (parcel->piece_bytes >= 4) {
        gemm_move(e, GEMM_LOAD, cursor, origin, parcel, fragment);
        return;
    }
    wc_reg loose = wc_vgprs(e, parcel->pieces);
    gemm_move(e, GEMM_LOAD, cursor, origin, parcel, loose);
    unsigned per_register = 4 / parcel->piece_bytes;
    for (unsigned first = 0; first < parcel->pieces; first += per_register) {
        for (unsigned i = first; per_register == 4 && i < first + 4; i += 2)
            wc_emit(e, "v_lshl_or_b32 %s, %s, 8, %s", wc_reg_at(loose, i).name, wc_reg_at(loose, i + 1).name,
                    wc_reg_at(loose, i).name);
        gemm_pack_halves(e, in->side->layout.type, wc_reg_at(fragment, first / per_register),
                         wc_reg_at(loose, first), wc_reg_at(loose, first + (per_register / 2)));
    }
    wc_release(e, loose);
}

static unsigned substep_registers(const feed *in) {
    return in->tiles * in->side->layout.registers;
}

static wc_reg early_fragments(const feed *in, wc_reg early, unsigned substep) {
    return wc_reg_slice(early, substep * substep_registers(in), substep_registers(in));
}

static wc_reg fragment_of(const feed *in, wc_reg fragments, unsigned tile) {
    return wc_reg_slice(fragments, tile * in->side->layout.registers, in->side->layout.registers);
}

static void read_fragments(const product *self, const feed *in, const gemm_cursor *cursor, unsigned buffer,
                           unsigned substep, wc_reg fragments) {
    unsigned k = substep * self->plan->instruction.k;
    for (unsigned tile = 0; tile < in->tiles; tile++) {
        unsigned across = (in->first_tile + tile) * self->plan->instruction.size;
        gemm_displacement origin =
            in->side->k_is_row ? (gemm_displacement){k, across} : (gemm_displacement){across, k};
        origin.column += buffer_origin(in->side, buffer).column;
        read_fragment(self->e, in, cursor, origin, fragment_of(in, fragments, tile));
    }
}

static void read_early_fragments(const product *self, pair early, unsigned buffer) {
    for (unsigned substep = 0; substep < self->plan->early_substeps; substep++) {
        for (unsigned i = 0; i < GEMM_SIDES; i++) {
            const feed *in = &self->feeds[i];
            if (early.of[i].file)
                read_fragments(self, in, &in->lds_read, buffer, substep,
                               early_fragments(in, early.of[i], substep));
        }
    }
}

static step begin_step(const product *self, unsigned ahead, unsigned buffer) {
    step now = {.buffer = buffer};
    for (unsigned i = 0; i < GEMM_SIDES; i++) {
        const feed *in = &self->feeds[i];
        now.sources[i] = in->side->via_lds ? in->lds_read : cursor_at_step(self, in, ahead, false);
    }
    return now;
}

static void end_step(const product *self, const step *now) {
    for (unsigned i = 0; i < GEMM_SIDES; i++) {
        if (!self->plan->sides[i].via_lds)
            release_step_cursor(self, &self->feeds[i], &now->sources[i]);
    }
}

/* Reads, into new registers, those of a sub-step's fragments that were not read early. */
static pair read_substep(const product *self, const step *now, unsigned substep) {
    pair fresh = {0};
    for (unsigned i = 0; i < GEMM_SIDES; i++) {
        if (now->early.of[i].file && substep < self->plan->early_substeps)
            continue;
        fresh.of[i] = wc_vgprs(self->e, substep_registers(&self->feeds[i]));
        read_fragments(self, &self->feeds[i], &now->sources[i], now->buffer, substep, fresh.of[i]);
    }
    return fresh;
}

/* One load follows each of the first instructions, and one write each of the last, so that the loads have as
 * long as possible. Where there are too few instructions for that, several do. */
static void mix_in_traffic(const product *self, step *now) {
    traffic *moves = now->mixed;
    unsigned left = (2 * moves->loads) - moves->done;
    if (moves->done < moves->loads || left >= now->mixed_among)
        advance_traffic(self, moves, moves->done + ((left + now->mixed_among - 1) / now->mixed_among));
    now->mixed_among--;
}

static void multiply_substep(const product *self, step *now, unsigned substep, pair fresh) {
    const wc_matrix_instruction *instruction = &self->plan->instruction;
    const feed *a = &self->feeds[GEMM_A];
    const feed *b = &self->feeds[GEMM_B];
    pair fragments = fresh;
    for (unsigned i = 0; i < GEMM_SIDES; i++) {
        if (!fresh.of[i].file && now->early.of[i].file)
            fragments.of[i] = early_fragments(&self->feeds[i], now->early.of[i], substep);
    }
    for (unsigned tile = 0; tile < a->tiles * b->tiles; tile++) {
        unsigned i = tile % a->tiles;
        unsigned j = tile / a->tiles;
        wc_reg sums = gemm_accumulators(self->kernel, a->first_tile + i, b->first_tile + j);
        wc_emit(self->e, "%s %s, %s, %s, %s%s", instruction->old_mnemonic, sums.name,
                fragment_of(a, fragments.of[GEMM_A], i).name, fragment_of(b, fragments.of[GEMM_B], j).name,
                sums.name, instruction->takes_signs ? " neg_lo:[1,1,0]" : "");
        if (now->mixed_among)
            mix_in_traffic(self, now);
    }
    release_pair(self, fresh);
}

static void emit_plain_step(const product *self, unsigned ahead) {
    pair shares = allocate_shares(self);
    traffic moves = begin_traffic(self, ahead, false, shares, shares, 0);
    if (moves.loads) {
        finish_loads(self, &moves);
        wc_emit_barrier(self->e); /* every wave has read the step before */
        finish_writes(self, &moves);
    }
    release_pair(self, shares);
    step now = begin_step(self, ahead, 0);
    for (unsigned substep = 0; substep < self->plan->substeps; substep++)
        multiply_substep(self, &now, substep, read_substep(self, &now, substep));
    end_step(self, &now);
}

/* What a prefetching loop carries from step to step. Step i finds its own tile in LDS buffer i % 2, and those
 * of the steps up to i + in_flight - 1 on their way to `shares`. */
typedef struct pipeline {
    unsigned in_flight;
    pair shares[GEMM_MAX_IN_FLIGHT];
    pair early;
} pipeline;

static pipeline fill_pipeline(const product *self) {
    pipeline line = {.in_flight = self->plan->problem->prefetch_in_flight};
    wc_emit_comment(self->e, "Prefetch");
    for (unsigned i = 0; i < GEMM_SIDES; i++) {
        if (self->plan->sides[i].via_lds && self->plan->early_substeps)
            line.early.of[i] =
                wc_vgprs(self->e, self->plan->early_substeps * substep_registers(&self->feeds[i]));
    }
    traffic first = {0};
    for (unsigned ahead = 0; ahead < line.in_flight; ahead++) {
        line.shares[ahead] = allocate_shares(self);
        traffic moves = begin_traffic(self, ahead, false, line.shares[ahead], line.shares[ahead], 0);
        finish_loads(self, &moves);
        if (ahead == 0)
            first = moves;
    }
    if (self->feeds[GEMM_A].first_tile || self->feeds[GEMM_B].first_tile)
        wc_emit_barrier(self->e); /* every wave has left the loop of the tile before */
    finish_writes(self, &first);
    read_early_fragments(self, line.early, 0);
    return line;
}

/* One barrier is enough: the buffer being filled was last read before the previous one. */
static void emit_pipelined_step(const product *self, const pipeline *line, unsigned index) {
    const gemm_plan *plan = self->plan;
    unsigned next = index + 1;
    traffic moves = begin_traffic(self, index + line->in_flight, true, line->shares[index % line->in_flight],
                                  line->shares[next % line->in_flight], next % 2);
    step now = begin_step(self, index, index % 2);
    now.early = line->early;
    /* The last sub-step waits until after the early reads, to hide them, unless they overwrite its fragments.
     */
    bool holds_back = plan->early_substeps > 0 && plan->early_substeps < plan->substeps;
    unsigned before_barrier = plan->substeps - holds_back;
    if (plan->problem->prefetch_mix) {
        now.mixed = &moves;
        now.mixed_among = before_barrier * self->feeds[GEMM_A].tiles * self->feeds[GEMM_B].tiles;
    } else {
        finish_loads(self, &moves);
    }
    for (unsigned substep = 0; substep < before_barrier; substep++)
        multiply_substep(self, &now, substep, read_substep(self, &now, substep));
    pair last = holds_back ? read_substep(self, &now, before_barrier) : (pair){0};
    finish_writes(self, &moves);
    read_early_fragments(self, line->early, next % 2);
    if (holds_back)
        multiply_substep(self, &now, before_barrier, last);
    end_step(self, &now);
}

/* Sets SCC if K has `steps` more steps, the last of which may be partial. */
static void test_steps_left(const product *self, unsigned steps) {
    wc_reg last = wc_sgprs(self->e, 1);
    wc_emit(self->e, "s_add_u32 %s, %s, %u", last.name, self->position.name,
            (steps - 1) * self->plan->problem->form.macro_k);
    wc_emit(self->e, "s_cmp_lt_u32 %s, %s", last.name, self->kernel->k.name);
    wc_release(self->e, last);
}

static void emit_loop(const product *self, const char *name, unsigned steps, bool prefetch) {
    wc_emitter *e = self->e;
    wc_label top = wc_new_label(e, name);
    wc_label end = wc_new_label(e, "loop_end");
    test_steps_left(self, steps);
    wc_emit(e, "s_cbranch_scc0 %s", end.name);
    pipeline line = prefetch ? fill_pipeline(self) : (pipeline){0};
    wc_emit_label(e, top);
    for (unsigned index = 0; index < steps; index++) {
        wc_emit_comment(e, "K step %u of %u", index + 1, steps);
        if (prefetch)
            emit_pipelined_step(self, &line, index);
        else
            emit_plain_step(self, index);
    }
    wc_emit(e, "s_add_u32 %s, %s, %u", self->position.name, self->position.name,
            steps * self->plan->problem->form.macro_k);
    test_steps_left(self, steps);
    wc_emit(e, "s_cbranch_scc1 %s", top.name);
    wc_emit_label(e, end);
    for (unsigned i = 0; i < line.in_flight; i++)
        release_pair(self, line.shares[i]);
    release_pair(self, line.early);
}

void gemm_emit_product(const gemm_kernel *kernel) {
    const wc_gemm_problem *problem = kernel->plan->problem;
    product self = {
        .kernel = kernel, .plan = kernel->plan, .e = kernel->e, .position = wc_sgprs(kernel->e, 1)};
    feed *a = &self.feeds[GEMM_A];
    feed *b = &self.feeds[GEMM_B];
    open_feed(&self, GEMM_A);
    open_feed(&self, GEMM_B);
    for (b->first_tile = 0; b->first_tile < b->side->jam; b->first_tile += b->tiles) {
        for (a->first_tile = 0; a->first_tile < a->side->jam; a->first_tile += a->tiles) {
            wc_emit(self.e, "s_mov_b32 %s, 0", self.position.name);
            emit_loop(&self, "k_loop", WC_MAX(problem->unroll_k, 1U), problem->prefetch);
            if (problem->unroll_k > 1)
                emit_loop(&self, "k_tail", 1, false);
        }
    }
}

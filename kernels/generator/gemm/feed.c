#include "feed.h"

static wc_reg across_of(const gemm_side *side, gemm_point point) {
    return side->k_is_row ? point.column : point.row;
}

void gemm_open_feed(gemm_product *self, unsigned index) {
    wc_emitter *e = self->e;
    const gemm_kernel *kernel = self->kernel;
    const gemm_side *side = &self->plan->sides[index];
    bool edges = self->plan->problem->form.edges;
    gemm_feed *in = &self->feeds[index];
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

gemm_cursor gemm_cursor_at_step(const gemm_product *self, const gemm_feed *in, unsigned ahead,
                                bool may_be_past_k) {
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

void gemm_release_step_cursor(const gemm_product *self, const gemm_feed *in, const gemm_cursor *cursor) {
    if (in->side->k_is_row)
        gemm_release_cursor(self->e, cursor);
    else
        wc_release(self->e, cursor->offset);
}

static gemm_displacement buffer_origin(const gemm_side *side, unsigned buffer) {
    return (gemm_displacement){0, buffer * side->staging.tile.column};
}

gemm_pair gemm_allocate_shares(const gemm_product *self) {
    gemm_pair shares = {0};
    for (unsigned i = 0; i < GEMM_SIDES; i++) {
        if (self->plan->sides[i].via_lds)
            shares.of[i] = wc_vgprs(self->e, gemm_parcel_registers(&self->feeds[i].share));
    }
    return shares;
}

void gemm_release_pair(const gemm_product *self, gemm_pair registers) {
    for (unsigned i = 0; i < GEMM_SIDES; i++) {
        if (registers.of[i].file)
            wc_release(self->e, registers.of[i]);
    }
}

gemm_traffic gemm_begin_traffic(const gemm_product *self, unsigned ahead, bool may_be_past_k,
                                gemm_pair loaded, gemm_pair written, unsigned buffer) {
    gemm_traffic moves = {.loaded = loaded, .written = written, .buffer = buffer};
    for (unsigned i = 0; i < GEMM_SIDES; i++) {
        moves.loads += self->feeds[i].share.pieces;
        if (self->plan->sides[i].via_lds)
            moves.sources[i] = gemm_cursor_at_step(self, &self->feeds[i], ahead, may_be_past_k);
    }
    return moves;
}

void gemm_advance_traffic(const gemm_product *self, gemm_traffic *moves, unsigned until) {
    for (; moves->done < until; moves->done++) {
        unsigned piece = moves->done % moves->loads;
        unsigned index = piece < self->feeds[GEMM_A].share.pieces ? GEMM_A : GEMM_B;
        piece -= index == GEMM_B ? self->feeds[GEMM_A].share.pieces : 0;
        const gemm_feed *in = &self->feeds[index];
        if (moves->done >= moves->loads) {
            gemm_move_piece(self->e, GEMM_STORE, &in->lds_write, buffer_origin(in->side, moves->buffer),
                            &in->share, moves->written.of[index], piece);
            continue;
        }
        gemm_move_piece(self->e, GEMM_LOAD, &moves->sources[index], (gemm_displacement){0}, &in->share,
                        moves->loaded.of[index], piece);
        if (piece + 1 == in->share.pieces)
            gemm_release_step_cursor(self, in, &moves->sources[index]);
    }
}

void gemm_finish_loads(const gemm_product *self, gemm_traffic *moves) {
    gemm_advance_traffic(self, moves, moves->loads);
}

void gemm_finish_writes(const gemm_product *self, gemm_traffic *moves) {
    gemm_advance_traffic(self, moves, 2 * moves->loads);
    wc_emit_barrier(self->e);
}

/* Pieces narrower than a dword arrive a register apiece, and are packed. */
static void read_fragment(wc_emitter *e, const gemm_feed *in, const gemm_cursor *cursor,
                          gemm_displacement origin, wc_reg fragment) {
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

unsigned gemm_substep_registers(const gemm_feed *in) {
    return in->tiles * in->side->layout.registers;
}

wc_reg gemm_fragment_of(const gemm_feed *in, wc_reg fragments, unsigned tile) {
    return wc_reg_slice(fragments, tile * in->side->layout.registers, in->side->layout.registers);
}

void gemm_read_fragments(const gemm_product *self, const gemm_feed *in, const gemm_cursor *cursor,
                         unsigned buffer, unsigned substep, wc_reg fragments) {
    unsigned k = substep * self->plan->instruction.k;
    for (unsigned tile = 0; tile < in->tiles; tile++) {
        unsigned across = (in->first_tile + tile) * self->plan->instruction.size;
        gemm_displacement origin =
            in->side->k_is_row ? (gemm_displacement){k, across} : (gemm_displacement){across, k};
        origin.column += buffer_origin(in->side, buffer).column;
        read_fragment(self->e, in, cursor, origin, gemm_fragment_of(in, fragments, tile));
    }
}

#include "transfer.h"

#include <stdio.h>

#include "support/memory.h"

enum { WIDEST_ACCESS = 16, LARGEST_LDS_OFFSET = 0xffff };

static unsigned greatest_common_divisor(unsigned a, unsigned b) {
    for (unsigned remainder = a % b; remainder; remainder = a % b) {
        a = b;
        b = remainder;
    }
    return b;
}

bool gemm_spread_plan(gemm_displacement tile, unsigned element_bytes, unsigned threads, gemm_spread *spread) {
    if (tile.row * tile.column % threads)
        return false;
    unsigned share = tile.row * tile.column / threads;
    unsigned run =
        greatest_common_divisor(greatest_common_divisor(share, tile.row), WIDEST_ACCESS / element_bytes);
    /* What is left of the threads shares no factor with what is left of a column, so it divides the columns.
     */
    unsigned down = greatest_common_divisor(threads, tile.row / run);
    *spread = (gemm_spread){tile, {down, threads / down}, element_bytes, run};
    return true;
}

gemm_point gemm_spread_point(wc_emitter *e, const gemm_spread *spread, wc_reg thread) {
    gemm_point point;
    gemm_divide(e, thread, spread->threads.row, &point.column, &point.row);
    wc_emit(e, "v_mul_u32_u24 %s, %u, %s", point.row.name, spread->run, point.row.name);
    return point;
}

gemm_parcel gemm_spread_parcel(wc_emitter *e, const gemm_spread *spread, bool by_element) {
    unsigned piece = by_element ? 1 : spread->run;
    gemm_parcel parcel = {.element_bytes = spread->element_bytes,
                          .piece_bytes = piece * spread->element_bytes};
    unsigned pieces =
        spread->tile.row * spread->tile.column / (spread->threads.row * spread->threads.column * piece);
    if (pieces > GEMM_MAX_PIECES) {
        wc_emitter_fail(e, "a thread's share of a %ux%u tile needs %u VGPRs or more, and a wave has %d",
                        spread->tile.row, spread->tile.column, pieces, GEMM_MAX_PIECES);
        pieces = GEMM_MAX_PIECES;
    }
    unsigned per_run = spread->run / piece;
    unsigned row_stride = spread->threads.row * spread->run;
    unsigned runs_per_column = spread->tile.row / row_stride;
    for (; parcel.pieces < pieces; parcel.pieces++) {
        unsigned run = parcel.pieces / per_run;
        parcel.at[parcel.pieces] =
            (gemm_displacement){(run % runs_per_column * row_stride) + (parcel.pieces % per_run),
                                run / runs_per_column * spread->threads.column};
    }
    return parcel;
}

gemm_point gemm_operand_point(wc_emitter *e, const wc_matrix_operand *operand, bool along_rows, wc_reg lane) {
    wc_reg across = wc_vgprs(e, 1);
    wc_reg along = wc_vgprs(e, 1);
    wc_reg bit = wc_vgprs(e, 1);
    wc_emit(e, "v_and_b32 %s, %u, %s", across.name, operand->across - 1, lane.name);
    wc_emit(e, "v_mov_b32 %s, 0", along.name);
    for (unsigned mask = operand->across; mask < wc_emitter_wave_size(e); mask *= 2) {
        unsigned weight = wc_matrix_along(operand, (wc_matrix_place){.lane = mask});
        if (weight == 0)
            continue;
        wc_emit(e, "v_bfe_u32 %s, %s, %d, 1", bit.name, lane.name, __builtin_ctz(mask));
        wc_emit(e, "v_lshl_or_b32 %s, %s, %d, %s", along.name, bit.name, __builtin_ctz(weight), along.name);
    }
    wc_release(e, bit);
    return along_rows ? (gemm_point){along, across} : (gemm_point){across, along};
}

static unsigned along_of_element(const wc_matrix_operand *operand, unsigned element) {
    return wc_matrix_along(operand, (wc_matrix_place){.element = element});
}

gemm_parcel gemm_operand_parcel(const wc_matrix_operand *operand, unsigned element_bytes, bool along_rows,
                                bool by_element) {
    unsigned run = 1;
    while (along_rows && !by_element && run * element_bytes < WIDEST_ACCESS && run < operand->elements &&
           along_of_element(operand, run) == run)
        run *= 2;
    gemm_parcel parcel = {.element_bytes = element_bytes, .piece_bytes = run * element_bytes};
    for (unsigned element = 0; element < operand->elements; element += run) {
        unsigned along = along_of_element(operand, element);
        parcel.at[parcel.pieces++] =
            along_rows ? (gemm_displacement){along, 0} : (gemm_displacement){0, along};
    }
    return parcel;
}

static unsigned piece_registers(const gemm_parcel *parcel) {
    return (parcel->piece_bytes + 3) / 4;
}

unsigned gemm_parcel_registers(const gemm_parcel *parcel) {
    return parcel->pieces * piece_registers(parcel);
}

void gemm_divide(wc_emitter *e, wc_reg value, unsigned divisor, wc_reg *quotient, wc_reg *remainder) {
    *quotient = wc_vgprs(e, 1);
    *remainder = wc_vgprs(e, 1);
    if ((divisor & (divisor - 1)) == 0) {
        wc_emit(e, "v_lshrrev_b32 %s, %d, %s", quotient->name, __builtin_ctz(divisor), value.name);
        wc_emit(e, "v_and_b32 %s, %u, %s", remainder->name, divisor - 1, value.name);
        return;
    }
    /* A reciprocal of 20 bits, rounded up, is exact while value * divisor stays below 2^20. */
    wc_emit(e, "v_mul_u32_u24 %s, %u, %s", quotient->name, ((1U << 20) / divisor) + 1, value.name);
    wc_emit(e, "v_lshrrev_b32 %s, 20, %s", quotient->name, quotient->name);
    wc_emit(e, "v_mul_u32_u24 %s, %u, %s", remainder->name, divisor, quotient->name);
    wc_emit(e, "v_sub_nc_u32 %s, %s, %s", remainder->name, value.name, remainder->name);
}

void gemm_add(wc_emitter *e, wc_reg sum, wc_reg addend) {
    wc_emit(e, "v_add_nc_u32 %s, %s, %s", sum.name, addend.name, sum.name);
}

void gemm_release_point(wc_emitter *e, gemm_point point) {
    wc_release(e, point.row);
    wc_release(e, point.column);
}

/* The descriptor ends with the last element, so the hardware drops every access to a column past the last.
 * Only rows need a test of ours. */
gemm_matrix gemm_open_matrix(wc_emitter *e, wc_reg pointer, wc_reg rows, wc_reg columns, wc_reg leading,
                             unsigned element_bytes, wc_reg outside) {
    wc_reg bytes = wc_sgprs(e, 1);
    wc_emit(e, "s_sub_u32 %s, %s, 1", bytes.name, columns.name);
    wc_emit(e, "s_mul_i32 %s, %s, %s", bytes.name, bytes.name, leading.name);
    wc_emit(e, "s_add_u32 %s, %s, %s", bytes.name, bytes.name, rows.name);
    wc_emit(e, "s_mul_i32 %s, %s, %u", bytes.name, bytes.name, element_bytes);
    gemm_matrix matrix = {wc_emit_buffer_descriptor(e, pointer, bytes), rows, wc_sgprs(e, 1), element_bytes,
                          outside};
    wc_emit(e, "s_mul_i32 %s, %s, %u", matrix.column_bytes.name, leading.name, element_bytes);
    wc_release(e, bytes);
    return matrix;
}

static void add_row_bytes(wc_emitter *e, const gemm_cursor *cursor, gemm_point point) {
    wc_emit(e, "v_lshl_add_u32 %s, %s, %d, %s", cursor->offset.name, point.row.name,
            __builtin_ctz(cursor->element_bytes), cursor->offset.name);
}

gemm_cursor gemm_global_cursor(wc_emitter *e, const gemm_matrix *matrix, gemm_point point) {
    gemm_cursor cursor = {.matrix = matrix, .element_bytes = matrix->element_bytes, .offset = wc_vgprs(e, 1)};
    wc_emit(e, "v_mul_lo_u32 %s, %s, %s", cursor.offset.name, matrix->column_bytes.name, point.column.name);
    add_row_bytes(e, &cursor, point);
    if (matrix->outside.file) {
        cursor.rows_left = wc_vgprs(e, 1);
        wc_emit(e, "v_sub_nc_u32 %s, %s, %s", cursor.rows_left.name, matrix->rows.name, point.row.name);
    }
    return cursor;
}

gemm_cursor gemm_lds_cursor(wc_emitter *e, wc_lds array, unsigned rows, unsigned element_bytes,
                            gemm_point point) {
    gemm_cursor cursor = {
        .element_bytes = element_bytes, .offset = wc_vgprs(e, 1), .lds_base = array.offset, .lds_rows = rows};
    wc_emit(e, "v_mul_u32_u24 %s, %u, %s", cursor.offset.name, rows * element_bytes, point.column.name);
    add_row_bytes(e, &cursor, point);
    return cursor;
}

void gemm_release_cursor(wc_emitter *e, const gemm_cursor *cursor) {
    wc_release(e, cursor->offset);
    if (cursor->rows_left.file)
        wc_release(e, cursor->rows_left);
}

typedef struct access {
    char operation[24]; /* "load_u16", "store_b128" */
    gemm_direction direction;
    wc_reg data;
    gemm_displacement at;
} access;

static void move_lds(wc_emitter *e, const gemm_cursor *cursor, const access *piece) {
    unsigned offset =
        cursor->lds_base + (((piece->at.column * cursor->lds_rows) + piece->at.row) * cursor->element_bytes);
    bool is_far = offset > LARGEST_LDS_OFFSET;
    wc_reg address = is_far ? wc_vgprs(e, 1) : cursor->offset;
    if (is_far)
        wc_emit(e, "v_add_nc_u32 %s, %u, %s", address.name, offset & ~(unsigned)LARGEST_LDS_OFFSET,
                cursor->offset.name);
    bool is_load = piece->direction == GEMM_LOAD;
    wc_emit(e, "ds_%s %s, %s offset:%u", piece->operation, is_load ? piece->data.name : address.name,
            is_load ? address.name : piece->data.name, offset & LARGEST_LDS_OFFSET);
    if (is_far)
        wc_release(e, address);
}

/* The range check must see the column, and not every target's counts the scalar offset. */
static void confine(wc_emitter *e, const gemm_cursor *cursor, unsigned row, wc_buffer_address *address) {
    address->lane_offset = wc_vgprs(e, 1);
    wc_emit(e, "v_cmp_lt_i32 vcc, %u, %s", row, cursor->rows_left.name);
    wc_emit(e, "v_cndmask_b32 %s, %s, %s, vcc", address->lane_offset.name, cursor->matrix->outside.name,
            cursor->offset.name);
    if (address->scalar_offset.file)
        gemm_add(e, address->lane_offset, address->scalar_offset);
    address->scalar_offset = (wc_reg){0};
}

static void move_global(wc_emitter *e, const gemm_cursor *cursor, const access *piece) {
    wc_reg column_offset = {0};
    if (piece->at.column) {
        column_offset = wc_sgprs(e, 1);
        wc_emit(e, "s_mul_i32 %s, %s, %u", column_offset.name, cursor->matrix->column_bytes.name,
                piece->at.column);
    }
    wc_buffer_address address = {cursor->matrix->descriptor, cursor->offset, column_offset,
                                 piece->at.row * cursor->element_bytes};
    if (cursor->rows_left.file)
        confine(e, cursor, piece->at.row, &address);
    wc_emit_buffer(e, piece->operation, piece->data, address);
    if (cursor->rows_left.file)
        wc_release(e, address.lane_offset);
    if (column_offset.file)
        wc_release(e, column_offset);
}

void gemm_move_piece(wc_emitter *e, gemm_direction direction, const gemm_cursor *cursor,
                     gemm_displacement origin, const gemm_parcel *parcel, wc_reg registers, unsigned piece) {
    access move = {
        .direction = direction,
        .data = wc_reg_slice(registers, piece * piece_registers(parcel), piece_registers(parcel)),
        .at = {origin.row + parcel->at[piece].row, origin.column + parcel->at[piece].column},
    };
    bool extends = direction == GEMM_LOAD && parcel->piece_bytes < 4;
    snprintf(move.operation, sizeof move.operation, "%s_%c%u", direction == GEMM_LOAD ? "load" : "store",
             extends ? 'u' : 'b', 8 * parcel->piece_bytes);
    if (cursor->matrix)
        move_global(e, cursor, &move);
    else
        move_lds(e, cursor, &move);
}

void gemm_move(wc_emitter *e, gemm_direction direction, const gemm_cursor *cursor, gemm_displacement origin,
               const gemm_parcel *parcel, wc_reg registers) {
    for (unsigned piece = 0; piece < parcel->pieces; piece++)
        gemm_move_piece(e, direction, cursor, origin, parcel, registers, piece);
}

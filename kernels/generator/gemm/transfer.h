/* Moves a lane's share of a tile between registers and either global memory or LDS. Positions here are in a
 * matrix as it is stored: rows are contiguous. */
#ifndef GENERATOR_GEMM_TRANSFER_H
#define GENERATOR_GEMM_TRANSFER_H

#include <wavecheck/emitter.h>

#include "arch/matrix.h"

/* Beyond every matrix, and far enough from 2^32 that no displacement brings it back. */
#define GEMM_OUTSIDE "0x80000000"

typedef struct gemm_displacement {
    unsigned row, column;
} gemm_displacement;

/* Each lane's own position, in VGPRs. */
typedef struct gemm_point {
    wc_reg row, column;
} gemm_point;

/* A matrix in global memory, in SGPRs. */
typedef struct gemm_matrix {
    wc_reg descriptor, rows, column_bytes;
    unsigned element_bytes;
    wc_reg outside; /* with edge handling, a VGPR that holds GEMM_OUTSIDE; otherwise none */
} gemm_matrix;

/* A point, as an address. */
typedef struct gemm_cursor {
    const gemm_matrix *matrix; /* null in LDS */
    unsigned element_bytes;
    wc_reg offset;
    wc_reg rows_left; /* with edge handling: how many rows the matrix has from the point on */
    unsigned lds_base, lds_rows;
} gemm_cursor;

/* Every piece takes a register, so a wave could not hold more. */
enum { GEMM_MAX_PIECES = 256 };

/* A lane's share, as equal pieces that one instruction moves each. A piece of less than a dword has a
 * register to itself. */
typedef struct gemm_parcel {
    unsigned element_bytes, piece_bytes, pieces;
    gemm_displacement at[GEMM_MAX_PIECES];
} gemm_parcel;

/* How `threads` threads share out a tile: a grid of them, each with a run of rows, repeated over the tile. */
typedef struct gemm_spread {
    gemm_displacement tile, threads;
    unsigned element_bytes, run;
} gemm_spread;

/* False if the threads cannot have equal shares. */
bool gemm_spread_plan(gemm_displacement tile, unsigned element_bytes, unsigned threads, gemm_spread *spread);
gemm_point gemm_spread_point(wc_emitter *e, const gemm_spread *spread, wc_reg thread);
/* `by_element` makes each element a piece, so that it can be dropped at an edge. */
gemm_parcel gemm_spread_parcel(wc_emitter *e, const gemm_spread *spread, bool by_element);

/* A matrix instruction's operand, whose `along` index runs down the rows or across the columns. */
gemm_point gemm_operand_point(wc_emitter *e, const wc_matrix_operand *operand, bool along_rows, wc_reg lane);
gemm_parcel gemm_operand_parcel(const wc_matrix_operand *operand, unsigned element_bytes, bool along_rows,
                                bool by_element);

unsigned gemm_parcel_registers(const gemm_parcel *parcel);

/* New VGPRs, for a `value` below 1024. */
void gemm_divide(wc_emitter *e, wc_reg value, unsigned divisor, wc_reg *quotient, wc_reg *remainder);
/* Adds an SGPR or a VGPR to a VGPR. */
void gemm_add(wc_emitter *e, wc_reg sum, wc_reg addend);
void gemm_release_point(wc_emitter *e, gemm_point point);

gemm_matrix gemm_open_matrix(wc_emitter *e, wc_reg pointer, wc_reg rows, wc_reg columns, wc_reg leading,
                             unsigned element_bytes, wc_reg outside);
gemm_cursor gemm_global_cursor(wc_emitter *e, const gemm_matrix *matrix, gemm_point point);
gemm_cursor gemm_lds_cursor(wc_emitter *e, wc_lds array, unsigned rows, unsigned element_bytes,
                            gemm_point point);
void gemm_release_cursor(wc_emitter *e, const gemm_cursor *cursor);

typedef enum gemm_direction { GEMM_LOAD, GEMM_STORE } gemm_direction;

/* `registers` hold the whole parcel, which lies `origin` away from the cursor. */
void gemm_move_piece(wc_emitter *e, gemm_direction direction, const gemm_cursor *cursor,
                     gemm_displacement origin, const gemm_parcel *parcel, wc_reg registers, unsigned piece);
void gemm_move(wc_emitter *e, gemm_direction direction, const gemm_cursor *cursor, gemm_displacement origin,
               const gemm_parcel *parcel, wc_reg registers);

#endif

/* How the registers that an instruction writes or stores are to be read: as which type, and which half. */
#ifndef EMULATOR_TRACE_READINGS_H
#define EMULATOR_TRACE_READINGS_H

#include "trace/lane_text.h"

/* What the row says of a result. The type is WC_TYPE_none if it only moves bits, as a load does. */
emu_reading emu_reading_of_result(const wc_instruction *instruction, unsigned operand);

/* For one register of bits: the floating-point type as which a later instruction reads it, or as which an
 * earlier one wrote it; else WC_TYPE_none. Both go by the order of the code, and so are guesses. */
emu_reading emu_reading_by_next_use(const emu_op *op, const wc_operand *held);
emu_reading emu_reading_by_last_write(const emu_op *op, const wc_operand *held);

/* Whether the lanes hold what people's floats look like, and their integers do not. */
bool emu_look_like_floats(const emu_lane_values *values);

#endif

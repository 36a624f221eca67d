/* What the lanes of an access store. */
#ifndef EMULATOR_CHECKS_GLOBAL_VALUES_H
#define EMULATOR_CHECKS_GLOBAL_VALUES_H

#include "checks/global/access.h"

/* One of the piece's lanes that touches the byte. */
unsigned emu_lane_at(const emu_global_access *access, const emu_piece *piece, uint64_t address);
/* Those where a store puts another value than is there. */
uint32_t emu_bytes_changed(const emu_global_access *access, emu_piece *piece);
/* The earlier touch is of the same store, and races with the piece if their values differ. */
void emu_compare_lanes(const emu_global_access *access, const emu_piece *piece, const emu_touch *earlier);

#endif

/* Which earlier accesses stay in a line, which go to the archive, and which of those an access must meet. An
 * access is dropped only if one that is kept races with all that it would, so the verdict is the same in any
 * order. */
#ifndef EMULATOR_CHECKS_GLOBAL_RETENTION_H
#define EMULATOR_CHECKS_GLOBAL_RETENTION_H

#include "checks/global/access.h"

/* These three come in turn: before the line's entries, for each of them, and after. The second returns the
 * bytes for which the entry leaves the line. */
void emu_forget_overwritten(const emu_global_access *access, emu_piece *piece);
uint32_t emu_meet(emu_global_access *access, emu_piece *piece, emu_touch *earlier);
void emu_meet_archived(emu_global_access *access, emu_piece *piece);

/* Those where a load is sure to see a plain store of the value that is there. */
uint32_t emu_bytes_read_back(emu_global_access *access, emu_piece *piece);

#endif

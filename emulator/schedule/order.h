/* The order in which a grid's workgroups start: shuffled by the seed, within windows of consecutive ones. */
#ifndef EMULATOR_SCHEDULE_ORDER_H
#define EMULATOR_SCHEDULE_ORDER_H

#include <stdbool.h>
#include <stdint.h>

typedef struct emu_order emu_order;

emu_order *emu_order_create(uint64_t count, uint64_t seed);
void emu_order_free(emu_order *order);

/* Takes the next workgroup of the shuffle, or else the `lowest` that has not started. False if all have. Any
 * thread may call these. */
bool emu_order_take(emu_order *order, bool lowest, uint64_t *index);
/* Every workgroup below this one has started. */
uint64_t emu_order_frontier(const emu_order *order);

#endif

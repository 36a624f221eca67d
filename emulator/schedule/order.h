/* The order in which a grid's workgroups start: shuffled by the seed, within windows of consecutive ones. */
#ifndef EMULATOR_SCHEDULE_ORDER_H
#define EMULATOR_SCHEDULE_ORDER_H

#include <stdbool.h>
#include <stdint.h>

typedef struct emu_order emu_order;

emu_order *emu_order_create(uint64_t count, uint64_t seed);
void emu_order_free(emu_order *order);

/* Takes the next workgroup of the shuffle, or else the `lowest` that has not started. False if there is none.
 * Any thread may call these. */
bool emu_order_take(emu_order *order, bool lowest, uint64_t *index);
/* From now on the last `count` are not to be had, or those that are left. */
void emu_order_hold_back(emu_order *order, unsigned count);
void emu_order_let_one_go(emu_order *order);
/* Whether all but some that are held back have started. */
bool emu_order_is_held_up(const emu_order *order);
/* Returns how many it has listed. No thread may be taking any. */
unsigned emu_order_list_unstarted(const emu_order *order, uint32_t *indices, unsigned most);
/* Every workgroup below this one has started. */
uint64_t emu_order_frontier(const emu_order *order);

#endif

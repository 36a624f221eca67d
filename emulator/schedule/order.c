#include "schedule/order.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "support/memory.h"
#include "support/random.h"

enum { WINDOW = 4096 };

struct emu_order {
    pthread_mutex_t lock;
    uint64_t count, taken, held, random;
    _Atomic uint64_t frontier;
    uint64_t window_start;
    unsigned window_size, drawn;
    struct {
        uint16_t shuffled; /* the workgroup that is drawn in this place */
        bool started;      /* of the workgroup that has this place in the grid */
    } places[];
};

static void open_window(emu_order *order) {
    order->window_start = order->frontier;
    order->window_size = (unsigned)WC_MIN(order->count - order->window_start, (uint64_t)WINDOW);
    order->drawn = 0;
    for (unsigned i = 0; i < order->window_size; i++) {
        const unsigned other = (uint32_t)wc_next_random(&order->random) % (i + 1);
        order->places[i].shuffled = order->places[other].shuffled;
        order->places[other].shuffled = (uint16_t)i;
        order->places[i].started = false;
    }
}

emu_order *emu_order_create(uint64_t count, uint64_t seed) {
    emu_order *order = wc_calloc(1, sizeof *order + WC_MIN(count, (uint64_t)WINDOW) * sizeof *order->places);
    pthread_mutex_init(&order->lock, NULL);
    order->count = count;
    order->random = wc_mix64(~seed);
    return order;
}

void emu_order_free(emu_order *order) {
    pthread_mutex_destroy(&order->lock);
    free(order);
}

static uint64_t take(emu_order *order, bool lowest) {
    if (order->frontier == order->window_start + order->window_size)
        open_window(order);
    unsigned first_left = (unsigned)(order->frontier - order->window_start), chosen = first_left;
    if (!lowest) {
        do
            chosen = order->places[order->drawn++].shuffled;
        while (order->places[chosen].started);
    }
    order->places[chosen].started = true;
    order->taken++;
    while (first_left < order->window_size && order->places[first_left].started)
        first_left++;
    order->frontier = order->window_start + first_left;
    return order->window_start + chosen;
}

bool emu_order_take(emu_order *order, bool lowest, uint64_t *index) {
    pthread_mutex_lock(&order->lock);
    const bool any_left = order->taken + order->held < order->count;
    if (any_left)
        *index = take(order, lowest);
    pthread_mutex_unlock(&order->lock);
    return any_left;
}

void emu_order_hold_back(emu_order *order, unsigned count) {
    pthread_mutex_lock(&order->lock);
    order->held = WC_MIN(order->count - order->taken, (uint64_t)count);
    pthread_mutex_unlock(&order->lock);
}

void emu_order_let_one_go(emu_order *order) {
    order->held--;
}

bool emu_order_is_held_up(const emu_order *order) {
    return order->held && order->taken + order->held == order->count;
}

unsigned emu_order_list_unstarted(const emu_order *order, uint32_t *indices, unsigned most) {
    unsigned count = 0;
    for (uint64_t index = order->frontier; index < order->count && count < most; index++)
        if (index - order->window_start >= order->window_size ||
            !order->places[index - order->window_start].started)
            indices[count++] = (uint32_t)index;
    return count;
}

uint64_t emu_order_frontier(const emu_order *order) {
    return order->frontier;
}

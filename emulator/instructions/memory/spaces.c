#include "instructions/memory/spaces.h"

#include <inttypes.h>
#include <string.h>

#include "arch/memory_model.h"
#include "instructions/memory/turns.h"
#include "machine/grid.h"
#include "machine/vgpr.h"

enum { REACH = 1 << 30 }; /* of one pass over global memory, on either side of its first lane */

void emu_lower_memory(emu_lowering *lowering, emu_memory_plan *plan) {
    plan->move = emu_transfer_pick();
    plan->transfer = emu_lower_transfer(lowering);
    plan->transposition = lowering->opcode->element_bits ? emu_lower_transposition(lowering) : NULL;
}

unsigned emu_memory_registers(const emu_lowering *lowering, const emu_memory_plan *plan) {
    if (plan->transposition)
        return plan->transposition->registers;
    return lowering->opcode->is_block ? EMU_BLOCK_DWORDS : emu_transfer_registers(&plan->transfer);
}

bool emu_lower_memory_operands(emu_lowering *lowering, unsigned data_operand, emu_memory_plan *plan) {
    const wc_instruction *instruction = lowering->instruction;
    const unsigned registers = emu_memory_registers(lowering, plan);
    const unsigned data_registers = wc_atomic_has_second(plan->transfer.atomic) ? 2 * registers : registers;
    if (plan->transfer.access != WC_ACCESS_LOAD &&
        !emu_lower_vgprs(lowering, data_operand, data_registers, &plan->data))
        return false;
    plan->second = (uint16_t)(plan->data + data_registers - registers);
    plan->result = plan->data;
    const bool has_own_result = instruction->access == WC_ACCESS_LOAD ||
                                (instruction->access == WC_ACCESS_ATOMIC_RETURN && data_operand != 0);
    return !has_own_result || emu_lower_vgprs(lowering, 0, registers, &plan->result);
}

/* The lanes whose value is above the limit. Usually there is none, which is quicker to see. */
EMU_INLINE void find_above(const uint32_t *values, uint32_t limit, unsigned lanes, uint64_t *mask) {
    uint32_t highest = 0;
    EMU_FOR_LANES(lane, lanes)
        highest = WC_MAX(highest, values[lane]);
    *mask = 0;
    if (highest <= limit)
        return;
    emu_vgpr above;
    EMU_FOR_LANES(lane, lanes)
        above[lane] = values[lane] > limit ? UINT32_MAX : 0;
    *mask = emu_vgpr_to_mask(above, lanes);
}
EMU_VARIANTS(find_above, (const uint32_t *values, uint32_t limit, unsigned lanes, uint64_t *mask),
             (values, limit, lanes, mask))

static uint64_t lanes_outside(const emu_access *access, const uint32_t *offsets, uint64_t active,
                              uint32_t size) {
    uint64_t outside = active;
    if (size >= access->transfer->bytes)
        EMU_PICK(find_above)(offsets, size - access->transfer->bytes, access->wave->lanes, &outside);
    return outside & active;
}

static void require_aligned_atomics(const emu_access *access, const uint32_t *addresses, uint64_t active) {
    const unsigned bytes = access->transfer->bytes;
    EMU_FOR_ACTIVE(lane, access->transfer->atomic.operation ? active : 0) {
        if (addresses[lane] & (bytes - 1))
            emu_fault(access->wave, access->op, EMU_STRAY_ACCESS, (int)lane,
                      "a %u-byte atomic on an address that ends in 0x%02x, which is not aligned to its size",
                      bytes, addresses[lane] & 0xff);
    }
}

EMU_INLINE emu_memory_event event_of(const emu_access *access, emu_space space, uint64_t base,
                                     const uint32_t *offsets, uint64_t lanes) {
    const wc_instruction *instruction = access->op->instruction;
    const wc_access kind = space == EMU_SPACE_LDS ? instruction->access : access->transfer->access;
    return (emu_memory_event){.space = space,
                              .access = kind,
                              .policy = instruction->cache_policy,
                              .bytes = access->transfer->bytes,
                              .is_scalar = instruction->unit == WC_UNIT_SMEM,
                              .lanes = lanes,
                              .base = base,
                              .offsets = offsets,
                              .data = kind == WC_ACCESS_LOAD ? NULL : access->vgprs.data,
                              .result = (const emu_vgpr *)access->vgprs.result,
                              .second = access->vgprs.second};
}

static void announce(const emu_access *access, emu_space space, const uint32_t *offsets, uint64_t lanes) {
    if (!access->wave->listeners || !lanes)
        return;
    const emu_memory_event event = event_of(access, space, 0, offsets, lanes);
    EMU_NOTIFY(access->wave->listeners, access, access->wave, access->op, &event);
}

/* Hardware reads zero from beyond the workgroup's LDS and drops writes there, so the launch can go on. */
void emu_access_lds(const emu_access *access, const uint32_t *addresses, uint64_t active) {
    emu_wave *wave = access->wave;
    const emu_transfer *transfer = access->transfer;
    const uint64_t outside = lanes_outside(access, addresses, active, wave->group->lds_bytes);
    if (outside) {
        const unsigned lane = emu_first_lane(outside);
        emu_finding finding = emu_finding_at(wave, access->op, EMU_BEYOND_DESCRIPTOR, (int)lane);
        finding.may_follow_race = true;
        emu_report_finding(wave, finding,
                           "a %u-byte %s at LDS address %u, but the workgroup has %u bytes of LDS; raise "
                           ".amdhsa_group_segment_fixed_size, or the launch's dynamic LDS",
                           transfer->bytes, emu_transfer_noun(transfer), addresses[lane],
                           wave->group->lds_bytes);
        active &= ~outside;
    }
    require_aligned_atomics(access, addresses, active);
    announce(access, EMU_SPACE_LDS, addresses, active);
    /* Of all atomics, only those on f32 in LDS follow the denormal mode. */
    emu_transfer in_this_mode;
    if (transfer->atomic.type == WC_TYPE_f32) {
        in_this_mode = *transfer;
        in_this_mode.flushed = ~wave->mode.bits;
        transfer = &in_this_mode;
    }
    access->move(transfer, access->vgprs, wave->group->lds, addresses, active, wave->lanes);
    if (outside)
        emu_transfer_zero(transfer, access->vgprs, outside);
    /* Otherwise one wave would empty a shared queue in its turn, and the others would never race with it. */
    if (transfer->access == WC_ACCESS_ATOMIC_RETURN)
        wave->state = EMU_WAVE_YIELDED;
}

void emu_deposit_in_lds(const emu_access *load, const uint32_t *addresses, unsigned bytes, uint64_t active) {
    const emu_transfer store = {.access = WC_ACCESS_STORE, .bytes = bytes};
    const emu_access deposit = {
        load->wave, load->op, &store, load->move, {.data = (const emu_vgpr *)load->vgprs.result}};
    emu_access_lds(&deposit, addresses, active);
}

void emu_collect_from_lds(const emu_access *store, emu_vgpr *staging, const uint32_t *addresses,
                          uint64_t active) {
    const emu_transfer load = {.access = WC_ACCESS_LOAD, .bytes = store->transfer->bytes};
    const emu_access collection = {store->wave, store->op, &load, store->move, {.result = staging}};
    emu_access_lds(&collection, addresses, active);
}

void emu_deposit_at_m0(const emu_access *load, uint32_t offset) {
    const unsigned bytes = WC_MAX(load->transfer->bytes, 4U), stride = bytes > 4 ? 16 : 4;
    emu_vgpr addresses;
    for (unsigned lane = 0; lane < EMU_MAX_LANES; lane++)
        addresses[lane] = (load->wave->s[WC_SGPR_M0] & 0x3ffff) + offset + lane * stride;
    emu_deposit_in_lds(load, addresses, bytes, emu_exec(load->wave));
}

static uint32_t interleaved(uint32_t offset, unsigned lane, unsigned lanes) {
    return (offset & ~3U) * lanes + 4 * lane + offset % 4;
}

/* An atomic, or bytes that straddle dwords: worked on in a copy that is contiguous. */
static void access_scratch_by_bytes(const emu_access *access, const uint32_t *offsets, uint64_t active) {
    static const emu_vgpr no_offsets;
    const emu_wave *wave = access->wave;
    EMU_FOR_ACTIVE(lane, active) {
        uint8_t copy[16] __attribute__((aligned(8)));
        for (unsigned i = 0; i < access->transfer->bytes; i++)
            copy[i] = wave->scratch[interleaved(offsets[lane] + i, (unsigned)lane, wave->lanes)];
        access->move(access->transfer, access->vgprs, copy, no_offsets, 1ULL << lane, wave->lanes);
        for (unsigned i = 0; i < access->transfer->bytes; i++)
            wave->scratch[interleaved(offsets[lane] + i, (unsigned)lane, wave->lanes)] = copy[i];
    }
}

void emu_access_scratch(const emu_access *access, const uint32_t *offsets, uint64_t active) {
    const emu_wave *wave = access->wave;
    const unsigned bytes = access->transfer->bytes, lanes = wave->lanes;
    const uint64_t outside = lanes_outside(access, offsets, active, wave->scratch_bytes);
    if (active && !wave->group->launch->kernel->descriptor.has_private_segment)
        emu_fault(wave, access->op, EMU_STRAY_ACCESS, (int)emu_first_lane(active),
                  "a %u-byte %s in the private segment, which the kernel descriptor does not enable; set "
                  ".amdhsa_enable_private_segment, or .amdhsa_system_sgpr_private_segment_wavefront_offset",
                  bytes, emu_transfer_noun(access->transfer));
    if (outside)
        emu_fault(wave, access->op, EMU_STRAY_ACCESS, (int)emu_first_lane(outside),
                  "a %u-byte %s at offset %d of the private segment, which has %u bytes: an index out of "
                  "range, or a "
                  "stack overflow",
                  bytes, emu_transfer_noun(access->transfer), (int32_t)offsets[emu_first_lane(outside)],
                  wave->scratch_bytes);
    announce(access, EMU_SPACE_SCRATCH, offsets, active);
    emu_transfer piece = *access->transfer;
    piece.bytes = WC_MIN(bytes, 4U);
    emu_vgpr places, misaligned;
    EMU_FOR_LANES(lane, lanes) {
        places[lane] = interleaved(offsets[lane], (unsigned)lane, lanes);
        misaligned[lane] = offsets[lane] & (piece.bytes - 1) ? UINT32_MAX : 0;
    }
    if (piece.atomic.operation || emu_vgpr_to_mask(misaligned, lanes) & active) {
        access_scratch_by_bytes(access, offsets, active);
        return;
    }
    for (size_t i = 0; i < emu_transfer_registers(access->transfer); i++)
        access->move(&piece, (emu_transfer_vgprs){access->vgprs.result + i, access->vgprs.data + i, NULL},
                     wave->scratch + 4 * i * lanes, places, active, lanes);
}

static bool holds(const emu_region *region, uint64_t address, unsigned bytes) {
    return address - region->start < region->size && bytes <= region->start + region->size - address;
}

const emu_region *emu_region_of(emu_wave *wave, uint64_t address, unsigned bytes) {
    for (size_t i = 0; i < WC_COUNT(wave->recent); i++)
        if (holds(&wave->recent[i], address, bytes))
            return &wave->recent[i];
    emu_region region;
    if (!emu_memory_find(wave->group->launch->accessor, address, &region) || !holds(&region, address, bytes))
        return NULL;
    memmove(wave->recent + 1, wave->recent, sizeof wave->recent - sizeof region);
    wave->recent[0] = region;
    return wave->recent;
}

void emu_fault_stray(const emu_wave *wave, const emu_op *op, int lane, const char *noun, uint64_t address,
                     unsigned bytes) {
    emu_region region;
    const bool starts_inside = emu_memory_find(wave->group->launch->accessor, address, &region);
    char place[256];
    emu_memory_describe(wave->group->launch->accessor, starts_inside ? region.start + region.size : address,
                        place, sizeof place);
    emu_fault(wave, op, EMU_STRAY_ACCESS, lane, "a %u-byte %s at 0x%" PRIx64 "%s %s", bytes, noun, address,
              starts_inside ? " reaches" : ":", place);
}

/* Offsets from `start`; all ones for an address that is not within 4 GiB above it. */
EMU_INLINE void find_offsets(const emu_addresses *addresses, uint64_t start, unsigned lanes,
                             uint32_t *offsets, uint32_t *highest) {
    const uint32_t low = (uint32_t)start, high = (uint32_t)(start >> 32);
    uint32_t so_far = 0;
    EMU_FOR_LANES(lane, lanes) {
        const uint32_t above = addresses->high[lane] - high - (addresses->low[lane] < low);
        const uint32_t offset = offsets[lane] = (addresses->low[lane] - low) | -(uint32_t)(above != 0);
        so_far = WC_MAX(so_far, offset);
    }
    *highest = so_far;
}
EMU_VARIANTS(find_offsets,
             (const emu_addresses *addresses, uint64_t start, unsigned lanes, uint32_t *offsets,
              uint32_t *highest),
             (addresses, start, lanes, offsets, highest))

/* A load in a loop moves on by the same distance each time, and so do the loads of an unrolled one. */
static uint64_t guess_ahead(const emu_access *load, uint64_t address) {
    enum { LOADS_AHEAD = 2 };
    emu_wave *wave = load->wave;
    emu_trail *own = &wave->trails[load->op->load_number % WC_COUNT(wave->trails)];
    const emu_trail trip = {address, address - own->address, load->op};
    const uint64_t ahead =
        trip.distance == own->distance ? trip.distance : LOADS_AHEAD * (address - wave->last_loaded);
    wave->group->rereads |= address == wave->last_loaded && !trip.distance;
    wave->looks.in_vain = trip.distance && trip.load == own->load ? 0 : wave->looks.in_vain;
    *own = trip;
    wave->last_loaded = address;
    return ahead;
}

EMU_INLINE void access_region(const emu_access *access, uint64_t start, const uint32_t *offsets,
                              uint64_t active) {
    emu_wave *wave = access->wave;
    const bool loads = access->transfer->access == WC_ACCESS_LOAD;
    emu_memory_event event = event_of(access, EMU_SPACE_GLOBAL, start, offsets, active);
    if (loads)
        event.ahead = guess_ahead(access, start + offsets[emu_first_lane(active)]);
    else if (wave->listeners)
        emu_prefetch_ahead(&event, start, wave->lanes);
    EMU_NOTIFY(wave->listeners, access, wave, access->op, &event);
    access->move(access->transfer, access->vgprs, emu_host_pointer(start), offsets, active, wave->lanes);
    EMU_NOTIFY(wave->listeners, accessed, wave);
    if (loads)
        emu_prefetch_ahead(&event, start, wave->lanes);
    wave->group->wrote_memory |= !loads;
    if (access->transfer->reads_atomically)
        emu_note_look(wave, start + offsets[emu_first_lane(active)],
                      access->vgprs.result[0][emu_first_lane(active)]);
}

bool emu_try_global_range(const emu_access *access, uint64_t base, const uint32_t *offsets, uint32_t highest,
                          uint64_t active) {
    const emu_transfer *transfer = access->transfer;
    const emu_region *region = active && highest < REACH && !transfer->atomic.operation
                                   ? emu_region_of(access->wave, base, highest + transfer->bytes)
                                   : NULL;
    if (!region || (transfer->access != WC_ACCESS_LOAD && !region->writable))
        return false;
    access_region(access, base, offsets, active);
    return true;
}

/* One pass for each allocation that the lanes touch: nearly always one. */
void emu_access_global(const emu_access *access, const emu_addresses *addresses, uint64_t active) {
    emu_wave *wave = access->wave;
    const emu_transfer *transfer = access->transfer;
    const bool writes = transfer->access != WC_ACCESS_LOAD;
    require_aligned_atomics(access, addresses->low, active);
    if (transfer->access == WC_ACCESS_ATOMIC_RETURN && active)
        emu_give_way_in_a_loop(wave, access->op);
    while (active) {
        const unsigned lane = emu_first_lane(active);
        const uint64_t address = addresses->low[lane] | (uint64_t)addresses->high[lane] << 32;
        const emu_region *region = emu_region_of(wave, address, transfer->bytes);
        if (!region)
            emu_fault_stray(wave, access->op, (int)lane, emu_transfer_noun(transfer), address,
                            transfer->bytes);
        if (writes && !region->writable)
            emu_fault(wave, access->op, EMU_STRAY_ACCESS, (int)lane,
                      "a %u-byte %s at 0x%" PRIx64 ", which is read-only", transfer->bytes,
                      emu_transfer_noun(transfer), address);
        const uint64_t start = address - WC_MIN(address - region->start, (uint64_t)REACH);
        const uint64_t size = WC_MIN(region->start + region->size - start, 2 * (uint64_t)REACH);
        emu_vgpr offsets;
        uint32_t highest = 0;
        EMU_PICK(find_offsets)(addresses, start, wave->lanes, offsets, &highest);
        const uint64_t elsewhere =
            highest <= size - transfer->bytes ? 0 : lanes_outside(access, offsets, active, (uint32_t)size);
        access_region(access, start, offsets, active & ~elsewhere);
        active = elsewhere;
    }
}

/* There are no caches, so an invalidation or a write-back is a fence between the host's threads. */
static void run_fence(emu_wave *wave, const emu_op *op) {
    EMU_NOTIFY(wave->listeners, fence, wave, op, op->instruction->opcode->cache,
               op->instruction->cache_policy);
    /* An atomic update is a full fence, and one that thread sanitizers accept. */
    __atomic_fetch_or(&wave->s[EMU_SGPR_SINK], 0, __ATOMIC_SEQ_CST);
}

static void run_device_fence(emu_wave *wave, const emu_op *op) {
    run_fence(wave, op);
    emu_give_way_in_a_loop(wave, op);
}

bool emu_lower_cache_operation(emu_lowering *lowering) {
    const wc_arch *arch = lowering->arch;
    const wc_memory_model model = wc_memory_model_of(arch, wc_arch_has(arch, "HasWorkgroupProcessors"));
    const wc_coherence coherence = wc_coherence_of(&model, lowering->instruction);
    const unsigned beyond_workgroup = model.stale[WC_MEMORY_DEVICE] & ~model.stale[WC_MEMORY_WORKGROUP];
    emu_take_cache_policy(lowering);
    lowering->op->run =
        (coherence.invalidates | coherence.writes_back) & beyond_workgroup ? run_device_fence : run_fence;
    return true;
}

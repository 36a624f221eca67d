#include "counters.h"

typedef struct frame {
    wc_emitter *e;
    unsigned words;
    wc_reg input, output;
    wc_reg workitem;
    wc_reg offset; /* of the thread's words in the input and the output */
    wc_reg values;
} frame;

/* Some of a thread's words. */
typedef struct span {
    unsigned first, end;
} span;

static span all(const frame *f) {
    return (span){0, f->words};
}

static span first_half(const frame *f) {
    return (span){0, f->words / 2};
}

static span second_half(const frame *f) {
    return (span){f->words / 2, f->words};
}

static span one(unsigned word) {
    return (span){word, word + 1};
}

/* `times` * 4 * words + `plus`, in a new register. */
static wc_reg scaled_by_words(const frame *f, wc_reg times, const char *plus) {
    wc_reg offset = wc_vgprs(f->e, 1);
    wc_emit(f->e, "v_mul_u32_u24 %s, %u, %s", offset.name, 4 * f->words, times.name);
    if (plus)
        wc_emit(f->e, "v_add_nc_u32 %s, %s, %s", offset.name, plus, offset.name);
    return offset;
}

static wc_reg global_offset_of(const frame *f, wc_reg workitem) {
    wc_reg start = wc_emit_workgroup_id(f->e, 0);
    wc_emit(f->e, "s_mul_i32 %s, %s, %u", start.name, start.name, WC_COUNTER_WORKGROUP * 4 * f->words);
    return scaled_by_words(f, workitem, start.name);
}

static wc_reg partner(const frame *f) {
    wc_reg workitem = wc_vgprs(f->e, 1);
    wc_emit(f->e, "v_xor_b32 %s, %d, %s", workitem.name, WC_COUNTER_PARTNER, f->workitem.name);
    return workitem;
}

static void load(const frame *f, span words, wc_reg pointer, wc_reg offset) {
    for (unsigned i = words.first; i < words.end; i++)
        wc_emit(f->e, "global_load_b32 %s, %s, %s offset:%u", wc_reg_at(f->values, i).name, offset.name,
                pointer.name, 4 * i);
}

static void complement(const frame *f, span words) {
    for (unsigned i = words.first; i < words.end; i++)
        wc_emit(f->e, "v_not_b32 %s, %s", wc_reg_at(f->values, i).name, wc_reg_at(f->values, i).name);
}

static void store(const frame *f, span words, wc_reg offset) {
    for (unsigned i = words.first; i < words.end; i++)
        wc_emit(f->e, "global_store_b32 %s, %s, %s offset:%u", offset.name, wc_reg_at(f->values, i).name,
                f->output.name, 4 * i);
}

static void deliver(const frame *f, span words) {
    complement(f, words);
    store(f, words, f->offset);
}

/* Leaves every thread's words in LDS, and returns the address of the partner's. */
static wc_reg stage_in_lds(const frame *f, span words) {
    wc_allocate_lds(f->e, WC_COUNTER_WORKGROUP * 4 * f->words);
    wc_reg address = scaled_by_words(f, f->workitem, NULL);
    load(f, words, f->input, f->offset);
    for (unsigned i = words.first; i < words.end; i++)
        wc_emit(f->e, "ds_store_b32 %s, %s offset:%u", address.name, wc_reg_at(f->values, i).name, 4 * i);
    wc_emit_barrier(f->e);
    return scaled_by_words(f, partner(f), NULL);
}

/* `mnemonic` is a load that takes one address and an offset. */
static void load_at(const frame *f, const char *mnemonic, span words, wc_reg address) {
    for (unsigned i = words.first; i < words.end; i++)
        wc_emit(f->e, "%s %s, %s offset:%u", mnemonic, wc_reg_at(f->values, i).name, address.name, 4 * i);
}

static wc_reg load_scalars(const frame *f, span words) {
    wc_reg scalars = wc_sgprs(f->e, f->words);
    for (unsigned i = words.first; i < words.end; i++)
        wc_emit(f->e, "s_load_b32 %s, %s, 0x%x", wc_reg_at(scalars, i).name, f->input.name, 4 * i);
    return scalars;
}

static void deliver_scalars(const frame *f, span words, wc_reg scalars) {
    for (unsigned i = words.first; i < words.end; i++)
        wc_emit(f->e, "v_not_b32 %s, %s", wc_reg_at(f->values, i).name, wc_reg_at(scalars, i).name);
    store(f, words, f->offset);
}

static void emit_global(const frame *f) {
    load(f, all(f), f->input, f->offset);
    deliver(f, all(f));
}

static void emit_buffer(const frame *f) {
    wc_reg bytes = wc_sgprs(f->e, 1);
    wc_emit(f->e, "s_mov_b32 %s, %u", bytes.name,
            WC_COUNTER_WORKGROUPS * WC_COUNTER_WORKGROUP * 4 * f->words);
    wc_buffer_address address = {.descriptor = wc_emit_buffer_descriptor(f->e, f->input, bytes),
                                 .lane_offset = f->offset};
    for (unsigned i = 0; i < f->words; i++, address.offset += 4)
        wc_emit_buffer(f->e, "load_b32", wc_reg_at(f->values, i), address);
    deliver(f, all(f));
}

static void emit_among_stores(const frame *f) {
    load(f, first_half(f), f->input, f->offset);
    complement(f, first_half(f));
    for (unsigned i = 0; i < f->words / 2; i++) {
        load(f, one(f->words / 2 + i), f->input, f->offset);
        store(f, one(i), f->offset);
    }
    deliver(f, second_half(f));
}

static void emit_loop(const frame *f) {
    const span pair = {0, 2};
    wc_reg trips = wc_sgprs(f->e, 1), ahead = wc_vgprs(f->e, 1);
    wc_emit(f->e, "s_mov_b32 %s, %u", trips.name, f->words / 2 - 1);
    load(f, pair, f->input, f->offset);
    wc_loop loop = wc_emit_loop(f->e, trips);
    wc_emit(f->e, "v_add_nc_u32 %s, 8, %s", ahead.name, f->offset.name);
    for (unsigned i = pair.first; i < pair.end; i++) {
        deliver(f, one(i));
        load(f, one(i), f->input, ahead);
    }
    wc_emit(f->e, "v_mov_b32 %s, %s", f->offset.name, ahead.name);
    wc_emit_loop_end(f->e, loop);
    deliver(f, pair);
}

static void emit_refill(const frame *f) {
    wc_reg parity = wc_vgprs(f->e, 1), everyone = wc_lane_mask(f->e);
    wc_emit(f->e, "v_and_b32 %s, 1, %s", parity.name, f->workitem.name);
    wc_emit(f->e, "v_cmp_eq_u32 vcc, 1, %s", parity.name);
    load(f, all(f), f->input, global_offset_of(f, partner(f)));
    wc_emit(f->e, "s_and_saveexec_lanes %s, vcc", everyone.name);
    load(f, all(f), f->input, f->offset);
    wc_emit(f->e, "s_mov_lanes exec, %s", everyone.name);
    deliver(f, all(f));
}

static void emit_stores(const frame *f) {
    load(f, all(f), f->input, f->offset);
    store(f, all(f), global_offset_of(f, partner(f)));
    wc_emit_global_barrier(f->e);
    load(f, all(f), f->output, f->offset);
    deliver(f, all(f));
}

static void emit_lds(const frame *f) {
    load_at(f, "ds_load_b32", all(f), stage_in_lds(f, all(f)));
    deliver(f, all(f));
}

static wc_reg flat_address(const frame *f, wc_reg base, wc_reg offset) {
    wc_reg address = wc_vgprs(f->e, 2), high = wc_reg_at(address, 1);
    wc_emit(f->e, "v_mov_b32 %s, %s", high.name, wc_reg_at(base, 1).name);
    wc_emit(f->e, "v_add_co_u32 %s, vcc, %s, %s", wc_reg_at(address, 0).name, wc_reg_at(base, 0).name,
            offset.name);
    wc_emit(f->e, "v_add_co_ci_u32 %s, vcc, 0, %s, vcc", high.name, high.name);
    return address;
}

static void emit_flat(const frame *f) {
    wc_reg aperture = wc_sgprs(f->e, 2);
    wc_emit(f->e, "s_mov_b64 %s, src_shared_base", aperture.name);
    wc_reg in_memory = flat_address(f, f->input, f->offset);
    wc_reg in_lds = flat_address(f, aperture, stage_in_lds(f, first_half(f)));
    load_at(f, "flat_load_b32", first_half(f), in_lds);
    load_at(f, "flat_load_b32", second_half(f), in_memory);
    deliver(f, all(f));
}

static void emit_scalar(const frame *f) {
    deliver_scalars(f, all(f), load_scalars(f, all(f)));
}

static void emit_scalar_among_lds(const frame *f) {
    load_at(f, "ds_load_b32", first_half(f), stage_in_lds(f, first_half(f)));
    wc_reg scalars = load_scalars(f, second_half(f));
    deliver(f, first_half(f));
    deliver_scalars(f, second_half(f), scalars);
}

static void emit_load_to_lds(const frame *f) {
    enum { ARRAY_BYTES = 4 * WC_COUNTER_WORKGROUP };
    wc_lds arrays = wc_allocate_lds(f->e, f->words * ARRAY_BYTES);
    wc_reg address = wc_vgprs(f->e, 1), source = wc_vgprs(f->e, 1), wave_offset = wc_sgprs(f->e, 1);
    wc_emit(f->e, "v_lshlrev_b32 %s, 2, %s", address.name, f->workitem.name);
    wc_emit(f->e, "v_readfirstlane_b32 %s, %s", wave_offset.name, address.name);
    wc_emit(f->e, "v_xor_b32 %s, 4, %s", address.name, address.name);
    for (unsigned i = 0; i < f->words; i++) {
        wc_lds array = {arrays.offset + i * ARRAY_BYTES, ARRAY_BYTES};
        wc_emit(f->e, "v_add_nc_u32 %s, %u, %s", source.name, 4 * i, f->offset.name);
        wc_emit_load_to_lds(f->e, array, wave_offset, f->input, source);
    }
    for (unsigned i = 0; i < f->words; i++) {
        wc_lds array = {arrays.offset + i * ARRAY_BYTES, ARRAY_BYTES};
        wc_emit_within(f->e, array, "ds_load_b32 %s, %s offset:%u", wc_reg_at(f->values, i).name,
                       address.name, array.offset);
    }
    deliver(f, all(f));
}

wc_emitter *wc_emit_counter_kernel(const wc_arch *arch, const char *name, wc_counter_path path,
                                   unsigned words) {
    static void (*const bodies[])(const frame *) = {
        [WC_PATH_GLOBAL] = emit_global,
        [WC_PATH_BUFFER] = emit_buffer,
        [WC_PATH_AMONG_STORES] = emit_among_stores,
        [WC_PATH_LOOP] = emit_loop,
        [WC_PATH_REFILL] = emit_refill,
        [WC_PATH_STORES] = emit_stores,
        [WC_PATH_LDS] = emit_lds,
        [WC_PATH_FLAT] = emit_flat,
        [WC_PATH_SCALAR] = emit_scalar,
        [WC_PATH_SCALAR_AMONG_LDS] = emit_scalar_among_lds,
        [WC_PATH_LOAD_TO_LDS] = emit_load_to_lds,
    };
    wc_kernel_options options = {.name = name, .workgroup_size = {WC_COUNTER_WORKGROUP}};
    frame f = {.e = wc_emitter_create(arch, &options), .words = words};
    f.input = wc_emit_pointer_argument(f.e, "input");
    f.output = wc_emit_pointer_argument(f.e, "output");
    f.workitem = wc_emit_workitem_id(f.e, 0);
    f.offset = global_offset_of(&f, f.workitem);
    f.values = wc_vgprs(f.e, words);
    bodies[path](&f);
    return f.e;
}

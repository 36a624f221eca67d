/* Loads, stores and atomics. Each lane has a place of its own, whose offset the trial leaves in v2 for the
 * reference. v0 holds the address, data starts at v4, and results at v8. */
#include "emulator/launch.h"
#include "numbers.h"
#include "trial.h"

enum { ADDRESS = 0, PLACE = 2, LDS_ADDRESS = 3, DATA = 4, RESULT = 8, VGPRS = 12 };
enum { BASE = 2, DESCRIPTOR = 4, SCALAR_OFFSET = 8, SCALAR_RESULT = 16 }; /* SGPRs */
enum { OFFSET = 16, IN_SCALAR_OFFSET = 64, WIDEST = 16 };

/* One way to name an address. A store's data goes between `first` and `last`. */
typedef struct addressing {
    const char *prefix, *first, *last;
    space space;
    enum { BY_OFFSET, BY_POINTER, BY_APERTURE } address;
    unsigned added; /* to the place, beyond OFFSET */
} addressing;

static const addressing addressings[] = {
    {"global", "v[0:1]", ", off", GLOBAL, BY_POINTER},
    {"global", "v0", ", s[2:3]", GLOBAL, BY_OFFSET},
    {"flat", "v[0:1]", "", GLOBAL, BY_POINTER},
    {"flat", "v[0:1]", "", LDS, BY_APERTURE},
    {"buffer", "v0, s[4:7], s8 offen", "", GLOBAL, BY_OFFSET, IN_SCALAR_OFFSET},
    {"scratch", "v0", ", off", SCRATCH, BY_OFFSET},
};
static const addressing in_lds = {"ds", "v0", "", LDS, BY_OFFSET};

/* clang-format off */
typedef enum atomic {
    SWAP, COMPARE_SWAP, ADD, SUBTRACT, SUBTRACT_FROM, SUBTRACT_TO_ZERO, SUBTRACT_IF_POSSIBLE,
    MIN, MAX, AND, OR, XOR, MASKED_OR, INCREMENT, DECREMENT,
} atomic;
/* clang-format on */

typedef struct access {
    const char *name, *ds_name; /* what follows "global_" and "ds_"; null if there is none */
    unsigned bytes;
    enum { WHOLE, LOW, HIGH } half;
    bool is_signed;
    type type; /* of an atomic */
    atomic atomic;

    /* The rest is filled in for each trial. */
    const addressing *addressing;
    unsigned offsets[2], addresses;
    unsigned data, second, result; /* VGPRs; `result` is 0 if it has none */
    bool adds_lane, is_block, is_scalar;
    bool clears_other_half, is_asynchronous, has_wide_descriptor;
    uint32_t descriptor_flags;
} access;

/* clang-format off */
static const access loads[] = {
    {"load_ubyte", "read_u8", 1},                    {"load_sbyte", "read_i8", 1, WHOLE, true},
    {"load_ushort", "read_u16", 2},                  {"load_sshort", "read_i16", 2, WHOLE, true},
    {"load_dword", "read_b32", 4},                   {"load_dwordx2", "read_b64", 8},
    {"load_dwordx3", "read_b96", 12},                {"load_dwordx4", "read_b128", 16},
    {"load_ubyte_d16", "read_u8_d16", 1, LOW},       {"load_ubyte_d16_hi", "read_u8_d16_hi", 1, HIGH},
    {"load_sbyte_d16", "read_i8_d16", 1, LOW, true}, {"load_sbyte_d16_hi", "read_i8_d16_hi", 1, HIGH, true},
    {"load_short_d16", "read_u16_d16", 2, LOW},      {"load_short_d16_hi", "read_u16_d16_hi", 2, HIGH},
};

static const access stores[] = {
    {"store_byte", "write_b8", 1},                     {"store_short", "write_b16", 2},
    {"store_dword", "write_b32", 4},                   {"store_dwordx2", "write_b64", 8},
    {"store_dwordx3", "write_b96", 12},                {"store_dwordx4", "write_b128", 16},
    {"store_byte_d16_hi", "write_b8_d16_hi", 1, HIGH}, {"store_short_d16_hi", "write_b16_d16_hi", 2, HIGH},
};

/* A DS name has a * where the returning form has "_rtn". */
#define ATOMIC(name, ds_name, operation, of) {name, ds_name, .type = (of), .atomic = (operation)}
#define BOTH_WIDTHS(name, ds_name, operation, kind) \
    ATOMIC(name, ds_name "32", operation, kind##32), ATOMIC(name "_x2", ds_name "64", operation, kind##64)
static const access atomics[] = {
    BOTH_WIDTHS("swap", "wrxchg*_b", SWAP, u),  BOTH_WIDTHS("cmpswap", "cmpstore*_b", COMPARE_SWAP, u),
    BOTH_WIDTHS("add", "add*_u", ADD, u),       BOTH_WIDTHS("sub", "sub*_u", SUBTRACT, u),
    BOTH_WIDTHS("umin", "min*_u", MIN, u),      BOTH_WIDTHS("umax", "max*_u", MAX, u),
    BOTH_WIDTHS("smin", "min*_i", MIN, i),      BOTH_WIDTHS("smax", "max*_i", MAX, i),
    BOTH_WIDTHS("fmin", "min*_f", MIN, f),      BOTH_WIDTHS("fmax", "max*_f", MAX, f),
    BOTH_WIDTHS("and", "and*_b", AND, u),       BOTH_WIDTHS("or", "or*_b", OR, u),
    BOTH_WIDTHS("xor", "xor*_b", XOR, u),
    BOTH_WIDTHS("inc", "inc*_u", INCREMENT, u), BOTH_WIDTHS("dec", "dec*_u", DECREMENT, u),
    ATOMIC("add_f32", "add*_f32", ADD, f32),         ATOMIC("add_f64", "add*_f64", ADD, f64),
    ATOMIC("pk_add_f16", "pk_add*_f16", ADD, f16x2), ATOMIC("pk_add_bf16", "pk_add*_bf16", ADD, bf16x2),
    ATOMIC("sub_clamp_u32", "sub_clamp*_u32", SUBTRACT_TO_ZERO, u32),
    ATOMIC("cond_sub_u32", "cond_sub*_u32", SUBTRACT_IF_POSSIBLE, u32),
    ATOMIC(NULL, "rsub*_u32", SUBTRACT_FROM, u32),   ATOMIC(NULL, "rsub*_u64", SUBTRACT_FROM, u64),
    ATOMIC(NULL, "mskor*_b32", MASKED_OR, u32),      ATOMIC(NULL, "mskor*_b64", MASKED_OR, u64),
    BOTH_WIDTHS("fcmpswap", "cmpstore*_f", COMPARE_SWAP, f),
    ATOMIC(NULL, "cmpst*_f32", COMPARE_SWAP, f32),   ATOMIC(NULL, "cmpst*_f64", COMPARE_SWAP, f64),
    ATOMIC(NULL, "cmpst*_b32", COMPARE_SWAP, u32),   ATOMIC(NULL, "cmpst*_b64", COMPARE_SWAP, u64),
};

static const access loads_to_lds[] = {
    {"lds_ubyte", NULL, 1},  {"lds_sbyte", NULL, 1, WHOLE, true},
    {"lds_ushort", NULL, 2}, {"lds_sshort", NULL, 2, WHOLE, true},
    {"lds_dword", NULL, 4},  {"lds_dwordx3", NULL, 12}, {"lds_dwordx4", NULL, 16},
    {"async_to_lds_b8", NULL, 1}, {"async_to_lds_b32", NULL, 4}, {"async_to_lds_b64", NULL, 8}, {"async_to_lds_b128", NULL, 16},
};

static const access scalar_loads[] = {
    {"u8", NULL, 1},       {"i8", NULL, 1, WHOLE, true}, {"u16", NULL, 2},  {"i16", NULL, 2, WHOLE, true},
    {"dword", NULL, 4},    {"dwordx2", NULL, 8},         {"b96", NULL, 12}, {"dwordx4", NULL, 16},
    {"dwordx8", NULL, 32}, {"dwordx16", NULL, 64},
};
/* clang-format on */

static unsigned dwords(const access *made) {
    return (made->bytes + 3) / 4;
}

/* The index in its space of one byte of a lane's access. */
static unsigned locate(const access *made, const machine *state, unsigned lane, unsigned address,
                       unsigned byte) {
    const unsigned at = state->v[PLACE][lane] + made->addressing->added + made->offsets[address] + byte;
    return made->addressing->space == SCRATCH ? (at / 4 * state->lanes + lane) * 4 + at % 4 : at;
}

static void arrange_bases(const access *made, machine *state) {
    set_sgpr_pair(state, BASE, state->memory_address);
    set_sgpr_pair(state, DESCRIPTOR, state->memory_address);
    state->s[DESCRIPTOR + 2] = made->has_wide_descriptor ? SPACE_BYTES >> 7 : SPACE_BYTES;
    state->s[DESCRIPTOR + 3] = made->descriptor_flags;
    state->s[SCALAR_OFFSET] = IN_SCALAR_OFFSET;
    state->s[WC_SGPR_M0] = made->is_block ? (uint32_t)random_bits() % 16 : made->adds_lane ? 0 : 4 * WIDEST;
}

static void arrange_operands(const access *made, machine *state, unsigned lane) {
    const uint64_t old = random_input(made->type);
    memcpy(&state->memory[made->addressing->space][locate(made, state, lane, 0, 0)], &old, made->bytes);
    for (unsigned first = DATA; first < DATA + 2 * dwords(made); first += dwords(made))
        set_vgpr_pair(state, first, lane, random_bits() % 3 ? random_input(made->type) : old);
}

/* Lanes lie side by side, which the engine has a fast path for, or are shuffled. */
static void arrange(const void *data, machine *state) {
    const access *made = data;
    const addressing *way = made->addressing;
    const bool is_dense = made->adds_lane || made->is_scalar || (random_bits() & 1 && made->bytes != 12);
    const uint64_t base = way->address == BY_POINTER    ? state->memory_address
                          : way->address == BY_APERTURE ? (uint64_t)EMU_SHARED_APERTURE << 32
                                                        : 0;
    arrange_bases(made, state);
    for (unsigned lane = 0; lane < state->lanes; lane++) {
        const unsigned shuffled = (5 * lane + 3) % state->lanes;
        state->v[PLACE][lane] = way->space == SCRATCH ? (is_dense ? 1 : shuffled % 3) * WIDEST
                                : is_dense            ? lane * made->bytes
                                                      : shuffled * WIDEST;
        state->v[LDS_ADDRESS][lane] = (lane ^ 9) * WIDEST;
        set_vgpr_pair(state, ADDRESS, lane, base + state->v[PLACE][lane]);
        if (made->type)
            arrange_operands(made, state, lane);
    }
    for (unsigned i = 0; made->is_scalar && i < 4; i++)
        state->s[SCALAR_RESULT + i] = state->v[DATA + i][0];
}

static uint32_t extend(const access *made, uint32_t bits) {
    return made->is_signed ? (uint32_t)integer_of(made->bytes == 1 ? i8 : i16, bits) : bits;
}

static uint32_t load_dword(const access *made, const machine *state, unsigned lane, unsigned address,
                           unsigned dword) {
    uint32_t bits = 0;
    memcpy(&bits, &state->memory[made->addressing->space][locate(made, state, lane, address, 4 * dword)],
           WC_MIN(made->bytes, 4U));
    return extend(made, bits);
}

PREDICTOR(predict_load) {
    const access *made = data;
    const unsigned shift = made->half == HIGH ? 16 : 0;
    const uint32_t written = made->half ? 0xffffU << shift : UINT32_MAX;
    EACH_ACTIVE_LANE(lane, before) {
        for (unsigned i = 0; i < made->addresses * dwords(made); i++) {
            uint32_t *vgpr = &after->v[RESULT + i][lane];
            *vgpr = (made->clears_other_half ? 0 : *vgpr & ~written) |
                    (load_dword(made, before, lane, i / dwords(made), i % dwords(made)) << shift & written);
        }
    }
}

PREDICTOR(predict_store) {
    const access *made = data;
    EACH_ACTIVE_LANE(lane, before) {
        for (unsigned i = 0; i < made->addresses * dwords(made); i++) {
            const uint32_t bits = before->v[DATA + i][lane] >> (made->half == HIGH ? 16 : 0);
            const unsigned at = locate(made, before, lane, i / dwords(made), 4 * (i % dwords(made)));
            memcpy(&after->memory[made->addressing->space][at], &bits, WC_MIN(made->bytes, 4U));
        }
    }
}

/* The instruction's offset counts in LDS too. Only the asynchronous form writes less than a dword. */
PREDICTOR(predict_load_to_lds) {
    const access *made = data;
    EACH_ACTIVE_LANE(lane, before) {
        const unsigned to = made->is_asynchronous
                                ? before->v[LDS_ADDRESS][lane]
                                : before->s[WC_SGPR_M0] + lane * (made->bytes > 4 ? WIDEST : 4);
        for (unsigned i = 0; i < dwords(made); i++) {
            const uint32_t bits = load_dword(made, before, lane, 0, i);
            memcpy(&after->memory[LDS][to + OFFSET + 4 * i], &bits,
                   made->is_asynchronous ? WC_MIN(made->bytes, 4U) : 4);
        }
    }
}

static wide integer_atomic(atomic operation, wide old, wide data, wide second) {
    switch (operation) {
    case SWAP: return data;
    case COMPARE_SWAP: return old == second ? data : old;
    case ADD: return old + data;
    case SUBTRACT: return old - data;
    case SUBTRACT_FROM: return data - old;
    case SUBTRACT_TO_ZERO: return old < data ? 0 : old - data;
    case SUBTRACT_IF_POSSIBLE: return old < data ? old : old - data;
    case MIN: return WC_MIN(old, data);
    case MAX: return WC_MAX(old, data);
    case AND: return old & data;
    case OR: return old | data;
    case XOR: return old ^ data;
    case MASKED_OR: return (old & ~data) | second;
    case INCREMENT: return old >= data ? 0 : old + 1;
    default: return old == 0 || old > data ? data : old - 1;
    }
}

/* Targets and spaces differ on NaNs, denormals and the order of the two zeros, so there `actual` stands. */
static uint64_t float_atomic(atomic operation, type of, uint64_t old, uint64_t data, uint64_t actual) {
    const type element = element_of(of);
    const unsigned bits = bits_of(element);
    if (element != of)
        return float_atomic(operation, element, old, data, actual) |
               float_atomic(operation, element, old >> bits, data >> bits, actual >> bits) << bits;
    const double x = decode(of, old), y = decode(of, data);
    const double result = operation == ADD ? x + y : operation == MIN ? fmin(x, y) : fmax(x, y);
    const bool is_settled =
        flush(of, x) == x && flush(of, y) == y && flush(of, result) == result && (x != 0 || y != 0);
    return (is_settled ? encode(of, result) : actual) & low_bits(bits);
}

static uint64_t atomic_result(const access *made, uint64_t old, uint64_t data, uint64_t second,
                              uint64_t actual) {
    const type of = made->type;
    if (!is_float(element_of(of)))
        return (uint64_t)integer_atomic(made->atomic, integer_of(of, old), integer_of(of, data),
                                        integer_of(of, second));
    if (made->atomic != COMPARE_SWAP)
        return float_atomic(made->atomic, of, old, data, actual);
    const double held = decode(of, old), wanted = decode(of, second);
    return fabs(flush(of, held)) < fabs(held) || fabs(flush(of, wanted)) < fabs(wanted) ? actual
           : held == wanted                                                             ? data
                                                                                        : old;
}

PREDICTOR(predict_atomic) {
    const access *made = data;
    EACH_ACTIVE_LANE(lane, before) {
        const unsigned at = locate(made, before, lane, 0, 0);
        uint64_t old = 0, seen = 0;
        memcpy(&old, &before->memory[made->addressing->space][at], made->bytes);
        memcpy(&seen, &actual->memory[made->addressing->space][at], made->bytes);
        const uint64_t operand = vgpr_pair(before, made->data, lane),
                       second = vgpr_pair(before, made->second, lane);
        const uint64_t stored = atomic_result(made, old, operand, second, seen);
        memcpy(&after->memory[made->addressing->space][at], &stored, made->bytes);
        for (unsigned i = 0; made->result && i < dwords(made); i++)
            after->v[made->result + i][lane] = (uint32_t)(old >> 32 * i);
    }
}

PREDICTOR(predict_exchange) {
    predict_load(data, before, after, actual);
    predict_store(data, before, after, actual);
}

PREDICTOR(predict_store_from_lds) {
    const access *made = data;
    EACH_ACTIVE_LANE(lane, before)
    memcpy(&after->memory[GLOBAL][locate(made, before, lane, 0, 0)],
           &before->memory[LDS][before->v[LDS_ADDRESS][lane] + OFFSET], made->bytes);
}

/* M0 has a bit for each dword of a block. Only the first four are ever set here. */
PREDICTOR(predict_block) {
    const access *made = data;
    EACH_ACTIVE_LANE(lane, before) {
        for (unsigned i = 0; i < dwords(made); i++) {
            if (before->s[WC_SGPR_M0] >> i & 1 && made->result)
                after->v[RESULT + i][lane] = load_dword(made, before, lane, 0, i);
            else if (before->s[WC_SGPR_M0] >> i & 1)
                memcpy(&after->memory[made->addressing->space][locate(made, before, lane, 0, 4 * i)],
                       &before->v[DATA + i][lane], 4);
        }
    }
}

PREDICTOR(predict_counter) {
    const access *made = data;
    const uint32_t lanes = (uint32_t)__builtin_popcountll(active_lanes(before));
    uint32_t old;
    memcpy(&old, &before->memory[LDS][OFFSET], sizeof old);
    const uint32_t stored = made->atomic == ADD ? old + lanes : old - lanes;
    memcpy(&after->memory[LDS][OFFSET], &stored, sizeof stored);
    EACH_ACTIVE_LANE(lane, before)
    after->v[RESULT][lane] = old;
}

PREDICTOR(predict_scalar_store) {
    const access *made = data;
    memcpy(&after->memory[GLOBAL][OFFSET], &before->s[SCALAR_RESULT], made->bytes);
}

PREDICTOR(predict_scalar_atomic) {
    const access *made = data;
    uint64_t old = 0;
    memcpy(&old, &before->memory[GLOBAL][OFFSET], made->bytes);
    const uint64_t stored = atomic_result(made, old, sgpr_pair(before, SCALAR_RESULT),
                                          sgpr_pair(before, SCALAR_RESULT + dwords(made)), 0);
    memcpy(&after->memory[GLOBAL][OFFSET], &stored, made->bytes);
    if (made->result)
        memcpy(&after->s[SCALAR_RESULT], &old, made->bytes);
}

PREDICTOR(predict_scalar_load) {
    const access *made = data;
    after->s[SCALAR_RESULT] = 0;
    memcpy(&after->s[SCALAR_RESULT], &before->memory[GLOBAL][made->offsets[0]], made->bytes);
    after->s[SCALAR_RESULT] = extend(made, after->s[SCALAR_RESULT]);
}

static access prepare(const trial_list *list, access made, const addressing *way) {
    made.addressing = way;
    made.bytes = made.type ? bits_of(made.type) / 8 : made.bytes;
    made.offsets[0] = OFFSET;
    made.addresses = 1;
    made.data = DATA;
    made.second = DATA + dwords(&made);
    made.clears_other_half = wc_arch_has(list->arch, "HasSramEcc");
    made.has_wide_descriptor = wc_arch_has(list->arch, "HasWideBufferDescriptor");
    made.descriptor_flags = (uint32_t)wc_arch_value(list->arch, "BufferDescriptorFlags");
    return made;
}

/* The tables cross every operation with every unit, and not each of those is an instruction. */
static void add_access(trial_list *list, access made, predictor *predict, const char *row, const char *text) {
    if (wc_opcode_find(row) && !wc_opcode_find(row)->is_not_modelled)
        add_trial(list, (trial){.row = row,
                                .text = text,
                                .arrange = arrange,
                                .predict = predict,
                                .data = KEEP(made),
                                .vgprs = VGPRS,
                                .uses_memory = true,
                                .merges_result = made.half != WHOLE || made.is_block});
}

/* `result` and `data` are null where the instruction has none. A buffer instruction has one operand for both.
 */
static const char *spell(const addressing *way, const char *result, const char *data, const char *modifier) {
    if (way->added)
        return wc_sprintf("@ %s, %s offset:%d %s", data ? data : result, way->first, OFFSET, modifier);
    return wc_sprintf("@ %s%s%s%s%s%s offset:%d %s", result ? result : "", result ? ", " : "", way->first,
                      data ? ", " : "", data ? data : "", way->last, OFFSET, modifier);
}

static const char *row_name(const addressing *way, const access *made) {
    return wc_sprintf("%s_%s", way->prefix, way == &in_lds ? made->ds_name : made->name);
}

static void add_loads_and_stores(trial_list *list, const addressing *way) {
    for (size_t i = 0; i < WC_COUNT(loads); i++)
        add_access(list, prepare(list, loads[i], way), predict_load, row_name(way, &loads[i]),
                   spell(way, registers('v', RESULT, dwords(&loads[i])), NULL, ""));
    for (size_t i = 0; i < WC_COUNT(stores); i++)
        add_access(list, prepare(list, stores[i], way), predict_store, row_name(way, &stores[i]),
                   spell(way, NULL, registers('v', DATA, dwords(&stores[i])), ""));
}

static void add_atomic(trial_list *list, access made) {
    const addressing *way = made.addressing;
    const char *row = wc_sprintf("%s_atomic_%s", way->prefix, made.name);
    const char *data = registers('v', DATA, dwords(&made) * (made.atomic == COMPARE_SWAP ? 2 : 1));
    add_access(list, made, predict_atomic, row, spell(way, NULL, data, ""));
    const char *returning = list->generation >= 12                        ? "th:TH_ATOMIC_RETURN"
                            : wc_arch_has(list->arch, "HasGlobalLoadLds") ? "sc0"
                                                                          : "glc";
    made.result = way->added ? DATA : RESULT;
    add_access(list, made, predict_atomic, row,
               spell(way, registers('v', RESULT, dwords(&made)), data, returning));
}

static void add_ds_atomic(trial_list *list, access made) {
    const char *data = registers('v', DATA, dwords(&made)), *mark = strchr(made.ds_name, '*');
    if (made.atomic == COMPARE_SWAP || made.atomic == MASKED_OR)
        data = wc_sprintf("%s, %s", data, registers('v', made.second, dwords(&made)));
    if (strstr(made.ds_name, "cmpst*")) {
        made.data = made.second;
        made.second = DATA;
    }
    for (made.result = 0; made.result <= RESULT; made.result += RESULT)
        add_access(list, made, predict_atomic,
                   wc_sprintf("ds_%.*s%s%s", (int)(mark - made.ds_name), made.ds_name,
                              made.result ? "_rtn" : "", mark + 1),
                   spell(&in_lds, made.result ? registers('v', RESULT, dwords(&made)) : NULL, data, ""));
}

FAMILY(vector_memory) {
    for (const addressing *way = addressings; way < addressings + WC_COUNT(addressings); way++) {
        add_loads_and_stores(list, way);
        for (size_t i = 0; i < WC_COUNT(atomics); i++)
            if (atomics[i].name)
                add_atomic(list, prepare(list, atomics[i], way));
    }
}

/* The offsets count elements, or 64 of them, and keep the two sets of places apart. */
static void add_two_addresses(trial_list *list, unsigned bytes, unsigned stride, unsigned first,
                              unsigned second) {
    access made = prepare(list, (access){.bytes = bytes}, &in_lds);
    made.addresses = 2;
    made.offsets[0] = first * stride * bytes;
    made.offsets[1] = second * stride * bytes;
    const char *suffix = wc_sprintf("2%s_b%u", stride > 1 ? "st64" : "", 8 * bytes);
    const char *offsets = wc_sprintf("offset0:%u offset1:%u", first, second);
    add_access(list, made, predict_load, wc_sprintf("ds_read%s", suffix),
               wc_sprintf("@ %s, v0 %s", registers('v', RESULT, bytes / 2), offsets));
    add_access(list, made, predict_store, wc_sprintf("ds_write%s", suffix),
               wc_sprintf("@ v0, %s, %s %s", registers('v', DATA, bytes / 4),
                          registers('v', made.second, bytes / 4), offsets));
    add_access(list, made, predict_exchange,
               wc_sprintf("ds_wrxchg2%s_rtn_b%u", stride > 1 ? "st64" : "", 8 * bytes),
               wc_sprintf("@ %s, v0, %s, %s %s", registers('v', RESULT, bytes / 2),
                          registers('v', DATA, bytes / 4), registers('v', made.second, bytes / 4), offsets));
}

FAMILY(lds) {
    add_loads_and_stores(list, &in_lds);
    for (size_t i = 0; i < WC_COUNT(atomics); i++)
        add_ds_atomic(list, prepare(list, atomics[i], &in_lds));
    for (unsigned bytes = 4; bytes <= 8; bytes += 4) {
        add_two_addresses(list, bytes, 1, 2, 131);
        add_two_addresses(list, bytes, 64, 1, 5);
    }
}

FAMILY(memory_to_lds) {
    for (const addressing *way = addressings; way < addressings + WC_COUNT(addressings); way++) {
        const char *address = wc_sprintf("%s%s offset:%d", way->first, way->last, OFFSET);
        for (size_t i = 0; i < WC_COUNT(loads_to_lds); i++) {
            access made = prepare(list, loads_to_lds[i], way);
            made.is_asynchronous = strstr(made.name, "async");
            add_access(list, made, predict_load_to_lds, wc_sprintf("%s_load_%s", way->prefix, made.name),
                       wc_sprintf("@ %s%s", made.is_asynchronous ? "v3, " : "", address));
            if (!made.is_asynchronous && way->space == GLOBAL)
                add_access(list, made, predict_load_to_lds,
                           wc_sprintf("%s_load_%s", way->prefix, made.name + strlen("lds_")),
                           wc_sprintf("@ %s lds", address));
        }
    }
}

FAMILY(scalar_memory) {
    for (size_t i = 0; i < WC_COUNT(scalar_loads); i++) {
        access made = prepare(list, scalar_loads[i], &addressings[0]);
        const char *result = registers('s', SCALAR_RESULT, dwords(&made));
        for (unsigned is_added = 0; is_added < 2; is_added++) {
            made.offsets[0] = 128 + is_added * IN_SCALAR_OFFSET;
            const char *offset = is_added ? "s8 offset:128" : "128";
            add_access(list, made, predict_scalar_load, wc_sprintf("s_load_%s", made.name),
                       wc_sprintf("@ %s, s[2:3], %s", result, offset));
            add_access(list, made, predict_scalar_load, wc_sprintf("s_buffer_load_%s", made.name),
                       wc_sprintf("@ %s, s[4:7], %s", result, offset));
        }
    }
}

FAMILY(scalar_stores_and_atomics) {
    for (unsigned has_descriptor = 0; has_descriptor < 2; has_descriptor++) {
        const char *prefix = has_descriptor ? "s_buffer" : "s";
        const char *address = wc_sprintf("%s, %d", has_descriptor ? "s[4:7]" : "s[2:3]", OFFSET);
        for (size_t i = 0; i < WC_COUNT(stores); i++)
            add_access(list, prepare(list, stores[i], &addressings[0]), predict_scalar_store,
                       wc_sprintf("%s_%s", prefix, stores[i].name),
                       wc_sprintf("@ %s, %s", registers('s', SCALAR_RESULT, dwords(&stores[i])), address));
        for (size_t i = 0; i < WC_COUNT(atomics); i++) {
            access made = prepare(list, atomics[i], &addressings[0]);
            const char *data =
                registers('s', SCALAR_RESULT, dwords(&made) * (made.atomic == COMPARE_SWAP ? 2 : 1));
            made.is_scalar = true;
            for (made.result = 0; made.name && made.result <= RESULT; made.result += RESULT)
                add_access(list, made, predict_scalar_atomic, wc_sprintf("%s_atomic_%s", prefix, made.name),
                           wc_sprintf("@ %s, %s %s", data, address, made.result ? "glc" : ""));
        }
    }
}

FAMILY(memory_from_lds) {
    static const unsigned sizes[] = {1, 4, 8, 16};
    for (size_t i = 0; i < WC_COUNT(sizes); i++)
        add_access(list, prepare(list, (access){.bytes = sizes[i]}, &addressings[1]), predict_store_from_lds,
                   wc_sprintf("global_store_async_from_lds_b%u", 8 * sizes[i]), "@ v0, v3, s[2:3] offset:16");
}

FAMILY(blocks) {
    for (const addressing *way = addressings; way < addressings + WC_COUNT(addressings); way++) {
        access made = prepare(list, (access){.bytes = WIDEST, .is_block = true}, way);
        add_access(list, made, predict_block, wc_sprintf("%s_store_block", way->prefix),
                   spell(way, NULL, registers('v', DATA, 32), ""));
        made.result = RESULT;
        add_access(list, made, predict_block, wc_sprintf("%s_load_block", way->prefix),
                   spell(way, registers('v', RESULT, 32), NULL, ""));
    }
}

FAMILY(without_vector_address) {
    const access dword = {.bytes = 4, .adds_lane = true};
    const access global = prepare(list, dword, &addressings[1]);
    access lds = prepare(list, dword, &in_lds);
    add_access(list, global, predict_load, "global_load_dword_addtid", "@ v8, s[2:3] offset:16");
    add_access(list, global, predict_store, "global_store_dword_addtid", "@ v4, s[2:3] offset:16");
    add_access(list, lds, predict_load, "ds_read_addtid_b32", "@ v8 offset:16");
    add_access(list, lds, predict_store, "ds_write_addtid_b32", "@ v4 offset:16");
    lds.atomic = ADD;
    add_access(list, lds, predict_counter, "ds_append", "@ v8 offset:16");
    lds.atomic = SUBTRACT;
    add_access(list, lds, predict_counter, "ds_consume", "@ v8 offset:16");
}

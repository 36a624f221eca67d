/* Turns the rows of the file EMU_ROWS_FILE into lane loops, and into the table EMU_TABLE. A row is one of
 *
 *     OP(name, result, a, b, c, value)
 *     FLAG_OP(name, use, result, a, b, c, value, flag)
 *
 * where result, a, b and c are types. The expressions see the sources as `a`, `b` and `c`, the incoming flag as
 * `f`, and `lane`; `flag` sees the result as `r`. */

EMU_INLINE uint64_t lane_load(const uint32_t *rows, size_t lane, emu_type type) {
    if (emu_type_registers(type) == 2)
        return rows[lane] | (uint64_t)rows[EMU_MAX_LANES + lane] << 32;
    return type == EMU_none ? 0 : rows[lane];
}

EMU_INLINE void lane_store(uint32_t *rows, size_t lane, emu_type type, uint64_t bits) {
    if (type != EMU_none)
        rows[lane] = (uint32_t)bits;
    if (emu_type_registers(type) == 2)
        rows[EMU_MAX_LANES + lane] = (uint32_t)(bits >> 32);
}

#define OP(name, R, A, B, C, value) FLAG_OP(name, UNUSED, R, A, B, C, value, false)

#define FLAG_OP(name, use, R, A, B, C, value, flag) \
    EMU_INLINE void name(emu_wave *wave, const emu_op *op) { \
        const emu_lane_call *call = op->plan; \
        if (__builtin_expect(~emu_scalar_pair(wave, WC_SGPR_EXEC) & call->watched_lanes || \
                                 !emu_modes_are_usual(wave, call->watched_modes), 0)) { \
            call->otherwise(wave, op); \
            return; \
        } \
        const uint32_t *a_rows = emu_place_rows(wave, call->sources[0]); \
        const uint32_t *b_rows = emu_place_rows(wave, call->sources[1]); \
        const uint32_t *c_rows = emu_place_rows(wave, call->sources[2]); \
        uint32_t *d_rows = emu_place_rows(wave, call->result), *flags = emu_place_rows(wave, call->flags); \
        const unsigned lanes = wave->lanes; \
        EMU_FOR_LANES(lane, lanes) { \
            const emu_##A##_value a = emu_from_##A(lane_load(a_rows, lane, EMU_##A)); \
            const emu_##B##_value b = emu_from_##B(lane_load(b_rows, lane, EMU_##B)); \
            const emu_##C##_value c = emu_from_##C(lane_load(c_rows, lane, EMU_##C)); \
            const uint32_t f = EMU_FLAG_##use & (EMU_FLAG_IN | EMU_FLAG_IMMEDIATE) ? flags[lane] : 0; \
            const emu_##R##_value r = (emu_##R##_value)(value); \
            (void)a, (void)b, (void)c, (void)f; \
            lane_store(d_rows, lane, EMU_##R, emu_to_##R(r)); \
            if (EMU_FLAG_##use & EMU_FLAG_OUT) \
                flags[lane] = (flag) ? UINT32_MAX : 0; \
        } \
    } \
    EMU_HANDLER_VARIANTS(name)
#include EMU_ROWS_FILE
#undef FLAG_OP

const emu_lane_op EMU_TABLE[] = {
#define FLAG_OP(name, use, R, A, B, C, value, flag) \
    {#name, EMU_##R, {EMU_##A, EMU_##B, EMU_##C}, EMU_FLAG_##use, name##_wide, name##_baseline},
#include EMU_ROWS_FILE
    {0},
};

/* The emitter against the compiler, on a like kernel: descriptor, metadata and entry state. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "common/scratch.h"
#include "generated.h"
#include "support/file.h"
#include "support/process.h"
#include "twin.h"

enum {
    WORDS = sizeof(twin_record) / sizeof(uint32_t),
    RECORDS = TWIN_GROUPS_X * TWIN_GROUPS_Y * TWIN_GROUPS_Z * TWIN_THREADS,
};

/* first + a * (second + b * third) */
static wc_reg flatten(wc_emitter *e, const wc_reg ids[3], unsigned a, unsigned b) {
    wc_reg flat = wc_vgprs(e, 1);
    wc_emit(e, "v_mov_b32 %s, %s", flat.name, ids[2].name);
    wc_emit(e, "v_mad_u32_u24 %s, %s, %u, %s", flat.name, flat.name, b, ids[1].name);
    wc_emit(e, "v_mad_u32_u24 %s, %s, %u, %s", flat.name, flat.name, a, ids[0].name);
    return flat;
}

static wc_reg load_through_lds(wc_emitter *e, wc_reg descriptor, wc_reg thread) {
    wc_reg address = wc_vgprs(e, 1), value = wc_vgprs(e, 1);
    wc_allocate_lds(e, 4 * TWIN_THREADS);
    wc_emit(e, "v_lshlrev_b32 %s, 2, %s", address.name, thread.name);
    wc_emit_buffer(e, "load_b32", value, (wc_buffer_address){descriptor, address, {0}, TWIN_OFFSET});
    wc_emit(e, "ds_store_b32 %s, %s", address.name, value.name);
    wc_emit_barrier(e);
    wc_emit(e, "v_sub_nc_u32 %s, %u, %s", address.name, 4 * (TWIN_THREADS - 1), address.name);
    wc_emit(e, "ds_load_b32 %s, %s", value.name, address.name);
    return value;
}

static wc_generated *generate_twin(unsigned wave_size) {
    wc_emitter *e =
        wc_emitter_create(wc_target(), &(wc_kernel_options){"twin", {TWIN_X, TWIN_Y, TWIN_Z}, wave_size});
    wc_reg out = wc_emit_pointer_argument(e, "out");
    wc_reg bytes = wc_emit_value_argument(e, "n", 4);
    wc_reg wide = wc_emit_value_argument(e, "wide", 8);
    wc_reg descriptor = wc_emit_buffer_descriptor(e, wc_emit_pointer_argument(e, "data"), bytes);
    wc_emit_value_argument(e, "flags", 4);

    wc_reg words[WORDS];
    for (unsigned i = 0; i < 3; i++) {
        words[i] = wc_emit_workitem_id(e, i);
        words[3 + i] = wc_emit_workgroup_id(e, i);
    }
    for (unsigned i = 0; i < 6; i++)
        words[6 + i] = i < 2 ? wc_reg_at(wide, i) : wc_reg_at(descriptor, i - 2);
    wc_reg thread = flatten(e, words, TWIN_X, TWIN_Y),
           offset = flatten(e, words + 3, TWIN_GROUPS_X, TWIN_GROUPS_Y);
    words[WORDS - 1] = load_through_lds(e, descriptor, thread);

    wc_emit(e, "v_mul_u32_u24 %s, %u, %s", offset.name, TWIN_THREADS, offset.name);
    wc_emit(e, "v_add_nc_u32 %s, %s, %s", offset.name, offset.name, thread.name);
    wc_emit(e, "v_mul_u32_u24 %s, %zu, %s", offset.name, sizeof(twin_record), offset.name);
    for (unsigned i = 0; i < WORDS; i++) {
        wc_emit(e, "v_mov_b32 %s, %s", thread.name, words[i].name);
        wc_emit(e, "global_store_b32 %s, %s, %s offset:%u", offset.name, thread.name, out.name, 4 * i);
    }
    return finish_generated(e);
}

static bool has_wave_size(unsigned lanes) {
    return wc_arch_has(wc_target(), lanes == 32 ? "HasWave32" : "HasWave64");
}

static const char *compiled_module(unsigned lanes) {
    return lanes == wc_arch_value(wc_target(), "DefaultWavefrontSize") ? "generator_twin"
                                                                       : "generator_twin.wave64";
}

static const uint32_t *run_twin(wc_kernel *kernel, wc_buffer *data, uint32_t bytes) {
    wc_buffer *out = WC_OUTPUT("out", uint32_t, (size_t)RECORDS *WORDS);
    wc_grid grid = {{TWIN_GROUPS_X, TWIN_GROUPS_Y, TWIN_GROUPS_Z}, {TWIN_X, TWIN_Y, TWIN_Z}, 0};
    WC_LAUNCH(kernel, grid, out, bytes, (uint64_t)0x123456789abcdef0, data,
              (uint32_t)wc_arch_value(wc_target(), "BufferDescriptorFlags"));
    return wc_buffer_read(out);
}

TEST_CASE("twin.entry_state", "[gpu]") {
    enum { IN_RANGE = 101, DATA_WORDS = TWIN_OFFSET / 4 + TWIN_THREADS };
    uint32_t words[DATA_WORDS];
    wc_random_bytes(words, sizeof words);
    wc_buffer *data = WC_INPUT("data", words, DATA_WORDS);
    for (unsigned lanes = 32; lanes <= 64; lanes *= 2) {
        if (!has_wave_size(lanes))
            continue;
        CAPTURE(lanes);
        uint32_t bytes = TWIN_OFFSET + 4 * IN_RANGE;
        const uint32_t *generated = run_twin(load_generated(generate_twin(lanes)), data, bytes);
        const uint32_t *compiled = run_twin(wc_kernel_open(compiled_module(lanes), "twin"), data, bytes);
        CHECK_ARRAY(generated, compiled, (size_t)RECORDS * WORDS);

        const twin_record *records = (const twin_record *)generated, *last = &records[RECORDS - 1];
        CHECK_ARRAY(last->workitem, ((const uint32_t[]){TWIN_X - 1, TWIN_Y - 1, TWIN_Z - 1}), 3);
        CHECK_ARRAY(last->workgroup,
                    ((const uint32_t[]){TWIN_GROUPS_X - 1, TWIN_GROUPS_Y - 1, TWIN_GROUPS_Z - 1}), 3);
        CHECK_EQ(records[TWIN_THREADS - IN_RANGE].loaded, words[TWIN_OFFSET / 4 + IN_RANGE - 1]);
        CHECK_EQ(records[TWIN_THREADS - IN_RANGE - 1].loaded, 0);
    }
}

/* What an LLVM tool says of a code object, less the lines that match `ignored`. */
static const char *describe(const char *tool, const char *option, const char *file, const char *ignored) {
    wc_error error;
    char *path = wc_find_llvm_tool(tool, &error);
    REQUIRE_OK(path, error);
    wc_defer(free, path);
    char *rest = wc_sprintf("%s", RUN_EXPECTING(0, path, option, file).output);
    const char *kept = "";
    for (const char *line = strsep(&rest, "\n"); line; line = strsep(&rest, "\n")) {
        line += strspn(line, " \t-");
        if (fnmatch(ignored, line, FNM_EXTMATCH) != 0)
            kept = wc_sprintf("%s%s\n", kept, line);
    }
    return kept;
}

TEST_CASE("twin.descriptor_and_metadata") {
    /* Register counts and the prefetch hint depend on the code; names and languages are optional. */
    static const char in_descriptor[] = "*@(file format|.kd>:|next_free_?gpr|accum_offset|inst_pref_size)*";
    static const char in_metadata[] =
        "@(AMDGPU*|.?gpr_count:*|.name:*|.language*|.reqd_workgroup_size:|[0-9])";
    enter_scratch_folder();
    for (unsigned lanes = 32; lanes <= 64; lanes *= 2) {
        if (!has_wave_size(lanes))
            continue;
        CAPTURE(lanes);
        wc_generated *kernel = generate_twin(lanes);
        wc_error error;
        REQUIRE_OK(wc_generated_assemble(kernel, &error), error);
        REQUIRE_OK(wc_file_write("twin.co", kernel->code, kernel->code_size, &error), error);
        const char *compiled = wc_sprintf(WC_BINARY_DIR "/share/wavecheck/kernels/%s/%s.co",
                                          wc_arch_processor(wc_target()), compiled_module(lanes));

        const char *rodata = "-Dj.rodata";
        const char *descriptor = describe("llvm-objdump", rodata, "twin.co", in_descriptor);
        CHECK_CONTAINS(descriptor, ".amdhsa_kernarg_size 36\n");
        CHECK_STR_EQ(descriptor, describe("llvm-objdump", rodata, compiled, in_descriptor));
        const char *metadata = describe("llvm-readelf", "--notes", "twin.co", in_metadata);
        CHECK_CONTAINS(metadata, ".symbol:");
        CHECK_STR_EQ(metadata, describe("llvm-readelf", "--notes", compiled, in_metadata));
    }
}

/* AMD's runtime learns a kernel's arguments from its code object manager, so that library must be able to
 * read what the generator writes. */
#include <dlfcn.h>
#include <stdlib.h>
#include <wavecheck/gemm_generator.h>
#include <wavecheck/wavecheck.h>

#include "arch/metadata.h"
#include "arch/table.h"
#include "device/driver.h"

typedef struct handle {
    uint64_t value;
} handle;

enum { DATA_KIND_EXECUTABLE = 8 };

static struct {
    int (*create_data)(int kind, handle *data);
    int (*set_data)(handle data, size_t size, const char *bytes);
    int (*release_data)(handle data);
    int (*get_metadata)(handle data, handle *node);
    int (*look_up)(handle node, const char *key, handle *value);
    int (*list_size)(handle node, size_t *size);
    int (*list_item)(handle node, size_t index, handle *item);
    int (*get_string)(handle node, size_t *size, char *text);
    int (*destroy_node)(handle node);
} comgr;

static void load_comgr(void) {
    const char *chosen = getenv("WAVECHECK_COMGR_LIBRARY");
    wc_driver library = {.platform = &wc_hip_platform};
    library.library = dlopen(chosen ? chosen : "libamd_comgr.so.3", RTLD_NOW);
    if (!library.library && !chosen)
        library.library = dlopen("libamd_comgr.so.2", RTLD_NOW);
    if (!library.library)
        SKIP("%s", dlerror());
    const wc_symbol symbols[] = {
        {"amd_comgr_create_data", &comgr.create_data},
        {"amd_comgr_set_data", &comgr.set_data},
        {"amd_comgr_release_data", &comgr.release_data},
        {"amd_comgr_get_data_metadata", &comgr.get_metadata},
        {"amd_comgr_metadata_lookup", &comgr.look_up},
        {"amd_comgr_get_metadata_list_size", &comgr.list_size},
        {"amd_comgr_index_list_metadata", &comgr.list_item},
        {"amd_comgr_get_metadata_string", &comgr.get_string},
        {"amd_comgr_destroy_metadata", &comgr.destroy_node},
    };
    wc_error error;
    REQUIRE_OK(wc_driver_resolve(&library, symbols, WC_COUNT(symbols), &error), error);
}

static void destroy_node(void *node) {
    comgr.destroy_node(*(handle *)node);
}

static handle owned(int status, const handle *node) {
    REQUIRE_EQ(status, 0);
    handle *copy = WC_NEW(handle, 1);
    *copy = *node;
    wc_defer(destroy_node, copy);
    return *node;
}

static handle member(handle map, const char *key) {
    INFO("%s", key);
    handle node;
    return owned(comgr.look_up(map, key, &node), &node);
}

static handle item(handle list, size_t index) {
    handle node;
    return owned(comgr.list_item(list, index, &node), &node);
}

static const char *text_of(handle map, const char *key) {
    const handle node = member(map, key);
    size_t size = 0;
    REQUIRE_EQ(comgr.get_string(node, &size, NULL), 0);
    char *text = WC_NEW(char, size);
    REQUIRE_EQ(comgr.get_string(node, &size, text), 0);
    return text;
}

static unsigned long number_of(handle map, const char *key) {
    return strtoul(text_of(map, key), NULL, 10);
}

static void free_generated(void *kernel) {
    wc_generated_free(kernel);
}

static void free_metadata(void *metadata) {
    wc_metadata_free(metadata);
}

static void check_our_reader(const wc_generated *generated, handle kernel) {
    wc_metadata *metadata = WC_NEW(wc_metadata, 1);
    wc_defer(free_metadata, metadata);
    wc_error error;
    REQUIRE_OK(wc_metadata_read(generated->code, generated->code_size, metadata, &error), error);
    REQUIRE_EQ(metadata->count, 1);
    const wc_kernel_metadata *ours = metadata->items;
    CHECK_EQ(ours->wave_size, number_of(kernel, ".wavefront_size"));
    CHECK_EQ(ours->kernarg_size, number_of(kernel, ".kernarg_segment_size"));
    CHECK_EQ(ours->usage.vgprs, number_of(kernel, ".vgpr_count"));
    CHECK_EQ(ours->usage.sgprs, number_of(kernel, ".sgpr_count"));
    CHECK_EQ(ours->usage.lds_bytes, number_of(kernel, ".group_segment_fixed_size"));
}

/* Returns the kernel's list of arguments. */
static handle check_metadata(wc_generated *generated) {
    wc_error error;
    wc_defer(free_generated, generated);
    REQUIRE_OK(wc_generated_assemble(generated, &error), error);
    handle data, root;
    REQUIRE_EQ(comgr.create_data(DATA_KIND_EXECUTABLE, &data), 0);
    REQUIRE_EQ(comgr.set_data(data, generated->code_size, generated->code), 0);
    owned(comgr.get_metadata(data, &root), &root);
    CHECK_EQ(comgr.release_data(data), 0);

    const handle kernel = item(member(root, "amdhsa.kernels"), 0);
    const unsigned *size = generated->workgroup_size;
    CHECK_CONTAINS(text_of(root, "amdhsa.target"), wc_arch_processor(generated->arch));
    CHECK_STR_EQ(text_of(kernel, ".name"), generated->name);
    CHECK_STR_EQ(text_of(kernel, ".symbol"), wc_sprintf("%s.kd", generated->name));
    CHECK_EQ(number_of(kernel, ".wavefront_size"), generated->wave_size);
    CHECK_EQ(number_of(kernel, ".group_segment_fixed_size"), generated->lds_bytes);
    CHECK_EQ(number_of(kernel, ".private_segment_fixed_size"), 0);
    CHECK_GE(number_of(kernel, ".kernarg_segment_size"), generated->argument_bytes);
    CHECK_GE(number_of(kernel, ".kernarg_segment_align"), 8);
    CHECK_GE(number_of(kernel, ".max_flat_workgroup_size"), size[0] * size[1] * size[2]);
    CHECK_GE(number_of(kernel, ".sgpr_count"), generated->sgprs);
    CHECK_GE(number_of(kernel, ".vgpr_count"), generated->vgprs);
    check_our_reader(generated, kernel);
    return member(kernel, ".args");
}

static void check_small_kernel(const wc_arch *arch) {
    wc_emitter *e = wc_emitter_create(arch, &(wc_kernel_options){.name = "small", .workgroup_size = {64, 2}});
    wc_emit_value_argument(e, "count", 4);
    wc_emit_pointer_argument(e, "data");
    wc_allocate_lds(e, 512);
    wc_error error;
    wc_generated *generated = wc_emitter_finish(e, &error);
    REQUIRE_OK(generated, error);

    const handle arguments = check_metadata(generated);
    size_t count = 0;
    REQUIRE_EQ(comgr.list_size(arguments, &count), 0);
    REQUIRE_EQ(count, 2);
    CHECK_STR_EQ(text_of(item(arguments, 0), ".value_kind"), "by_value");
    CHECK_EQ(number_of(item(arguments, 0), ".size"), 4);
    CHECK_STR_EQ(text_of(item(arguments, 1), ".value_kind"), "global_buffer");
    CHECK_STR_EQ(text_of(item(arguments, 1), ".address_space"), "global");
    CHECK_EQ(number_of(item(arguments, 1), ".offset"), 8);
}

static void check_gemm(const wc_arch *arch) {
    wc_gemm_problem problem = wc_gemm_defaults(WC_NUMBER_F16);
    wc_error error;
    wc_generated *generated = wc_gemm_generate(arch, &problem, &error);
    REQUIRE_OK(generated, error);
    check_metadata(generated);
}

TEST_CASE("hardware.comgr_reads_generated_kernels") {
    load_comgr();
    for (size_t i = 0; i < wc_arch_count(); i++) {
        const wc_arch *arch = wc_arch_at(i);
        INFO("%s", wc_arch_name(arch));
        if (!wc_arch_has(arch, "SupportedISA"))
            continue;
        check_small_kernel(arch);
        if (wc_arch_has(arch, "HasMFMA") || wc_arch_has(arch, "HasWMMA"))
            check_gemm(arch);
    }
}

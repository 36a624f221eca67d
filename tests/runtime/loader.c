/* Code objects and bundles that LLVM wrote, whole and damaged. */
#include <elf.h>
#include <string.h>
#include <sys/mman.h>
#include <wavecheck/wavecheck.h>
#include <zlib.h>

#include "emulator/dispatch.h"
#include "emulator/memory.h"
#include "support/file.h"

typedef struct image {
    uint8_t *bytes;
    size_t length;
} image;

static image read_image(const char *name) {
    wc_text file = {0};
    wc_error error;
    REQUIRE_OK(
        wc_file_read(wc_sprintf(WC_BINARY_DIR "/tests/runtime/images/%s", name), 1 << 20, &file, &error),
        error);
    const image copy = {memcpy(wc_alloc(file.length, 1), file.data, file.length), file.length};
    wc_text_free(&file);
    return copy;
}

static void unload(void *module) {
    emu_module_unload(module);
}

static emu_module *load(image file, const char *arch) {
    emu_module *module = NULL;
    wc_error error;
    REQUIRE_OK(emu_module_load(file.bytes, file.length, wc_arch_find(arch, NULL), &module, &error) == EMU_OK,
               error);
    wc_defer(unload, module);
    return module;
}

static void check_refusal(image file, const char *arch, emu_status status, const char *cause) {
    emu_module *module = NULL;
    wc_error error = {""};
    CHECK_EQ(emu_module_load(file.bytes, file.length, wc_arch_find(arch, NULL), &module, &error), status);
    CHECK_CONTAINS(error.message, cause);
    CHECK(module == NULL);
}

static uint8_t *find_bytes(image file, const char *text) {
    uint8_t *found = memmem(file.bytes, file.length, text, strlen(text));
    REQUIRE(found != NULL);
    return found;
}

static void reject_finding(void *context, const emu_finding *finding) {
    wc_error_set(context, "%s", finding->message);
}

static void release(void *memory) {
    emu_memory_release(memory, 1U << EMU_MEMORY_DEVICE, NULL);
}

static const struct {
    const char *name, *needs, *arch;
} whole_images[] = {
    {"v4.co", NULL, "gfx942"},
    {"v5.co", NULL, "gfx942"},
    {"v6.co", NULL, "gfx942"},
    {"generic.co", NULL, "gfx1151"},
    {"plain.bundle", NULL, "gfx1100"},
    {"compressed2.bundle", NULL, "gfx1100"},
    {"compressed3.bundle", NULL, "gfx942"},
};

TEST_CASE_TABLE("loader.runs", "", whole_images) {
    wc_error error = {""};
    const emu_kernel *kernel = emu_module_kernel(load(read_image(row->name), row->arch), "describe", &error);
    REQUIRE_OK(kernel, error);
    const int expected[] = {-7, 1000000, 41, 5, 3, 10, 4};
    void *output = emu_memory_allocate(sizeof expected, EMU_MEMORY_DEVICE, 0, NULL);
    wc_defer(release, output);
    const emu_dispatch dispatch = {.kernel = kernel,
                                   .grid = {10, 3, 4},
                                   .block = {5, 3, 1},
                                   .settings.checks = WC_CHECK_SET_DEFAULT,
                                   .settings.threads = 1,
                                   .arguments =
                                       (void *[]){&(signed char){-7}, (void *)&output, &(double){1e6}},
                                   .on_finding = reject_finding,
                                   .context = &error};
    REQUIRE_OK(emu_dispatch_run(&dispatch, &error) == EMU_OK && !error.message[0], error);
    CHECK_MEM_EQ(output, expected, sizeof expected);
}

/* HIP's grids are whole workgroups, which the metadata can say from version 5 on. */
TEST_CASE("loader.reads whether a kernel needs uniform workgroups") {
    CHECK_FALSE(load(read_image("v4.co"), "gfx942")->kernels.items[0].needs_uniform_workgroups);
    CHECK(load(read_image("v5.co"), "gfx942")->kernels.items[0].needs_uniform_workgroups);
}

/* LLVM no longer writes these, but programs built by ROCm 6.1 have them. */
TEST_CASE("loader.reads a bundle of version 1, compressed with zlib") {
    const image plain = read_image("plain.bundle");
    enum { HEADER_BYTES = 20 };
    uLongf packed = compressBound(plain.length);
    image file = {wc_alloc(HEADER_BYTES + packed, 1), HEADER_BYTES};
    memcpy(file.bytes, (uint32_t[]){0x424f4343, 1, (uint32_t)plain.length}, 12);
    REQUIRE_EQ(compress(file.bytes + HEADER_BYTES, &packed, plain.bytes, plain.length), Z_OK);
    file.length += packed;
    CHECK_EQ(load(file, "gfx1100")->kernels.count, 1);
    file.bytes[file.length / 2] ^= 0xff;
    check_refusal(file, "gfx1100", EMU_INVALID_IMAGE, "does not expand");
}

TEST_CASE("loader.chooses by target") {
    CHECK_FALSE(load(read_image("plain.bundle"), "gfx942")->xnack_on);
    check_refusal(read_image("v5.co"), "gfx950", EMU_WRONG_TARGET, "is for gfx942, not gfx950");
    check_refusal(read_image("generic.co"), "gfx1201", EMU_WRONG_TARGET, "is for gfx11-generic, not gfx1201");
    check_refusal(read_image("compressed3.bundle"), "gfx90a", EMU_WRONG_TARGET,
                  "no code for gfx90a:sramecc+:xnack-, only for gfx1100, gfx942:xnack+, gfx942:xnack-");
    check_refusal(read_image("xnack+.co"), "gfx942", EMU_WRONG_TARGET, "xnack+");
    check_refusal(read_image("sramecc-.co"), "gfx942", EMU_WRONG_TARGET, "sramecc-");
}

TEST_CASE("loader.offers the nearest name") {
    const emu_module *module = load(read_image("v5.co"), "gfx942");
    wc_error error;
    CHECK(emu_module_kernel(module, "descibe", &error) == NULL);
    CHECK_CONTAINS(error.message, "the nearest is describe");
}

TEST_CASE("loader.refuses every truncation") {
    const image whole = read_image(GENERATE((const char *)"v5.co", "plain.bundle", "compressed2.bundle"));
    size_t accepted = 0;
    for (size_t length = 0; length < whole.length; length++) {
        emu_module *module = NULL;
        /* The last entry of the bundles is for this target. */
        accepted += emu_module_load(whole.bytes, length, wc_arch_find("gfx942", NULL), &module, NULL) !=
                    EMU_INVALID_IMAGE;
        emu_module_unload(module);
    }
    CHECK_EQ(accepted, 0);
    check_refusal((image){whole.bytes, whole.length - 1}, "gfx942", EMU_INVALID_IMAGE, "truncated");
}

TEST_CASE("loader.stops at unreadable memory when it has no length") {
    const size_t page = 4096;
    uint8_t *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    uint8_t *start = memcpy(pages + page - 512, read_image("v5.co").bytes, 512);
    CHECK_EQ(emu_readable_length(start), 512);
    check_refusal((image){start, emu_readable_length(start)}, "gfx942", EMU_INVALID_IMAGE, "truncated");
    munmap(pages, 2 * page);
}

static void *first_section(image file, unsigned type) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file.bytes;
    const Elf64_Shdr *section = (const Elf64_Shdr *)(file.bytes + header->e_shoff);
    while (section->sh_type != type)
        section++;
    return file.bytes + section->sh_offset;
}

TEST_CASE("loader.names the damage to a code object") {
    const image file = read_image("v5.co");
    Elf64_Ehdr *header = (Elf64_Ehdr *)file.bytes;
    Elf64_Phdr *first_load = (Elf64_Phdr *)(file.bytes + header->e_phoff) + 1;
    Elf64_Rela *relocation = first_section(file, SHT_RELA);
    const struct {
        const char *cause;
        void *place;
        uint64_t value;
        size_t size;
    } damages[] = {
        {"neither ELF nor", file.bytes, 'x', 1},
        {"not for amdgcn", &header->e_machine, EM_X86_64, 2},
        {"not been linked", &header->e_type, ET_REL, 2},
        {"has version 3", &header->e_ident[EI_ABIVERSION], 1, 1},
        {"has version 7", &header->e_ident[EI_ABIVERSION], 5, 1},
        {"limit of 4 GiB", &first_load->p_memsz, UINT64_MAX, 8},
        {"outside the file", &first_load->p_offset, UINT64_MAX, 8},
        {"type 99", &relocation->r_info, 99, 8},
        {"outside its segments", &relocation->r_offset, 1U << 30, 8},
        {"has no metadata", find_bytes(file, "AMDGPU"), 'X', 1},
        {"not MessagePack", find_bytes(file, "AMDGPU") + 8, 0xffffffffdd, 5}, /* an array of 2^32 - 1 */
        {"no list amdhsa.kernels", find_bytes(file, "amdhsa.kernels"), 'X', 1},
        {"has no .symbol", find_bytes(file, ".symbol"), 'X', 1},
        {"argument 1 is not within", find_bytes(file, ".offset"), 'X', 1},
        {"no symbol Xescribe.kd", find_bytes(file, "describe.kd"), 'X', 1},
    };
    const int64_t i = GENERATE_RANGE(0, WC_COUNT(damages));
    memcpy(damages[i].place, &damages[i].value, damages[i].size);
    check_refusal(file, "gfx942", EMU_INVALID_IMAGE, damages[i].cause);
}

static void check_damaged_bundle(const char *name, size_t offset, uint64_t value, size_t size,
                                 const char *cause) {
    const image file = read_image(name);
    memcpy(file.bytes + offset, &value, size);
    check_refusal(file, "gfx942", EMU_INVALID_IMAGE, cause);
}

TEST_CASE("loader.names the damage to a bundle") {
    check_damaged_bundle("plain.bundle", 24, UINT64_MAX, 8, "the limit is 1024");
    check_damaged_bundle("plain.bundle", 48, UINT64_MAX, 8, "id is longer than 256");
    check_damaged_bundle("compressed3.bundle", 4, 9, 2, "has version 9");
    check_damaged_bundle("compressed3.bundle", 6, 7, 2, "and method 7");
    check_damaged_bundle("compressed3.bundle", 16, UINT64_MAX, 8, "limit of 2 GiB");
    check_damaged_bundle("compressed3.bundle", 16, 1 << 30, 8, "does not expand");
}

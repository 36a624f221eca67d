/* Places a code object in device memory, and applies its dynamic relocations. */
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

#include "emulator/memory.h"
#include "loader/loader.h"

enum { SEGMENT_LIMIT = 64 };
static const uint64_t address_limit = (uint64_t)4 << 30;

static bool measure_segments(emu_image *image, size_t count, wc_error *error) {
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr header;
        if (!gelf_getphdr(image->elf, (int)i, &header))
            return wc_error_set(error, "program header %zu: %s", i, elf_errmsg(-1));
        if (header.p_type != PT_LOAD || header.p_memsz == 0)
            continue;
        if (!wc_fits(header.p_offset, header.p_filesz, image->file.length) ||
            header.p_filesz > header.p_memsz)
            return wc_error_set(error, "segment %zu reaches outside the file", i);
        if (!wc_fits(header.p_vaddr, header.p_memsz, address_limit))
            return wc_error_set(error, "segment %zu reaches beyond the limit of 4 GiB", i);
        if (header.p_vaddr < image->memory_size)
            return wc_error_set(error, "segment %zu overlaps the one before it", i);
        image->memory_size = header.p_vaddr + header.p_memsz;
    }
    return image->memory_size || wc_error_set(error, "it has nothing to load");
}

bool emu_map_segments(emu_image *image, wc_error *error) {
    size_t count = 0;
    if (elf_getphdrnum(image->elf, &count) != 0 || count > SEGMENT_LIMIT)
        return wc_error_set(error, "its program headers are unreadable, or more than %d", SEGMENT_LIMIT);
    if (!measure_segments(image, count, error))
        return false;
    void *memory = mmap(NULL, image->memory_size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return wc_error_set(error, "the host refused to map its %zu bytes", image->memory_size);
    image->memory = memory;

    for (size_t i = 0; i < count; i++) {
        GElf_Phdr header;
        if (!gelf_getphdr(image->elf, (int)i, &header) || header.p_type != PT_LOAD || header.p_memsz == 0)
            continue;
        const emu_block block = {.start = image->memory + header.p_vaddr,
                                 .size = header.p_memsz,
                                 .kind = header.p_flags & PF_W ? EMU_MEMORY_VARIABLES : EMU_MEMORY_CONSTANTS};
        memcpy(block.start, image->file.data + header.p_offset, header.p_filesz);
        if (!emu_memory_register(block, error))
            return false;
        WC_PUSH(&image->segments,
                (emu_segment){header.p_vaddr, header.p_memsz, (header.p_flags & PF_X) != 0});
    }
    return true;
}

void emu_unmap_segments(emu_image *image) {
    for (size_t i = 0; i < image->segments.count; i++)
        emu_memory_release(image->memory + image->segments.items[i].address,
                           1U << EMU_MEMORY_VARIABLES | 1U << EMU_MEMORY_CONSTANTS, NULL);
    if (image->memory)
        munmap(image->memory, image->memory_size);
}

const emu_segment *emu_segment_holding(const emu_image *image, uint64_t address, uint64_t size) {
    for (size_t i = 0; i < image->segments.count; i++) {
        const emu_segment *segment = &image->segments.items[i];
        if (address >= segment->address && wc_fits(address - segment->address, size, segment->size))
            return segment;
    }
    return NULL;
}

/* The types that a linker leaves for the loader: AMDGPUUsage, "Relocation Records". */
typedef struct relocation_rule {
    unsigned size, shift;
    bool from_base; /* otherwise from the symbol */
} relocation_rule;

static const relocation_rule relocation_rules[] = {
    [1] = {4, 0, false},  /* R_AMDGPU_ABS32_LO */
    [2] = {4, 32, false}, /* R_AMDGPU_ABS32_HI */
    [3] = {8, 0, false},  /* R_AMDGPU_ABS64 */
    [13] = {8, 0, true},  /* R_AMDGPU_RELATIVE64 */
};

static bool resolve(const emu_image *image, size_t table_index, size_t symbol_index, uint64_t *value,
                    wc_error *error) {
    Elf_Scn *table = elf_getscn(image->elf, table_index);
    GElf_Shdr header;
    GElf_Sym symbol;
    if (!gelf_getshdr(table, &header) || !gelf_getsym(elf_getdata(table, NULL), (int)symbol_index, &symbol))
        return wc_error_set(error, "a relocation names symbol %zu, which is not there", symbol_index);
    if (symbol.st_shndx != SHN_UNDEF) {
        *value = symbol.st_value + (symbol.st_shndx == SHN_ABS ? 0 : (uintptr_t)image->memory);
        return true;
    }
    *value = 0;
    const char *name = elf_strptr(image->elf, header.sh_link, symbol.st_name);
    return GELF_ST_BIND(symbol.st_info) == STB_WEAK ||
           wc_error_set(error, "it uses the undefined symbol %s", name ? name : "(unnamed)");
}

static bool apply(emu_image *image, const GElf_Rela *relocation, size_t table_index, wc_error *error) {
    const uint64_t type = GELF_R_TYPE(relocation->r_info);
    if (type == 0)
        return true;
    if (type >= WC_COUNT(relocation_rules) || !relocation_rules[type].size)
        return wc_error_set(error, "relocations of type %" PRIu64 " are not supported", type);
    const relocation_rule rule = relocation_rules[type];
    if (!emu_segment_holding(image, relocation->r_offset, rule.size))
        return wc_error_set(error, "a relocation at 0x%" PRIx64 " is outside its segments",
                            relocation->r_offset);
    uint64_t value = (uintptr_t)image->memory;
    if (!rule.from_base && !resolve(image, table_index, GELF_R_SYM(relocation->r_info), &value, error))
        return false;
    value = (value + (uint64_t)relocation->r_addend) >> rule.shift;
    memcpy(image->memory + relocation->r_offset, &value, rule.size);
    return true;
}

bool emu_relocate(emu_image *image, wc_error *error) {
    for (Elf_Scn *section = elf_nextscn(image->elf, NULL); section;
         section = elf_nextscn(image->elf, section)) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA || !(header.sh_flags & SHF_ALLOC))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        if (!data)
            return wc_error_set(error, "its relocations: %s", elf_errmsg(-1));
        GElf_Rela relocation;
        for (int i = 0; gelf_getrela(data, i, &relocation); i++)
            if (!apply(image, &relocation, header.sh_link, error))
                return false;
    }
    return true;
}

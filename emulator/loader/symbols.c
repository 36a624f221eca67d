/* A code object's functions and variables. */
#include <stdlib.h>
#include <string.h>

#include "loader/loader.h"

static int compare_variables(const void *left, const void *right) {
    return strcmp(((const emu_variable *)left)->name, ((const emu_variable *)right)->name);
}

/* By address, and then the longest first. */
static int compare_functions(const void *left, const void *right) {
    const emu_function *a = left, *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return (a->size < b->size) - (a->size > b->size);
}

/* The full table has the functions that are not exported; a stripped file has only the dynamic one. */
static Elf_Scn *best_symbol_table(Elf *elf) {
    Elf_Scn *best = NULL;
    for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_SYMTAB || (header.sh_type == SHT_DYNSYM && !best)))
            best = section;
    }
    return best;
}

static bool add_symbol(emu_image *image, const GElf_Sym *symbol, const char *name, wc_error *error) {
    const unsigned type = GELF_ST_TYPE(symbol->st_info);
    if ((type != STT_FUNC && type != STT_OBJECT) || symbol->st_shndx == SHN_UNDEF ||
        symbol->st_shndx >= SHN_LORESERVE)
        return true;
    if (!name)
        return wc_error_set(error, "a symbol's name is outside the string table");
    const emu_segment *segment =
        emu_segment_holding(image, symbol->st_value, WC_MAX(symbol->st_size, type == STT_FUNC ? 4U : 0U));
    if (!segment || (type == STT_FUNC && (!segment->executable || symbol->st_value % 4)))
        return wc_error_set(error, "the symbol %s is misaligned or outside its segment", name);
    if (type == STT_FUNC)
        WC_PUSH(&image->functions, (emu_function){name, symbol->st_value, symbol->st_size});
    else
        WC_PUSH(&image->variables, (emu_variable){name, image->memory + symbol->st_value, symbol->st_size});
    return true;
}

bool emu_read_symbols(emu_image *image, wc_error *error) {
    Elf_Scn *table = best_symbol_table(image->elf);
    Elf_Data *data = elf_getdata(table, NULL);
    GElf_Shdr header;
    if (!data || !gelf_getshdr(table, &header))
        return wc_error_set(error, "it has no readable symbol table");
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++)
        if (!add_symbol(image, &symbol, elf_strptr(image->elf, header.sh_link, symbol.st_name), error))
            return false;
    if (image->variables.count)
        qsort(image->variables.items, image->variables.count, sizeof(emu_variable), compare_variables);
    return true;
}

void emu_settle_functions(emu_image *image) {
    emu_function *functions = image->functions.items;
    if (!functions)
        return;
    qsort(functions, image->functions.count, sizeof *functions, compare_functions);
    size_t kept = 0;
    for (size_t i = 0; i < image->functions.count; i++)
        if (kept == 0 || functions[kept - 1].address != functions[i].address)
            functions[kept++] = functions[i];
    image->functions.count = kept;

    for (size_t i = 0; i < kept; i++) {
        const emu_segment *segment = emu_segment_holding(image, functions[i].address, 4);
        const uint64_t next = i + 1 < kept ? functions[i + 1].address : UINT64_MAX;
        if (functions[i].size == 0)
            functions[i].size = WC_MIN(next, segment->address + segment->size) - functions[i].address;
    }
}

static void explain_absence(const char *what, const wc_nearest *nearest, wc_error *error) {
    if (nearest->best)
        wc_error_set(error, "the code object has no %s %s; the nearest is %s", what, nearest->word,
                     nearest->best);
    else
        wc_error_set(error, "the code object has no %s %s", what, nearest->word);
}

const emu_variable *emu_module_variable(const emu_module *module, const char *name, wc_error *error) {
    const emu_variable key = {.name = name}, *variables = module->image->variables.items;
    const size_t count = module->image->variables.count;
    const emu_variable *found =
        variables ? bsearch(&key, variables, count, sizeof key, compare_variables) : NULL;
    if (found)
        return found;
    wc_nearest nearest = {.word = name};
    for (size_t i = 0; variables && i < count; i++)
        wc_nearest_offer(&nearest, variables[i].name);
    explain_absence("symbol", &nearest, error);
    return NULL;
}

const emu_kernel *emu_module_kernel(const emu_module *module, const char *name, wc_error *error) {
    for (size_t i = 0; i < module->kernels.count; i++)
        if (strcmp(module->kernels.items[i].name, name) == 0)
            return &module->kernels.items[i];
    wc_nearest nearest = {.word = name};
    for (size_t i = 0; i < module->kernels.count; i++)
        wc_nearest_offer(&nearest, module->kernels.items[i].name);
    explain_absence("kernel", &nearest, error);
    return NULL;
}

/* The steps of loading a module, in order: bundle, header, segments, symbols, relocations, metadata. */
#ifndef EMULATOR_LOADER_LOADER_H
#define EMULATOR_LOADER_LOADER_H

#include <gelf.h>

#include "emulator/module.h"
#include "support/text.h"

typedef struct emu_segment {
    uint64_t address, size;
    bool executable;
} emu_segment;

typedef struct emu_image {
    wc_text file;
    Elf *elf;
    uint8_t *memory;
    size_t memory_size;
    WC_LIST(emu_segment) segments;
    WC_LIST(emu_function) functions;
    WC_LIST(emu_variable) variables;      /* sorted by name */
    wc_metadata metadata;                 /* it owns the names and the arguments of the module's kernels */
    struct emu_line_table *_Atomic lines; /* null until a line is asked for */
} emu_image;

/* The processor that an ELF header's flags name; null for one newer than the table. */
const char *emu_processor_of_flags(uint32_t flags);

bool emu_map_segments(emu_image *image, wc_error *error);
void emu_unmap_segments(emu_image *image);
/* Null unless one segment holds the whole range. */
const emu_segment *emu_segment_holding(const emu_image *image, uint64_t address, uint64_t size);
bool emu_relocate(emu_image *image, wc_error *error);

bool emu_read_symbols(emu_image *image, wc_error *error);
/* Sorts the functions, drops aliases, and gives each a size. */
void emu_settle_functions(emu_image *image);

void emu_line_table_free(struct emu_line_table *table);

/* Adds the kernels to the module, each with its descriptor. */
bool emu_read_metadata(emu_module *module, wc_error *error);

#endif

/* A code object, loaded and relocated. */
#ifndef EMULATOR_MODULE_H
#define EMULATOR_MODULE_H

#include <stddef.h>
#include <stdint.h>
#include <wavecheck/arch.h>

/* The 64 bytes of AMDGPUUsage, "Kernel Descriptor". */
typedef struct emu_descriptor {
    uint32_t group_segment_fixed_size, private_segment_fixed_size, kernarg_size;
    uint8_t reserved0[4];
    int64_t kernel_code_entry_byte_offset;
    uint8_t reserved1[20];
    uint32_t compute_pgm_rsrc3, compute_pgm_rsrc1, compute_pgm_rsrc2;
    uint16_t kernel_code_properties, kernarg_preload;
    uint8_t reserved2[4];
} emu_descriptor;

/* An STT_FUNC symbol. One without a size reaches to the next, or to the end of its section. */
typedef struct emu_function {
    const char *name;
    uint64_t address, size;
} emu_function;

/* Addresses here are the ELF file's own; add `base` for a device address. */
typedef struct emu_module {
    const wc_arch *arch;
    const uint8_t *elf; /* the file, for the decoder */
    size_t elf_size;
    uint64_t base;
    emu_function *functions; /* sorted by address */
    size_t function_count;
    struct emu_code
        *code; /* the engine's: emu_code_create() after loading, emu_code_free() before unloading */
} emu_module;

typedef struct emu_kernel {
    const char *name;
    emu_module *module;
    emu_descriptor descriptor;
    uint64_t entry;
} emu_kernel;

#endif

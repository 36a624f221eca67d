/* A code object, loaded and relocated. */
#ifndef EMULATOR_MODULE_H
#define EMULATOR_MODULE_H

#include <stddef.h>
#include <stdint.h>
#include <wavecheck/arch.h>

#include "arch/bundle.h"
#include "arch/emulator_extension.h"
#include "arch/metadata.h"
#include "emulator/descriptor.h"
#include "emulator/status.h"
#include "support/memory.h"

/* An STT_FUNC symbol. One without a size reaches to the next, or to the end of its section. */
typedef struct emu_function {
    const char *name;
    uint64_t address, size;
} emu_function;

typedef struct emu_variable {
    const char *name;
    void *address; /* on the device */
    size_t size;
} emu_variable;

/* Addresses here are the ELF file's own; add `base` for a device address. */
typedef struct emu_module {
    const wc_arch *arch;
    const uint8_t *elf; /* the file, for the decoder */
    size_t elf_size;
    uint64_t base;
    emu_function *functions; /* sorted by address */
    size_t function_count;
    const emu_variable *variables; /* sorted by name */
    size_t variable_count;
    /* The engine's: emu_code_create() after loading, emu_code_free() before unloading. */
    struct emu_code *code;
    WC_LIST(struct emu_kernel) kernels;
    bool xnack_on; /* built for xnack+, and not for either setting */
    bool has_line_table;
    struct emu_coverage *coverage; /* null unless its lines are being counted */
    struct emu_image *image;       /* the loader's own */
    void *owner;                   /* the runtime's own */
} emu_module;

typedef struct emu_kernel {
    const char *name;
    emu_module *module;
    emu_descriptor descriptor;
    uint64_t entry;
    uint64_t descriptor_address;
    unsigned wave_size;
    /* The rest is the metadata's. */
    wc_explicit_arguments arguments;
    wc_hidden_arguments hidden_arguments;
    uint32_t kernarg_size, kernarg_alignment;
    uint32_t most_work_items;
    uint32_t required_block[3]; /* zeros if any shape will do */
    bool needs_uniform_workgroups;
    wc_resources usage;
    wc_printf_formats printf_formats;
    bool uses_dynamic_stack;
} emu_kernel;

enum { EMU_IMAGE_LIMIT = WC_IMAGE_LIMIT, EMU_KERNARG_LIMIT = 1 << 20, EMU_TARGET_ID_CAPACITY = 128 };

/* `image` is a code object or an offload bundle, plain or compressed, and is copied. It may end before
 * `length`. `arch` must outlive the module. */
emu_status emu_module_load(const void *image, size_t length, const wc_arch *arch, emu_module **module,
                           wc_error *error);
void emu_module_unload(emu_module *module);

/* "gfx942:sramecc+:xnack-". A device has XNACK off, as cards do by default. */
void emu_target_id(const wc_arch *arch, char *text, size_t capacity);

/* A `length` for an image that came without one: how far memory can be read from there. */
size_t emu_readable_length(const void *start);

/* Null if there is none; `error` then offers the nearest name. */
const emu_kernel *emu_module_kernel(const emu_module *module, const char *name, wc_error *error);
const emu_variable *emu_module_variable(const emu_module *module, const char *name, wc_error *error);

#endif

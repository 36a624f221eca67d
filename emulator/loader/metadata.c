/* Joins each kernel of the metadata to its descriptor and its code. */
#include <string.h>

#include "loader/loader.h"

enum { ENTRY_ALIGNMENT = 256 };

static bool read_descriptor(emu_kernel *kernel, const char *symbol, wc_error *error) {
    emu_image *image = kernel->module->image;
    const emu_variable *descriptor = emu_module_variable(kernel->module, symbol, error);
    if (!descriptor)
        return false;
    if (descriptor->size != EMU_DESCRIPTOR_BYTES)
        return wc_error_set(error, "its descriptor has %zu bytes, not 64", descriptor->size);
    kernel->descriptor = emu_descriptor_decode(descriptor->address, kernel->module->arch);
    kernel->descriptor_address = (uintptr_t)descriptor->address - kernel->module->base;
    kernel->entry = kernel->descriptor_address + (uint64_t)kernel->descriptor.kernel_code_entry_byte_offset;
    const emu_segment *segment = emu_segment_holding(image, kernel->entry, 4);
    if (!segment || !segment->executable)
        return wc_error_set(error, "its descriptor's entry point is outside the code");
    if (kernel->entry % ENTRY_ALIGNMENT)
        return wc_error_set(error, "its entry point is not aligned to 256 bytes: put .p2align 8 before it");
    /* Assembly need not mark its kernel as a function. */
    WC_PUSH(&image->functions, (emu_function){.name = kernel->name, .address = kernel->entry});

    kernel->wave_size = kernel->descriptor.allocation.wave_size;
    kernel->uses_dynamic_stack = kernel->descriptor.uses_dynamic_stack;
    return wc_arch_has(kernel->module->arch, kernel->wave_size == 32 ? "HasWave32" : "HasWave64") ||
           wc_error_set(error, "it is built for waves of %u lanes, which %s does not run", kernel->wave_size,
                        wc_arch_name(kernel->module->arch));
}

static bool check_argument(const emu_kernel *kernel, size_t index, uint32_t offset, uint32_t size,
                           wc_error *error) {
    return wc_fits(offset, size, kernel->kernarg_size) ||
           wc_error_set(error, "argument %zu is not within the %u bytes of .kernarg_segment_size", index + 1,
                        kernel->kernarg_size);
}

static bool check_arguments(const emu_kernel *kernel, wc_error *error) {
    if (WC_MAX(kernel->kernarg_size, kernel->kernarg_alignment) > EMU_KERNARG_LIMIT)
        return wc_error_set(error, "its arguments are larger than the limit of 1 MiB");
    const wc_explicit_arguments *given = &kernel->arguments;
    const wc_hidden_arguments *hidden = &kernel->hidden_arguments;
    bool fit = true;
    for (size_t i = 0; fit && i < given->count; i++)
        fit = check_argument(kernel, i, given->items[i].offset, given->items[i].size, error);
    for (size_t i = 0; fit && i < hidden->count; i++)
        fit = check_argument(kernel, given->count + i, hidden->items[i].offset, hidden->items[i].size, error);
    return fit;
}

static bool add_kernel(emu_module *module, const wc_kernel_metadata *stated, wc_error *error) {
    emu_kernel kernel = {
        .name = stated->name,
        .module = module,
        .arguments = stated->arguments,
        .hidden_arguments = stated->hidden_arguments,
        .kernarg_size = stated->kernarg_size,
        .kernarg_alignment = stated->kernarg_alignment,
        .most_work_items = stated->most_work_items,
        .needs_uniform_workgroups = stated->needs_uniform_workgroups,
        .usage = stated->usage,
        .printf_formats = stated->printf_formats,
    };
    memcpy(kernel.required_block, stated->required_block, sizeof kernel.required_block);
    if (!read_descriptor(&kernel, stated->symbol, error))
        return false;
    if (stated->needs_clusters)
        strcpy(kernel.descriptor.refusal, "clusters of workgroups (.cluster_dims) are not modelled");
    if (kernel.kernarg_size == WC_UNSTATED)
        kernel.kernarg_size = kernel.descriptor.kernarg_size;
    WC_PUSH(&module->kernels, kernel);
    return check_arguments(&kernel, error);
}

bool emu_read_metadata(emu_module *module, wc_error *error) {
    emu_image *image = module->image;
    if (!wc_metadata_read(image->file.data, image->file.length, &image->metadata, error))
        return false;
    for (size_t i = 0; i < image->metadata.count; i++)
        if (!add_kernel(module, &image->metadata.items[i], error))
            return wc_error_prefix(error, "kernel %.400s", image->metadata.items[i].name);
    return true;
}

/* Kernels, from the MessagePack note and the descriptors: AMDGPUUsage, "Code Object V3 and Above Metadata".
 */
#include <msgpack.h>
#include <stdlib.h>
#include <string.h>

#include "loader/loader.h"

enum { WAVEFRONT_SIZE32 = 1 << 10, USES_DYNAMIC_STACK = 1 << 11, ENTRY_ALIGNMENT = 256 };

/* msgpack-c allocates for the count that a container claims, so five corrupt bytes can ask for 100 GiB. This
 * walks the note first, and requires every claimed element to be there. */
static bool is_complete(const uint8_t *bytes, size_t length) {
    /* For each tag from 0xc0: the bytes that state a count, and the bytes of fixed payload. */
    static const uint8_t count_bytes[32] = {0, 0, 0, 0, 1, 2, 4, 1, 2, 4, [0x19] = 1, 2, 4, 2, 4, 2, 4};
    static const uint8_t fixed_bytes[32] = {[7] = 1, 1, 1, 4, 8, 1, 2, 4, 8, 1, 2, 4, 8, 2, 3, 5, 9, 17};
    uint64_t position = 0, pending = 1;
    for (; pending && position < length; pending--) {
        const uint8_t tag = bytes[position++];
        if (tag < 0x80 || tag >= 0xe0)
            continue;
        uint64_t count = tag < 0xa0 ? tag & 0xfU : tag & 0x1fU;
        if (tag >= 0xc0) {
            count = 0;
            for (unsigned i = 0; i < count_bytes[tag - 0xc0]; i++, position++)
                count = count << 8 | (position < length ? bytes[position] : 0);
            position += fixed_bytes[tag - 0xc0];
        }
        if (tag < 0x90 || tag >= 0xde) /* a map */
            pending += 2 * count;
        else if (tag < 0xa0 || tag >= 0xdc) /* an array */
            pending += count;
        else
            position += count;
    }
    return !pending && position <= length;
}

static const msgpack_object *member(const msgpack_object *map, const char *key, msgpack_object_type type) {
    for (uint32_t i = 0; map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++) {
        const msgpack_object_kv *pair = &map->via.map.ptr[i];
        if (pair->key.type == MSGPACK_OBJECT_STR && pair->key.via.str.size == strlen(key) &&
            memcmp(pair->key.via.str.ptr, key, strlen(key)) == 0)
            return pair->val.type == type ? &pair->val : NULL;
    }
    return NULL;
}

/* The caller frees it. Null if it is absent. */
static char *string_member(const msgpack_object *map, const char *key) {
    const msgpack_object *found = member(map, key, MSGPACK_OBJECT_STR);
    return found ? wc_strndup(found->via.str.ptr, found->via.str.size) : NULL;
}

static uint32_t number_or(const msgpack_object *object, uint32_t fallback) {
    if (!object || object->type != MSGPACK_OBJECT_POSITIVE_INTEGER)
        return fallback;
    return (uint32_t)WC_MIN(object->via.u64, UINT32_MAX);
}

static uint32_t number_member(const msgpack_object *map, const char *key, uint32_t fallback) {
    return number_or(member(map, key, MSGPACK_OBJECT_POSITIVE_INTEGER), fallback);
}

static bool read_arguments(emu_kernel *kernel, const msgpack_object *list, wc_error *error) {
    for (uint32_t i = 0; list && i < list->via.array.size; i++) {
        const msgpack_object *map = &list->via.array.ptr[i];
        const uint32_t offset = number_member(map, ".offset", UINT32_MAX),
                       size = number_member(map, ".size", UINT32_MAX);
        if (!emu_fits(offset, size, kernel->kernarg_size))
            return wc_error_set(error, "argument %u is not within the %u bytes of .kernarg_segment_size",
                                i + 1, kernel->kernarg_size);
        char *kind = string_member(map, ".value_kind");
        if (!kind)
            return wc_error_set(error, "argument %u has no .value_kind", i + 1);
        if (wc_starts_with(kind, "hidden_")) {
            WC_PUSH(&kernel->hidden_arguments, (emu_hidden_argument){kind, offset, size});
            continue;
        }
        WC_PUSH(&kernel->arguments, (wc_emulator_argument){offset, size, strcmp(kind, "global_buffer") == 0});
        free(kind);
    }
    return true;
}

static bool read_descriptor(emu_kernel *kernel, const char *symbol, wc_error *error) {
    emu_image *image = kernel->module->image;
    const emu_variable *descriptor = emu_module_variable(kernel->module, symbol, error);
    if (!descriptor)
        return false;
    if (descriptor->size != sizeof kernel->descriptor)
        return wc_error_set(error, "its descriptor has %zu bytes, not 64", descriptor->size);
    memcpy(&kernel->descriptor, descriptor->address, sizeof kernel->descriptor);
    kernel->descriptor_address = (uintptr_t)descriptor->address - kernel->module->base;
    kernel->entry = kernel->descriptor_address + (uint64_t)kernel->descriptor.kernel_code_entry_byte_offset;
    const emu_segment *segment = emu_segment_holding(image, kernel->entry, 4);
    if (!segment || !segment->executable)
        return wc_error_set(error, "its descriptor's entry point is outside the code");
    if (kernel->entry % ENTRY_ALIGNMENT)
        return wc_error_set(error, "its entry point is not aligned to 256 bytes: put .p2align 8 before it");
    /* Assembly need not mark its kernel as a function. */
    WC_PUSH(&image->functions, (emu_function){.name = kernel->name, .address = kernel->entry});

    kernel->wave_size = kernel->descriptor.kernel_code_properties & WAVEFRONT_SIZE32 ? 32 : 64;
    kernel->uses_dynamic_stack = kernel->descriptor.kernel_code_properties & USES_DYNAMIC_STACK;
    return wc_arch_has(kernel->module->arch, kernel->wave_size == 32 ? "HasWave32" : "HasWave64") ||
           wc_error_set(error, "it is built for waves of %u lanes, which %s does not run", kernel->wave_size,
                        wc_arch_name(kernel->module->arch));
}

static bool read_kernel(emu_kernel *kernel, const msgpack_object *map, wc_error *error) {
    char *symbol = string_member(map, ".symbol");
    const bool found =
        symbol ? read_descriptor(kernel, symbol, error) : wc_error_set(error, "it has no .symbol");
    free(symbol);
    if (!found)
        return false;
    kernel->kernarg_size = number_member(map, ".kernarg_segment_size", kernel->descriptor.kernarg_size);
    kernel->kernarg_alignment = number_member(map, ".kernarg_segment_align", 8);
    kernel->most_work_items = number_member(map, ".max_flat_workgroup_size", 1024);
    kernel->vgpr_count = number_member(map, ".vgpr_count", 0);
    const msgpack_object *required = member(map, ".reqd_workgroup_size", MSGPACK_OBJECT_ARRAY);
    for (uint32_t axis = 0; required && required->via.array.size == 3 && axis < 3; axis++)
        kernel->required_block[axis] = number_or(&required->via.array.ptr[axis], 0);
    if (WC_MAX(kernel->kernarg_size, kernel->kernarg_alignment) > EMU_KERNARG_LIMIT)
        return wc_error_set(error, "its arguments are larger than the limit of 1 MiB");
    return read_arguments(kernel, member(map, ".args", MSGPACK_OBJECT_ARRAY), error);
}

static bool read_kernels(emu_module *module, const msgpack_object *root, wc_error *error) {
    const msgpack_object *list = member(root, "amdhsa.kernels", MSGPACK_OBJECT_ARRAY);
    if (!list)
        return wc_error_set(error, "its metadata has no list amdhsa.kernels");
    for (uint32_t i = 0; i < list->via.array.size; i++) {
        const char *name = string_member(&list->via.array.ptr[i], ".name");
        if (!name)
            return wc_error_set(error, "kernel %u of its metadata has no .name", i);
        WC_PUSH(&module->kernels, (emu_kernel){.name = name, .module = module});
        if (!read_kernel(&module->kernels.items[module->kernels.count - 1], &list->via.array.ptr[i], error))
            return wc_error_prefix(error, "kernel %.400s", name);
    }
    return true;
}

bool emu_read_metadata(emu_module *module, const char *note, size_t length, wc_error *error) {
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    const bool read = is_complete((const uint8_t *)note, length) &&
                              msgpack_unpack_next(&unpacked, note, length, NULL) == MSGPACK_UNPACK_SUCCESS
                          ? read_kernels(module, &unpacked.data, error)
                          : wc_error_set(error, "its metadata is not MessagePack, or nests deeper than 32");
    msgpack_unpacked_destroy(&unpacked);
    return read;
}

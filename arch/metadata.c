#include "arch/metadata.h"

#include <gelf.h>
#include <msgpack.h>
#include <msgpack/unpack_define.h>
#include <stdlib.h>
#include <string.h>

#include "support/text.h"

enum { NOTE_AMDGPU_METADATA = 32 };

/* msgpack_unpack_next allocates for the count that a container claims, so five corrupt bytes can ask for
 * 100 GiB. The library's parser is a template, and this instance of it builds nothing: a dry run that
 * succeeds has seen every claimed element. */
static int build_nothing(void *user, ...) {
    (void)user;
    return 0;
}
#define msgpack_unpack_struct(name) struct dry_run##name
#define msgpack_unpack_func(result, name) static inline result dry_run##name
#define msgpack_unpack_callback(name) build_nothing
#define msgpack_unpack_object int
#define msgpack_unpack_user int
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized" /* it copies the objects that were never built */
#endif
#include <msgpack/unpack_template.h>
#pragma GCC diagnostic pop

static bool is_complete(const char *bytes, size_t length) {
    struct dry_run_context context = {0};
    size_t position = 0;
    dry_run_init(&context);
    return dry_run_execute(&context, bytes, length, &position) > 0;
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

static bool read_arguments(wc_kernel_metadata *kernel, const msgpack_object *list, wc_error *error) {
    for (uint32_t i = 0; list && i < list->via.array.size; i++) {
        const msgpack_object *map = &list->via.array.ptr[i];
        const uint32_t offset = number_member(map, ".offset", WC_UNSTATED),
                       size = number_member(map, ".size", WC_UNSTATED);
        char *kind = string_member(map, ".value_kind");
        if (!kind)
            return wc_error_set(error, "argument %u has no .value_kind", i + 1);
        if (wc_starts_with(kind, "hidden_")) {
            WC_PUSH(&kernel->hidden_arguments, (wc_hidden_argument){kind, offset, size});
            continue;
        }
        WC_PUSH(&kernel->arguments, (wc_emulator_argument){offset, size, strcmp(kind, "global_buffer") == 0});
        free(kind);
    }
    return true;
}

static bool read_kernel(wc_kernel_metadata *kernel, const msgpack_object *map, wc_error *error) {
    kernel->symbol = string_member(map, ".symbol");
    if (!kernel->symbol)
        return wc_error_set(error, "it has no .symbol");
    kernel->kernarg_size = number_member(map, ".kernarg_segment_size", WC_UNSTATED);
    kernel->kernarg_alignment = number_member(map, ".kernarg_segment_align", 8);
    kernel->wave_size = number_member(map, ".wavefront_size", 0);
    kernel->most_work_items = number_member(map, ".max_flat_workgroup_size", 1024);
    const msgpack_object *required = member(map, ".reqd_workgroup_size", MSGPACK_OBJECT_ARRAY);
    for (uint32_t axis = 0; required && required->via.array.size == 3 && axis < 3; axis++)
        kernel->required_block[axis] = number_or(&required->via.array.ptr[axis], 0);
    const msgpack_object *cluster = member(map, ".cluster_dims", MSGPACK_OBJECT_ARRAY);
    for (uint32_t axis = 0; cluster && axis < cluster->via.array.size; axis++)
        kernel->needs_clusters |= number_or(&cluster->via.array.ptr[axis], 1) > 1;
    kernel->needs_uniform_workgroups = number_member(map, ".uniform_work_group_size", 0) != 0;
    kernel->usage = (wc_resources){
        .vgprs = number_member(map, ".vgpr_count", 0),
        .agprs = number_member(map, ".agpr_count", 0),
        .sgprs = number_member(map, ".sgpr_count", 0),
        .spilled_vgprs = number_member(map, ".vgpr_spill_count", 0),
        .spilled_sgprs = number_member(map, ".sgpr_spill_count", 0),
        .scratch_bytes = number_member(map, ".private_segment_fixed_size", 0),
        .lds_bytes = number_member(map, ".group_segment_fixed_size", 0),
    };
    return read_arguments(kernel, member(map, ".args", MSGPACK_OBJECT_ARRAY), error);
}

static void read_printf_formats(wc_kernel_metadata *kernel, const msgpack_object *root) {
    bool has_buffer = false;
    for (size_t i = 0; i < kernel->hidden_arguments.count; i++)
        has_buffer |= strcmp(kernel->hidden_arguments.items[i].kind, "hidden_printf_buffer") == 0;
    const msgpack_object *list = has_buffer ? member(root, "amdhsa.printf", MSGPACK_OBJECT_ARRAY) : NULL;
    for (uint32_t i = 0; list && i < list->via.array.size; i++) {
        const msgpack_object *format = &list->via.array.ptr[i];
        if (format->type == MSGPACK_OBJECT_STR)
            WC_PUSH(&kernel->printf_formats, wc_strndup(format->via.str.ptr, format->via.str.size));
    }
}

static bool read_kernels(wc_metadata *metadata, const msgpack_object *root, wc_error *error) {
    const msgpack_object *list = member(root, "amdhsa.kernels", MSGPACK_OBJECT_ARRAY);
    if (!list)
        return wc_error_set(error, "its metadata has no list amdhsa.kernels");
    for (uint32_t i = 0; i < list->via.array.size; i++) {
        char *name = string_member(&list->via.array.ptr[i], ".name");
        if (!name)
            return wc_error_set(error, "kernel %u of its metadata has no .name", i);
        WC_PUSH(metadata, (wc_kernel_metadata){.name = name});
        if (!read_kernel(&metadata->items[metadata->count - 1], &list->via.array.ptr[i], error))
            return wc_error_prefix(error, "kernel %.400s", name);
        read_printf_formats(&metadata->items[metadata->count - 1], root);
    }
    return true;
}

static bool read_note(wc_metadata *metadata, const char *note, size_t length, wc_error *error) {
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    const bool read = is_complete(note, length) &&
                              msgpack_unpack_next(&unpacked, note, length, NULL) == MSGPACK_UNPACK_SUCCESS
                          ? read_kernels(metadata, &unpacked.data, error)
                          : wc_error_set(error, "its metadata is not MessagePack, or nests deeper than 32");
    msgpack_unpacked_destroy(&unpacked);
    return read;
}

/* A file linked from several objects has a note from each. */
static bool read_notes(wc_metadata *metadata, Elf_Data *data, unsigned *note_count, wc_error *error) {
    static const char owner[] = "AMDGPU";
    GElf_Nhdr note;
    size_t name = 0, contents = 0;
    for (size_t next = gelf_getnote(data, 0, &note, &name, &contents); next;
         next = gelf_getnote(data, next, &note, &name, &contents)) {
        const char *bytes = data->d_buf;
        if (note.n_type != NOTE_AMDGPU_METADATA || note.n_namesz != sizeof owner ||
            memcmp(bytes + name, owner, sizeof owner) != 0)
            continue;
        if (!read_note(metadata, bytes + contents, note.n_descsz, error))
            return false;
        ++*note_count;
    }
    return true;
}

bool wc_metadata_read(const void *elf, size_t size, wc_metadata *metadata, wc_error *error) {
    elf_version(EV_CURRENT);
    Elf *file = elf_memory((char *)elf, size);
    unsigned note_count = 0;
    bool read = true;
    for (Elf_Scn *section = elf_nextscn(file, NULL); read && section; section = elf_nextscn(file, section)) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE)
            read = read_notes(metadata, elf_getdata(section, NULL), &note_count, error);
    }
    elf_end(file);
    return read && (note_count ||
                    wc_error_set(error, "it has no metadata; assembly needs an .amdgpu_metadata block"));
}

const wc_kernel_metadata *wc_metadata_find(const wc_metadata *metadata, const char *name) {
    for (size_t i = 0; i < metadata->count; i++)
        if (strcmp(metadata->items[i].name, name) == 0)
            return &metadata->items[i];
    return NULL;
}

void wc_metadata_free(wc_metadata *metadata) {
    for (size_t i = 0; i < metadata->count; i++) {
        const wc_kernel_metadata *kernel = &metadata->items[i];
        free(kernel->name);
        free(kernel->symbol);
        free(kernel->arguments.items);
        for (size_t hidden = 0; hidden < kernel->hidden_arguments.count; hidden++)
            free(kernel->hidden_arguments.items[hidden].kind);
        free(kernel->hidden_arguments.items);
        for (size_t format = 0; format < kernel->printf_formats.count; format++)
            free(kernel->printf_formats.items[format]);
        free((void *)kernel->printf_formats.items);
    }
    free(metadata->items);
    *metadata = (wc_metadata){0};
}

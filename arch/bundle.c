/* Finds the code object in what a program hands over. The formats are those of ClangOffloadBundler. */
#include "arch/bundle.h"

#include <elf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "arch/table.h"

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define COMPRESSED_MAGIC "CCOB"

#define REFUSE(outcome, error, ...) (wc_error_set(error, __VA_ARGS__), (outcome))

enum { ENTRY_LIMIT = 1024, ENTRY_ID_LIMIT = 256, METHOD_ZLIB = 0, METHOD_ZSTD = 1, ZLIB_BEST_RATIO = 1032 };

typedef struct reader {
    const uint8_t *bytes;
    size_t length, position;
    bool overran;
} reader;

/* Zeros once the input has run out. */
static void take(reader *input, void *into, size_t size) {
    input->overran = input->overran || !wc_fits(input->position, size, input->length);
    if (input->overran) {
        memset(into, 0, size);
        return;
    }
    memcpy(into, input->bytes + input->position, size);
    input->position += size;
}

static uint64_t take_number(reader *input, size_t size) {
    uint64_t number = 0;
    take(input, &number, size);
    return number;
}

static bool has_magic(const uint8_t *bytes, size_t length, const char *magic) {
    return length >= strlen(magic) && strncmp((const char *)bytes, magic, strlen(magic)) == 0;
}

static uint64_t end_of(uint64_t offset, uint64_t size) {
    return offset > UINT64_MAX - size ? UINT64_MAX : offset + size;
}

/* An ELF file does not state its size: it ends with the last thing that its headers place. */
static uint64_t elf_extent(const uint8_t *bytes, size_t length) {
    Elf64_Ehdr header;
    if (length < sizeof header)
        return sizeof header;
    memcpy(&header, bytes, sizeof header);
    const uint64_t sections_end = end_of(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    const uint64_t segments_end = end_of(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
    uint64_t extent = WC_MAX(WC_MAX(sections_end, segments_end), sizeof header);
    for (size_t i = 0; i < header.e_shnum && extent <= length; i++) {
        Elf64_Shdr section;
        memcpy(&section, bytes + header.e_shoff + i * sizeof section, sizeof section);
        if (section.sh_type != SHT_NOBITS)
            extent = WC_MAX(extent, end_of(section.sh_offset, section.sh_size));
    }
    return extent;
}

static wc_extraction copy_elf(const uint8_t *bytes, size_t length, wc_text *file, wc_error *error) {
    if (!has_magic(bytes, length, ELFMAG))
        return REFUSE(WC_IMAGE_IS_INVALID, error,
                      "not a code object: it is neither ELF nor an offload bundle");
    const uint64_t extent = elf_extent(bytes, length);
    if (extent > length)
        return REFUSE(WC_IMAGE_IS_INVALID, error,
                      "the code object is truncated or corrupt: its headers describe %" PRIu64
                      " bytes, and there are %zu",
                      extent, length);
    if (extent > WC_IMAGE_LIMIT)
        return REFUSE(WC_IMAGE_IS_INVALID, error, "the code object is larger than the limit of 2 GiB");
    wc_text_append(file, bytes, extent);
    return WC_EXTRACTED;
}

static bool names(const char *target, const char *processor) {
    return processor && strcspn(target, ":") == strlen(processor) && wc_starts_with(target, processor);
}

bool wc_features_agree(const char *one, const char *other) {
    static const char *const settings[][2] = {{":sramecc+", ":sramecc-"}, {":xnack+", ":xnack-"}};
    for (size_t i = 0; i < WC_COUNT(settings); i++)
        for (int way = 0; way < 2; way++)
            if (strcasestr(one, settings[i][way]) && strcasestr(other, settings[i][!way]))
                return false;
    return true;
}

/* As in clr, hip_code_object.cpp, isCodeObjectCompatibleWithDevice. Given the choice, XNACK is off. */
int wc_target_affinity(const char *target, const char *device) {
    const int without_xnack = !strstr(target, ":xnack+");
    const size_t length = strcspn(device, ":");
    if (!wc_features_agree(target, device))
        return 0;
    if (strcspn(target, ":") == length && strncmp(target, device, length) == 0)
        return 3 + without_xnack;
    for (size_t i = 0; wc_processor_at(i); i++)
        if (names(device, wc_processor_at(i)->name) && names(target, wc_processor_at(i)->generic))
            return 1 + without_xnack;
    return 0;
}

/* An id is "KIND-TRIPLE-TARGET", with an empty environment ending the triple in all but the oldest. */
static const char *target_of_entry(const char *id) {
    static const char triple[] = "-amdgcn-amd-amdhsa-";
    const char *found = strstr(id, triple);
    if (!found)
        return NULL;
    found += strlen(triple);
    return found + (*found == '-');
}

typedef struct choice {
    uint64_t offset, size;
    int affinity;
    wc_text offered;
} choice;

static bool choose_entry(reader *input, const char *device, choice *best, wc_error *error) {
    const uint64_t count = take_number(input, 8);
    if (count > ENTRY_LIMIT)
        return wc_error_set(error, "the bundle claims %" PRIu64 " entries; the limit is %d", count,
                            ENTRY_LIMIT);
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t offset = take_number(input, 8), size = take_number(input, 8);
        const uint64_t id_length = take_number(input, 8);
        char id[ENTRY_ID_LIMIT + 1] = "";
        if (id_length > ENTRY_ID_LIMIT)
            return wc_error_set(error, "the bundle is corrupt: an entry's id is longer than %d bytes",
                                ENTRY_ID_LIMIT);
        take(input, id, id_length);
        const char *target = target_of_entry(id);
        if (!target)
            continue;
        wc_text_printf(&best->offered, "%s%s", best->offered.length ? ", " : "", target);
        const int affinity = wc_target_affinity(target, device);
        if (affinity > best->affinity)
            *best = (choice){offset, size, affinity, best->offered};
    }
    if (input->overran || !wc_fits(best->offset, best->size, input->length))
        return wc_error_set(error, "the bundle is truncated or corrupt: it reaches past its %zu bytes",
                            input->length);
    return true;
}

static wc_extraction extract_from_bundle(const uint8_t *bytes, size_t length, const char *device,
                                         wc_text *file, wc_error *error) {
    reader input = {.bytes = bytes, .length = length, .position = strlen(BUNDLE_MAGIC)};
    choice best = {0};
    wc_extraction status = WC_IMAGE_IS_INVALID;
    if (choose_entry(&input, device, &best, error))
        status = best.affinity
                     ? copy_elf(bytes + best.offset, best.size, file, error)
                     : REFUSE(WC_IMAGE_LACKS_TARGET, error,
                              "there is no code for %s, only for %.600s: build with --offload-arch=%.*s",
                              device, best.offered.length ? best.offered.data : "the host",
                              (int)strcspn(device, ":"), device);
    wc_text_free(&best.offered);
    return status;
}

/* Null if the stream is not `size` bytes' worth. That is checked first, so a false size costs no memory. */
static uint8_t *inflate_stream(uint64_t method, const uint8_t *packed, size_t packed_size, size_t size) {
    if (method == METHOD_ZSTD) {
        packed_size = ZSTD_findFrameCompressedSize(packed, packed_size);
        if (ZSTD_isError(packed_size) || ZSTD_getFrameContentSize(packed, packed_size) != size)
            return NULL;
    } else if (size / ZLIB_BEST_RATIO > packed_size) {
        return NULL;
    }
    uint8_t *plain = malloc(size + 1);
    uLongf inflated = size;
    if (plain && (method == METHOD_ZSTD
                      ? ZSTD_decompress(plain, size, packed, packed_size) == size
                      : uncompress(plain, &inflated, packed, packed_size) == Z_OK && inflated == size))
        return plain;
    free(plain);
    return NULL;
}

static uint8_t *decompress(const uint8_t *bytes, size_t length, size_t *size, wc_error *error) {
    reader input = {.bytes = bytes, .length = length, .position = strlen(COMPRESSED_MAGIC)};
    const uint64_t version = take_number(&input, 2), method = take_number(&input, 2);
    /* Version 2 added the whole size, and version 3 widened both sizes. */
    const size_t width = version >= 3 ? 8 : 4;
    const uint64_t whole = version >= 2 ? take_number(&input, width) : length;
    *size = take_number(&input, width);
    take_number(&input, 8); /* a hash, which LLVM does not check either */

    uint8_t *plain = NULL;
    if (input.overran || whole > length || whole < input.position)
        wc_error_set(error, "the compressed bundle is truncated or corrupt: it reaches past its %zu bytes",
                     length);
    else if (version < 1 || version > 3 || method > METHOD_ZSTD)
        wc_error_set(error,
                     "the compressed bundle has version %" PRIu64 " and method %" PRIu64
                     "; versions 1 to 3 are known, with zlib or zstd",
                     version, method);
    else if (*size > WC_IMAGE_LIMIT)
        wc_error_set(error, "the compressed bundle expands beyond the limit of 2 GiB");
    else {
        plain = inflate_stream(method, bytes + input.position, whole - input.position, *size);
        if (!plain)
            wc_error_set(error, "the compressed bundle is corrupt: it does not expand to its %zu bytes",
                         *size);
    }
    return plain;
}

static wc_extraction extract_plain(const uint8_t *bytes, size_t length, const char *device, wc_text *file,
                                   wc_error *error) {
    return has_magic(bytes, length, BUNDLE_MAGIC) ? extract_from_bundle(bytes, length, device, file, error)
                                                  : copy_elf(bytes, length, file, error);
}

wc_extraction wc_extract_code_object(const uint8_t *image, size_t length, const char *device, wc_text *file,
                                     wc_error *error) {
    if (!has_magic(image, length, COMPRESSED_MAGIC))
        return extract_plain(image, length, device, file, error);
    size_t size = 0;
    uint8_t *plain = decompress(image, length, &size, error);
    const wc_extraction status =
        plain ? extract_plain(plain, size, device, file, error) : WC_IMAGE_IS_INVALID;
    free(plain);
    return status;
}

bool wc_is_bundle(const uint8_t *image, size_t length) {
    return has_magic(image, length, BUNDLE_MAGIC) || has_magic(image, length, COMPRESSED_MAGIC);
}

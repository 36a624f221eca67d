/* Buffered printf, as LLVM's AMDGPUEmitPrintf.cpp writes it. A record is a control word, then the format or
 * the hash of a constant one, then the arguments as a hostcall would have them. */
#include <stdlib.h>
#include <string.h>

#include "emulator/memory.h"
#include "runtime/hostcall.h"

enum { BUFFER_BYTES = 4 << 20, TO_STDERR = 1, FORMAT_IS_HASHED = 2, SIZE_SHIFT = 2 };

typedef struct printf_buffer {
    uint32_t used, capacity;
    char records[];
} printf_buffer;

void *emu_printf_buffer_create(void) {
    printf_buffer *buffer = emu_memory_allocate(BUFFER_BYTES, EMU_MEMORY_RUNTIME, 0, NULL);
    if (buffer)
        buffer->capacity = BUFFER_BYTES - sizeof *buffer;
    return buffer;
}

/* The metadata has "0:0:HASH,FORMAT". */
static const char *format_with_hash(wc_printf_formats formats, uint64_t hash) {
    for (size_t i = 0; i < formats.count; i++) {
        char *rest = NULL;
        if (wc_starts_with(formats.items[i], "0:0:") && strtoull(formats.items[i] + 4, &rest, 16) == hash &&
            *rest == ',')
            return rest + 1;
    }
    return "(a printf whose format is not in the code object's metadata)\n";
}

static void print_record(uint32_t control, const char *contents, size_t size, wc_printf_formats formats) {
    uint64_t hash = 0;
    wc_text message = {0};
    if (control & FORMAT_IS_HASHED && size >= sizeof hash) {
        memcpy(&hash, contents, sizeof hash);
        contents += sizeof hash;
        size -= sizeof hash;
        const char *format = format_with_hash(formats, hash);
        wc_text_append(&message, format, strlen(format));
        wc_text_append(&message, &(uint64_t){0}, sizeof(uint64_t) - message.length % sizeof(uint64_t));
    }
    wc_text_append(&message, contents, size);
    emu_print_message((const uint64_t *)message.data, message.length / sizeof(uint64_t), control & TO_STDERR);
    wc_text_free(&message);
}

void emu_printf_buffer_finish(void *memory, wc_printf_formats formats) {
    const printf_buffer *buffer = memory;
    const size_t used = WC_MIN(buffer->used, BUFFER_BYTES - sizeof *buffer);
    uint32_t control = 0;
    for (size_t at = 0; at + sizeof control <= used; at += control >> SIZE_SHIFT) {
        memcpy(&control, buffer->records + at, sizeof control);
        const size_t size = control >> SIZE_SHIFT;
        if (size <= sizeof control || size > used - at)
            break;
        print_record(control, buffer->records + at + sizeof control, size - sizeof control, formats);
    }
    emu_memory_release(memory, 1U << EMU_MEMORY_RUNTIME, NULL);
}

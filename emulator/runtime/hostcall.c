/* A wave pops a packet from the free stack, fills a slot for each active lane, pushes it on the ready stack
 * and sleeps until the host clears the packet's flag. The layouts are those of the device library's
 * hostcall_impl.cl. */
#include "runtime/hostcall.h"

#include <stdlib.h>

#include "emulator/memory.h"

enum { PACKETS = 1 << 14, LANES = 64, SLOT_WORDS = 8, HEAP_BYTES = 1 << 20, MESSAGE_WORD_LIMIT = 1 << 20 };
enum { SERVICE_PRINTF = 2, SERVICE_MEMORY = 3 };
/* A message comes in pieces, each led by a word with these fields. */
enum { PIECE_BEGINS = 1, PIECE_ENDS = 2, PIECE_LENGTH_SHIFT = 5, PIECE_ID_SHIFT = 8, MESSAGE_TO_STDERR = 1 };

typedef struct packet_header {
    uint64_t next, active_lanes;
    uint32_t service, waiting;
} packet_header;

typedef struct hostcall_buffer {
    packet_header *headers_address;
    void *payloads_address;
    uint64_t *doorbell_address;
    /* A link is a packet's index below a tag that changes with each use. 0 ends a stack. */
    uint64_t free_stack, ready_stack, index_mask;

    uint64_t doorbell[8]; /* an HSA signal with no mailbox, so that ringing it sends no interrupt */
    packet_header headers[PACKETS];
    uint64_t payloads[PACKETS][LANES][SLOT_WORDS];
} hostcall_buffer;

typedef struct message {
    WC_LIST(uint64_t) words;
    bool open;
} message;

static struct {
    hostcall_buffer *buffer;
    void *heap;
    WC_LIST(message) messages;
    WC_LIST(size_t) spare_ids;
    bool wrote_to_stderr; /* while the latest packets were served */
} host;

static void link_free_packets(hostcall_buffer *buffer) {
    buffer->headers_address = buffer->headers;
    buffer->payloads_address = buffer->payloads;
    buffer->doorbell_address = buffer->doorbell;
    buffer->index_mask = PACKETS - 1;
    for (uint64_t i = 1; i < PACKETS; i++)
        buffer->headers[i].next = (i + 1) % PACKETS;
    buffer->free_stack = 1;
    buffer->ready_stack = 0;
}

uint64_t emu_hostcall_buffer(void) {
    if (!host.buffer) {
        host.buffer = emu_memory_allocate(sizeof *host.buffer, EMU_MEMORY_RUNTIME, 0, NULL);
        if (host.buffer)
            link_free_packets(host.buffer);
    }
    return (uintptr_t)host.buffer;
}

uint64_t emu_hostcall_heap(void) {
    if (!host.heap)
        host.heap = emu_memory_allocate(HEAP_BYTES, EMU_MEMORY_RUNTIME, 0, NULL);
    return (uintptr_t)host.heap;
}

bool emu_hostcall_is_printf_flag(uint64_t address, uint64_t qword) {
    const uint64_t offset = address - (uintptr_t)host.buffer - offsetof(hostcall_buffer, headers);
    return offset < sizeof host.buffer->headers &&
           offset % sizeof(packet_header) == offsetof(packet_header, waiting) &&
           (uint32_t)qword == SERVICE_PRINTF;
}

void emu_hostcall_reset(void) {
    if (host.messages.count > host.spare_ids.count)
        link_free_packets(host.buffer);
    for (size_t i = 0; i < host.messages.count; i++)
        free(host.messages.items[i].words.items);
    host.messages.count = host.spare_ids.count = 0;
}

static size_t open_message(void) {
    if (!host.spare_ids.count) {
        WC_PUSH(&host.spare_ids, host.messages.count);
        WC_PUSH(&host.messages, (message){0});
    }
    const size_t id = host.spare_ids.items[--host.spare_ids.count];
    host.messages.items[id].open = true;
    host.messages.items[id].words.count = 0;
    return id;
}

/* Returns what printf does: the number of characters. */
static uint64_t print_message(const uint64_t *words, size_t count) {
    if (count < 2)
        return UINT64_MAX;
    const bool to_stderr = words[0] & MESSAGE_TO_STDERR;
    host.wrote_to_stderr = host.wrote_to_stderr || to_stderr;
    return emu_print_message(words + 1, count - 1, to_stderr);
}

static void serve_printf(uint64_t slot[SLOT_WORDS]) {
    if (slot[0] & PIECE_BEGINS)
        slot[0] = (slot[0] & ((1U << PIECE_ID_SHIFT) - 1 - PIECE_BEGINS)) | open_message() << PIECE_ID_SHIFT;
    const size_t id = slot[0] >> PIECE_ID_SHIFT;
    if (id >= host.messages.count || !host.messages.items[id].open)
        return;
    message *current = &host.messages.items[id];
    for (size_t i = 1; i <= (slot[0] >> PIECE_LENGTH_SHIFT & 7) && current->words.count < MESSAGE_WORD_LIMIT;
         i++)
        WC_PUSH(&current->words, slot[i]);
    if (slot[0] & PIECE_ENDS) {
        slot[0] = print_message(current->words.items, current->words.count);
        current->open = false;
        WC_PUSH(&host.spare_ids, id);
    }
}

/* The device's allocator asks for slabs and large blocks: an address to free, or else a size. */
static void serve_memory(uint64_t slot[SLOT_WORDS]) {
    if (slot[0])
        emu_memory_release((const void *)(uintptr_t)slot[0], 1U << EMU_MEMORY_RUNTIME, NULL);
    else
        slot[0] = (uintptr_t)emu_memory_allocate(slot[1], EMU_MEMORY_RUNTIME, 0, NULL);
}

static bool serve_packet(uint64_t index, wc_error *error) {
    packet_header *header = &host.buffer->headers[index];
    const uint32_t service = header->service;
    const bool supported = service == SERVICE_PRINTF || service == SERVICE_MEMORY;
    for (unsigned lane = 0; supported && lane < LANES; lane++)
        if (header->active_lanes >> lane & 1)
            (service == SERVICE_PRINTF ? serve_printf : serve_memory)(host.buffer->payloads[index][lane]);
    __atomic_store_n(&header->waiting, 0, __ATOMIC_RELEASE);
    return supported || wc_error_set(error, "hostcall service %u is not supported", service);
}

bool emu_hostcall_serve(bool *wrote_to_stderr, wc_error *error) {
    if (!host.buffer)
        return true;
    bool supported = true;
    host.wrote_to_stderr = false;
    uint64_t link = __atomic_exchange_n(&host.buffer->ready_stack, 0, __ATOMIC_ACQUIRE);
    /* The count bounds a stack that a kernel has overwritten. */
    for (unsigned served = 0; link && served < PACKETS; served++) {
        const uint64_t index = link % PACKETS;
        link = host.buffer->headers[index].next;
        supported = serve_packet(index, error) && supported;
    }
    *wrote_to_stderr |= host.wrote_to_stderr;
    return supported;
}

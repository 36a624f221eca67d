#include "emulator/dispatch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "emulator/memory.h"
#include "emulator/session.h"
#include "emulator/source.h"
#include "runtime/hostcall.h"

/* The compiler may widen a load of the last argument up to the next cache line. */
enum { KERNARG_PADDING = 64, KERNARG_ALIGNMENT = 4096 };

/* hsa_kernel_dispatch_packet_t. */
typedef struct dispatch_packet {
    uint16_t header, dimensions, block[3], reserved0;
    uint32_t grid[3], scratch_bytes, lds_bytes;
    uint64_t kernel_object, kernarg, reserved1, completion_signal;
} dispatch_packet;

/* amd_queue_t, of which code reads only the apertures. */
typedef struct dispatch_queue {
    uint8_t before[64];
    uint32_t shared_aperture, private_aperture;
    uint8_t after[184];
} dispatch_queue;

/* The device library's mg_info, as ROCm 5 and 6 lay it out, which a cooperative launch provides. */
typedef struct grid_info {
    uint32_t *multi_grid_barrier;
    uint32_t grid_index, grid_count;
    uint64_t work_items_before, work_items_in_all;
    uint32_t grid_barrier[2], workgroups;
    uint32_t own_multi_grid_barrier[2];
} grid_info;

/* Kernels read the first three, and the segment. */
struct emu_running {
    dispatch_packet packet;
    dispatch_queue queue;
    grid_info grid_info;
    uint8_t *segment;
    void *printf_buffer;
    emu_dispatch request;
    emu_launch launch;
    emu_grid *grid;
    bool refused_service, asserted;
};

/* AMD's runtime takes each declared argument from the buffer, whatever size the program states. What lies
 * past that size may not be there at all, so it is read in a way that cannot fault. */
static void unpack(const emu_dispatch *dispatch, uint8_t *segment) {
    const emu_kernel *kernel = dispatch->kernel;
    size_t end = 0;
    for (size_t i = 0; i < kernel->arguments.count; i++)
        end = WC_MAX(end, kernel->arguments.items[i].offset + kernel->arguments.items[i].size);
    const size_t stated = WC_MIN(dispatch->packed_size, kernel->kernarg_size);
    /* Assembly may leave its arguments undeclared. */
    memcpy(segment, dispatch->packed_arguments, stated);
    if (end > stated)
        process_vm_readv(getpid(), &(struct iovec){segment + stated, end - stated}, 1,
                         &(struct iovec){(char *)dispatch->packed_arguments + stated, end - stated}, 1, 0);
}

void emu_dispatch_pack(const emu_dispatch *dispatch, uint8_t *segment) {
    const wc_explicit_arguments *declared = &dispatch->kernel->arguments;
    if (dispatch->packed_arguments)
        unpack(dispatch, segment);
    for (size_t i = 0; !dispatch->packed_arguments && i < declared->count; i++)
        memcpy(segment + declared->items[i].offset, dispatch->arguments[i], declared->items[i].size);
}

/* Whatever is not named here is 0: the global offsets, and the queues of OpenCL. */
static uint64_t hidden_value(emu_running *running, const char *kind) {
    const emu_dispatch *dispatch = &running->request;
    const char *name = kind + strlen("hidden_");
    const int axis = kind[strlen(kind) - 1] - 'x';
    if (axis >= 0 && axis < 3) {
        if (wc_starts_with(name, "block_count_"))
            return dispatch->grid[axis] / dispatch->block[axis];
        if (wc_starts_with(name, "group_size_"))
            return dispatch->block[axis];
        if (wc_starts_with(name, "remainder_"))
            return dispatch->grid[axis] % dispatch->block[axis];
    }
    if (strcmp(name, "hostcall_buffer") == 0)
        return emu_hostcall_buffer();
    if (strcmp(name, "heap_v1") == 0)
        return emu_hostcall_heap();
    if (strcmp(name, "printf_buffer") == 0) {
        if (!running->printf_buffer)
            running->printf_buffer = emu_printf_buffer_create();
        return (uintptr_t)running->printf_buffer;
    }
    const struct {
        const char *name;
        uint64_t value;
    } values[] = {
        {"grid_dims", running->packet.dimensions},
        {"dynamic_lds_size", dispatch->dynamic_lds_bytes},
        {"shared_base", EMU_SHARED_APERTURE},
        {"private_base", EMU_PRIVATE_APERTURE},
        {"queue_ptr", (uintptr_t)&running->queue},
        {"multigrid_sync_arg", dispatch->cooperative ? (uintptr_t)&running->grid_info : 0},
    };
    for (size_t i = 0; i < WC_COUNT(values); i++)
        if (strcmp(name, values[i].name) == 0)
            return values[i].value;
    return 0;
}

static void write_arguments(emu_running *running) {
    const emu_kernel *kernel = running->request.kernel;
    emu_dispatch_pack(&running->request, running->segment);
    for (size_t i = 0; i < kernel->hidden_arguments.count; i++) {
        const wc_hidden_argument *argument = &kernel->hidden_arguments.items[i];
        const uint64_t value = hidden_value(running, argument->kind);
        memcpy(running->segment + argument->offset, &value, WC_MIN(argument->size, sizeof value));
    }
}

/* The grids of one launch on several devices meet at the same two words, which reset themselves. */
static uint32_t *shared_multi_grid_barrier(void) {
    static uint32_t *words;
    if (!words)
        words = emu_memory_allocate(2 * sizeof *words, EMU_MEMORY_RUNTIME, 0, NULL);
    return words;
}

static void describe_grid(emu_running *running) {
    const emu_dispatch *dispatch = &running->request;
    const emu_kernel *kernel = dispatch->kernel;
    enum { KERNEL_DISPATCH_PACKET = 2 };
    running->packet = (dispatch_packet){
        .header = KERNEL_DISPATCH_PACKET,
        .dimensions = 3, /* HIP always says so */
        .scratch_bytes =
            dispatch->stack_bytes ? dispatch->stack_bytes : kernel->descriptor.private_segment_fixed_size,
        .lds_bytes = kernel->descriptor.group_segment_fixed_size + (uint32_t)dispatch->dynamic_lds_bytes,
        .kernel_object = kernel->module->base + kernel->descriptor_address,
        .kernarg = (uintptr_t)running->segment,
    };
    uint32_t workgroups = 1;
    for (int axis = 0; axis < 3; axis++) {
        running->packet.block[axis] = (uint16_t)dispatch->block[axis];
        running->packet.grid[axis] = (uint32_t)dispatch->grid[axis];
        workgroups *= (uint32_t)((dispatch->grid[axis] - 1) / dispatch->block[axis] + 1);
    }
    running->queue =
        (dispatch_queue){.shared_aperture = EMU_SHARED_APERTURE, .private_aperture = EMU_PRIVATE_APERTURE};
    const emu_multi_grid alone = {
        .count = 1, .work_items_in_all = dispatch->grid[0] * dispatch->grid[1] * dispatch->grid[2]};
    const emu_multi_grid *place = dispatch->multi_grid.count ? &dispatch->multi_grid : &alone;
    running->grid_info = (grid_info){
        .multi_grid_barrier =
            place->count > 1 ? shared_multi_grid_barrier() : running->grid_info.own_multi_grid_barrier,
        .grid_index = place->index,
        .grid_count = place->count,
        .work_items_before = place->work_items_before,
        .work_items_in_all = place->work_items_in_all,
        .workgroups = workgroups,
    };
}

static void pass_on_finding(void *context, const emu_finding *finding) {
    const emu_dispatch *dispatch = &((const emu_running *)context)->request;
    dispatch->on_finding(dispatch->context, finding);
}

static void refuse(emu_running *running, const char *message) {
    const emu_kernel *kernel = running->request.kernel;
    pass_on_finding(running, &(emu_finding){.kind = EMU_NOT_MODELLED,
                                            .kernel = kernel->name,
                                            .address = kernel->entry,
                                            .instruction = "",
                                            .lane = EMU_NO_LANE,
                                            .message = message});
}

static void serve_host_request(void *context) {
    emu_running *running = context;
    wc_error error;
    if (emu_hostcall_serve(&running->asserted, &error) || running->refused_service)
        return;
    running->refused_service = true;
    refuse(running, error.message);
}

static void warn(void *context, const char *before, const emu_code_place *place, const char *after) {
    const emu_running *running = context;
    char *name = emu_demangle(running->request.kernel->name);
    char *where = emu_describe_place(running->request.kernel->module, place);
    char *message = wc_format("%s %s%s", before, where, after);
    emu_session_warn(name, message);
    free(message);
    free(where);
    free(name);
}

static void describe_launch(emu_running *running) {
    const emu_dispatch *dispatch = &running->request;
    running->launch = (emu_launch){
        .kernel = dispatch->kernel,
        .lds_bytes = running->packet.lds_bytes,
        .scratch_bytes = running->packet.scratch_bytes,
        .kernarg = running->packet.kernarg,
        .dispatch_packet = (uintptr_t)&running->packet,
        .queue = (uintptr_t)&running->queue,
        .cooperative = dispatch->cooperative,
        .multi_grid_barrier = dispatch->multi_grid.count > 1 ? (uintptr_t)shared_multi_grid_barrier() : 0,
        .accessor = dispatch->accessor,
        .settings = dispatch->settings,
        .on_finding = pass_on_finding,
        .on_host_request = serve_host_request,
        .on_warning = warn,
        .context = running,
        .is_printf_flag = emu_hostcall_is_printf_flag,
    };
    memcpy(running->launch.grid, running->packet.grid, sizeof running->launch.grid);
    memcpy(running->launch.block, dispatch->block, sizeof running->launch.block);
}

static size_t segment_size(const emu_kernel *kernel) {
    return (size_t)((WC_MAX(kernel->kernarg_size, 1U) - 1) / KERNARG_PADDING + 1) * KERNARG_PADDING;
}

enum { EXPOSED_BLOCKS = 4 };

static emu_block exposed_block(emu_running *running, unsigned which) {
    const emu_block blocks[EXPOSED_BLOCKS] = {
        {.start = running->segment,
         .size = segment_size(running->request.kernel),
         .kind = EMU_MEMORY_ARGUMENTS},
        {.start = &running->packet, .size = sizeof running->packet, .kind = EMU_MEMORY_PACKET},
        {.start = &running->queue, .size = sizeof running->queue, .kind = EMU_MEMORY_PACKET},
        {.start = &running->grid_info, .size = sizeof running->grid_info, .kind = EMU_MEMORY_RUNTIME},
    };
    return blocks[which];
}

static void *allocate_aligned(size_t alignment, size_t size) {
    void *memory = NULL;
    if (posix_memalign(&memory, alignment, size) != 0)
        wc_panic("out of memory");
    return memset(memory, 0, size);
}

emu_running *emu_dispatch_start(const emu_dispatch *dispatch) {
    emu_running *running = allocate_aligned(sizeof(dispatch_packet), sizeof *running);
    running->request = *dispatch;
    running->segment = allocate_aligned(KERNARG_ALIGNMENT, segment_size(dispatch->kernel));
    if (!emu_grids_under_way())
        emu_hostcall_reset();
    describe_grid(running);
    write_arguments(running);
    describe_launch(running);
    bool exposed = true;
    for (unsigned i = 0; i < EXPOSED_BLOCKS; i++)
        exposed &= emu_memory_register(exposed_block(running, i), NULL);
    if (exposed)
        running->grid = emu_grid_create(&running->launch);
    else
        refuse(running,
               "the program has freed host memory that is still registered; call hipHostUnregister first");
    return running;
}

emu_progress emu_dispatch_resume(emu_running *running) {
    return running->grid ? emu_grid_run(running->grid) : EMU_DONE;
}

void emu_dispatch_give_up(emu_running *running, const char *evidence) {
    emu_grid_give_up(running->grid, evidence);
}

bool emu_dispatch_asserted(const emu_running *running) {
    return running->asserted;
}

void emu_dispatch_end(emu_running *running) {
    if (running->grid)
        emu_grid_free(running->grid);
    if (running->printf_buffer)
        emu_printf_buffer_finish(running->printf_buffer, running->request.kernel->printf_formats);
    for (unsigned i = 0; i < EXPOSED_BLOCKS; i++) {
        const emu_block block = exposed_block(running, i);
        emu_memory_release(block.start, 1U << block.kind, NULL);
    }
    free(running->segment);
    free(running);
}

emu_status emu_dispatch_run(const emu_dispatch *dispatch, wc_error *error) {
    emu_dispatch checked = *dispatch;
    const emu_status status = emu_dispatch_check(&checked, error);
    if (status != EMU_OK)
        return status;
    emu_running *running = emu_dispatch_start(&checked);
    emu_progress progress = EMU_UNDER_WAY;
    while (progress == EMU_UNDER_WAY)
        progress = emu_dispatch_resume(running);
    if (progress == EMU_STUCK)
        emu_dispatch_give_up(running, EMU_NOTHING_WRITES);
    emu_dispatch_end(running);
    return EMU_OK;
}

#include "emulator/dispatch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/memory.h"
#include "runtime/hostcall.h"

/* The compiler may widen a load of the last argument up to the next cache line. */
enum { KERNARG_PADDING = 64, KERNARG_ALIGNMENT = 4096 };
static const uint64_t workgroup_limit = (uint64_t)1 << 32;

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
    uint32_t multi_grid_barrier_words[2];
} grid_info;

typedef struct running_dispatch {
    _Alignas(64) dispatch_packet packet;
    dispatch_queue queue;
    grid_info grid;
    const emu_dispatch *request;
    bool refused_service;
} running_dispatch;

static uint64_t divide_up(uint64_t amount, uint64_t unit) {
    return (amount + unit - 1) / unit;
}

static uint64_t workgroups_along(const emu_dispatch *dispatch, int axis) {
    return divide_up(dispatch->grid[axis], dispatch->block[axis]);
}

/* Saturates just past the limit. */
static uint64_t workgroup_count(const emu_dispatch *dispatch) {
    const uint64_t plane = workgroups_along(dispatch, 0) * workgroups_along(dispatch, 1);
    return plane > workgroup_limit ? workgroup_limit + 1 : plane * workgroups_along(dispatch, 2);
}

static uint64_t lds_limit(const emu_kernel *kernel) {
    return (uint64_t)wc_arch_value(kernel->module->arch, "MaxLdsSize");
}

static uint64_t scratch_bytes(const emu_dispatch *dispatch) {
    return dispatch->kernel->descriptor.private_segment_fixed_size +
           (dispatch->kernel->uses_dynamic_stack ? dispatch->stack_bytes : 0);
}

unsigned emu_resident_workgroups(const emu_kernel *kernel, unsigned work_items, size_t dynamic_lds_bytes) {
    if (work_items == 0 || work_items > kernel->most_work_items || dynamic_lds_bytes > lds_limit(kernel))
        return 0;
    const uint64_t lanes = divide_up(work_items, kernel->wave_size) * kernel->wave_size;
    const uint64_t registers = divide_up(WC_MAX(kernel->usage.vgprs, 1U), 8) * 8;
    const uint64_t lds = kernel->descriptor.group_segment_fixed_size + dynamic_lds_bytes;
    const uint64_t by_registers = WC_MAX(EMU_REGISTERS_PER_MULTIPROCESSOR / (lanes * registers), 1U);
    const uint64_t resident = WC_MIN(EMU_WORK_ITEMS_PER_MULTIPROCESSOR / lanes, by_registers);
    return (unsigned)(lds ? WC_MIN(resident, lds_limit(kernel) / lds) : resident);
}

static emu_status check_axis(const emu_dispatch *dispatch, int axis, wc_error *error) {
    const char name = "xyz"[axis];
    const uint32_t required = dispatch->kernel->required_block[axis];
    if (dispatch->block[axis] == 0 || dispatch->block[axis] > EMU_WORK_ITEMS_PER_WORKGROUP)
        return EMU_REFUSE(EMU_IMPOSSIBLE_GRID, error, "the block's %c size is %u; it must be 1 to %d", name,
                          dispatch->block[axis], EMU_WORK_ITEMS_PER_WORKGROUP);
    if (dispatch->grid[axis] == 0 || dispatch->grid[axis] > UINT32_MAX)
        return EMU_REFUSE(EMU_IMPOSSIBLE_GRID, error,
                          "the grid has %" PRIu64 " threads along %c; it must have 1 to 2^32 - 1",
                          dispatch->grid[axis], name);
    /* There the y and z ids share one register. */
    if (axis > 0 && workgroups_along(dispatch, axis) > 65536 &&
        wc_arch_has(dispatch->kernel->module->arch, "WorkgroupIdxViaTTMP"))
        return EMU_REFUSE(EMU_IMPOSSIBLE_GRID, error, "the grid has more than 65536 blocks along %c", name);
    if (required && required != dispatch->block[axis])
        return EMU_REFUSE(EMU_BEYOND_LAUNCH_BOUNDS, error,
                          "the block's %c size is %u, and the kernel requires %u", name,
                          dispatch->block[axis], required);
    return EMU_OK;
}

static emu_status check_limits(const emu_dispatch *dispatch, wc_error *error) {
    for (int axis = 0; axis < 3; axis++) {
        const emu_status status = check_axis(dispatch, axis, error);
        if (status != EMU_OK)
            return status;
    }
    const emu_kernel *kernel = dispatch->kernel;
    const unsigned work_items = dispatch->block[0] * dispatch->block[1] * dispatch->block[2];
    const uint32_t static_lds = kernel->descriptor.group_segment_fixed_size;
    if (work_items > EMU_WORK_ITEMS_PER_WORKGROUP)
        return EMU_REFUSE(EMU_IMPOSSIBLE_GRID, error, "the block has %u threads; the limit is %d", work_items,
                          EMU_WORK_ITEMS_PER_WORKGROUP);
    if (workgroup_count(dispatch) > workgroup_limit)
        return EMU_REFUSE(EMU_IMPOSSIBLE_GRID, error, "the grid has more blocks than the limit of 2^32");
    if (work_items > kernel->most_work_items)
        return EMU_REFUSE(EMU_BEYOND_LAUNCH_BOUNDS, error,
                          "the block has %u threads, and the kernel's launch bound is %u", work_items,
                          kernel->most_work_items);
    if (static_lds > lds_limit(kernel) || dispatch->dynamic_lds_bytes > lds_limit(kernel) - static_lds)
        return EMU_REFUSE(EMU_INVALID_VALUE, error,
                          "%u static and %zu dynamic bytes of LDS are more than the %" PRIu64 " of %s",
                          static_lds, dispatch->dynamic_lds_bytes, lds_limit(kernel),
                          wc_arch_name(kernel->module->arch));
    if (scratch_bytes(dispatch) > EMU_SCRATCH_LIMIT)
        return EMU_REFUSE(EMU_TOO_MUCH_SCRATCH, error,
                          "each thread needs %" PRIu64 " bytes of scratch; the limit is %d",
                          scratch_bytes(dispatch), EMU_SCRATCH_LIMIT);
    const unsigned resident =
        EMU_MULTIPROCESSORS * emu_resident_workgroups(kernel, work_items, dispatch->dynamic_lds_bytes);
    if (dispatch->cooperative && workgroup_count(dispatch) > resident)
        return EMU_REFUSE(EMU_GRID_NOT_RESIDENT, error,
                          "the cooperative grid has %" PRIu64 " blocks, and %u fit at once",
                          workgroup_count(dispatch), resident);
    return EMU_OK;
}

/* A packed buffer is a struct of the arguments, perhaps with padding at its end, or else the whole segment.
 * Assembly may leave its arguments undeclared. */
static bool is_packed_size_right(const emu_kernel *kernel, size_t size, wc_error *error) {
    uint32_t end = 0;
    for (size_t i = 0; i < kernel->arguments.count; i++)
        end = WC_MAX(end, kernel->arguments.items[i].offset + kernel->arguments.items[i].size);
    if (!kernel->arguments.count && !kernel->hidden_arguments.count)
        end = kernel->kernarg_size;
    const uint64_t alignment = WC_MAX(kernel->kernarg_alignment, 8U);
    return (size >= end && size <= divide_up(end, alignment) * alignment) || size == kernel->kernarg_size ||
           wc_error_set(error, "it takes %u bytes of arguments, and was given %zu", end, size);
}

static bool write_explicit_arguments(const emu_dispatch *dispatch, uint8_t *segment, wc_error *error) {
    const emu_kernel *kernel = dispatch->kernel;
    if (dispatch->packed_arguments) {
        if (!is_packed_size_right(kernel, dispatch->packed_size, error))
            return false;
        memcpy(segment, dispatch->packed_arguments, WC_MIN(dispatch->packed_size, kernel->kernarg_size));
        return true;
    }
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        if (!dispatch->arguments || !dispatch->arguments[i])
            return wc_error_set(error, "it takes %zu arguments, and number %zu is missing",
                                kernel->arguments.count, i + 1);
        memcpy(segment + kernel->arguments.items[i].offset, dispatch->arguments[i],
               kernel->arguments.items[i].size);
    }
    return true;
}

/* Whatever is not named here is 0: the global offsets, and the queues of OpenCL. */
static uint64_t hidden_value(const running_dispatch *running, const char *kind) {
    const emu_dispatch *dispatch = running->request;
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
    const struct {
        const char *name;
        uint64_t value;
    } values[] = {
        {"grid_dims", running->packet.dimensions},
        {"dynamic_lds_size", dispatch->dynamic_lds_bytes},
        {"shared_base", EMU_SHARED_APERTURE},
        {"private_base", EMU_PRIVATE_APERTURE},
        {"queue_ptr", (uintptr_t)&running->queue},
        {"multigrid_sync_arg", dispatch->cooperative ? (uintptr_t)&running->grid : 0},
    };
    for (size_t i = 0; i < WC_COUNT(values); i++)
        if (strcmp(name, values[i].name) == 0)
            return values[i].value;
    return 0;
}

static emu_status write_arguments(const running_dispatch *running, uint8_t *segment, wc_error *error) {
    const emu_kernel *kernel = running->request->kernel;
    if (!write_explicit_arguments(running->request, segment, error))
        return EMU_INVALID_VALUE;
    for (size_t i = 0; i < kernel->hidden_arguments.count; i++) {
        const wc_hidden_argument *argument = &kernel->hidden_arguments.items[i];
        if (strcmp(argument->kind, "hidden_printf_buffer") == 0)
            return EMU_REFUSE(EMU_UNSUPPORTED, error,
                              "buffered printf is not supported: build with -mprintf-kind=hostcall");
        const uint64_t value = hidden_value(running, argument->kind);
        memcpy(segment + argument->offset, &value, WC_MIN(argument->size, sizeof value));
    }
    return EMU_OK;
}

static void describe_grid(running_dispatch *running, const uint8_t *segment) {
    const emu_dispatch *dispatch = running->request;
    const emu_kernel *kernel = dispatch->kernel;
    enum { KERNEL_DISPATCH_PACKET = 2 };
    running->packet = (dispatch_packet){
        .header = KERNEL_DISPATCH_PACKET,
        .dimensions = 3, /* HIP always says so */
        .scratch_bytes = (uint32_t)scratch_bytes(dispatch),
        .lds_bytes = kernel->descriptor.group_segment_fixed_size + (uint32_t)dispatch->dynamic_lds_bytes,
        .kernel_object = kernel->module->base + kernel->descriptor_address,
        .kernarg = (uintptr_t)segment,
    };
    for (int axis = 0; axis < 3; axis++) {
        running->packet.block[axis] = (uint16_t)dispatch->block[axis];
        running->packet.grid[axis] = (uint32_t)dispatch->grid[axis];
    }
    running->queue =
        (dispatch_queue){.shared_aperture = EMU_SHARED_APERTURE, .private_aperture = EMU_PRIVATE_APERTURE};
    running->grid = (grid_info){
        .multi_grid_barrier = running->grid.multi_grid_barrier_words,
        .grid_count = 1,
        .work_items_in_all = dispatch->grid[0] * dispatch->grid[1] * dispatch->grid[2],
        .workgroups = (uint32_t)workgroup_count(dispatch),
    };
}

static void pass_on_finding(void *context, const emu_finding *finding) {
    const emu_dispatch *dispatch = ((const running_dispatch *)context)->request;
    dispatch->on_finding(dispatch->context, finding);
}

static void serve_host_request(void *context) {
    running_dispatch *running = context;
    wc_error error;
    if (emu_hostcall_serve(&error) || running->refused_service)
        return;
    running->refused_service = true;
    const emu_kernel *kernel = running->request->kernel;
    pass_on_finding(running, &(emu_finding){.kind = EMU_NOT_MODELLED,
                                            .kernel = kernel->name,
                                            .address = kernel->entry,
                                            .instruction = "",
                                            .lane = EMU_NO_LANE,
                                            .message = error.message});
}

static void run_engine(running_dispatch *running) {
    const emu_dispatch *dispatch = running->request;
    emu_launch launch = {
        .kernel = dispatch->kernel,
        .lds_bytes = running->packet.lds_bytes,
        .scratch_bytes = running->packet.scratch_bytes,
        .kernarg = running->packet.kernarg,
        .dispatch_packet = (uintptr_t)&running->packet,
        .queue = (uintptr_t)&running->queue,
        .checks = dispatch->checks,
        .threads = dispatch->threads,
        .seed = dispatch->seed,
        .instruction_limit = dispatch->instruction_limit,
        .mutation = dispatch->mutation,
        .on_finding = pass_on_finding,
        .on_host_request = serve_host_request,
        .context = running,
    };
    memcpy(launch.grid, running->packet.grid, sizeof launch.grid);
    memcpy(launch.block, dispatch->block, sizeof launch.block);
    emu_hostcall_reset();
    emu_run(&launch);
}

static emu_status expose_and_run(running_dispatch *running, emu_block arguments, wc_error *error) {
    const emu_block blocks[] = {
        arguments,
        {.start = &running->packet, .size = sizeof running->packet, .kind = EMU_MEMORY_PACKET},
        {.start = &running->queue, .size = sizeof running->queue, .kind = EMU_MEMORY_PACKET},
        {.start = &running->grid, .size = sizeof running->grid, .kind = EMU_MEMORY_RUNTIME},
    };
    size_t exposed = 0;
    while (exposed < WC_COUNT(blocks) && emu_memory_register(blocks[exposed], error))
        exposed++;
    if (exposed == WC_COUNT(blocks))
        run_engine(running);
    for (size_t i = 0; i < exposed; i++)
        emu_memory_release(blocks[i].start, 1U << blocks[i].kind, NULL);
    return exposed == WC_COUNT(blocks) ? EMU_OK : EMU_INVALID_VALUE;
}

static emu_status start(const emu_dispatch *dispatch, wc_error *error) {
    const size_t size =
        divide_up(WC_MAX(dispatch->kernel->kernarg_size, 1U), KERNARG_PADDING) * KERNARG_PADDING;
    void *segment = NULL;
    if (posix_memalign(&segment, KERNARG_ALIGNMENT, size) != 0)
        return EMU_REFUSE(EMU_OUT_OF_MEMORY, error, "there is no memory for its arguments");
    memset(segment, 0, size);
    running_dispatch running = {.request = dispatch};
    describe_grid(&running, segment);
    emu_status status = write_arguments(&running, segment, error);
    if (status == EMU_OK)
        status = expose_and_run(
            &running, (emu_block){.start = segment, .size = size, .kind = EMU_MEMORY_ARGUMENTS}, error);
    free(segment);
    return status;
}

emu_status emu_dispatch_run(const emu_dispatch *dispatch, wc_error *error) {
    emu_status status = check_limits(dispatch, error);
    if (status == EMU_OK)
        status = start(dispatch, error);
    if (status != EMU_OK)
        wc_error_prefix(error, "kernel %.400s", dispatch->kernel->name);
    return status;
}

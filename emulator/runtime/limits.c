/* Whether a dispatch can run. Where several things are wrong, the first is the one that AMD's runtime finds
 * first. */
#include <inttypes.h>

#include "emulator/dispatch.h"
#include "emulator/occupancy.h"

static const uint64_t workgroup_limit = (uint64_t)1 << 32;

static uint64_t workgroups_along(const emu_dispatch *dispatch, int axis) {
    return (dispatch->grid[axis] + dispatch->block[axis] - 1) / dispatch->block[axis];
}

/* Saturates just past the limit. */
static uint64_t workgroup_count(const emu_dispatch *dispatch) {
    const uint64_t plane = workgroups_along(dispatch, 0) * workgroups_along(dispatch, 1);
    return plane > workgroup_limit ? workgroup_limit + 1 : plane * workgroups_along(dispatch, 2);
}

static emu_status check_axis(const emu_dispatch *dispatch, int axis, wc_error *error) {
    const char name = "xyz"[axis];
    const uint64_t threads = dispatch->grid[axis];
    if (threads == 0 || threads > UINT32_MAX)
        return EMU_REFUSE(threads ? EMU_GRID_TOO_LARGE : EMU_EMPTY_GRID, error,
                          "the grid has %" PRIu64 " threads along %c; it must have 1 to 2^32 - 1", threads,
                          name);
    if (dispatch->block[axis] == 0 || dispatch->block[axis] > EMU_WORK_ITEMS_PER_WORKGROUP)
        return EMU_REFUSE(dispatch->block[axis] ? EMU_BLOCK_TOO_LARGE : EMU_EMPTY_BLOCK, error,
                          "the block's %c size is %u; it must be 1 to %d", name, dispatch->block[axis],
                          EMU_WORK_ITEMS_PER_WORKGROUP);
    /* There the y and z ids share one register. */
    if (axis > 0 && workgroups_along(dispatch, axis) > 65536 &&
        wc_arch_has(dispatch->kernel->module->arch, "WorkgroupIdxViaTTMP"))
        return EMU_REFUSE(EMU_GRID_TOO_LARGE, error, "the grid has more than 65536 blocks along %c", name);
    return EMU_OK;
}

static emu_status check_arguments(const emu_dispatch *dispatch, wc_error *error) {
    const size_t count = dispatch->kernel->arguments.count;
    for (size_t i = 0; !dispatch->packed_arguments && i < count; i++)
        if (!dispatch->arguments || !dispatch->arguments[i])
            return EMU_REFUSE(EMU_INVALID_VALUE, error, "it takes %zu arguments, and number %zu is missing",
                              count, i + 1);
    return EMU_OK;
}

static emu_status check_resources(const emu_dispatch *dispatch, wc_error *error) {
    const emu_kernel *kernel = dispatch->kernel;
    const wc_arch *arch = kernel->module->arch;
    const unsigned work_items = dispatch->block[0] * dispatch->block[1] * dispatch->block[2];
    const uint32_t static_lds = kernel->descriptor.group_segment_fixed_size;
    const uint64_t lds_limit = (uint64_t)wc_arch_value(arch, "MaxLdsSize");
    if (static_lds > lds_limit || dispatch->dynamic_lds_bytes > lds_limit - static_lds)
        return EMU_REFUSE(EMU_TOO_MUCH_LDS, error,
                          "%u static and %zu dynamic bytes of LDS are more than the %" PRIu64 " of %s",
                          static_lds, dispatch->dynamic_lds_bytes, lds_limit, wc_arch_name(arch));
    if (work_items > EMU_WORK_ITEMS_PER_WORKGROUP)
        return EMU_REFUSE(EMU_BLOCK_TOO_LARGE, error, "the block has %u threads; the limit is %d", work_items,
                          EMU_WORK_ITEMS_PER_WORKGROUP);
    if (workgroup_count(dispatch) > workgroup_limit)
        return EMU_REFUSE(EMU_GRID_TOO_LARGE, error, "the grid has more blocks than the limit of 2^32");
    if (work_items > kernel->most_work_items)
        return EMU_REFUSE(EMU_BEYOND_LAUNCH_BOUNDS, error,
                          "the block has %u threads, and the kernel's launch bound is %u", work_items,
                          kernel->most_work_items);
    if (kernel->descriptor.private_segment_fixed_size > EMU_SCRATCH_LIMIT)
        return EMU_REFUSE(EMU_TOO_MUCH_SCRATCH, error,
                          "each thread needs %u bytes of scratch; the limit is %d",
                          kernel->descriptor.private_segment_fixed_size, EMU_SCRATCH_LIMIT);
    if (!dispatch->cooperative)
        return EMU_OK;
    const uint64_t resident = (uint64_t)emu_capacity_of(arch).multiprocessors *
                              emu_resident_workgroups(kernel, work_items, dispatch->dynamic_lds_bytes);
    if (workgroup_count(dispatch) > resident)
        return EMU_REFUSE(EMU_GRID_NOT_RESIDENT, error,
                          "the cooperative grid has %" PRIu64 " blocks, and %" PRIu64 " fit at once",
                          workgroup_count(dispatch), resident);
    return EMU_OK;
}

static emu_status fit_block(emu_dispatch *dispatch, int axis, wc_error *error) {
    const char name = "xyz"[axis];
    const uint32_t required = dispatch->kernel->required_block[axis],
                   threads = (uint32_t)dispatch->grid[axis];
    if (required && required != dispatch->block[axis])
        return EMU_REFUSE(EMU_BEYOND_LAUNCH_BOUNDS, error,
                          "the block's %c size is %u, and the kernel requires %u", name,
                          dispatch->block[axis], required);
    dispatch->block[axis] = WC_MIN(dispatch->block[axis], threads);
    if (dispatch->kernel->needs_uniform_workgroups && threads % dispatch->block[axis])
        return EMU_REFUSE(
            EMU_PARTIAL_BLOCK, error,
            "%u threads along %c are no whole number of blocks of %u, which the kernel was built to "
            "expect (-fno-offload-uniform-block lifts that)",
            threads, name, dispatch->block[axis]);
    return EMU_OK;
}

emu_status emu_dispatch_check(emu_dispatch *dispatch, wc_error *error) {
    emu_status status = EMU_OK;
    for (int axis = 0; status == EMU_OK && axis < 3; axis++)
        status = check_axis(dispatch, axis, error);
    if (status == EMU_OK)
        status = check_resources(dispatch, error);
    if (status == EMU_OK)
        status = check_arguments(dispatch, error);
    for (int axis = 0; status == EMU_OK && axis < 3; axis++)
        status = fit_block(dispatch, axis, error);
    if (status != EMU_OK)
        wc_error_prefix(error, "kernel %.400s", dispatch->kernel->name);
    return status;
}

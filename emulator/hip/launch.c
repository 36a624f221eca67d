/* The many ways to launch a kernel. */
#include "hip.h"

typedef struct launch_request {
    const void *host_function; /* or else */
    const emu_kernel *kernel;
    hip_dim3 grid, block;
    bool grid_counts_threads, cooperative;
    size_t dynamic_lds_bytes;
    hip_stream *stream;
    void **arguments, **extra;
    hip_event *start, *stop;
} launch_request;

/* `extra` holds pairs of a key and a value. */
static hip_status read_extra(void *const *extra, emu_dispatch *dispatch) {
    enum { BUFFER_POINTER = 1, BUFFER_SIZE, END };
    const size_t *size = NULL;
    for (; *extra && (uintptr_t)*extra != END; extra += 2) {
        if ((uintptr_t)*extra == BUFFER_POINTER)
            dispatch->packed_arguments = extra[1];
        else if ((uintptr_t)*extra == BUFFER_SIZE)
            size = (const size_t *)extra[1];
        else
            return HIP_FAIL(hipErrorInvalidValue, "%p is not a key of `extra`", *extra);
    }
    if (dispatch->packed_arguments && !size)
        return HIP_FAIL(hipErrorInvalidValue, "`extra` has a buffer and no size");
    dispatch->packed_size = size ? *size : 0;
    return hipSuccess;
}

static hip_status prepare(const launch_request *request, emu_dispatch *dispatch) {
    const hip_dim3 grid = request->grid, block = request->block;
    const hip_dim3 unit = request->grid_counts_threads ? (hip_dim3){1, 1, 1} : block;
    *dispatch = (emu_dispatch){
        .kernel = request->kernel,
        .grid = {(uint64_t)grid.x * unit.x, (uint64_t)grid.y * unit.y, (uint64_t)grid.z * unit.z},
        .block = {block.x, block.y, block.z},
        .dynamic_lds_bytes = request->dynamic_lds_bytes,
        .stack_bytes = hip_stack_limit(),
        .cooperative = request->cooperative,
        .arguments = request->arguments,
    };
    HIP_TRY(hip_check_stream(request->stream));
    HIP_NEED(request->arguments == NULL || request->extra == NULL);
    if (request->extra)
        HIP_TRY(read_extra(request->extra, dispatch));
    return request->kernel ? hip_check_handle(HIP_FUNCTION, request->kernel)
                           : hip_registered_kernel(request->host_function, &dispatch->kernel);
}

static hip_status run(const launch_request *request) {
    emu_dispatch dispatch;
    HIP_TRY(prepare(request, &dispatch));
    if (request->start)
        HIP_TRY(hipEventRecord(request->start, request->stream));
    emu_finding_kind ending = EMU_FINDING_KINDS;
    wc_error error;
    emu_status status = emu_session_dispatch(dispatch, &ending, &error);
    /* The module calls have no code of their own for this. */
    if (status == EMU_IMPOSSIBLE_GRID && request->kernel)
        status = EMU_INVALID_VALUE;
    HIP_TRY(hip_translate(status, &error));
    if (ending != EMU_FINDING_KINDS)
        hip_defer_fault(ending, &error);
    return request->stop ? hipEventRecord(request->stop, request->stream) : hipSuccess;
}

/* Whether the next launch is written with <<<>>>, which pops its configuration just before. */
static _Thread_local bool status_is_discarded;

/* <<<>>> returns nothing, so a program easily misses that its kernel never ran. */
static hip_status launch(launch_request request) {
    const bool discarded = status_is_discarded;
    status_is_discarded = false;
    const hip_status status = run(&request);
    if (status == hipErrorNoBinaryForGpu || status == hipErrorInvalidImage || status == hipErrorNotSupported)
        emu_session_count_refusal();
    else if (status != hipSuccess)
        hip_note_refused_launch(status, !discarded);
    return status;
}

hip_status hipExtLaunchKernel(const void *host_function, hip_dim3 grid, hip_dim3 block, void **arguments,
                              size_t lds_bytes, hip_stream *stream, hip_event *start, hip_event *stop) {
    HIP_CALL();
    return launch((launch_request){.host_function = host_function,
                                   .grid = grid,
                                   .block = block,
                                   .dynamic_lds_bytes = lds_bytes,
                                   .stream = stream,
                                   .arguments = arguments,
                                   .start = start,
                                   .stop = stop});
}

hip_status hipLaunchKernel(const void *host_function, hip_dim3 grid, hip_dim3 block, void **arguments,
                           size_t lds_bytes, hip_stream *stream) {
    HIP_CALL();
    return hipExtLaunchKernel(host_function, grid, block, arguments, lds_bytes, stream, NULL, NULL);
}
HIP_PER_THREAD_TWIN(hipLaunchKernel);

hip_status hipLaunchCooperativeKernel(const void *host_function, hip_dim3 grid, hip_dim3 block,
                                      void **arguments, unsigned lds_bytes, hip_stream *stream) {
    HIP_CALL();
    return launch((launch_request){.host_function = host_function,
                                   .grid = grid,
                                   .block = block,
                                   .cooperative = true,
                                   .dynamic_lds_bytes = lds_bytes,
                                   .stream = stream,
                                   .arguments = arguments});
}
HIP_PER_THREAD_TWIN(hipLaunchCooperativeKernel);

static hip_status launch_function(launch_request request) {
    return request.kernel ? launch(request) : hip_check_handle(HIP_FUNCTION, NULL);
}

hip_status hipModuleLaunchKernel(const emu_kernel *kernel, uint32_t grid_x, uint32_t grid_y, uint32_t grid_z,
                                 uint32_t block_x, uint32_t block_y, uint32_t block_z, unsigned lds_bytes,
                                 hip_stream *stream, void **arguments, void **extra) {
    HIP_CALL();
    return launch_function((launch_request){.kernel = kernel,
                                            .grid = {grid_x, grid_y, grid_z},
                                            .block = {block_x, block_y, block_z},
                                            .dynamic_lds_bytes = lds_bytes,
                                            .stream = stream,
                                            .arguments = arguments,
                                            .extra = extra});
}

hip_status hipModuleLaunchCooperativeKernel(const emu_kernel *kernel, uint32_t grid_x, uint32_t grid_y,
                                            uint32_t grid_z, uint32_t block_x, uint32_t block_y,
                                            uint32_t block_z, unsigned lds_bytes, hip_stream *stream,
                                            void **arguments) {
    HIP_CALL();
    return launch_function((launch_request){.kernel = kernel,
                                            .grid = {grid_x, grid_y, grid_z},
                                            .block = {block_x, block_y, block_z},
                                            .cooperative = true,
                                            .dynamic_lds_bytes = lds_bytes,
                                            .stream = stream,
                                            .arguments = arguments});
}

hip_status hipExtModuleLaunchKernel(const emu_kernel *kernel, uint32_t threads_x, uint32_t threads_y,
                                    uint32_t threads_z, uint32_t block_x, uint32_t block_y, uint32_t block_z,
                                    size_t lds_bytes, hip_stream *stream, void **arguments, void **extra,
                                    hip_event *start, hip_event *stop) {
    HIP_CALL();
    return launch_function((launch_request){.kernel = kernel,
                                            .grid = {threads_x, threads_y, threads_z},
                                            .block = {block_x, block_y, block_z},
                                            .grid_counts_threads = true,
                                            .dynamic_lds_bytes = lds_bytes,
                                            .stream = stream,
                                            .arguments = arguments,
                                            .extra = extra,
                                            .start = start,
                                            .stop = stop});
}
HIP_ALIAS(hipHccModuleLaunchKernel, hipExtModuleLaunchKernel);
/* HIP 5 declares these two with C++ linkage. */
HIP_ALIAS(_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j,
          hipExtModuleLaunchKernel);
HIP_ALIAS(_Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_,
          hipExtModuleLaunchKernel);

/* <<<>>> pushes its configuration, evaluates the arguments, which may launch kernels too, and pops it. */
enum { NESTING_LIMIT = 16 };
static _Thread_local struct {
    struct configuration {
        hip_dim3 grid, block;
        size_t lds_bytes;
        hip_stream *stream;
    } items[NESTING_LIMIT];
    unsigned count;
} configurations;

hip_status __hipPushCallConfiguration(hip_dim3 grid, hip_dim3 block, size_t lds_bytes, hip_stream *stream) {
    HIP_CALL();
    HIP_NEED(configurations.count < NESTING_LIMIT);
    configurations.items[configurations.count++] = (struct configuration){grid, block, lds_bytes, stream};
    return hipSuccess;
}

hip_status __hipPopCallConfiguration(hip_dim3 *grid, hip_dim3 *block, size_t *lds_bytes,
                                     hip_stream **stream) {
    HIP_CALL();
    if (!configurations.count)
        return HIP_FAIL(hipErrorMissingConfiguration, "a kernel was called without <<<>>>");
    const struct configuration *top = &configurations.items[--configurations.count];
    *grid = top->grid;
    *block = top->block;
    *lds_bytes = top->lds_bytes;
    *stream = top->stream;
    status_is_discarded = true;
    return hipSuccess;
}

# The emulator outside its engine: the loader, device memory, HIP's ABI and `wavecheck exec`.
if(NOT WAVECHECK_EMULATOR)
  return()
endif()

# One kernel in each form that a loader meets. It needs no headers, so each takes milliseconds.
# The fuzz target starts from these too.
find_program(WAVECHECK_TEST_CLANG NAMES clang-22 clang REQUIRED)
set(images "")
set(source "${CMAKE_CURRENT_SOURCE_DIR}/image.hip")
function(add_image name)
  add_custom_command(OUTPUT images/${name}
    COMMAND "${CMAKE_COMMAND}" -E make_directory images
    COMMAND "${CMAKE_COMMAND}" -E env ${environment} "${WAVECHECK_TEST_CLANG}" -x hip -O2 -nogpuinc -nogpulib
      --cuda-device-only ${ARGN} "${source}" -o images/${name}
    DEPENDS "${source}" COMMENT "Building test image ${name}" VERBATIM)
  set(images ${images} images/${name} PARENT_SCOPE)
endfunction()

foreach(version 4 5 6)
  add_image(v${version}.co --offload-arch=gfx942 --no-gpu-bundle-output -mcode-object-version=${version})
endforeach()
foreach(feature xnack+ sramecc-)
  add_image(${feature}.co --offload-arch=gfx942:${feature} --no-gpu-bundle-output)
endforeach()
add_image(generic.co --offload-arch=gfx11-generic --no-gpu-bundle-output -mcode-object-version=6)
set(several --offload-arch=gfx1100 --offload-arch=gfx942:xnack+ --offload-arch=gfx942:xnack-)
add_image(plain.bundle ${several})
foreach(version 2 3)
  set(environment COMPRESSED_BUNDLE_FORMAT_VERSION=${version})
  add_image(compressed${version}.bundle ${several} --offload-compress)
endforeach()
set(source "${CMAKE_CURRENT_SOURCE_DIR}/buffered_printf.hip")
add_image(buffered_printf.co --offload-arch=gfx90a --no-gpu-bundle-output -mprintf-kind=buffered)
add_custom_target(runtime-images DEPENDS ${images})

_wavecheck_choose_archs(archs)
list(FILTER archs EXCLUDE REGEX "^sm_")
if(NOT archs)
  return()
endif()
list(GET archs 0 first_arch)

set(example "${PROJECT_SOURCE_DIR}/examples/exec/sum.hip")
wavecheck_add_hip_program(runtime-program SOURCES program.hip OPTIONS -gline-tables-only --offload-compress)
wavecheck_add_hip_program(runtime-example SOURCES "${example}" ARCHS ${first_arch} OPTIONS -gline-tables-only)
wavecheck_add_hip_program(runtime-example-mended SOURCES "${example}" ARCHS ${first_arch} OPTIONS -DMENDED)
# An RPATH outranks LD_LIBRARY_PATH; `wavecheck exec` must win all the same.
find_library(installed_runtime amdhip64 NO_CACHE HINTS ${ROCM_PATH} ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES lib)
cmake_path(GET installed_runtime PARENT_PATH runtime_folder)
target_link_options(runtime-example-mended PRIVATE LINKER:--disable-new-dtags "LINKER:-rpath,${runtime_folder}")
# Debian's device library synchronises a grid through GWS, which the newest targets lack.
wavecheck_add_hip_program(runtime-grid-sync SOURCES grid_sync.hip ARCHS gfx90a gfx1030)
wavecheck_add_hip_program(runtime-grid-sync-O0 SOURCES grid_sync.hip ARCHS gfx942 OPTIONS -O0)
wavecheck_add_hip_program(runtime-heap SOURCES heap.hip ARCHS gfx90a)
wavecheck_add_hip_program(runtime-queues SOURCES queues.hip ARCHS gfx90a)
wavecheck_add_hip_program(runtime-unset SOURCES unset.hip ARCHS gfx942 OPTIONS -gline-tables-only)
wavecheck_add_hip_program(runtime-limits SOURCES limits.hip ARCHS gfx942)
# On gfx90a an atomic store looks like a plain one.
wavecheck_add_hip_program(runtime-races SOURCES races.hip ARCHS gfx90a gfx942 OPTIONS -gline-tables-only)

wavecheck_add_self_test(runtime SOURCES loader.c memory.c printf.c suppressions.c exports.c statuses.c command.c
  queues.c compiler.c unset.c races.c limits.c LIBRARIES wavecheck_emulator test_common
  DEFINITIONS "FIRST_ARCH=\"${first_arch}\"" "INSTALLED_RUNTIME=\"${installed_runtime}\""
  DEPENDS runtime-images runtime-program runtime-example runtime-example-mended runtime-grid-sync
    runtime-grid-sync-O0 runtime-heap runtime-queues runtime-unset runtime-races runtime-limits
    wavecheck-cli wavecheck-emulation)
target_include_directories(test-runtime PRIVATE "${PROJECT_SOURCE_DIR}/emulator")
wavecheck_add_self_test(exec SOURCES programs.c LIBRARIES test_common ALL_ARCHS
  DEFINITIONS "PROGRAM=\"runtime-program\"" DEPENDS runtime-program wavecheck-cli)
wavecheck_add_self_test(hip-calls SOURCES calls.hip ARCHS gfx942 DEPENDS runtime-images
  KERNEL_OPTIONS "-DIMAGES=\"${CMAKE_CURRENT_BINARY_DIR}/images\"")
wavecheck_add_self_test(streams SOURCES streams.hip graphs.hip ARCHS gfx942)
add_dependencies(test-runtime test-streams)

# The same calls through HIP 7's own declarations, on our libamdhip64.so.7. Sanitizers would add nothing.
if(WAVECHECK_TRITON_PYTHON AND NOT WAVECHECK_SANITIZE)
  execute_process(COMMAND "${WAVECHECK_TRITON_PYTHON}" -c "import triton; print(triton.__path__[0], end='')"
    OUTPUT_VARIABLE triton COMMAND_ERROR_IS_FATAL ANY)
  set(WAVECHECK_HIP_INCLUDE "${triton}/backends/amd/include")
  set(_wavecheck_runtime wavecheck_hip7)
  wavecheck_add_self_test(hip7 SOURCES calls.hip streams.hip graphs.hip ARCHS gfx942 DEPENDS runtime-images
    KERNEL_OPTIONS --hip-version=7.1 "-DIMAGES=\"${CMAKE_CURRENT_BINARY_DIR}/images\"")
  wavecheck_add_hip_program(runtime-program-hip7 SOURCES program.hip ARCHS gfx942 OPTIONS --hip-version=7.1)
  wavecheck_add_self_test(exec-hip7 SOURCES programs.c LIBRARIES test_common ARCHS gfx942
    DEFINITIONS "PROGRAM=\"runtime-program-hip7\"" DEPENDS runtime-program-hip7 wavecheck-cli)
endif()

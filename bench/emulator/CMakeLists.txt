if(NOT WAVECHECK_EMULATOR OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  return()
endif()

add_executable(bench-emulator emulator.c native.c)
set_source_files_properties(native.c PROPERTIES COMPILE_OPTIONS -O3)
target_link_libraries(bench-emulator PRIVATE wavecheck_emulator)
target_compile_definitions(bench-emulator PRIVATE OPENCL_PROGRAM="${PROJECT_BINARY_DIR}/bin/bench-opencl"
  WORK_CODE="${PROJECT_BINARY_DIR}/share/wavecheck/kernels/gfx942/bench_work.co")
wavecheck_add_kernels(bench-emulator SOURCES work.hip NAME bench_work ARCHS gfx942)

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  add_executable(bench-opencl opencl.c)
  target_link_libraries(bench-opencl PRIVATE wavecheck_support OpenCL::OpenCL m)
  target_compile_definitions(bench-opencl PRIVATE WORK_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/work.inc")
  add_dependencies(bench-emulator bench-opencl)
endif()

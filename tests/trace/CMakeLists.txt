# --trace and --lcov, through a program under `wavecheck exec` and through a suite.
if(NOT WAVECHECK_EMULATOR)
  return()
endif()

wavecheck_add_hip_program(trace-program SOURCES program.hip trace_unopened.hip ARCHS gfx942)
add_executable(trace-suite suite.c)
target_link_libraries(trace-suite PRIVATE wavecheck)
wavecheck_add_kernels(trace-suite SOURCES trace_kernels.hip trace_unopened.hip ARCHS gfx942 gfx1201)
wavecheck_add_kernels(trace-suite SOURCES trace_kernels.hip NAME trace_kernels_O0 ARCHS gfx942 OPTIONS -O0)
wavecheck_add_kernels(trace-suite SOURCES trace_unopened.hip NAME trace_no_lines ARCHS gfx942 OPTIONS -g0)

wavecheck_add_self_test(trace SOURCES trace.c text.c lcov.c LIBRARIES wavecheck_emulator test_common
  DEPENDS trace-program trace-suite wavecheck-cli wavecheck-emulation)
target_include_directories(test-trace PRIVATE "${PROJECT_SOURCE_DIR}/emulator")

if(NOT WAVECHECK_EMULATOR)
  return()
endif()

# gfx1100 costs the checks most: its waves are narrow, and any of its stores may be a flag.
wavecheck_add_hip_program(bench-checks-work SOURCES work.hip ARCHS gfx942 gfx1100 OPTIONS -O3 -DNDEBUG)
add_executable(bench-checks checks.c)
target_link_libraries(bench-checks PRIVATE wavecheck_support)
target_compile_definitions(bench-checks PRIVATE BUILD_DIR="${PROJECT_BINARY_DIR}")
add_dependencies(bench-checks bench-checks-work wavecheck-cli wavecheck-emulation)

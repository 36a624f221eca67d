if(NOT WAVECHECK_EMULATOR)
  return()
endif()

# Suites whose cases go wrong on purpose. The tests run them, and read what was reported.
add_executable(device-fixtures fixtures/cases.c fixtures/numbers.c)
target_link_libraries(device-fixtures PRIVATE wavecheck)
wavecheck_add_kernels(device-fixtures SOURCES fixtures/device_fixtures.hip ARCHS gfx942)
wavecheck_add_hip_program(device-single-source SOURCES fixtures/single_source.hip ARCHS gfx942
  LIBRARIES wavecheck)

# A GPU's runtime as the driver sees it, compiled against HIP's own header.
find_path(hip_headers hip/hip_runtime_api.h NO_CACHE REQUIRED
  HINTS ${WAVECHECK_HIP_INCLUDE} ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES include)
add_library(fake-hip MODULE fixtures/fake_hip.c)
target_include_directories(fake-hip SYSTEM PRIVATE "${hip_headers}")
set_target_properties(fake-hip PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
# The driver declares HIP's enumerations and handles as int and void *, which the ABI passes alike.
target_compile_options(fake-hip PRIVATE $<$<C_COMPILER_ID:Clang>:-fno-sanitize=function>)

wavecheck_add_self_test(device SOURCES *.c LIBRARIES wavecheck_generator test_common
  DEPENDS device-fixtures device-single-source fake-hip wavecheck_hip wavecheck-cli
  DEFINITIONS FAKE_HIP="$<TARGET_FILE:fake-hip>")
target_include_directories(test-device PRIVATE "${PROJECT_SOURCE_DIR}/harness")

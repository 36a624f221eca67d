add_executable(bench-header-cost header_cost.c)
target_link_libraries(bench-header-cost PRIVATE wavecheck_support)
target_compile_definitions(bench-header-cost PRIVATE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" SCRATCH_DIR="${CMAKE_CURRENT_BINARY_DIR}")

add_executable(bench-large-suite large_suite.c)
target_link_libraries(bench-large-suite PRIVATE wavecheck)

# `cmake --build build --target bench-harness && build/bin/bench-harness`. It needs Catch2 3: set Catch2_ROOT.
enable_language(CXX)
find_package(Catch2 3 QUIET)
if(NOT Catch2_FOUND)
  return()
endif()

get_target_property(catch2_headers Catch2::Catch2 INTERFACE_INCLUDE_DIRECTORIES)
list(GET catch2_headers 0 catch2_headers)
cmake_path(SET catch2_libraries NORMALIZE "${Catch2_DIR}/../..")

add_executable(bench-harness beside_catch2.c)
target_link_libraries(bench-harness PRIVATE wavecheck_support)
add_dependencies(bench-harness wavecheck)
target_compile_definitions(bench-harness PRIVATE
  C_COMPILER="${CMAKE_C_COMPILER}" CXX_COMPILER="${CMAKE_CXX_COMPILER}" SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  LIBRARY_DIR="${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}" SCRATCH_DIR="${CMAKE_CURRENT_BINARY_DIR}"
  CATCH2_HEADERS="${catch2_headers}" CATCH2_LIBRARIES="${catch2_libraries}" CATCH2_VERSION="${Catch2_VERSION}")

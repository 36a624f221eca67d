pkg_check_modules(LIBELF REQUIRED IMPORTED_TARGET GLOBAL libelf)
pkg_check_modules(COMPRESSION REQUIRED IMPORTED_TARGET GLOBAL libzstd zlib)
pkg_search_module(MSGPACK REQUIRED IMPORTED_TARGET GLOBAL msgpack-c msgpack)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(wavecheck_arch STATIC ${sources})
target_include_directories(wavecheck_arch PUBLIC include)
target_link_libraries(wavecheck_arch PUBLIC wavecheck_support Threads::Threads m
  PRIVATE PkgConfig::LIBELF PkgConfig::MSGPACK PkgConfig::COMPRESSION)

# table.c embeds the built-in table, so a suite needs no data file beside it.
set(targets_json "${CMAKE_CURRENT_SOURCE_DIR}/targets.json")
set_source_files_properties(table.c PROPERTIES
  COMPILE_DEFINITIONS "WC_TARGETS_JSON=\"${targets_json}\""
  OBJECT_DEPENDS "${targets_json}")

# For the installed CMake package. Our own build cannot wait for it: see query/query.cmake.
add_executable(wavecheck-table query/main.c)
target_link_libraries(wavecheck-table PRIVATE wavecheck_arch)
set_target_properties(wavecheck-table PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec$<0:>")

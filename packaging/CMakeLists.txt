# libwavecheck.so, which is what other projects link, and the rules that install it with the rest.

# The library exports the names that the public headers mention, main, and the two that harness/core/fatal.c replaces.
set(include_folders support/include arch/include harness/include kernels/generator/include adapters/include)
list(TRANSFORM include_folders PREPEND "${PROJECT_SOURCE_DIR}/")
set(exports main _exit _Exit)
foreach(folder IN LISTS include_folders)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${folder}/wavecheck/*")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
  foreach(header IN LISTS headers)
    file(READ "${header}" text)
    string(REGEX MATCHALL "wc_[a-z0-9_]+" names "${text}")
    list(APPEND exports ${names})
  endforeach()
  # Gathered in one folder, so that a project that builds us from source sees no internal header either.
  file(COPY "${folder}/wavecheck" DESTINATION "${PROJECT_BINARY_DIR}/include")
endforeach()
list(REMOVE_DUPLICATES exports)
# Many are names of types. A linker accepts a pattern that matches nothing, but may refuse a plain name.
list(TRANSFORM exports REPLACE "(.)$" "[\\1]")
list(JOIN exports ";\n    " exports)
file(CONFIGURE OUTPUT exports.map CONTENT "{\n  global:\n    @exports@;\n  local: *;\n};\n" @ONLY)

set(parts wavecheck wavecheck_generator wavecheck_arch wavecheck_support)
add_library(wavecheck_shared SHARED)
foreach(part IN LISTS parts)
  target_sources(wavecheck_shared PRIVATE $<TARGET_OBJECTS:${part}>)
endforeach()
target_link_libraries(wavecheck_shared PRIVATE ${parts})
target_link_options(wavecheck_shared PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map")
target_include_directories(wavecheck_shared INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>" $<INSTALL_INTERFACE:include>)
# Before 1.0, a minor release may change the interface.
set_target_properties(wavecheck_shared PROPERTIES
  OUTPUT_NAME wavecheck EXPORT_NAME wavecheck LINKER_LANGUAGE C
  VERSION ${PROJECT_VERSION} SOVERSION 0
  LINK_DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/exports.map")
add_dependencies(wavecheck_shared wavecheck-emulation)
set_target_properties(wavecheck-cli PROPERTIES EXPORT_NAME cli)
add_library(wavecheck::wavecheck ALIAS wavecheck_shared)
add_executable(wavecheck::cli ALIAS wavecheck-cli)

if(PROJECT_IS_TOP_LEVEL)
  include(install.cmake)
endif()

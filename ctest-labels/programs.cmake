# Whole HIP programs: host code with a fat binary, linked with the HIP runtime like any other.

# The command that compiles for all `processors` at once.
function(_wavecheck_program_command out compiler processors)
  _wavecheck_common_flags(command "${compiler}")
  foreach(processor IN LISTS processors)
    _wavecheck_wave_size(wave_size ${processor})
    _wavecheck_processor_flags(flags "${compiler}" ${processor} ${wave_size})
    list(APPEND command --offload-arch=${processor})
    foreach(flag IN LISTS flags)
      list(APPEND command -Xarch_${processor} ${flag})
    endforeach()
  endforeach()
  # The host pass parses the device code too, and needs some wave size to do so.
  list(FILTER flags INCLUDE REGEX "^-D")
  foreach(flag IN LISTS flags)
    list(APPEND command -Xarch_host ${flag})
  endforeach()
  set(${out} "${compiler}" ${command} PARENT_SCOPE)
endfunction()

# Adds `sources` to an executable. CMake compiles all but the .hip files.
function(_wavecheck_add_sources target sources archs options)
  set(hip_sources ${sources})
  list(FILTER hip_sources INCLUDE REGEX "\\.hip$")
  list(FILTER sources EXCLUDE REGEX "\\.hip$")
  target_sources(${target} PRIVATE ${sources})
  if(NOT hip_sources)
    return()
  endif()

  _wavecheck_processors(processors ${archs})
  list(FILTER processors EXCLUDE REGEX "^sm_")
  if(NOT processors)
    message(FATAL_ERROR "${target} has HIP host code, which builds only for AMD targets")
  endif()
  _wavecheck_compiler(compiler ${processors})
  message(STATUS "wavecheck: ${target}: ${compiler}")
  _wavecheck_program_command(command "${compiler}" "${processors}")
  _wavecheck_line_table_flags(line_tables ${WAVECHECK_KERNEL_OPTIONS} ${options})
  set(includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  foreach(source IN LISTS hip_sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    _wavecheck_note_command("${source}" ${command} --cuda-host-only -Qunused-arguments ${WAVECHECK_KERNEL_OPTIONS} ${options})
    cmake_path(GET source FILENAME name)
    string(MD5 hash "${source}")
    string(SUBSTRING ${hash} 0 6 hash)
    set(object "${CMAKE_CURRENT_BINARY_DIR}/${target}.${name}.${hash}.o")
    add_custom_command(OUTPUT "${object}"
      COMMAND ${command} -O3 -fPIC ${line_tables} ${WAVECHECK_KERNEL_OPTIONS} ${options}
        "$<$<BOOL:${includes}>:-I$<JOIN:${includes},;-I>>" "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
        -MD -MF "${object}.d" -c "${source}" -o "${object}"
      DEPENDS "${source}" "${compiler}" DEPFILE "${object}.d"
      COMMENT "Building HIP object ${name} for ${target}" COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE "${object}")
  endforeach()

  file(REAL_PATH "${compiler}" real)
  cmake_path(GET real PARENT_PATH folder)
  find_library(_wavecheck_runtime amdhip64 NO_CACHE REQUIRED
    HINTS "${WAVECHECK_HIP_INCLUDE}/../lib" "${folder}/../lib" "${folder}/../../../lib")
  target_link_libraries(${target} PRIVATE "${_wavecheck_runtime}" stdc++ m)
  # CMake cannot tell an object file's language.
  if(CMAKE_CXX_COMPILER_LOADED)
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  else()
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
  endif()
endfunction()

# wavecheck_add_hip_program(<name> SOURCES <file>... [ARCHS <target>...] [OPTIONS <flag>...]
#   [LIBRARIES <library>...])
function(wavecheck_add_hip_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;ARCHS;OPTIONS;LIBRARIES")
  _wavecheck_check_arguments()
  _wavecheck_choose_archs(archs ${arg_ARCHS})
  add_executable(${name})
  set_target_properties(${name} PROPERTIES _wavecheck_archs "${archs}")
  _wavecheck_add_sources(${name} "${arg_SOURCES}" "${archs}" "${arg_OPTIONS}")
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
endfunction()

# Builds wavecheck-table now, while CMake configures, since it decides which rules there will be.
function(_wavecheck_build_table_program out)
  set(sources arch/query/main.c arch/table.c arch/table_file.c arch/row.c
    support/error.c support/file.c support/json.c support/memory.c support/text.c)
  list(TRANSFORM sources PREPEND "${PROJECT_SOURCE_DIR}/")
  set(table "${PROJECT_SOURCE_DIR}/arch/targets.json")
  set(inputs ${sources} "${table}" "${PROJECT_SOURCE_DIR}/arch/table_internal.h")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})
  set(program "${PROJECT_BINARY_DIR}/CMakeFiles/wavecheck-table")
  set(${out} "${program}" PARENT_SCOPE)

  set(stale FALSE)
  foreach(input IN LISTS inputs)
    if("${input}" IS_NEWER_THAN "${program}")
      set(stale TRUE)
    endif()
  endforeach()
  if(NOT stale)
    return()
  endif()

  set(settings "${PROJECT_BINARY_DIR}/CMakeFiles/wavecheck-table.h")
  file(WRITE "${settings}" "#define WC_TARGETS_JSON \"${table}\"\n")
  set(CMAKE_TRY_COMPILE_TARGET_TYPE EXECUTABLE)
  try_compile(built SOURCES ${sources} NO_CACHE OUTPUT_VARIABLE log COPY_FILE "${program}"
    COMPILE_DEFINITIONS -D_GNU_SOURCE -include wavecheck-table.h
    CMAKE_FLAGS
      "-DINCLUDE_DIRECTORIES=${PROJECT_SOURCE_DIR}/arch/include;${PROJECT_SOURCE_DIR}/support/include;${PROJECT_BINARY_DIR}/CMakeFiles"
    LINK_LIBRARIES PkgConfig::JANSSON Threads::Threads ${CMAKE_DL_LIBS})
  if(NOT built)
    message(FATAL_ERROR "Cannot build the reader of arch tables:\n${log}")
  endif()
endfunction()

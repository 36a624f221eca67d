# wavecheck-unit is every area's cases. unit-<area> holds one area's, and is quicker to build while you edit.
function(add_unit_program name)
  file(GLOB arg_SOURCES CONFIGURE_DEPENDS ${ARGN})
  set(arg_LIBRARIES wavecheck wavecheck_generator)
  _wavecheck_add_suite_program(${name} "${archs}")
  get_property(probes GLOBAL PROPERTY _wavecheck_probe_definitions)
  target_compile_definitions(${name} PRIVATE ${probes})
  target_include_directories(${name} PRIVATE . "${PROJECT_SOURCE_DIR}/kernels")
endfunction()

_wavecheck_choose_archs(archs)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*.c)
add_unit_program(wavecheck-unit *.c */*.c)
add_dependencies(wavecheck-unit wavecheck-kernels wavecheck-emulation)
_wavecheck_register(wavecheck-unit "${archs}")

file(GLOB lists CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */known-failures.json)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH area)
  set(copy "${PROJECT_BINARY_DIR}/share/wavecheck/known-failures/${area}.json")
  configure_file(${list} "${copy}" COPYONLY)
  _wavecheck_note_output("${copy}")
endforeach()

# Everything that is installed, and no self test.
add_custom_target(conformance)
add_dependencies(conformance wavecheck-unit wavecheck-cli wavecheck-table wavecheck_shared)

list(TRANSFORM sources REPLACE "/.*" "" OUTPUT_VARIABLE areas)
list(REMOVE_DUPLICATES areas)
foreach(area IN LISTS areas)
  add_unit_program(unit-${area} *.c ${area}/*.c)
  set_target_properties(unit-${area} PROPERTIES EXCLUDE_FROM_ALL TRUE EXPORT_COMPILE_COMMANDS FALSE)
endforeach()

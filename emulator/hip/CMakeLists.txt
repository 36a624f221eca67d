# One drop-in libamdhip64 for each major version of HIP. They differ in version.c and in what they export.
set(majors 5 6 7)

# From exports.txt: a version script for each library, and a weak definition of every name, which says that
# the call is not supported unless a real one replaces it.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS exports.txt)
file(READ exports.txt exports)
string(REGEX REPLACE "#[^\n]*" "" exports "${exports}")
string(REGEX MATCHALL "hip_[0-9.]+:[^:]*(\n\n|$)" nodes "${exports}")
set(unsupported "#include \"hip.h\"\n")
foreach(node IN LISTS nodes)
  string(REGEX MATCHALL "[A-Za-z0-9_.]+" names "${node}")
  list(POP_FRONT names symbol_version)
  foreach(name IN LISTS names)
    string(APPEND unsupported
           "__attribute__((weak)) hip_status weak_${name}(void) __asm__(\"${name}\");\n"
           "hip_status weak_${name}(void) { return hip_unsupported(\"${name}\"); }\n")
  endforeach()
  string(REGEX MATCH "[0-9]+" since "${symbol_version}")
  foreach(major IN LISTS majors)
    if(major GREATER_EQUAL 7) # which leaves HIPRTC to its own library
      list(FILTER names EXCLUDE REGEX "^hiprtc")
    endif()
    if(since LESS_EQUAL major)
      list(JOIN names ";\n  " lines)
      string(APPEND script_${major} "${symbol_version} {\n  ${lines};\n};\n")
    endif()
  endforeach()
endforeach()
file(CONFIGURE OUTPUT unsupported.c CONTENT "${unsupported}" @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(version|redirect)\\.c$")
add_library(wavecheck_hip_calls OBJECT ${sources} "${CMAKE_CURRENT_BINARY_DIR}/unsupported.c")
target_include_directories(wavecheck_hip_calls PUBLIC .)
target_link_libraries(wavecheck_hip_calls PUBLIC wavecheck_emulator)
# Callers know these functions by other types of the same layout, which UBSan would take for a mismatch.
target_compile_options(wavecheck_hip_calls PRIVATE "$<$<C_COMPILER_ID:Clang>:-fno-sanitize=function>")

# The dynamic linker loads this before any sanitizer's runtime, so it is built without them.
add_library(wavecheck_redirect MODULE redirect.c)
foreach(property COMPILE_OPTIONS LINK_OPTIONS)
  get_property(options TARGET wavecheck_redirect PROPERTY ${property})
  list(FILTER options EXCLUDE REGEX "sanitize")
  set_property(TARGET wavecheck_redirect PROPERTY ${property} ${options})
endforeach()
target_link_libraries(wavecheck_redirect PRIVATE ${CMAKE_DL_LIBS})
set(libraries wavecheck_redirect)

foreach(major IN LISTS majors)
  set(script "${CMAKE_CURRENT_BINARY_DIR}/hip${major}.map")
  file(CONFIGURE OUTPUT "${script}" @ONLY CONTENT
       "${script_${major}}wavecheck {\n  global: wavecheck_emulator_extension;\n  local: *;\n};\n")
  add_library(wavecheck_hip${major} SHARED version.c)
  target_compile_definitions(wavecheck_hip${major} PRIVATE HIP_MAJOR_VERSION=${major})
  target_link_libraries(wavecheck_hip${major} PRIVATE wavecheck_hip_calls wavecheck_emulator)
  # It is never unloaded, as exit handlers and threads of its own outlive a dlclose.
  target_link_options(wavecheck_hip${major} PRIVATE "LINKER:--version-script=${script}" LINKER:-Bsymbolic
                      LINKER:-z,nodelete)
  set_target_properties(wavecheck_hip${major} PROPERTIES
                        OUTPUT_NAME amdhip64 SUFFIX ".so.${major}" LINK_DEPENDS "${script}")
  list(APPEND libraries wavecheck_hip${major})
endforeach()

set_target_properties(${libraries} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/wavecheck$<0:>")
add_custom_target(wavecheck_hip DEPENDS ${libraries})

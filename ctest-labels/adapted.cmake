# Registers a GoogleTest or Catch2 program, which `wavecheck suite` then runs as one of our own suites.

# The targets that the build says it has compiled `target` for, if it says.
function(_wavecheck_built_archs out target)
  get_property(archs TARGET ${target} PROPERTY _wavecheck_archs)
  if(NOT archs)
    get_property(archs TARGET ${target} PROPERTY HIP_ARCHITECTURES)
    list(FILTER archs INCLUDE REGEX "^gfx") # and not "native" or OFF
  endif()
  set(${out} "${archs}" PARENT_SCOPE)
endfunction()

# wavecheck_discover_tests(<target> [ARCHS <target>...] [ARCH_TABLE <file>] [PREFIX <text>] [LABELS <label>...]
#   [ARGS <argument>...] [PROGRAM_ARGS <argument>...])
function(wavecheck_discover_tests target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ARCH_TABLE;PREFIX" "ARCHS;LABELS;ARGS;PROGRAM_ARGS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "wavecheck_discover_tests: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT TARGET ${target})
    message(FATAL_ERROR "wavecheck_discover_tests: there is no target '${target}'")
  endif()
  _wavecheck_use_suite_table()
  if(NOT arg_ARCHS)
    _wavecheck_built_archs(arg_ARCHS ${target})
  endif()
  _wavecheck_choose_archs(archs ${arg_ARCHS})
  list(FILTER archs EXCLUDE REGEX "^sm_")
  if(NOT archs)
    message(FATAL_ERROR "wavecheck_discover_tests: ${target} is a HIP program, and no AMD target is chosen")
  endif()

  list(TRANSFORM arg_PROGRAM_ARGS PREPEND --arg=)
  get_property(is_imported TARGET wavecheck::cli PROPERTY IMPORTED)
  if(NOT is_imported)
    add_dependencies(${target} wavecheck-cli)
  endif()
  _wavecheck_register(${target} "${archs}" PREFIX "${arg_PREFIX}" LABELS ${arg_LABELS} ARGS ${arg_ARGS}
    LAUNCHER $<TARGET_FILE:wavecheck::cli> suite ${arg_PROGRAM_ARGS})
endfunction()

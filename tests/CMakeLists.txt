# Tests of wavecheck itself. Each area registers its own through this function.
#
# wavecheck_add_self_test(<name> SOURCES <file or glob>... [KERNELS <file>...] [KERNEL_OPTIONS <flag>...]
#   [LIBRARIES <library>...] [DEPENDS <target>...] [DEFINITIONS <definition>...]
#   [ARCHS <target>... | ALL_ARCHS] [ARGS <argument>...] [LABELS <label>...])
#
# The program is bin/test-<name>. Its cases run once, as self/<name>/<case>; or, with ARCHS or ALL_ARCHS,
# on the emulator for each target, as self/<name>/<target>/<case>.
function(wavecheck_add_self_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ALL_ARCHS" ""
    "SOURCES;KERNELS;KERNEL_OPTIONS;LIBRARIES;DEPENDS;DEFINITIONS;ARCHS;ARGS;LABELS")
  _wavecheck_check_arguments()
  if(NOT WAVECHECK_EMULATOR AND (arg_ARCHS OR arg_ALL_ARCHS OR "wavecheck_emulator" IN_LIST arg_LIBRARIES))
    return()
  endif()
  file(GLOB arg_SOURCES CONFIGURE_DEPENDS ${arg_SOURCES})
  list(PREPEND arg_LIBRARIES wavecheck)
  _wavecheck_choose_archs(archs ${arg_ARCHS})
  list(FILTER archs EXCLUDE REGEX "^sm_")

  _wavecheck_add_suite_program(test-${name} "${archs}")
  target_compile_definitions(test-${name} PRIVATE ${arg_DEFINITIONS}
    WC_SOURCE_DIR="${PROJECT_SOURCE_DIR}" WC_BINARY_DIR="${PROJECT_BINARY_DIR}")
  if(arg_DEPENDS)
    add_dependencies(test-${name} ${arg_DEPENDS})
  endif()

  if(arg_ARCHS OR arg_ALL_ARCHS)
    add_dependencies(test-${name} wavecheck-emulation)
  else()
    set(archs "")
  endif()
  _wavecheck_register(test-${name} "${archs}" SELF
    PREFIX self/${name}/ LABELS self ${name} ${arg_LABELS} ARGS ${arg_ARGS})
endfunction()

# Triton's package also holds the headers of HIP 7.
function(has_triton valid python)
  execute_process(COMMAND "${python}" -c "import ml_dtypes, numpy, pytest, triton.backends.amd"
    RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${valid} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(WAVECHECK_TRITON_PYTHON python3 HINTS ENV Triton_ROOT PATH_SUFFIXES bin VALIDATOR has_triton
  DOC "A Python that has triton, numpy, ml_dtypes and pytest, for the tests that use them")

add_areas()

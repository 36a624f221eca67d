# AMD's own libraries, as Debian packages them, and Triton, run under `wavecheck exec` with the checks on.
# The programs are not instrumented, so they cannot load a sanitized emulator.
if(NOT WAVECHECK_EMULATOR OR WAVECHECK_SANITIZE)
  return()
endif()

# Debian's rocPRIM needs Debian's own compiler, and both libraries are too old for the newer targets.
find_program(WAVECHECK_DEBIAN_HIPCC hipcc PATHS /usr/bin NO_DEFAULT_PATH)
set(processors --offload-arch=gfx90a --offload-arch=gfx1030)
set(programs "")

# The cases of a program that cannot be built here skip.
function(add_outside_program name stem header)
  if(NOT WAVECHECK_DEBIAN_HIPCC OR NOT EXISTS "/usr/include/${header}")
    return()
  endif()
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/${stem}.hip")
  add_custom_command(OUTPUT ${name}
    COMMAND "${WAVECHECK_DEBIAN_HIPCC}" -std=c++17 ${processors} "${source}" -o ${name} ${ARGN}
    DEPENDS "${source}" program.h COMMENT "Building ${name} with Debian's hipcc" VERBATIM)
  set(programs ${programs} ${name} PARENT_SCOPE)
endfunction()

add_outside_program(rocrand rocrand rocrand/rocrand.h -O1 --cuda-host-only -lrocrand)
foreach(name rocprim_device rocprim_look_back rocprim_block)
  add_outside_program(${name} ${name} rocprim/rocprim.hpp -O3)
endforeach()
add_outside_program(rocprim_unoptimised rocprim_look_back rocprim/rocprim.hpp -O0 -gline-tables-only)
add_custom_target(outside-programs DEPENDS ${programs})

set(python "")
if(WAVECHECK_TRITON_PYTHON)
  set(python "${WAVECHECK_TRITON_PYTHON}")
endif()
wavecheck_add_self_test(outside SOURCES libraries.c triton.c LIBRARIES test_common
  DEPENDS outside-programs wavecheck-cli wavecheck_hip DEFINITIONS "TRITON_PYTHON=\"${python}\"")

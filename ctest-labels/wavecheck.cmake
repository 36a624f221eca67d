# wavecheck's CMake functions. Our own build and the installed package both include this file.
# Functions whose names start with an underscore are private. docs/adopting.md describes the others.
include_guard(GLOBAL)
cmake_policy(VERSION 3.25)

set(WAVECHECK_ARCHS "" CACHE STRING "Targets to build and test; empty means the GPUs present, or the default set")
set(WAVECHECK_DEVICE "" CACHE STRING "auto, hardware or emulator; empty means auto")
set_property(CACHE WAVECHECK_DEVICE PROPERTY STRINGS "" auto hardware emulator)
set(WAVECHECK_HIP_COMPILER "" CACHE FILEPATH "The hipcc or clang++ for every AMD target; empty means search")
set(WAVECHECK_HIP_INCLUDE "" CACHE PATH "A folder that holds hip/hip_runtime.h, in place of the installed one")
set(WAVECHECK_KERNEL_OPTIONS "" CACHE STRING "More compiler flags for every kernel, such as -O0 or -g")

if(NOT WAVECHECK_DEVICE MATCHES "^(|auto|hardware|emulator)$")
  message(FATAL_ERROR "WAVECHECK_DEVICE is '${WAVECHECK_DEVICE}'; it must be auto, hardware or emulator")
endif()

# cmake_parse_arguments keeps quiet about a misspelt keyword, which here would silently drop tests.
macro(_wavecheck_check_arguments)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${CMAKE_CURRENT_FUNCTION}: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT arg_SOURCES)
    message(FATAL_ERROR "${CMAKE_CURRENT_FUNCTION}: no SOURCES")
  endif()
endmacro()

foreach(_wavecheck_module gpus outputs table targets toolchain kernels programs suite adapted)
  include("${CMAKE_CURRENT_LIST_DIR}/${_wavecheck_module}.cmake")
endforeach()

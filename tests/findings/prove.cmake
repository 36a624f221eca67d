# Proves that each known failure of the suite is HIP's fault, and the fault that its entry says.
#
#   cmake -DBUILD=build [-DARCHS="gfx942;gfx1100"] [-DHEADERS=/usr/include] [-DFAULTS=<name>...] -P prove.cmake
#
# It corrects a scratch copy of HIP's headers, builds the kernels against it, and runs BUILD's suite on them.
# With every correction made, no case may fail. With all but one, exactly that fault's cases must fail.
# FAULTS chooses which are left in, in turn: by default all of them, and with FAULTS= none.
cmake_minimum_required(VERSION 3.25)

cmake_path(SET source NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../..")
set(corrections "${CMAKE_CURRENT_LIST_DIR}/corrections.cmake")
file(REAL_PATH "${BUILD}" BUILD)
if(NOT EXISTS "${BUILD}/bin/wavecheck-unit")
  message(FATAL_ERROR "BUILD must name a build folder that has bin/wavecheck-unit")
endif()
if(NOT ARCHS)
  set(ARCHS gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1201 gfx1250)
endif()
if(NOT HEADERS)
  set(HEADERS /usr/include)
endif()
set(scratch "${BUILD}/findings")

# On wave32, the shift is reached with a count above 31 only through this other fault.
set(lane-mask-shift_needs wave-size-from-a-list)

# Corrects `fault` unless it is one of `kept`, and adds it to `present` if the headers have it.
function(correction fault header faulty right)
  set(path "${scratch}/include/hip/amd_detail/${header}")
  file(READ "${path}" before)
  string(REPLACE "${faulty}" "${right}" after "${before}")
  if(after STREQUAL before)
    return()
  endif()
  set(present ${present} ${fault} PARENT_SCOPE)
  if(NOT fault IN_LIST kept)
    file(WRITE "${path}" "${after}")
  endif()
endfunction()

function(build_kernels)
  execute_process(COMMAND_ERROR_IS_FATAL ANY OUTPUT_QUIET COMMAND "${CMAKE_COMMAND}" -S "${source}"
    -B "${scratch}/build" "-DWAVECHECK_ARCHS=${ARCHS}" "-DWAVECHECK_HIP_INCLUDE=${scratch}/include"
    -DWAVECHECK_EMULATOR=OFF -DWAVECHECK_SELF_TESTS=OFF -DWAVECHECK_NVCC=OFF)
  # A header that is put back keeps its old date, which would make the last kernels seem fresh.
  file(GLOB stale "${scratch}/build/share/wavecheck/kernels/*/*.co")
  foreach(kernel IN LISTS stale)
    file(REMOVE "${kernel}")
  endforeach()
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  execute_process(COMMAND_ERROR_IS_FATAL ANY OUTPUT_QUIET COMMAND "${CMAKE_COMMAND}" --build "${scratch}/build"
    --target kernels-cooperative_groups --parallel ${cores})
endfunction()

# Writes the shipped entries that link to one of `kept`, and no others, to `path`.
function(write_entries path)
  file(READ "${source}/unit/cooperative_groups/known-failures.json" table)
  string(JSON count LENGTH "${table}" failures)
  foreach(countdown RANGE 1 ${count})
    math(EXPR index "${count} - ${countdown}")
    string(JSON link GET "${table}" failures ${index} link)
    string(REPLACE "docs/findings.md#" "" fault "${link}")
    if(NOT fault IN_LIST kept)
      string(JSON table REMOVE "${table}" failures ${index})
    endif()
  endforeach()
  file(WRITE "${path}" "${table}")
endfunction()

# The suite fails if an unlisted case fails, and if a listed one passes.
function(prove fault_kept)
  set(kept ${fault_kept} ${${fault_kept}_needs})
  file(REMOVE_RECURSE "${scratch}/include")
  file(COPY "${HEADERS}/hip" DESTINATION "${scratch}/include" NO_SOURCE_PERMISSIONS)
  set(present "")
  include("${corrections}")
  list(REMOVE_DUPLICATES present)
  set(present "${present}" PARENT_SCOPE)
  build_kernels()
  write_entries("${scratch}/entries.json")

  set(ENV{WAVECHECK_KERNEL_PATH} "${scratch}/build/share/wavecheck/kernels")
  foreach(arch IN LISTS ARCHS)
    execute_process(COMMAND "${BUILD}/bin/wavecheck-unit" "[cooperative_groups]" --arch ${arch}
      --no-known-failures --known-failures "${scratch}/entries.json"
      RESULT_VARIABLE status OUTPUT_FILE "${scratch}/${fault_kept}.${arch}.log")
    file(STRINGS "${scratch}/${fault_kept}.${arch}.log" summary REGEX "^(test cases:|All tests passed)")
    if(status EQUAL 0)
      message(STATUS "${fault_kept} left in, ${arch}: ${summary}")
    else()
      message(SEND_ERROR "${fault_kept} left in, ${arch}: ${summary}\nSee ${scratch}/${fault_kept}.${arch}.log")
    endif()
  endforeach()
endfunction()

prove(nothing)
if(NOT DEFINED FAULTS)
  set(FAULTS ${present})
endif()
foreach(fault IN LISTS FAULTS)
  prove(${fault})
endforeach()

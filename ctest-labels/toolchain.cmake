# Chooses a compiler for each processor, and says how to call it.

# ROCm's hipcc comes first. A distribution's own hipcc comes last, since it is older than its clang-22.
function(_wavecheck_candidate_compilers out)
  if(WAVECHECK_HIP_COMPILER)
    set(${out} "${WAVECHECK_HIP_COMPILER}" PARENT_SCOPE)
    return()
  endif()
  find_program(_wavecheck_hipcc hipcc NO_CACHE
    HINTS ${ROCM_PATH} ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES bin)
  find_program(_wavecheck_clang clang++-22 NO_CACHE)
  set(found "${_wavecheck_hipcc}" "${_wavecheck_clang}")
  file(REAL_PATH "${_wavecheck_hipcc}" real_hipcc)
  if(real_hipcc STREQUAL "/usr/bin/hipcc")
    find_program(_wavecheck_rocm_hipcc hipcc PATHS /opt/rocm/bin NO_DEFAULT_PATH NO_CACHE)
    set(found "${_wavecheck_rocm_hipcc}" "${_wavecheck_clang}" "${_wavecheck_hipcc}")
  endif()
  list(FILTER found EXCLUDE REGEX "-NOTFOUND$")
  set(${out} "${found}" PARENT_SCOPE)
endfunction()

# Debian's device libraries have no module that names a newer processor. It is one constant, so make it.
function(_wavecheck_isa_module out compiler processor)
  set(module "${CMAKE_BINARY_DIR}/CMakeFiles/wavecheck/isa_${processor}")
  set(${out} "isa_${processor}" PARENT_SCOPE)
  if(EXISTS "${module}.bc" OR NOT processor MATCHES "^gfx([0-9]+)([0-9])([0-9a-f])$")
    return()
  endif()
  math(EXPR version "${CMAKE_MATCH_1} * 1000 + ${CMAKE_MATCH_2} * 100 + 0x${CMAKE_MATCH_3}")
  file(WRITE "${module}.ll" "target triple = \"amdgcn-amd-amdhsa\"\n"
    "@__oclc_ISA_version = linkonce_odr protected addrspace(4) constant i32 ${version}\n")
  execute_process(COMMAND "${compiler}" -target amdgcn-amd-amdhsa -nogpulib -Qunused-arguments -emit-llvm
    -c "${module}.ll" -o "${module}.bc" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Debian's clang is not set up for Debian's HIP, as a hipcc or ROCm's clang is for its own.
function(_wavecheck_debian_libraries out compiler)
  file(REAL_PATH "${compiler}" real)
  file(GLOB found "/usr/lib/*/amdgcn/bitcode")
  if(NOT real MATCHES "^/usr/lib/llvm-[0-9]+/")
    set(found "")
  endif()
  set(${out} "${found}" PARENT_SCOPE)
endfunction()

function(_wavecheck_require_hip_headers)
  foreach(header IN LISTS ARGN)
    if(WAVECHECK_HIP_INCLUDE AND NOT EXISTS "${WAVECHECK_HIP_INCLUDE}/hip/${header}")
      message(FATAL_ERROR "WAVECHECK_HIP_INCLUDE: there is no ${WAVECHECK_HIP_INCLUDE}/hip/${header}")
    endif()
  endforeach()
endfunction()

# For a header that WAVECHECK_HIP_INCLUDE lacks, the compiler would go on to the installed HIP's, and mix two
# versions. Sets <out> to a folder, to be searched in between, in which each of those is an #error.
function(_wavecheck_hide_installed_headers out compiler)
  string(MD5 key "${compiler} ${WAVECHECK_HIP_INCLUDE}")
  set(stubs "${CMAKE_BINARY_DIR}/CMakeFiles/wavecheck/absent_${key}")
  set(${out} "${stubs}" PARENT_SCOPE)
  get_property(ready GLOBAL PROPERTY _wavecheck_stubs_${key})
  if(ready)
    return()
  endif()
  set_property(GLOBAL PROPERTY _wavecheck_stubs_${key} TRUE)

  file(REAL_PATH "${compiler}" real)
  cmake_path(GET real PARENT_PATH bin)
  foreach(root "${bin}/.." "${bin}/../.." "${bin}/../../.." $ENV{ROCM_PATH} /opt/rocm /usr/local /usr)
    cmake_path(SET folder NORMALIZE "${root}/include")
    file(GLOB_RECURSE headers RELATIVE "${folder}" "${folder}/hip/*")
    foreach(header IN LISTS headers)
      if(NOT EXISTS "${WAVECHECK_HIP_INCLUDE}/${header}")
        file(CONFIGURE OUTPUT "${stubs}/${header}" CONTENT "#error \"WAVECHECK_HIP_INCLUDE has no @header@\"\n")
      endif()
    endforeach()
  endforeach()
endfunction()

# The flags for every pass of a HIP compilation. Paths in the build tree are relative to the current
# binary folder, so that a compiler cache can serve several checkouts.
function(_wavecheck_common_flags out compiler)
  set(flags -x hip -std=c++17)
  _wavecheck_debian_libraries(libraries "${compiler}")
  if(libraries)
    file(RELATIVE_PATH modules "${CMAKE_CURRENT_BINARY_DIR}" "${CMAKE_BINARY_DIR}/CMakeFiles/wavecheck")
    list(TRANSFORM libraries PREPEND --hip-device-lib-path=)
    list(APPEND flags --rocm-path=/usr -mcode-object-version=5 ${libraries} "--hip-device-lib-path=${modules}"
      -include "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/hip_compatibility.h")
  endif()
  if(WAVECHECK_HIP_INCLUDE)
    _wavecheck_require_hip_headers(hip_runtime.h hip_version.h)
    _wavecheck_hide_installed_headers(stubs "${compiler}")
    # hipcc puts its own headers first among the system folders; -I comes before them all.
    list(APPEND flags "-I${WAVECHECK_HIP_INCLUDE}" "-I${stubs}" --system-header-prefix=hip/)
  endif()
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# The flags that differ between processors, but for --offload-arch. Each is one word, to fit -Xarch_.
function(_wavecheck_processor_flags out compiler processor wave_size)
  set(flags "")
  _wavecheck_wave_size(default_size ${processor})
  if(NOT wave_size EQUAL default_size)
    list(APPEND flags -mwavefrontsize64)
  endif()
  _wavecheck_debian_libraries(libraries "${compiler}")
  if(libraries)
    set(wave64 off)
    if(wave_size EQUAL 64)
      set(wave64 on)
    endif()
    _wavecheck_isa_module(isa "${compiler}" ${processor})
    # HIP before 7.0 reads this macro, which clang 22 no longer defines.
    list(APPEND flags -D__AMDGCN_WAVEFRONT_SIZE=${wave_size})
    foreach(library hip ocml ockl oclc_daz_opt_off oclc_unsafe_math_off oclc_finite_only_off
        oclc_correctly_rounded_sqrt_on oclc_wavefrontsize64_${wave64} oclc_abi_version_500 ${isa})
      list(APPEND flags --hip-device-lib=${library}.bc)
    endforeach()
  endif()
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# Line tables give findings their source lines, unless the options that follow choose otherwise. The front end
# is asked directly: given any -g, ROCm's driver also makes functions spill registers for the debugger.
function(_wavecheck_line_table_flags out)
  set(${out} "" PARENT_SCOPE)
  if(NOT ";${ARGN};" MATCHES ";-g([0-3]?|gdb[0-3]?|line-[a-z-]+|dwarf[-0-9]*);")
    set(${out} -Xclang -debug-info-kind=line-tables-only -Xclang -dwarf-version=5 PARENT_SCOPE)
  endif()
endfunction()

# The command, less its input and output, that compiles HIP to a bare code object.
function(_wavecheck_device_command out compiler processor wave_size)
  _wavecheck_common_flags(common "${compiler}")
  _wavecheck_processor_flags(specific "${compiler}" ${processor} ${wave_size})
  set(${out} "${compiler}" ${common} --offload-arch=${processor} ${specific} --cuda-device-only
    --no-gpu-bundle-output PARENT_SCOPE)
endfunction()

# Compiles `source` with the flags that follow, and sets <out> to a truth value and <out>_log to the file that
# holds what was printed. The answer is cached under `subject` until the compiler or the headers change.
function(_wavecheck_try out subject compiler processor source)
  file(TIMESTAMP "${compiler}" compiler_time)
  cmake_path(GET compiler PARENT_PATH folder)
  find_file(_wavecheck_header hip/hip_version.h NO_CACHE
    HINTS "${WAVECHECK_HIP_INCLUDE}" "${folder}/../include")
  file(TIMESTAMP "${_wavecheck_header}" header_time)
  string(MD5 key
    "${subject} ${source} ${compiler} ${compiler_time} ${WAVECHECK_HIP_INCLUDE} ${_wavecheck_header} ${header_time}")
  set(stem "${CMAKE_BINARY_DIR}/CMakeFiles/wavecheck/try_${key}")
  if(NOT DEFINED CACHE{_wavecheck_try_${key}})
    file(WRITE "${stem}.hip" "${source}\n")
    _wavecheck_wave_size(wave_size ${processor})
    _wavecheck_device_command(command "${compiler}" ${processor} ${wave_size})
    execute_process(COMMAND ${command} ${ARGN} "${stem}.hip" RESULT_VARIABLE status
      OUTPUT_FILE "${stem}.log" ERROR_FILE "${stem}.log" WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    string(COMPARE EQUAL "${status}" 0 worked)
    set(_wavecheck_try_${key} ${worked} CACHE INTERNAL "${subject}")
  endif()
  set(${out} ${_wavecheck_try_${key}} PARENT_SCOPE)
  set(${out}_log "${stem}.log" PARENT_SCOPE)
endfunction()

# Sets <out> to the first compiler that builds all the processors that follow, or to nothing, with the
# reason in <out>_problem.
function(_wavecheck_search_compiler out)
  _wavecheck_candidate_compilers(candidates)
  set(problem "")
  foreach(compiler IN LISTS candidates)
    foreach(processor IN LISTS ARGN)
      # No header is read, so this takes milliseconds: it asks for the processor and its device libraries.
      _wavecheck_try(builds ${processor} "${compiler}" ${processor} "" -nogpuinc -c -o /dev/null)
      if(builds)
        _wavecheck_versions(builds "${compiler}" ${processor})
      endif()
      if(NOT builds)
        string(APPEND problem "\n  ${compiler} cannot build ${processor}: see ${builds_log}")
        break()
      endif()
    endforeach()
    if(builds)
      set(${out} "${compiler}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  set(${out} "" PARENT_SCOPE)
  set(${out}_problem "${problem}" PARENT_SCOPE)
endfunction()

function(_wavecheck_compiler out)
  get_property(compiler GLOBAL PROPERTY "_wavecheck_compiler_${ARGN}")
  if(NOT compiler)
    _wavecheck_search_compiler(compiler ${ARGN})
    if(NOT compiler)
      list(JOIN ARGN ", " names)
      message(FATAL_ERROR "No HIP compiler here builds ${names}.${compiler_problem}\n"
        "Install ROCm, or Debian's clang-22, lld-22, libamdhip64-dev and rocm-device-libs; "
        "or choose other targets with -DWAVECHECK_ARCHS.")
    endif()
    set_property(GLOBAL PROPERTY "_wavecheck_compiler_${ARGN}" "${compiler}")
  endif()
  set(${out} "${compiler}" PARENT_SCOPE)
endfunction()

# Sets <out> to whether HIP's headers are there; <out>_hip and <out>_compiler to versions; and <out>_clang
# to the clang behind `compiler`.
function(_wavecheck_versions out compiler processor)
  _wavecheck_try(found versions "${compiler}" ${processor} "#include <hip/hip_version.h>
hip=HIP_VERSION_MAJOR HIP_VERSION_MINOR HIP_VERSION_PATCH
compiler=__clang_major__ __clang_minor__ __clang_patchlevel__" -E -P -v -o -)
  set(${out} ${found} PARENT_SCOPE)
  set(${out}_log "${found_log}" PARENT_SCOPE)
  file(STRINGS "${found_log}" lines REGEX "^(hip|compiler)=|\" -cc1 ")
  foreach(line IN LISTS lines)
    if(line MATCHES "^(hip|compiler)=([0-9]+) ([0-9]+) ([0-9]+)")
      set(${out}_${CMAKE_MATCH_1} "${CMAKE_MATCH_2}.${CMAKE_MATCH_3}.${CMAKE_MATCH_4}" PARENT_SCOPE)
    elseif(line MATCHES "^ *\"([^\"]+)\" -cc1 ")
      set(${out}_clang "${CMAKE_MATCH_1}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

function(_wavecheck_nvcc out)
  find_program(WAVECHECK_NVCC nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin
    DOC "Builds the portable kernels for NVIDIA GPUs")
  set(${out} "${WAVECHECK_NVCC}" PARENT_SCOPE)
endfunction()

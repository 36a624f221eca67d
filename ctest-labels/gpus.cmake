# Which GPUs this machine has, found without opening one. Both the configure step and ctest use this.

# The processor of each AMD GPU, repeats included. WAVECHECK_KFD_NODES in the environment replaces the
# kernel's description, which writes gfx90a as gfx_target_version 90010, and a CPU as 0.
function(_wavecheck_amd_gpus out)
  set(nodes "")
  if(DEFINED ENV{WAVECHECK_KFD_NODES})
    file(GLOB nodes "$ENV{WAVECHECK_KFD_NODES}/*/properties")
  elseif(EXISTS /dev/kfd)
    file(GLOB nodes /sys/class/kfd/kfd/topology/nodes/*/properties)
  endif()

  set(processors "")
  foreach(node IN LISTS nodes)
    # A container is refused the nodes of GPUs that it was not given, and file(READ) would stop there.
    execute_process(COMMAND cat "${node}" OUTPUT_VARIABLE properties ERROR_QUIET)
    if(properties MATCHES "gfx_target_version ([0-9]+)[0-9]([0-9])([0-9][0-9])")
      math(EXPR stepping "1${CMAKE_MATCH_3} - 100" OUTPUT_FORMAT HEXADECIMAL)
      string(REPLACE 0x "gfx${CMAKE_MATCH_1}${CMAKE_MATCH_2}" processor ${stepping})
      list(APPEND processors ${processor})
    endif()
  endforeach()
  set(${out} "${processors}" PARENT_SCOPE)
endfunction()

# The same for NVIDIA GPUs.
function(_wavecheck_nvidia_gpus out)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE listing RESULT_VARIABLE status ERROR_QUIET TIMEOUT 30)
  set(processors "")
  if(status EQUAL 0)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]+" processors "${listing}")
    list(TRANSFORM processors REPLACE "([0-9]+)\\.([0-9]+)" "sm_\\1\\2")
  endif()
  set(${out} "${processors}" PARENT_SCOPE)
endfunction()

# CTest's resource specification: one type for each processor, and one slot on each GPU, whose id counts
# the GPUs of that type.
function(_wavecheck_write_resources path gpus)
  set(types ${gpus})
  list(REMOVE_DUPLICATES types)
  set(local "{}")
  foreach(type IN LISTS types)
    string(JSON local SET "${local}" ${type} "[]")
  endforeach()
  foreach(type IN LISTS gpus)
    string(JSON id LENGTH "${local}" ${type})
    string(JSON local SET "${local}" ${type} ${id} "{\"id\": \"${id}\", \"slots\": 1}")
  endforeach()
  file(WRITE "${path}" "{\"version\": {\"major\": 1, \"minor\": 0}, \"local\": [${local}]}\n")
endfunction()

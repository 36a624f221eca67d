# Suites find kernels and known failures by looking in a folder, and no build tool removes a file whose rule has
# gone. So each configuration lists such files, and removes those that only the previous one listed.

function(_wavecheck_note_output)
  set_property(GLOBAL APPEND PROPERTY _wavecheck_outputs ${ARGN})
endfunction()

function(_wavecheck_remove_old_outputs)
  set(record "${CMAKE_BINARY_DIR}/wavecheck-outputs.txt")
  get_property(paths GLOBAL PROPERTY _wavecheck_outputs)
  # Relative paths, so that a copy of the build folder leaves the original alone.
  set(outputs "")
  foreach(path IN LISTS paths)
    file(RELATIVE_PATH output "${CMAKE_BINARY_DIR}" "${path}")
    list(APPEND outputs "${output}")
  endforeach()
  if(EXISTS "${record}")
    file(READ "${record}" old)
    list(REMOVE_ITEM old ${outputs} "")
    foreach(output IN LISTS old)
      file(REMOVE "${CMAKE_BINARY_DIR}/${output}")
    endforeach()
  endif()
  file(WRITE "${record}" "${outputs}")
endfunction()

cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _wavecheck_remove_old_outputs)

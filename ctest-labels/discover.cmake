# Runs inside ctest: asks a suite for its cases. `SUITE --list-ctest` prints a script that adds them.

function(wavecheck_discover suite build_folder device archs prefix labels arguments self)
  get_filename_component(suite_name "${suite}" NAME)
  if(NOT EXISTS "${suite}")
    return()
  endif()
endfunction()

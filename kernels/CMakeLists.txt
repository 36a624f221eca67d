# The conformance suite's kernels, area by area. generator/ is host code, and was added before.
add_custom_target(wavecheck-kernels)

file(GLOB area_lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(FILTER area_lists EXCLUDE REGEX "/generator/CMakeLists.txt$")
foreach(area_list IN LISTS area_lists)
  cmake_path(GET area_list PARENT_PATH area)
  add_subdirectory("${area}")
  get_directory_property(kernels DIRECTORY "${area}" _wavecheck_kernels)
  foreach(kernel IN LISTS kernels)
    add_dependencies(wavecheck-kernels ${kernel})
  endforeach()
endforeach()

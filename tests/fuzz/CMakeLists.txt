# Each NAME.c is a libFuzzer target, bin/fuzz-NAME. It starts from the files in seeds/NAME/, and uses
# NAME.dict if there is one. NAME.cmake, if there is one, may adjust `target` and append folders to `seeds`.
if(NOT WAVECHECK_EMULATOR)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  set(target fuzz-${name})
  if(WAVECHECK_FUZZ)
    add_executable(${target} "${source}")
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${target} OBJECT "${source}") # so that every build notices when one stops compiling
  endif()
  target_link_libraries(${target} PRIVATE wavecheck wavecheck_generator wavecheck_emulator)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/emulator")
  if(NOT WAVECHECK_FUZZ)
    continue()
  endif()

  file(GLOB seeds CONFIGURE_DEPENDS seeds/${name})
  file(GLOB dictionary CONFIGURE_DEPENDS ${name}.dict)
  list(TRANSFORM dictionary PREPEND -dict=)
  include("${CMAKE_CURRENT_SOURCE_DIR}/${name}.cmake" OPTIONAL)
  add_test(NAME self/fuzz/${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/quick.sh" $<TARGET_FILE:${target}>
    ${dictionary} ${seeds})
  set_tests_properties(self/fuzz/${name} PROPERTIES LABELS "self;fuzz")
endforeach()

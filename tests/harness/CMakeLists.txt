# The fixtures are suites in which most cases fail on purpose. The tests run them and read their reports.
enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)

function(add_fixture name)
  list(TRANSFORM ARGN PREPEND fixtures/)
  add_executable(harness-${name} ${ARGN})
  target_link_libraries(harness-${name} PRIVATE wavecheck)
  set(fixtures ${fixtures} harness-${name} PARENT_SCOPE)
endfunction()

add_fixture(c checks.c flow.c gates.c)
add_fixture(cxx as_cxx.cpp)
target_compile_options(harness-cxx PRIVATE -O0) # so that one of the two calls the checks that the other inlines
add_fixture(odd odd.c)
target_compile_definitions(harness-odd PRIVATE WC_BUILT_FOR="sm_90,gfx1100")
add_fixture(portable portable.c)
add_fixture(portable-cxx portable_cxx.cpp)
add_fixture(bare bare.cpp own_main.cpp)
target_compile_options(harness-portable-cxx PRIVATE -O0 -g0)
target_compile_options(harness-bare PRIVATE -O0)
wavecheck_add_hip_program(harness-bare-hip SOURCES fixtures/bare_as_hip.hip ARCHS gfx942 LIBRARIES wavecheck)
list(APPEND fixtures harness-bare-hip)
add_fixture(greatest greatest.c)
add_fixture(greatest-cxx greatest_as_cxx.cpp)

set(catch2_modules "")
find_package(Catch2 3 QUIET)
if(Catch2_FOUND AND NOT WAVECHECK_SANITIZE)
  add_executable(harness-catch2 fixtures/portable_in_catch2.cpp)
  add_executable(harness-catch2-cxx fixtures/portable_cxx.cpp)
  # conda's build needs the libstdc++ that lies beside it.
  cmake_path(SET catch2_libraries NORMALIZE "${Catch2_DIR}/../..")
  foreach(twin harness-catch2 harness-catch2-cxx)
    target_compile_definitions(${twin} PRIVATE WITH_CATCH2)
    target_compile_options(${twin} PRIVATE -O0 -g0)
    target_link_libraries(${twin} PRIVATE Catch2::Catch2WithMain)
    target_link_directories(${twin} PRIVATE "${catch2_libraries}")
    list(APPEND fixtures ${twin})
  endforeach()
  set(catch2_modules "${Catch2_DIR}")
endif()

wavecheck_add_self_test(harness SOURCES *.c LIBRARIES test_common DEPENDS ${fixtures} DEFINITIONS
  C_COMPILER="${CMAKE_C_COMPILER}" CXX_COMPILER="${CMAKE_CXX_COMPILER}" CATCH2_MODULES="${catch2_modules}"
  CATCH2_VERSION="${Catch2_VERSION}" CMAKE_PROGRAM="${CMAKE_COMMAND}" CTEST_PROGRAM="${CMAKE_CTEST_COMMAND}")

# Those tests use the harness to judge the harness. This one does not.
add_test(NAME self/harness/a_failed_check_fails COMMAND harness-c fails.check_eq)
set_tests_properties(self/harness/a_failed_check_fails PROPERTIES WILL_FAIL TRUE LABELS "self;harness")

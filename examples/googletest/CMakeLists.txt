cmake_minimum_required(VERSION 3.25)
project(googletest_example CXX)

find_package(GTest REQUIRED)
find_package(wavecheck 0.1 REQUIRED)
enable_testing()

# Any executable that links HIP will do, however it is built.
wavecheck_add_hip_program(tests SOURCES tests.hip LIBRARIES GTest::gtest_main)

target_link_libraries(tests PRIVATE wavecheck::gtest)
wavecheck_discover_tests(tests)

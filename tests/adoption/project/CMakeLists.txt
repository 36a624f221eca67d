# The tests choose the suite's source and the rest of its arguments.
cmake_minimum_required(VERSION 3.25)
project(adopter C)

find_package(wavecheck REQUIRED)
enable_testing()

wavecheck_add_suite(suite SOURCES ${SUITE} ${ARGUMENTS})

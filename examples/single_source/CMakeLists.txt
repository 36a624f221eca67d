cmake_minimum_required(VERSION 3.25)
project(single_source_example C)

find_package(wavecheck 0.1 REQUIRED)
enable_testing()

wavecheck_add_suite(reverse SOURCES reverse.hip)

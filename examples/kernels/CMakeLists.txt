cmake_minimum_required(VERSION 3.25)
project(kernels_example C)

find_package(wavecheck 0.1 REQUIRED)
enable_testing()

wavecheck_add_suite(example SOURCES test.c KERNELS wave_sum.hip)
wavecheck_add_kernels(example SOURCES swap_halves.s REQUIRES HasPermLanes32)

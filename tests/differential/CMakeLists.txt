# At -O0 a program needs more than the 16 KiB to which HIP 6 cuts a dynamic stack, so these run on HIP 7.
wavecheck_add_self_test(differential SOURCES *.c ALL_ARCHS
  LIBRARIES test_common m ${CMAKE_DL_LIBS} -Wl,--no-as-needed wavecheck_hip7
  ARGS --known-failures "${CMAKE_CURRENT_SOURCE_DIR}/known-failures.json")
wavecheck_add_kernels(test-differential SOURCES maths.hip NAME differential_maths OPTIONS -nogpuinc)

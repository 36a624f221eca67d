wavecheck_add_self_test(differential SOURCES *.c LIBRARIES test_common m ${CMAKE_DL_LIBS} ALL_ARCHS
  ARGS --known-failures "${CMAKE_CURRENT_SOURCE_DIR}/known-failures.json")
wavecheck_add_kernels(test-differential SOURCES maths.hip NAME differential_maths OPTIONS -nogpuinc)

wavecheck_add_self_test(cache SOURCES *.c LIBRARIES test_common)

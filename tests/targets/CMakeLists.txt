wavecheck_add_self_test(targets SOURCES *.c LIBRARIES test_common DEPENDS wavecheck-cli)

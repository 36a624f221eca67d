wavecheck_add_self_test(report SOURCES *.c LIBRARIES test_common DEPENDS wavecheck-cli)

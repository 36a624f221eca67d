add_executable(runner-fixture fixture/unruly.c)
target_link_libraries(runner-fixture PRIVATE wavecheck)

wavecheck_add_self_test(runner SOURCES *.c LIBRARIES test_common DEPENDS runner-fixture wavecheck-cli)

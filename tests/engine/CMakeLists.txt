if(NOT WAVECHECK_EMULATOR)
  return()
endif()

wavecheck_add_self_test(engine SOURCES faults.c scheduling.c ALL_ARCHS)
wavecheck_add_kernels(test-engine SOURCES faults.hip NAME engine_faults)

wavecheck_add_self_test(instructions SOURCES instructions.c LIBRARIES wavecheck_generator
  ARCHS gfx942 gfx1030 gfx1201)

_wavecheck_choose_archs(archs)
list(GET archs 0 first)
wavecheck_add_self_test(coverage SOURCES coverage.c LIBRARIES test_common DEPENDS test-engine wavecheck-cli
  DEFINITIONS FIRST_ARCH="${first}")

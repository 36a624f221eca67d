# These use wavecheck as another project would, from a temporary folder. Programs built there have no
# sanitizer, and so cannot load libraries that do.
if(WAVECHECK_SANITIZE OR NOT WAVECHECK_EMULATOR OR NOT WAVECHECK_UNIT OR NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

_wavecheck_choose_archs(archs)
list(FILTER archs EXCLUDE REGEX "^sm_")
if(archs)
  list(GET archs 0 arch)
  wavecheck_add_self_test(adoption SOURCES *.c LIBRARIES test_common DEPENDS conformance DEFINITIONS BUILT_ARCH="${arch}")
endif()

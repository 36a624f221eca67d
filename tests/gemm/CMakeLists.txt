set(WAVECHECK_MATRIX_LAYOUTS "" CACHE PATH "Tables from AMD's Matrix Instruction Calculator, to check ours against")
set(layouts "")
if(WAVECHECK_MATRIX_LAYOUTS)
  set(layouts ARGS --matrix-layouts "${WAVECHECK_MATRIX_LAYOUTS}")
endif()

wavecheck_add_self_test(reference SOURCES numbers.c tensor.c layouts.c reference.c ${layouts})
wavecheck_add_self_test(gemm-generator SOURCES generator.c LIBRARIES wavecheck_generator)
wavecheck_add_self_test(gemm-run SOURCES command.c matrix_unit.c ARCHS gfx950 gfx1100
  LIBRARIES wavecheck_generator test_common DEPENDS wavecheck-cli wavecheck_hip)

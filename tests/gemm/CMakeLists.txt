set(WAVECHECK_MATRIX_LAYOUTS "" CACHE PATH "Tables from AMD's Matrix Instruction Calculator, to check ours against")
set(WAVECHECK_SPARSE_LAYOUTS "" CACHE PATH "Its tables for the sparse instructions")
set(layouts "")
if(WAVECHECK_MATRIX_LAYOUTS)
  list(APPEND layouts --matrix-layouts "${WAVECHECK_MATRIX_LAYOUTS}")
endif()
if(WAVECHECK_SPARSE_LAYOUTS)
  list(APPEND layouts --sparse-layouts "${WAVECHECK_SPARSE_LAYOUTS}")
endif()

wavecheck_add_self_test(reference SOURCES numbers.c tensor.c layouts.c reference.c ARGS ${layouts})
wavecheck_add_self_test(gemm-generator SOURCES generator.c LIBRARIES wavecheck_generator)
wavecheck_add_self_test(gemm-run SOURCES command.c matrix_unit.c ARCHS gfx950 gfx1100 gfx1250
  LIBRARIES wavecheck_generator test_common DEPENDS wavecheck-cli wavecheck_hip)

wavecheck_add_self_test(rows SOURCES *.c LIBRARIES wavecheck_emulator test_common m)
if(TARGET test-rows)
  # The trials listen to the engine, the references must round as they are written, and rows of
  # their tables end early.
  target_include_directories(test-rows PRIVATE "${PROJECT_SOURCE_DIR}/emulator")
  target_compile_options(test-rows PRIVATE -ffp-contract=off -Wno-missing-field-initializers)
endif()

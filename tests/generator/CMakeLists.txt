set(libraries wavecheck_generator test_common)
wavecheck_add_self_test(generator SOURCES host/*.c LIBRARIES ${libraries})
target_include_directories(test-generator PRIVATE "${PROJECT_SOURCE_DIR}/unit" "${PROJECT_SOURCE_DIR}/kernels")

if(WAVECHECK_EMULATOR)
  wavecheck_add_kernels(generator-kernels WAVE64 SOURCES device/generator_twin.hip)
  wavecheck_add_self_test(generated ALL_ARCHS SOURCES device/*.c LIBRARIES ${libraries} DEPENDS generator-kernels)
  target_include_directories(test-generated PRIVATE "${PROJECT_SOURCE_DIR}/unit" "${PROJECT_SOURCE_DIR}/kernels")
endif()

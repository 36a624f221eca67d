file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
if(NOT TARGET wavecheck_emulator)
  list(FILTER sources EXCLUDE REGEX "/tools/(exec|mutate)(\\.c|/[^/]*)$")
endif()

add_executable(wavecheck-cli ${sources})
set_target_properties(wavecheck-cli PROPERTIES OUTPUT_NAME wavecheck)
target_include_directories(wavecheck-cli PRIVATE .)
target_compile_definitions(wavecheck-cli PRIVATE "WC_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(wavecheck-cli PRIVATE wavecheck_arch
  $<TARGET_NAME_IF_EXISTS:wavecheck> $<TARGET_NAME_IF_EXISTS:wavecheck_generator>)

# libwavecheck-adapter.so, for programs that have another framework, and so must not get libwavecheck.so's main.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(wavecheck_adapter SHARED ${sources})
target_include_directories(wavecheck_adapter PRIVATE include
  INTERFACE "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>" $<INSTALL_INTERFACE:include>)
target_link_libraries(wavecheck_adapter PRIVATE wavecheck)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
# It is never unloaded, as it has an exit handler.
target_link_options(wavecheck_adapter PRIVATE "LINKER:--version-script=${exports}" LINKER:-Bsymbolic LINKER:-z,nodelete)
set_target_properties(wavecheck_adapter PROPERTIES
  OUTPUT_NAME wavecheck-adapter EXPORT_NAME adapter VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS "${exports}")
add_dependencies(wavecheck_adapter wavecheck-emulation)
add_library(wavecheck::adapter ALIAS wavecheck_adapter)

# A suite links its own copy of its framework.
foreach(framework gtest catch2)
  add_library(wavecheck_${framework} INTERFACE)
  target_link_libraries(wavecheck_${framework} INTERFACE wavecheck_adapter)
  set_target_properties(wavecheck_${framework} PROPERTIES EXPORT_NAME ${framework})
  add_library(wavecheck::${framework} ALIAS wavecheck_${framework})
endforeach()
# Without it Catch2 2 declares no listeners, and a suite's own include of Catch2 may come before ours.
target_compile_definitions(wavecheck_catch2 INTERFACE CATCH_CONFIG_EXTERNAL_INTERFACES=)

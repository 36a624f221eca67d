# A library, so that the fuzz target can link it too.
file(GLOB report_sources CONFIGURE_DEPENDS report/*.c)
add_library(wavecheck_report STATIC ${report_sources})
target_link_libraries(wavecheck_report PUBLIC wavecheck)
file(GLOB page_files report/*.html report/*.css report/*.js)
set_source_files_properties(report/html.c PROPERTIES
  COMPILE_DEFINITIONS "WC_REPORT_FOLDER=\"${CMAKE_CURRENT_SOURCE_DIR}/report\""
  OBJECT_DEPENDS "${page_files}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${report_sources})
if(NOT TARGET wavecheck_emulator)
  list(FILTER sources EXCLUDE REGEX "/tools/(coverage|exec|mutate)(\\.c|/[^/]*)$")
endif()

add_executable(wavecheck-cli ${sources})
set_target_properties(wavecheck-cli PROPERTIES OUTPUT_NAME wavecheck)
target_include_directories(wavecheck-cli PRIVATE .)
target_compile_definitions(wavecheck-cli PRIVATE "WC_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(wavecheck-cli PRIVATE wavecheck_report wavecheck wavecheck_generator)
if(TARGET wavecheck_emulator)
  target_link_libraries(wavecheck-cli PRIVATE wavecheck_emulator)
endif()

configure_file(slurm.sh "${PROJECT_BINARY_DIR}/bin/wavecheck-slurm" COPYONLY)

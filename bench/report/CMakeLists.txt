add_executable(bench-report report.c)
target_link_libraries(bench-report PRIVATE wavecheck_report)
target_include_directories(bench-report PRIVATE "${PROJECT_SOURCE_DIR}")

target_link_libraries(${target} PRIVATE wavecheck_report)

# Helpers for tests that run programs: LIBRARIES test_common.
add_library(test_common STATIC EXCLUDE_FROM_ALL scratch.c)
target_include_directories(test_common PUBLIC include)
target_link_libraries(test_common PUBLIC wavecheck)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(wavecheck_generator STATIC ${sources})
target_include_directories(wavecheck_generator PUBLIC include)
target_link_libraries(wavecheck_generator PUBLIC wavecheck_arch)

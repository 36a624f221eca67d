file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(wavecheck_arch STATIC ${sources})
target_include_directories(wavecheck_arch PUBLIC include)
target_link_libraries(wavecheck_arch PUBLIC wavecheck_support m)

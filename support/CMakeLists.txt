file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(wavecheck_support STATIC ${sources})
target_include_directories(wavecheck_support PUBLIC include)
target_link_libraries(wavecheck_support PUBLIC PkgConfig::JANSSON PkgConfig::SODIUM Threads::Threads ${CMAKE_DL_LIBS})

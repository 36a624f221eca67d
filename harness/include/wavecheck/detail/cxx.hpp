/* The machinery behind <wavecheck/wavecheck.h> in C++ and HIP. Not for direct use. */
#ifndef WAVECHECK_DETAIL_CXX_HPP
#define WAVECHECK_DETAIL_CXX_HPP

#include <wavecheck/detail/assertions.hpp>
#include <wavecheck/detail/cases.hpp>
#include <wavecheck/detail/generators.hpp>
#include <wavecheck/detail/matchers.hpp>

/* Catch2 2's way to ask for Catch::Session. */
#ifdef CATCH_CONFIG_RUNNER
#include <wavecheck/detail/session.hpp>
#endif

#endif

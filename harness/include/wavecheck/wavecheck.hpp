/* <wavecheck/wavecheck.h> with what would make it slow to compile: the standard headers that a Catch2 suite
 * may have come to rely on, the matcher for regular expressions, Catch::Session, and Catch2 2's spellings. */
#ifndef WAVECHECK_WAVECHECK_HPP
#define WAVECHECK_WAVECHECK_HPP

#include <algorithm>
#include <cassert>
#include <chrono>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <ostream>
#include <random>
#include <regex>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>
#include <wavecheck/detail/session.hpp>
#include <wavecheck/wavecheck.h>

namespace Catch {
namespace Matchers {
/* The whole string must match the ECMAScript expression. */
template <class Text> auto Matches(const Text &pattern, CaseSensitive sensitive = CaseSensitive::Yes) {
    using regex = wc_detail::later<std::regex, Text>;
    const auto flags = sensitive == CaseSensitive::Yes ? regex::ECMAScript : regex::ECMAScript | regex::icase;
    return wc_detail::matching<std::string>(
        sensitive == CaseSensitive::Yes ? "matches " : "matches, in any case, ", std::string(pattern),
        [flags](const std::string &wanted, const auto &text) {
            const wc_chars chars = wc_detail::chars_of(text);
            return chars.start &&
                   std::regex_match(chars.start, chars.start + chars.size, regex(wanted, flags));
        });
}
} // namespace Matchers

using namespace Matchers;
} // namespace Catch

using Catch::Approx;

#endif

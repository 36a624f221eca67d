/* Catch2's matchers and Approx. Not for direct use. */
#ifndef WAVECHECK_DETAIL_MATCHERS_HPP
#define WAVECHECK_DETAIL_MATCHERS_HPP

#include <wavecheck/detail/assertions.hpp>

namespace Catch {
enum class CaseSensitive { Yes, No };

class Approx {
    wc_tolerance tolerance;

    template <class T> using if_real = wc_detail::when<__is_constructible(double, T)>;

  public:
    explicit Approx(double value) : tolerance{WC_APPROXIMATELY, value, 0, 100 * __FLT_EPSILON__, 0, 0} {}
    template <class T, if_real<T> = 0> explicit Approx(const T &value) : Approx(static_cast<double>(value)) {}
    static Approx custom() {
        return Approx(0.0);
    }
    template <class T> Approx operator()(const T &value) const {
        Approx other = *this;
        other.tolerance.target = static_cast<double>(value);
        return other;
    }
    Approx operator-() const {
        Approx other = *this;
        other.tolerance.target = -tolerance.target;
        return other;
    }
    template <class T> Approx &epsilon(const T &value) {
        tolerance.epsilon = static_cast<double>(value);
        return *this;
    }
    template <class T> Approx &margin(const T &value) {
        tolerance.margin = static_cast<double>(value);
        return *this;
    }
    template <class T> Approx &scale(const T &value) {
        tolerance.scale = static_cast<double>(value);
        return *this;
    }
    void wc_explain(wc_draft *out) const {
        wc_draft_add_tolerance(out, &tolerance);
    }

#define WC_APPROX_RELATION(symbol, mirrored, relation)                                                       \
    template <class T, if_real<T> = 0> friend bool operator symbol(const T &value, const Approx &approx) {   \
        return wc_tolerates(&approx.tolerance, relation, static_cast<double>(value));                        \
    }                                                                                                        \
    template <class T, if_real<T> = 0> friend bool operator mirrored(const Approx &approx, const T &value) { \
        return value symbol approx;                                                                          \
    }
    WC_APPROX_RELATION(==, ==, WC_EQ)
    WC_APPROX_RELATION(!=, !=, WC_NE)
    WC_APPROX_RELATION(<=, >=, WC_LE)
    WC_APPROX_RELATION(>=, <=, WC_GE)
#undef WC_APPROX_RELATION
};

namespace literals {
inline Approx operator""_a(long double value) {
    return Approx(static_cast<double>(value));
}
inline Approx operator""_a(unsigned long long value) {
    return Approx(static_cast<double>(value));
}
} // namespace literals

namespace Matchers {
/* A base of every matcher, through which &&, || and ! are found. */
struct any_matcher {};

/* A template so that std::string may be incomplete until someone derives from it. */
template <class String> class described_matcher : public any_matcher {
  protected:
    virtual String describe() const = 0;

  public:
    virtual ~described_matcher() = default;
    String toString() const {
        return describe();
    }
    void wc_explain(wc_draft *out) const {
        wc_detail::stream{out} << describe();
    }
};

using MatcherGenericBase = described_matcher<std::string>;

template <class T> struct MatcherBase : described_matcher<wc_detail::later<std::string, T>> {
    virtual bool match(const T &value) const = 0;
};
} // namespace Matchers
} // namespace Catch

namespace wc_detail {

template <class T>
constexpr bool is_matcher = std::is_base_of_v<Catch::Matchers::any_matcher, std::decay_t<T>>;

template <class T> using have_string = char[sizeof(later<std::string, T>)];

struct nothing {
    void wc_explain(wc_draft *) const {}
};

/* Every matcher of ours: test(subject, value) decides, and the words and the subject say what was wanted.
 * Like Catch2's, one for numbers or strings can be passed as a MatcherBase<Argument>. */
template <class Subject, class Test, class Argument = nothing> struct matcher : Catch::Matchers::any_matcher {
    const char *words;
    Subject subject;
    Test test;

    template <class T> bool match(T &&value) const {
        return static_cast<bool>(test(subject, value));
    }
    void wc_explain(wc_draft *out) const {
        stream{out} << words;
        wc_detail::describe(out, subject);
    }
    auto describe() const {
        return Catch::Detail::stringify(*this);
    }
    auto toString() const {
        return describe();
    }

    struct adapter : Catch::Matchers::MatcherBase<Argument> {
        const matcher &adapted;

        explicit adapter(const matcher &original) : adapted(original) {}
        bool match(const Argument &value) const override {
            return adapted.match(value);
        }
        later<std::string, Test> describe() const override {
            return adapted.describe();
        }
    };
    /* Without <string> an adapter cannot be compiled, and nobody can want one. */
    static constexpr bool adapts = !std::is_same_v<Argument, nothing> && can<have_string, Test>;
    operator std::conditional_t<adapts, adapter, nothing>() const {
        return adapter(*this);
    }
};

/* As in Catch2, a matcher refers to another that has a name, and takes over a temporary one. */
template <class Argument = nothing, class Subject, class Test>
matcher<Subject, Test, Argument> matching(const char *words, Subject &&subject, Test test) {
    return {{}, words, WC_FORWARD(subject), WC_FORWARD(test)};
}
template <class T> std::decay_t<const T> copy_of(const T &value) {
    return value;
}

template <class Left, class Right> struct joined {
    Left left;
    const char *word;
    Right right;

    void wc_explain(wc_draft *out) const {
        stream{out} << "( ";
        wc_detail::describe(out, left);
        stream{out} << word;
        wc_detail::describe(out, right);
        stream{out} << " )";
    }
};

struct real_pattern {
    wc_tolerance tolerance;

    void wc_explain(wc_draft *out) const {
        wc_draft_add_tolerance(out, &tolerance);
    }
};

template <class Awaited> auto within(const wc_tolerance &tolerance) {
    return matching<double>(
        "", later<real_pattern, Awaited>{tolerance},
        [](const auto &wanted, double value) { return wc_tolerates(&wanted.tolerance, WC_EQ, value); });
}

template <class Text> auto match_text(wc_placing placing, const Text &text, Catch::CaseSensitive sensitive) {
    const bool any_case = sensitive == Catch::CaseSensitive::No;
    return matching<std::string>(wc_placing_words(placing, any_case), copy_of(text),
                                 [=](const auto &part, const auto &whole) {
                                     return wc_chars_hold(chars_of(whole), placing, chars_of(part), any_case);
                                 });
}

struct equal {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-compare"
    template <class Left, class Right> bool operator()(const Left &left, const Right &right) const {
        return static_cast<bool>(left == right);
    }
#pragma GCC diagnostic pop
};

template <class Range, class Predicate> bool any_of(Range &range, const Predicate &holds) {
    for (auto &&item : range)
        if (holds(item))
            return true;
    return false;
}

template <class Range> using give_size = decltype(some<Range>().size());
template <class Range> size_t size_of(Range &range) {
    size_t count = 0;
    if constexpr (can<give_size, Range>)
        count = static_cast<size_t>(range.size());
    else
        wc_detail::any_of(range, [&](auto &) { return ++count == 0; });
    return count;
}

template <class Range, class Wanted, class Equal>
bool same_in_order(Range &range, Wanted &wanted, const Equal &same) {
    auto next = wc_detail::begin_of(wanted, 0);
    size_t left = size_of(wanted);
    const auto differs = [&](auto &item) { return left-- == 0 || !same(item, *next) || (++next, false); };
    return !wc_detail::any_of(range, differs) && left == 0;
}

template <class Range, class Wanted, class Equal>
bool same_in_any_order(Range &range, Wanted &wanted, const Equal &same) {
    auto next = wc_detail::begin_of(wanted, 0);
    list<decltype(next)> unmatched;
    for (size_t left = size_of(wanted); left > 0; left--, ++next)
        unmatched.add(next);
    /* Those before `first` have been matched, so two ranges in the same order cost one comparison an item. */
    size_t first = 0;
    const auto lacks_partner = [&](auto &item) {
        for (size_t i = first; i < unmatched.count; i++)
            if (same(item, **unmatched.items[i]))
                return *unmatched.items[i] = *unmatched.items[first++], false;
        return true;
    };
    return !wc_detail::any_of(range, lacks_partner) && first == unmatched.count;
}

/* Whether some item gives `outcome` is to be `found`. */
template <bool outcome, bool found, class Matcher> auto match_items(const char *words, Matcher &&each) {
    return matching(words, WC_FORWARD(each), [](const auto &wanted, auto &range) {
        return wc_detail::any_of(range, [&](auto &item) { return wanted.match(item) == outcome; }) == found;
    });
}

template <class Awaited> auto is_true() {
    return matching("true", later<nothing, Awaited>(),
                    [](auto, auto &item) { return static_cast<bool>(item); });
}

/* A braced list dies with its statement, so a matcher has a copy. */
template <class T> struct braced {
    list<T> copy;

    struct iterator {
        T *const *at;
        const T &operator*() const {
            return **at;
        }
        void operator++() {
            ++at;
        }
        bool operator!=(iterator other) const {
            return at != other.at;
        }
    };
    iterator begin() const {
        return {copy.items};
    }
    iterator end() const {
        return {copy.items + copy.count};
    }
};

template <class Vector> struct approximate_vector : Catch::Matchers::any_matcher {
    Vector wanted;
    Catch::Approx approx;

    template <class Range> bool match(Range &&range) const {
        return same_in_order(range, wanted,
                             [&](const auto &item, const auto &target) { return item == approx(target); });
    }
    void wc_explain(wc_draft *out) const {
        stream{out} << "is approx: ";
        wc_detail::describe(out, wanted);
    }
    approximate_vector epsilon(double value) {
        return approx.epsilon(value), *this;
    }
    approximate_vector margin(double value) {
        return approx.margin(value), *this;
    }
    approximate_vector scale(double value) {
        return approx.scale(value), *this;
    }
};

template <class T, class Matcher>
bool check_that(const char *file, int line, const char *text, T &&value, const Matcher &wanted) {
    const bool passed = wanted.match(value);
    if (!passed || !WC_COUNT_QUIET_PASS())
        wc_check_matched(file, line, text, passed, datum_of(value), datum_of(wanted));
    return passed;
}

#ifdef __cpp_exceptions
inline bool nothing_thrown(const char *file, int line, const char *text) {
    wc_note(file, line, text, WC_NOTE_FAILURE, "no exception was thrown");
    return false;
}

template <class Expected, class Action, class Matcher>
bool check_thrown(const char *file, int line, const char *text, const Action &action, const Matcher &wanted) {
    try {
        action();
    } catch (const Expected &exception) {
        return wc_detail::check_that(file, line, text, exception, wanted);
    }
    return nothing_thrown(file, line, text);
}

template <class Action, class Wanted>
bool check_thrown_text(const char *file, int line, const char *text, const Action &action,
                       const Wanted &wanted) {
    struct never_thrown {
        const char *c_str() const {
            return "";
        }
    };
    const auto check_text = [&](const char *message) {
        if constexpr (is_matcher<Wanted>)
            return wc_detail::check_that(file, line, text, message, wanted);
        else
            return check_that(file, line, text, message,
                              match_text(WC_WHOLE, wanted, Catch::CaseSensitive::Yes));
    };
    try {
        action();
    } catch (const std::exception &exception) {
        return check_text(exception.what());
    } catch (const char *message) {
        return check_text(message);
    } catch (const std::conditional_t<can<have_string, Action>, std::string, never_thrown> &message) {
        return check_text(message.c_str());
    }
    return nothing_thrown(file, line, text);
}
#endif

} // namespace wc_detail

namespace Catch::Matchers {

template <class Left, class Right,
          wc_detail::when<wc_detail::is_matcher<Left> && wc_detail::is_matcher<Right>> = 0>
auto operator&&(Left &&left, Right &&right) {
    return wc_detail::matching(
        "", wc_detail::joined<Left, Right>{WC_FORWARD(left), " and ", WC_FORWARD(right)},
        [](const auto &both, auto &value) { return both.left.match(value) && both.right.match(value); });
}
template <class Left, class Right,
          wc_detail::when<wc_detail::is_matcher<Left> && wc_detail::is_matcher<Right>> = 0>
auto operator||(Left &&left, Right &&right) {
    return wc_detail::matching(
        "", wc_detail::joined<Left, Right>{WC_FORWARD(left), " or ", WC_FORWARD(right)},
        [](const auto &both, auto &value) { return both.left.match(value) || both.right.match(value); });
}
template <class Matcher, wc_detail::when<wc_detail::is_matcher<Matcher>> = 0>
auto operator!(Matcher &&opposite) {
    return wc_detail::matching("not ", WC_FORWARD(opposite),
                               [](const auto &it, auto &value) { return !it.match(value); });
}

/* Numbers. Each is a template only so that it is not compiled unless it is used. */

template <class T = void> auto WithinAbs(double target, double margin) {
    return wc_detail::within<T>({WC_WITHIN_MARGIN, target, margin, 0, 0, 0});
}
template <class T>
auto WithinRel(T target,
               double epsilon = 100 * (std::is_same_v<T, float> ? __FLT_EPSILON__ : __DBL_EPSILON__)) {
    return wc_detail::within<wc_detail::later<void, T>>(
        {WC_WITHIN_RATIO, static_cast<double>(target), 0, epsilon, 0, 0});
}
template <class T> auto WithinULP(T target, uint64_t ulps) {
    static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>,
                  "the target says whose ULPs these are");
    const wc_tolerance_kind kind = std::is_same_v<T, float> ? WC_WITHIN_FLOAT_ULPS : WC_WITHIN_DOUBLE_ULPS;
    return wc_detail::within<wc_detail::later<void, T>>({kind, target, 0, 0, 0, ulps});
}
template <class T = void> auto IsNaN() {
    return wc_detail::within<T>({WC_NOT_A_NUMBER, 0, 0, 0, 0, 0});
}

/* Strings */

#define WC_TEXT_MATCHER(name, placing)                                          \
    template <class Text, wc_detail::when<wc_detail::is_text<Text>> = 0>        \
    auto name(const Text &text, CaseSensitive sensitive = CaseSensitive::Yes) { \
        return wc_detail::match_text(placing, text, sensitive);                 \
    }
WC_TEXT_MATCHER(Equals, WC_WHOLE)
WC_TEXT_MATCHER(StartsWith, WC_AT_START)
WC_TEXT_MATCHER(EndsWith, WC_AT_END)
WC_TEXT_MATCHER(ContainsSubstring, WC_ANYWHERE)
#undef WC_TEXT_MATCHER

/* Ranges */

template <class T = void> auto IsEmpty() {
    return wc_detail::matching("is empty", wc_detail::later<wc_detail::nothing, T>(),
                               [](auto, auto &range) { return wc_detail::size_of(range) == 0; });
}

template <class Size> auto SizeIs(Size &&size) {
    if constexpr (wc_detail::is_matcher<Size>)
        return wc_detail::matching("size matches ", WC_FORWARD(size), [](const auto &wanted, auto &range) {
            return wanted.match(wc_detail::size_of(range));
        });
    else
        return wc_detail::matching("has size == ", static_cast<size_t>(size), [](size_t wanted, auto &range) {
            return wc_detail::size_of(range) == wanted;
        });
}

template <class Matcher> auto AllMatch(Matcher &&each) {
    return wc_detail::match_items<false, false>("all match ", WC_FORWARD(each));
}
template <class Matcher> auto AnyMatch(Matcher &&each) {
    return wc_detail::match_items<true, true>("any match ", WC_FORWARD(each));
}
template <class Matcher> auto NoneMatch(Matcher &&each) {
    return wc_detail::match_items<true, false>("none match ", WC_FORWARD(each));
}
template <class T = void> auto AllTrue() {
    return AllMatch(wc_detail::is_true<T>());
}
template <class T = void> auto AnyTrue() {
    return AnyMatch(wc_detail::is_true<T>());
}
template <class T = void> auto NoneTrue() {
    return NoneMatch(wc_detail::is_true<T>());
}

template <class T, class Equal = wc_detail::equal> auto VectorContains(const T &item, Equal same = {}) {
    return wc_detail::matching(
        "contains ", wc_detail::copy_of(item), [same](const auto &wanted, auto &range) {
            using Range = std::decay_t<decltype(range)>;
            /* Catch2 2's spelling of ContainsSubstring. */
            if constexpr (wc_detail::is_text<T> && wc_detail::is_text<Range>)
                return (void)same, ContainsSubstring(wanted).match(range);
            else
                return wc_detail::any_of(range, [&](auto &held) { return same(held, wanted); });
        });
}
template <class T, class Equal = wc_detail::equal> auto Contains(T item, Equal same = {}) {
    if constexpr (wc_detail::is_matcher<T>)
        return AnyMatch(WC_FORWARD(item));
    else if constexpr (std::is_same_v<Equal, CaseSensitive>)
        return ContainsSubstring(item, same);
    else
        return VectorContains(item, same);
}
template <class T, class Allocator = std::allocator<T>> auto Contains(std::vector<T, Allocator> items) {
    return wc_detail::matching("contains ", WC_FORWARD(items), [](const auto &wanted, auto &range) {
        if constexpr (std::is_same_v<std::decay_t<decltype(*range.begin())>, std::vector<T, Allocator>>)
            return VectorContains(wanted).match(range);
        else
            return !wc_detail::any_of(wanted,
                                      [&](const T &item) { return !VectorContains(item).match(range); });
    });
}

#define WC_RANGE_MATCHER(name, vector_name, words, compare)                                            \
    template <class Range, class Equal = wc_detail::equal> auto name(Range &&items, Equal same = {}) { \
        return wc_detail::matching(words, WC_FORWARD(items), [same](auto &wanted, auto &range) {       \
            return wc_detail::compare(range, wanted, same);                                            \
        });                                                                                            \
    }                                                                                                  \
    template <class T, class Equal = wc_detail::equal>                                                 \
    auto name(std::initializer_list<T> items, Equal same = {}) {                                       \
        return name(wc_detail::braced<T>{wc_detail::list_of<T>(items)}, same);                         \
    }                                                                                                  \
    template <class T, class Allocator = std::allocator<T>>                                            \
    auto vector_name(std::vector<T, Allocator> items) {                                                \
        return name(WC_FORWARD(items));                                                                \
    }
WC_RANGE_MATCHER(RangeEquals, Equals, "elements are ", same_in_order)
WC_RANGE_MATCHER(UnorderedRangeEquals, UnorderedEquals, "unordered elements are ", same_in_any_order)
#undef WC_RANGE_MATCHER

template <class T, class Allocator = std::allocator<T>> auto Approx(std::vector<T, Allocator> items) {
    return wc_detail::approximate_vector<decltype(items)>{{}, WC_FORWARD(items), Catch::Approx(T())};
}

/* Others */

template <class T, class Function, class Text = const char *>
auto Predicate(Function holds, const Text &words = "") {
    return wc_detail::matching<T>(
        "matches predicate: ", wc_detail::copy_of(words),
        [test = WC_FORWARD(holds)](const auto &, const T &value) { return test(value); });
}

template <class Matcher> auto MessageMatches(Matcher &&text) {
    return wc_detail::matching(
        "has a message that ", WC_FORWARD(text),
        [](const auto &wanted, auto &exception) { return wanted.match(exception.what()); });
}
template <class Text> auto Message(const Text &text) {
    return MessageMatches(Equals(text));
}

} // namespace Catch::Matchers

#define WC_CHECK_THAT(text, value, ...) wc_detail::check_that(WC_SITE(text), value, __VA_ARGS__)
#define WC_CHECK_THROWN(text, action, type, ...)            \
    wc_detail::check_thrown<std::remove_reference_t<type>>( \
        WC_SITE(text), [&] { static_cast<void>(action); }, __VA_ARGS__)
#define WC_CHECK_THROWN_TEXT(text, action, ...) \
    wc_detail::check_thrown_text(WC_SITE(text), [&] { static_cast<void>(action); }, __VA_ARGS__)

#endif

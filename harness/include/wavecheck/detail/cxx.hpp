/* The machinery behind <wavecheck/wavecheck.h> in C++ and HIP. Not for direct use. */
#ifndef WAVECHECK_DETAIL_CXX_HPP
#define WAVECHECK_DETAIL_CXX_HPP

#include <exception>
#include <type_traits>
#include <wavecheck/detail/calls.h>

namespace wc_detail {

#ifdef __cpp_exceptions
struct case_left {};

inline void leave_by_exception() {
    throw case_left();
}

inline void call_catching(void (*body)(const void *), const void *row) {
    try {
        body(row);
    } catch (const case_left &) {
        return;
    } catch (const std::exception &exception) {
        wc_note(nullptr, 0, "", WC_NOTE_EXCEPTION, exception.what());
    } catch (...) {
        wc_note(nullptr, 0, "", WC_NOTE_EXCEPTION, "Unknown exception");
    }
}

inline const wc_language *language() noexcept {
    static const wc_language with_exceptions = {call_catching, leave_by_exception};
    return &with_exceptions;
}
#define WC_LANGUAGE wc_detail::language()
#else
#define WC_LANGUAGE nullptr
#endif

template <class T, class = void> constexpr bool has_c_str = false;
template <class T> constexpr bool has_c_str<T, std::void_t<decltype(&T::c_str)>> = true;

template <class T> wc_datum datum_of(const T &value) {
    if constexpr (std::is_same_v<T, bool>)
        return wc_bool_datum(value);
    else if constexpr (std::is_enum_v<T>)
        return datum_of(static_cast<std::underlying_type_t<T>>(value));
    else if constexpr (std::is_integral_v<T> && std::is_signed_v<T>)
        return wc_signed_datum(value);
    else if constexpr (std::is_integral_v<T>)
        return wc_unsigned_datum(value);
    else if constexpr (std::is_same_v<T, float>)
        return wc_float_datum(value);
    else if constexpr (std::is_floating_point_v<T>)
        return wc_double_datum(static_cast<double>(value));
    else if constexpr (std::is_convertible_v<const T &, const char *>)
        return wc_string_datum(value);
    else if constexpr (std::is_convertible_v<const T &, const volatile void *>)
        return wc_pointer_datum(value);
    else if constexpr (has_c_str<T>)
        return wc_string_datum(value.c_str());
    else
        return wc_opaque_datum();
}

template <class T> const volatile void *address_of(T value) {
    if constexpr (std::is_integral_v<T>) /* NULL */
        return reinterpret_cast<const void *>(static_cast<intptr_t>(value));
    else
        return value;
}

template <class T> constexpr bool is_number = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <wc_relation relation, class Left, class Right>
bool compare(const char *file, int line, const char *text, Left left, Right right) {
    static_assert(std::is_scalar_v<Left> && std::is_scalar_v<Right>,
                  "CHECK_EQ and its kin take numbers and pointers: write CHECK(a == b)");
    if constexpr (!is_number<Left> || !is_number<Right>)
        return wc_check_pointers(file, line, text, relation, address_of(left), address_of(right));
    else if constexpr (std::is_floating_point_v<Left> || std::is_floating_point_v<Right>)
        return wc_check_reals(file, line, text, relation, static_cast<long double>(left),
                              static_cast<long double>(right));
    else
        return wc_check_integers(file, line, text, relation, static_cast<wc_any_integer>(left),
                                 static_cast<wc_any_integer>(right));
}

/* `split <= a == b` groups as `(split <= a) == b`, which is how a check sees both operands. Under && and ||
 * the pieces turn into plain truth values, so those work as usual and show no operands. Numbers are held by
 * value, because temporaries are most of what a check costs to compile. */
enum splitter { split };

template <class T> using if_number = std::enable_if_t<std::is_arithmetic_v<T>, int>;
template <class T> using unless_number = std::enable_if_t<!std::is_arithmetic_v<T>, int>;

template <class Left, wc_relation relation, class Right> struct comparison {
    Left left;
    Right right;

/* A literal such as 3 is no longer known to be positive here, nor 0 to be a null pointer. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-compare"
    __attribute__((always_inline)) explicit operator bool() const {
        using plain_left = std::decay_t<Left>;
        using plain_right = std::decay_t<Right>;
        if constexpr ((std::is_pointer_v<plain_left> && std::is_integral_v<plain_right>) ||
                      (std::is_integral_v<plain_left> && std::is_pointer_v<plain_right>))
            return WC_HOLDS(address_of(left), relation, address_of(right));
        else if constexpr (relation == WC_EQ)
            return static_cast<bool>(left == right);
        else if constexpr (relation == WC_NE)
            return static_cast<bool>(left != right);
        else if constexpr (relation == WC_LT)
            return static_cast<bool>(left < right);
        else if constexpr (relation == WC_LE)
            return static_cast<bool>(left <= right);
        else if constexpr (relation == WC_GT)
            return static_cast<bool>(left > right);
        else
            return static_cast<bool>(left >= right);
    }
#pragma GCC diagnostic pop
};

template <class Left> struct left_operand {
    Left left;

    explicit operator bool() const {
        static_assert(!std::is_array_v<std::remove_reference_t<Left>>, "text is not a condition");
        return static_cast<bool>(left);
    }
};

template <class Left, if_number<Left> = 0> left_operand<Left> operator<=(splitter, Left left) {
    return {left};
}

template <class Left, unless_number<Left> = 0>
left_operand<const Left &> operator<=(splitter, const Left &left) {
    return {left};
}

#define WC_RELATION(symbol, relation)                                                          \
    template <class Left, class Right, if_number<Right> = 0>                                   \
    comparison<Left, relation, Right> operator symbol(left_operand<Left> first, Right right) { \
        return {first.left, right};                                                            \
    }                                                                                          \
    template <class Left, class Right, unless_number<Right> = 0>                               \
    comparison<Left, relation, const Right &> operator symbol(left_operand<Left> first,        \
                                                              const Right &right) {            \
        return {first.left, right};                                                            \
    }
WC_RELATION(==, WC_EQ)
WC_RELATION(!=, WC_NE)
WC_RELATION(<, WC_LT)
WC_RELATION(<=, WC_LE)
WC_RELATION(>, WC_GT)
WC_RELATION(>=, WC_GE)
#undef WC_RELATION

template <class Left, class Right> auto operator&(left_operand<Left> first, const Right &right) {
    return first.left & right;
}
template <class Left, class Right> auto operator|(left_operand<Left> first, const Right &right) {
    return first.left | right;
}
template <class Left, class Right> auto operator^(left_operand<Left> first, const Right &right) {
    return first.left ^ right;
}

template <bool wanted, class T> bool check(const char *file, int line, const char *text, T condition) {
    return wc_check_truth(file, line, text, static_cast<bool>(condition) == wanted);
}

template <bool wanted, class Left, wc_relation relation, class Right>
bool check(const char *file, int line, const char *text, comparison<Left, relation, Right> made) {
    const bool passed = static_cast<bool>(made) == wanted;
    if (!passed || !WC_COUNT_QUIET_PASS())
        wc_check_expanded(file, line, text, passed, datum_of(made.left), relation, datum_of(made.right));
    return passed;
}

#ifdef __cpp_exceptions
/* Whether `action` throws an `Expected`, or anything at all for void. Another exception goes on its way. */
template <class Expected, class Action> bool throws(const Action &action) {
    struct never_thrown {};
    try {
        action();
    } catch (const case_left &) {
        throw;
    } catch (const std::conditional_t<std::is_void_v<Expected>, never_thrown,
                                      std::remove_reference_t<Expected>> &) {
        return true;
    } catch (...) {
        if (!std::is_void_v<Expected>)
            throw;
        return true;
    }
    return false;
}
#endif

/* Builds a message from `a << b`, or holds the format for printf's arguments. */
struct stream {
    const char *text = "";

    template <class T> stream operator<<(const T &value) const {
        if constexpr (std::is_same_v<T, char>) {
            const char letter[] = {value, '\0'};
            return {wc_message_extend(text, wc_string_datum(letter))};
        } else {
            return {wc_message_extend(text, datum_of(value))};
        }
    }
};

/* `ARGUMENTS + end()` is well formed even when there are no arguments. */
struct end {
    const char *operator+() const {
        return "";
    }
};

template <class T> const T &operator+(const T &value, end) {
    return value; /* NOLINT(bugprone-return-const-ref-from-parameter): used in the same expression */
}

template <class... Arguments> const char *message(stream start, const Arguments &...arguments) {
    if constexpr (sizeof...(arguments) == 0)
        return start.text;
    else
        return wc_message(start.text, arguments...);
}

template <size_t count> size_t capture(const char *const (&names)[count], const wc_datum (&values)[count]) {
    return wc_info_capture(count, names, values);
}

class section {
    wc_section_scope scope;
    int exceptions_at_entry = std::uncaught_exceptions();

  public:
    explicit section(wc_section_scope opened) : scope{opened.entered, false} {}
    section(const section &) = delete;
    ~section() {
        if (std::uncaught_exceptions() > exceptions_at_entry)
            wc_section_unwind();
        wc_section_leave(&scope);
    }
    explicit operator bool() const {
        return scope.entered;
    }
};

/* The arguments of GENERATE are values, or these, which stand for several. */
namespace generators {
template <class T> struct stepping {
    T begin, end, step;
};

template <class T> stepping<T> range(T begin, T end, T step) {
    static_assert(std::is_integral_v<T>, "a range holds integers");
    return {begin, end, step};
}

template <class T> stepping<T> range(T begin, T end) {
    return range(begin, end, static_cast<T>(begin < end || !std::is_signed_v<T> ? 1 : -1));
}

template <class T> struct listing {
    const T *items;
    size_t count;
};

template <class T, size_t count> listing<T> values(const T (&items)[count]) {
    return {items, count};
}
} // namespace generators

template <class T> size_t count_of(const T &) {
    return 1;
}
template <class T> size_t count_of(generators::listing<T> list) {
    return list.count;
}
template <class T> size_t count_of(generators::stepping<T> range) {
    return wc_range_count(static_cast<int64_t>(range.begin), static_cast<int64_t>(range.end),
                          static_cast<int64_t>(range.step));
}

template <class T> T item_of(const T &value, size_t) {
    return value;
}
template <class T> T item_of(generators::listing<T> list, size_t index) {
    return list.items[index];
}
template <class T> T item_of(generators::stepping<T> range, size_t index) {
    return static_cast<T>(static_cast<size_t>(range.begin) + index * static_cast<size_t>(range.step));
}

template <class First, class... Rest>
auto pick(size_t index, const First &first, const Rest &...rest) -> decltype(item_of(first, 0)) {
    if constexpr (sizeof...(rest) > 0)
        if (index >= count_of(first))
            return wc_detail::pick(index - count_of(first), rest...);
    return item_of(first, index);
}

template <class... Sources> auto generate(const char *file, int line, int id, Sources... sources) {
    return wc_detail::pick(wc_generate_index(file, line, id, (count_of(sources) + ...)), sources...);
}

/* g++ drops or rejects a section attribute in templates and inline functions. A static member of a template
 * is initialised before main wherever it is named, which serves as well. */
template <class Source> struct gate_listing {
    static inline const bool listed = wc_register_gate(Source::gate());
};

} // namespace wc_detail

#define WC_COMPARE(text, relation, a, b) wc_detail::compare<relation>(WC_SITE(text), a, b)

/* Initialisers share one function, which compiles faster than a constructor for each case. */
#define WC_REGISTER(function, call) static const bool WC_JOIN(function, _registered) WC_UNUSED = (call, true);

/* NOLINTBEGIN(bugprone-chained-comparison) */
#define WC_SPLIT_AND_CHECK(text, wanted, ...) \
    wc_detail::check<wanted>(WC_SITE(text), wc_detail::split <= __VA_ARGS__)
/* NOLINTEND(bugprone-chained-comparison) */
#ifdef __clang__
#define WC_CHECK_TRUTH WC_SPLIT_AND_CHECK
#else
/* g++ objects to `split <= a == b`, and takes a pragma only between statements. */
#define WC_CHECK_TRUTH(...)                                                                \
    __extension__({                                                                        \
        _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wparentheses\"") \
            const bool wc_passed = WC_SPLIT_AND_CHECK(__VA_ARGS__);                        \
        _Pragma("GCC diagnostic pop") wc_passed;                                           \
    })
#endif
#define WC_CHECK_THROWS(text, wanted, type, ...) \
    wc_detail::check<wanted>(WC_SITE(text), wc_detail::throws<type>([&] { static_cast<void>(__VA_ARGS__); }))
#define WC_REQUIRE_TRUTH(text, wanted, ...) WC_OR_LEAVE(WC_CHECK_TRUTH(text, wanted, __VA_ARGS__))

#define WC_MESSAGE(...) wc_detail::message(wc_detail::stream() << __VA_ARGS__ + wc_detail::end())

#define WC_CAPTURE(...) \
    WC_SCOPED_INFO(     \
        wc_detail::capture({WC_EACH(WC_QUOTE, __VA_ARGS__)}, {WC_EACH(wc_detail::datum_of, __VA_ARGS__)}))

#define WC_SECTION(scope, name) if (const wc_detail::section scope{WC_ENTER_SECTION(WC_MESSAGE(name))})

#define WC_GENERATE(...)                                                   \
    __extension__({                                                        \
        using namespace wc_detail::generators;                             \
        wc_detail::generate(__FILE__, __LINE__, __COUNTER__, __VA_ARGS__); \
    })

#define WC_RECORD_GATE(kind, capabilities, value)                                         \
    static const wc_gate wc_gate_record = {__FILE__, __func__,     __LINE__, __COUNTER__, \
                                           kind,     capabilities, value};                \
    struct wc_gate_source {                                                               \
        static constexpr const wc_gate *gate() noexcept {                                 \
            return &wc_gate_record;                                                       \
        }                                                                                 \
    };                                                                                    \
    (void)&wc_detail::gate_listing<wc_gate_source>::listed

#endif

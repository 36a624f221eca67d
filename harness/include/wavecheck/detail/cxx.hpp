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

inline const wc_language *language() {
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

template <class T> wc_datum comparable_datum_of(const T &value) {
    static_assert(std::is_scalar_v<std::decay_t<T>> && sizeof(std::decay_t<T>) <= sizeof(uint64_t),
                  "CHECK_EQ and its kin take numbers and pointers: write CHECK(a == b)");
    return datum_of(value);
}

/* `splitter() <= a == b` groups as `(splitter() <= a) == b`, which is how a check sees both operands. Under
 * && and || the pieces turn into plain truth values, so those work as usual and show no operands. */
struct splitter {};

template <class Left, class Right> struct comparison {
    bool truth;
    const Left &left;
    wc_relation relation;
    const Right &right;

    explicit operator bool() const {
        return truth;
    }
};

template <class Left> struct left_operand {
    const Left &left;

    explicit operator bool() const {
        static_assert(!std::is_array_v<Left>, "text is not a condition");
        return static_cast<bool>(left);
    }

/* A literal such as 3 is no longer known to be positive here, nor 0 to be a null pointer. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-compare"
#define WC_RELATION(symbol, relation)                                                          \
    template <class Right> comparison<Left, Right> operator symbol(const Right &right) const { \
        if constexpr (std::is_pointer_v<Left> && std::is_integral_v<Right>)                    \
            return {reinterpret_cast<intptr_t>(left) symbol right, left, relation, right};     \
        else if constexpr (std::is_integral_v<Left> && std::is_pointer_v<Right>)               \
            return {left symbol reinterpret_cast<intptr_t>(right), left, relation, right};     \
        else                                                                                   \
            return {static_cast<bool>(left symbol right), left, relation, right};              \
    }
    WC_RELATION(==, WC_EQ)
    WC_RELATION(!=, WC_NE)
    WC_RELATION(<, WC_LT)
    WC_RELATION(<=, WC_LE)
    WC_RELATION(>, WC_GT)
    WC_RELATION(>=, WC_GE)
#undef WC_RELATION
#pragma GCC diagnostic pop

    template <class Right> auto operator&(const Right &right) const {
        return left & right;
    }
    template <class Right> auto operator|(const Right &right) const {
        return left | right;
    }
    template <class Right> auto operator^(const Right &right) const {
        return left ^ right;
    }
};

template <class Left> left_operand<Left> operator<=(splitter, const Left &left) {
    return {left};
}

template <class T> bool check(const char *file, int line, const char *text, bool wanted, const T &condition) {
    return static_cast<bool>(condition) == wanted ? wc_check_passed(file, line, text)
                                                  : wc_check_failed(file, line, text);
}

template <class Left, class Right>
bool check(const char *file, int line, const char *text, bool wanted, const comparison<Left, Right> &made) {
    const bool passed = made.truth == wanted;
    return (passed && wc_count_quiet_pass()) ||
           wc_check_expanded(file, line, text, passed, datum_of(made.left), made.relation,
                             datum_of(made.right));
}

/* A check's value may be ignored, which the bare name of a variable would be warned about. */
inline bool ignorable(bool passed) {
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
    return value;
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

#define WC_DATUM(value) wc_detail::comparable_datum_of(value)

#define WC_CHECK_TRUTH(text, wanted, ...)                                                      \
    __extension__({                                                                            \
        _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wparentheses\"")     \
            const bool wc_passed =                                                             \
                wc_detail::check(WC_SITE(text), wanted, wc_detail::splitter() <= __VA_ARGS__); \
        _Pragma("GCC diagnostic pop") wc_detail::ignorable(wc_passed);                         \
    })
#define WC_CHECK_THROWS(text, wanted, type, ...) \
    wc_detail::check(WC_SITE(text), wanted, wc_detail::throws<type>([&] { static_cast<void>(__VA_ARGS__); }))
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
        static constexpr const wc_gate *gate() {                                          \
            return &wc_gate_record;                                                       \
        }                                                                                 \
    };                                                                                    \
    (void)&wc_detail::gate_listing<wc_gate_source>::listed

#endif

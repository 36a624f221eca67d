/* What the C++ headers need of the standard library. Not for direct use.
 *
 * <string> alone takes several times as long to compile as all of wavecheck. So the library's classes are
 * only declared here, and only templates use them: a test that needs one includes its header. */
#ifndef WAVECHECK_DETAIL_STANDARD_HPP
#define WAVECHECK_DETAIL_STANDARD_HPP

#include <initializer_list>
#include <stddef.h>
#include <type_traits>

#if defined(__GLIBCXX__) && !defined(_GLIBCXX_DEBUG) && !_GLIBCXX_INLINE_VERSION
#include <bits/exception.h>
#include <bits/stringfwd.h>
/* NOLINTBEGIN(bugprone-std-namespace-modification) */
#pragma GCC visibility push(default)
namespace std {
int uncaught_exceptions() noexcept; /* NOLINT(readability-redundant-declaration) */
template <class, class> class basic_ostream;
template <class, class> class basic_streambuf;
template <class...> class tuple;
template <class, class> class vector;
} // namespace std
#pragma GCC visibility pop
/* NOLINTEND(bugprone-std-namespace-modification) */
#else
#include <exception>
#include <iosfwd>
#include <tuple>
#include <vector>
#endif

#define WC_FORWARD(value) static_cast<decltype(value) &&>(value)

namespace wc_detail {

/* `Type`, which the compiler may not look at before it knows `Awaited`. */
template <class Type, class Awaited> struct postponed {
    using type = Type;
};
template <class Type, class Awaited> using later = typename postponed<Type, Awaited>::type;

/* Whether Use<T> is well formed. */
template <template <class> class Use, class T, class = void> constexpr bool can = false;
template <template <class> class Use, class T> constexpr bool can<Use, T, std::void_t<Use<T>>> = true;

template <class T> T &some();
template <bool condition> using when = std::enable_if_t<condition, int>;

/* In place of std::unique_ptr. */
template <class T> struct owned {
    T *item;

    explicit owned(T *made = nullptr) : item(made) {}
    owned(owned &&other) noexcept : item(other.release()) {}
    ~owned() {
        delete item;
    }
    T *release() {
        T *released = item;
        item = nullptr;
        return released;
    }
    T *reset(T *made) {
        delete item;
        return item = made;
    }
};

/* In place of std::vector. Its items never move, so they need not be able to. */
template <class T> struct list {
    T **items = nullptr;
    size_t count = 0;

    list() = default;
    list(list &&other) noexcept : items(other.items), count(other.count) {
        other.items = nullptr;
        other.count = 0;
    }
    ~list() {
        while (count > 0)
            delete items[--count];
        delete[] items;
    }
    template <class Item> void add(Item &&item) {
        /* It grows at each power of two, and so needs no record of its capacity. */
        if ((count & (count - 1)) == 0) {
            T **grown = new T *[2 * (count + 1)];
            for (size_t i = 0; i < count; i++)
                grown[i] = items[i];
            delete[] items;
            items = grown;
        }
        items[count] = new T(WC_FORWARD(item));
        count++;
    }
};

template <class T, class Range> list<T> list_of(const Range &range) {
    list<T> copy;
    for (const auto &item : range)
        copy.add(item);
    return copy;
}

/* As a range-based for finds it. */
template <class T, size_t count> T *begin_of(T (&array)[count], int) {
    return array;
}
template <class Range> auto begin_of(Range &range, int) -> decltype(range.begin()) {
    return range.begin();
}
template <class Range> auto begin_of(Range &range, long) -> decltype(begin(range)) {
    return begin(range);
}
template <class Range> using iterate = decltype(*wc_detail::begin_of(some<const Range>(), 0));

} // namespace wc_detail

#endif

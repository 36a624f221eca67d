/* GENERATE in C++. Not for direct use.
 *
 * Plain values, ranges of integers and values({...}) can be indexed, so GENERATE evaluates them on each pass
 * and keeps nothing. Anything else is a GeneratorWrapper, which is made once and kept between passes. */
#ifndef WAVECHECK_DETAIL_GENERATORS_HPP
#define WAVECHECK_DETAIL_GENERATORS_HPP

#include <wavecheck/detail/cxx_calls.h>
#include <wavecheck/detail/standard.hpp>

namespace Catch::Generators {
/* For generators of the user's own. A new one is at its first value. */
template <class T> struct IGenerator {
    using type = T;
    virtual ~IGenerator() = default;
    virtual const T &get() const = 0;
    virtual bool next() = 0;
    virtual bool isFinite() const {
        return true;
    }
};

template <class T> struct GeneratorWrapper;
template <class T> struct as {};
} // namespace Catch::Generators

namespace wc_detail {
using Catch::Generators::GeneratorWrapper;

template <class T> struct stepping {
    T begin, end, step;
};

template <class T> size_t count_of(const T &) {
    return 1;
}
template <class T> size_t count_of(const list<T> &values) {
    return values.count;
}
template <class T> size_t count_of(const stepping<T> &range) {
    return wc_range_count(static_cast<int64_t>(range.begin), static_cast<int64_t>(range.end),
                          static_cast<int64_t>(range.step));
}

template <class T> T item_of(const T &value, size_t) {
    return value;
}
template <class T> T item_of(const list<T> &values, size_t index) {
    return *values.items[index]; /* NOLINT(clang-analyzer-core.NullDereference): an empty one fails sooner */
}
template <class T> T item_of(const stepping<T> &range, size_t index) {
    return static_cast<T>(static_cast<size_t>(range.begin) + index * static_cast<size_t>(range.step));
}
/* These two only say what the type is. */
template <class T> T item_of(const GeneratorWrapper<T> &, size_t);
template <class T> T item_of(const Catch::Generators::as<T> &, size_t);
template <class Source> using item_type = decltype(wc_detail::item_of(some<Source>(), 0));

template <class T> constexpr bool is_indexed = true;
template <class T> constexpr bool is_indexed<GeneratorWrapper<T>> = false;
template <class T> constexpr bool is_indexed<Catch::Generators::as<T>> = false;

/* A generator from a function that puts each value in a slot and returns it, and returns null at the end. */
template <class T, class Step> GeneratorWrapper<T> generator(Step step) {
    struct stepper : Catch::Generators::IGenerator<T> {
        Step step;
        owned<T> slot;
        const T *current = nullptr;

        explicit stepper(Step &given) : step(static_cast<Step &&>(given)) {}
        const T &get() const override {
            return *current;
        }
        bool next() override {
            return (current = step(slot)) != nullptr;
        }
    };
    GeneratorWrapper<T> made(new stepper(step));
    made.at_unread_value = false;
    return made;
}

/* Any argument of GENERATE, as a generator of T. */
template <class T, class Source> GeneratorWrapper<T> wrap(Source source) {
    if constexpr (std::is_same_v<Source, GeneratorWrapper<T>>)
        return source;
    else if constexpr (std::is_same_v<Source, Catch::Generators::as<T>>)
        return wrap<T>(list<T>());
    else
        return generator<T>([from = WC_FORWARD(source), index = size_t()](owned<T> &slot) mutable -> T * {
            if constexpr (is_indexed<Source>) {
                return index < count_of(from) ? slot.reset(new T(item_of(from, index++))) : nullptr;
            } else {
                (void)index;
                const auto *item = from.pull();
                return item ? slot.reset(new T(*item)) : nullptr;
            }
        });
}
template <class Source> auto wrapped(Source &source) {
    return wrap<item_type<Source>>(static_cast<Source &&>(source));
}
} // namespace wc_detail

namespace Catch::Detail {
template <class T> using unique_ptr = wc_detail::owned<T>;
template <class T, class... Arguments> unique_ptr<T> make_unique(Arguments &&...arguments) {
    return unique_ptr<T>(new T(WC_FORWARD(arguments)...));
}
} // namespace Catch::Detail

namespace Catch::Generators {
template <class T> struct GeneratorWrapper {
    wc_detail::owned<IGenerator<T>> source;
    /* A user's generator begins at its first value, and one of ours before it, since it may have none. */
    mutable bool at_unread_value = true, begun = false;

    GeneratorWrapper(IGenerator<T> *made) : source(made) {}
    template <class Owner, class = decltype(wc_detail::some<Owner>().release())>
    GeneratorWrapper(Owner made) : source(made.release()) {}
    GeneratorWrapper(wc_detail::stepping<T> range) : GeneratorWrapper(wc_detail::wrapped(range)) {}
    GeneratorWrapper(wc_detail::list<T> values) : GeneratorWrapper(wc_detail::wrapped(values)) {}

    /* Each value in turn, then null. */
    const T *pull() const {
        const bool has_value = at_unread_value || source.item->next();
        at_unread_value = false;
        begun = true;
        return has_value ? &source.item->get() : nullptr;
    }
    const T &get() const {
        if (!begun)
            wc_require_argument((at_unread_value = pull() != nullptr), "the generator has no values");
        return source.item->get();
    }
    bool next() {
        get();
        return at_unread_value = source.item->next();
    }
};

template <class T> auto range(T begin, T end, T step) {
    if constexpr (std::is_integral_v<T>) {
        return wc_detail::stepping<T>{begin, end, step};
    } else {
        /* By repeated addition, which decides whether a value near the end is in. */
        return wc_detail::generator<T>([=](wc_detail::owned<T> &slot) -> T * {
            const T value = slot.item ? *slot.item + step : begin;
            return (step > 0 && value < end) || (step < 0 && value > end) ? slot.reset(new T(value))
                                                                          : nullptr;
        });
    }
}

template <class T> auto range(T begin, T end) {
    static_assert(std::is_integral_v<T>, "only a range of integers has a default step");
    return range(begin, end, static_cast<T>(begin < end || !std::is_signed_v<T> ? 1 : -1));
}

template <class T, size_t count> auto values(const T (&items)[count]) {
    return wc_detail::list_of<T>(items);
}
template <class T> auto values(std::initializer_list<T> items) {
    return wc_detail::list_of<T>(items);
}
template <class T> auto value(T item) {
    return wc_detail::wrapped(item);
}

template <class... Columns> auto table(std::initializer_list<std::tuple<std::decay_t<Columns>...>> rows) {
    return value(values(rows));
}

template <class Range> auto from_range(const Range &range) {
    return value(wc_detail::list_of<std::decay_t<wc_detail::iterate<Range>>>(range));
}
template <class Iterator, class End> auto from_range(Iterator from, End to) {
    wc_detail::list<std::decay_t<decltype(*from)>> copy;
    for (; from != to; ++from)
        copy.add(*from);
    return wc_detail::wrapped(copy);
}

/* Endless. Integers include `highest`, and reals do not. */
template <class T> GeneratorWrapper<T> random(T lowest, T highest) {
    wc_require_argument(lowest <= highest, "random was given an empty range");
    return wc_detail::generator<T>([=](wc_detail::owned<T> &slot) {
        if constexpr (std::is_integral_v<T>) {
            const uint64_t first = static_cast<uint64_t>(lowest);
            return slot.reset(
                new T(static_cast<T>(first + wc_generator_random(static_cast<uint64_t>(highest) - first))));
        } else {
            const long double share = static_cast<long double>(wc_generator_random(UINT64_MAX)) * 0x1p-64L;
            const T value = static_cast<T>(lowest * (1 - share) + highest * share);
            return slot.reset(new T(value >= lowest && value < highest ? value : lowest));
        }
    });
}

template <class Source, class T = wc_detail::item_type<Source>> auto take(size_t count, Source source) {
    return wc_detail::generator<T>([count, from = wc_detail::wrapped(source)](auto &) mutable {
        return count-- > 0 ? from.pull() : nullptr;
    });
}

template <class Predicate, class Source, class T = wc_detail::item_type<Source>>
auto filter(Predicate wanted, Source source) {
    return wc_detail::generator<T>(
        [keeps = WC_FORWARD(wanted), from = wc_detail::wrapped(source)](auto &) mutable {
            const T *item = from.pull();
            while (item && !keeps(*item))
                item = from.pull();
            return item;
        });
}

template <class Given = void, class Function, class Source> auto map(Function function, Source source) {
    using Result = decltype(function(wc_detail::some<const wc_detail::item_type<Source>>()));
    using T = std::conditional_t<std::is_void_v<Given>, std::decay_t<Result>, Given>;
    return wc_detail::generator<T>(
        [apply = WC_FORWARD(function), from = wc_detail::wrapped(source)](auto &slot) mutable {
            const auto *item = from.pull();
            return item ? slot.reset(new T(apply(*item))) : nullptr;
        });
}

template <class Source, class T = wc_detail::item_type<Source>> auto repeat(size_t times, Source source) {
    const GeneratorWrapper<T> from = wc_detail::wrapped(source);
    wc_detail::list<T> once;
    while (const T *item = from.pull())
        once.add(*item);
    return wc_detail::generator<T>([times, all = WC_FORWARD(once), index = size_t()](auto &) mutable {
        return index < times * all.count ? all.items[index++ % all.count] : nullptr;
    });
}

/* Vectors of `size` values. What is left over is dropped. */
template <class Source, class T = wc_detail::item_type<Source>> auto chunk(size_t size, Source source) {
    using Chunk = std::vector<T, std::allocator<T>>;
    return wc_detail::generator<Chunk>([size, from = wc_detail::wrapped(source)](auto &slot) -> Chunk * {
        if (size == 0 && slot.item)
            return nullptr;
        Chunk *made = slot.reset(new Chunk());
        for (const T *item = nullptr; made->size() < size && (item = from.pull());)
            made->push_back(*item);
        return made->size() == size ? made : nullptr;
    });
}

/* One after another, as the type of the first. */
template <class First, class... Rest> auto cat(First first, Rest... rest) {
    using T = wc_detail::item_type<First>;
    wc_detail::list<GeneratorWrapper<T>> sources;
    sources.add(wc_detail::wrapped(first));
    (sources.add(wc_detail::wrap<T>(WC_FORWARD(rest))), ...);
    return wc_detail::generator<T>([all = WC_FORWARD(sources), index = size_t()](auto &) mutable {
        const T *item = nullptr;
        while (index < all.count && !(item = all.items[index]->pull()))
            index++;
        return item;
    });
}
} // namespace Catch::Generators

namespace wc_detail {

/* A conditional expression can choose between this and a generator_site, whatever T is. */
template <class T> struct generated {
    T value;
};

template <class T> T *keep(T *state) {
    wc_generator_keep(state, [](void *kept) { delete static_cast<T *>(kept); });
    return state;
}

struct generator_site;

/* All that a site knows of what it has kept, so that one which keeps nothing compiles no more than this. */
template <class T> struct resumable {
    virtual ~resumable() = default;
    virtual generated<T> resume(const generator_site &site) = 0;
};

struct generator_site {
    const char *file;
    int line, serial;
    /* Tells the instances of a template apart, whose kept generators may differ in type. 0 until one is kept.
     */
    int *id;

    void *kept() const {
        return *id ? wc_generator_kept(file, line, *id) : nullptr;
    }
    size_t index(size_t count) const {
        return wc_generate_index(file, line, *id ? *id : (*id = wc_generator_new_id()), count);
    }
    template <class T> operator generated<T>() const {
        return static_cast<resumable<T> *>(kept())->resume(*this);
    }
};

/* It stays one value ahead, so that it knows its last, and all of the user's code runs within the body. */
template <class T> struct kept_generator : resumable<T> {
    GeneratorWrapper<T> source;
    owned<T> current, upcoming;
    size_t count = 0;

    explicit kept_generator(GeneratorWrapper<T> made) : source(WC_FORWARD(made)) {
        look_ahead();
    }
    bool look_ahead() {
        const T *item = source.pull();
        count += item != nullptr;
        return item && upcoming.reset(new T(*item));
    }
    generated<T> resume(const generator_site &site) override {
        if (site.index(count) + 1 == count && upcoming.item) {
            current.reset(upcoming.release());
            if (look_ahead())
                site.index(count);
        }
        return {*current.item};
    }
};

template <class First, class... Rest>
auto pick(size_t index, const First &first, const Rest &...rest) -> item_type<First> {
    if constexpr (sizeof...(rest) > 0)
        if (index >= count_of(first))
            return wc_detail::pick(index - count_of(first), rest...);
    return item_of(first, index);
}

template <bool once, class First, class... Rest>
generated<item_type<First>> generate(const generator_site &site, First first, Rest... rest) {
    using T = item_type<First>;
    if constexpr (!once && (is_indexed<First> && ... && is_indexed<Rest>)) {
        const size_t count = (count_of(first) + ... + count_of(rest));
        return {wc_detail::pick(wc_generate_index(site.file, site.line, site.serial, count), first, rest...)};
    } else {
        /* A GENERATE among the arguments may have hidden this one until now. */
        if (!site.kept()) {
            owned<kept_generator<T>> made(
                new kept_generator<T>(Catch::Generators::cat(WC_FORWARD(first), WC_FORWARD(rest)...)));
            site.index(made.item->count);
            keep<resumable<T>>(made.release());
        }
        return site;
    }
}

} // namespace wc_detail

#define WC_GENERATE_FROM(once, ...) WC_GENERATE_AT(WC_UNIQUE(wc_site_), once, __VA_ARGS__)
#define WC_GENERATE_AT(site, once, ...)                                                                \
    __extension__({                                                                                    \
        using namespace Catch::Generators;                                                             \
        static int WC_JOIN(site, _id);                                                                 \
        const wc_detail::generator_site site = {__FILE__, __LINE__, __COUNTER__, &WC_JOIN(site, _id)}; \
        (site.kept() ? site : wc_detail::generate<once>(site, __VA_ARGS__)).value;                     \
    })
#define WC_GENERATE(...) WC_GENERATE_FROM(false, __VA_ARGS__)

#endif

/* How the macros of <wavecheck/device.h> learn the types of their arguments, in C and in C++. */
#ifndef WAVECHECK_DEVICE_TYPES_H
#define WAVECHECK_DEVICE_TYPES_H

#include <stddef.h>
#include <wavecheck/number.h>

typedef enum wc_element_kind {
    WC_ELEMENT_BITS, /* structures, and any type not named below */
    WC_ELEMENT_SIGNED,
    WC_ELEMENT_UNSIGNED,
    WC_ELEMENT_FLOAT,
    WC_ELEMENT_POINTER,
    WC_ELEMENT_BUFFER, /* a wc_buffer * */
    /* This plus a wc_number_type, for every type but f32 and f64. */
    WC_ELEMENT_NUMBER = 64,
    WC_ELEMENT_LAST_NUMBER = 127,
} wc_element_kind;

typedef struct wc_element {
    wc_element_kind kind;
    size_t size; /* 1 for numbers narrower than a byte, which lie packed from its lowest bit up */
} wc_element;

typedef struct wc_argument {
    wc_element element;
    const void *value;
} wc_argument;

struct wc_buffer;

#define WC_NUMBER_KIND(type) ((wc_element_kind)(WC_ELEMENT_NUMBER + (int)(type)))

#ifdef __FLT16_MANT_DIG__
__extension__ typedef _Float16 wc_builtin_f16;
#define WC_F16_KIND(X) X(wc_builtin_f16, WC_NUMBER_KIND(WC_NUMBER_F16))
#else
#define WC_F16_KIND(X)
#endif
/* clang has no macro for it. */
#if defined(__BFLT16_MANT_DIG__) || \
    (defined(__clang__) && __clang_major__ >= 17 && (defined(__x86_64__) || defined(__aarch64__)))
#define WC_BF16_KIND(X) X(__bf16, WC_NUMBER_KIND(WC_NUMBER_BF16))
#else
#define WC_BF16_KIND(X)
#endif

/* clang-format off */
#define WC_ELEMENT_KINDS(X) \
    WC_F16_KIND(X) WC_BF16_KIND(X) \
    X(char, WC_ELEMENT_SIGNED) \
    X(signed char, WC_ELEMENT_SIGNED) X(unsigned char, WC_ELEMENT_UNSIGNED) \
    X(short, WC_ELEMENT_SIGNED)       X(unsigned short, WC_ELEMENT_UNSIGNED) \
    X(int, WC_ELEMENT_SIGNED)         X(unsigned, WC_ELEMENT_UNSIGNED) \
    X(long, WC_ELEMENT_SIGNED)        X(unsigned long, WC_ELEMENT_UNSIGNED) \
    X(long long, WC_ELEMENT_SIGNED)   X(unsigned long long, WC_ELEMENT_UNSIGNED) \
    X(float, WC_ELEMENT_FLOAT)        X(double, WC_ELEMENT_FLOAT) \
    X(void *, WC_ELEMENT_POINTER)     X(struct wc_buffer *, WC_ELEMENT_BUFFER)
/* clang-format on */

#ifdef __cplusplus

/* HIP's types are known by their names. They cannot be declared here, since what is a struct for one compiler
 * or platform is a typedef for another. */
template <class T> constexpr int wc_kind_by_name() {
    const struct {
        const char *ending; /* of this function's name: "... [T = __half]" */
        wc_number_type type;
    } known[] = {
        {"= __half]", WC_NUMBER_F16},
        {"= hip_bfloat16]", WC_NUMBER_BF16},
        {"= __hip_bfloat16]", WC_NUMBER_BF16},
        {"= __hip_fp8_e4m3]", WC_NUMBER_E4M3},
        {"= __hip_fp8_e5m2]", WC_NUMBER_E5M2},
        {"= __hip_fp8_e4m3_fnuz]", WC_NUMBER_E4M3_FNUZ},
        {"= __hip_fp8_e5m2_fnuz]", WC_NUMBER_E5M2_FNUZ},
    };
    const char *name = __PRETTY_FUNCTION__;
    while (*name && *name != '=')
        name++;
    for (const auto &row : known)
        if (__builtin_strcmp(name, row.ending) == 0)
            return WC_NUMBER_KIND(row.type);
    return WC_ELEMENT_BITS;
}

template <class T> struct wc_kind_of {
    static constexpr wc_element_kind kind = static_cast<wc_element_kind>(wc_kind_by_name<T>());
};
template <class T> struct wc_kind_of<T *> {
    static constexpr wc_element_kind kind = WC_ELEMENT_POINTER;
};
#define WC_SPECIALISE_KIND(type, element_kind)                \
    template <> struct wc_kind_of<type> {                     \
        static constexpr wc_element_kind kind = element_kind; \
    };
WC_ELEMENT_KINDS(WC_SPECIALISE_KIND)

template <class T> constexpr wc_element wc_element_of(const T *) {
    return {wc_kind_of<T>::kind, sizeof(T)};
}
template <class T> wc_argument wc_argument_of(const T &value) {
    return {wc_element_of(&value), &value};
}

/* Temporaries live until the end of the full expression, which is after the launch. */
template <class Launch, class Kernel, class Grid, class... Values>
void wc_launch_values(Launch launch, const char *file, int line, Kernel kernel, const Grid &grid,
                      const Values &...values) {
    const wc_argument arguments[] = {wc_argument_of(values)..., wc_argument{}};
    launch(file, line, kernel, grid, arguments, sizeof...(values));
}

#define WC_ELEMENT_OF(array) wc_element_of(static_cast<decltype(&*(array))>(nullptr))
#define WC_ARGUMENT(value) wc_argument_of(value)
#define WC_LAUNCH_WITH_ARGUMENTS(kernel, ...) \
    wc_launch_values(wc_launch, __FILE__, __LINE__, kernel, __VA_ARGS__)

#else

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a type cannot be parenthesised */
#define WC_ASSOCIATE_KIND(type, element_kind) \
    type:                                     \
    element_kind,
#define WC_ELEMENT_OF_VALUE(value)                                                                 \
    ((wc_element){_Generic((value), WC_ELEMENT_KINDS(WC_ASSOCIATE_KIND) default: WC_ELEMENT_BITS), \
                  sizeof(__typeof__((void)0, (value)))})
#define WC_ELEMENT_OF(array) WC_ELEMENT_OF_VALUE(*(array))
/* An array of one, because a compound literal of a structure's own type could not be made from a structure.
 */
#define WC_ARGUMENT(value) \
    ((wc_argument){WC_ELEMENT_OF_VALUE(value), (__typeof__((void)0, (value))[]){value}})

#define WC_LAUNCH_WITH_ARGUMENTS(kernel, ...) \
    WC_LAUNCH_COUNTED(WC_COUNT_AFTER_FIRST(__VA_ARGS__), kernel, __VA_ARGS__, unused)
#define WC_LAUNCH_COUNTED(count, ...) WC_LAUNCH_LISTED(count, __VA_ARGS__)
#define WC_LAUNCH_LISTED(count, kernel, grid, ...) \
    wc_launch(__FILE__, __LINE__, kernel, grid,    \
              (const wc_argument[]){WC_ARGUMENTS_##count(__VA_ARGS__){{WC_ELEMENT_BITS, 0}, NULL}}, count)

#define WC_COUNT_AFTER_FIRST(...)                                                                            \
    WC_PICK_COUNT(__VA_ARGS__, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, \
                  3, 2, 1, 0, unused)
#define WC_PICK_COUNT(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, _17, _18, _19, \
                      _20, _21, _22, _23, _24, _25, count, ...)                                             \
    count
#define WC_ARGUMENTS_0(...)
#define WC_ARGUMENTS_1(value, ...) WC_ARGUMENT(value),
#define WC_ARGUMENTS_2(value, ...) WC_ARGUMENT(value), WC_ARGUMENTS_1(__VA_ARGS__)
#define WC_ARGUMENTS_3(value, ...) WC_ARGUMENT(value), WC_ARGUMENTS_2(__VA_ARGS__)
#define WC_ARGUMENTS_4(value, ...) WC_ARGUMENT(value), WC_ARGUMENTS_3(__VA_ARGS__)
#define WC_ARGUMENTS_5(value, ...) WC_ARGUMENT(value), WC_ARGUMENTS_4(__VA_ARGS__)
#define WC_ARGUMENTS_6(value, ...) WC_ARGUMENT(value), WC_ARGUMENTS_5(__VA_ARGS__)
#define WC_ARGUMENTS_7(value, ...) WC_ARGUMENT(value), WC_ARGUMENTS_6(__VA_ARGS__)
#define WC_ARGUMENTS_8(value, ...) WC_ARGUMENT(value), WC_ARGUMENTS_7(__VA_ARGS__)
#define WC_ARGUMENTS_9(value, ...) WC_ARGUMENT(value), WC_ARGUMENTS_8(__VA_ARGS__)
#define WC_ARGUMENTS_10(value, ...) WC_ARGUMENT(value), WC_ARGUMENTS_9(__VA_ARGS__)
#define WC_ARGUMENTS_11(value, ...) WC_ARGUMENT(value), WC_ARGUMENTS_10(__VA_ARGS__)
#define WC_ARGUMENTS_12(value, ...) WC_ARGUMENT(value), WC_ARGUMENTS_11(__VA_ARGS__)
#define WC_ARGUMENTS_13(value, ...) WC_ARGUMENT(value), WC_ARGUMENTS_12(__VA_ARGS__)
#define WC_ARGUMENTS_14(value, ...) WC_ARGUMENT(value), WC_ARGUMENTS_13(__VA_ARGS__)
#define WC_ARGUMENTS_15(value, ...) WC_ARGUMENT(value), WC_ARGUMENTS_14(__VA_ARGS__)
#define WC_ARGUMENTS_16(value, ...) WC_ARGUMENT(value), WC_ARGUMENTS_15(__VA_ARGS__)
#define WC_ARGUMENTS_17(value, ...) WC_ARGUMENT(value), WC_ARGUMENTS_16(__VA_ARGS__)
#define WC_ARGUMENTS_18(value, ...) WC_ARGUMENT(value), WC_ARGUMENTS_17(__VA_ARGS__)
#define WC_ARGUMENTS_19(value, ...) WC_ARGUMENT(value), WC_ARGUMENTS_18(__VA_ARGS__)
#define WC_ARGUMENTS_20(value, ...) WC_ARGUMENT(value), WC_ARGUMENTS_19(__VA_ARGS__)
#define WC_ARGUMENTS_21(value, ...) WC_ARGUMENT(value), WC_ARGUMENTS_20(__VA_ARGS__)
#define WC_ARGUMENTS_22(value, ...) WC_ARGUMENT(value), WC_ARGUMENTS_21(__VA_ARGS__)
#define WC_ARGUMENTS_23(value, ...) WC_ARGUMENT(value), WC_ARGUMENTS_22(__VA_ARGS__)
#define WC_ARGUMENTS_24(value, ...) WC_ARGUMENT(value), WC_ARGUMENTS_23(__VA_ARGS__)

#endif

#endif

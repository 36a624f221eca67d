/* What a generated program is made of. It compiles as HIP for the device, and as C++ for the host. */
#ifdef __HIP__
#define DEVICE __attribute__((device))
#define IN_GLOBAL __attribute__((address_space(1)))
#define IN_LDS __attribute__((address_space(3)))
#define IN_CONSTANT __attribute__((address_space(4)))
#else
#define DEVICE
#define IN_GLOBAL
#define IN_LDS
#define IN_CONSTANT
#endif
#define INLINE DEVICE static inline __attribute__((always_inline))
#define CALLED DEVICE static __attribute__((noinline))

#define AS(T, ...) ((T)(__VA_ARGS__))
#define LOAD(T, word) (*(const IN_CONSTANT T *)&(word))
#define REPORT(index, value) OUTPUT(index) = __builtin_bit_cast(word_of<decltype(value)>, value)

#if __has_builtin(__builtin_elementwise_minnum)
#define MINNUM __builtin_elementwise_minnum
#define MAXNUM __builtin_elementwise_maxnum
#else
#define MINNUM __builtin_elementwise_min
#define MAXNUM __builtin_elementwise_max
#endif

typedef unsigned char u8;
typedef signed char i8;
typedef unsigned short u16;
typedef short i16;
typedef unsigned u32;
typedef int i32;
typedef unsigned long u64;
typedef long i64;
typedef _Float16 f16;
typedef float f32;
typedef double f64;
typedef u8 u8x4 __attribute__((ext_vector_type(4)));
typedef u16 u16x2 __attribute__((ext_vector_type(2)));
typedef i16 i16x2 __attribute__((ext_vector_type(2)));
typedef f16 f16x2 __attribute__((ext_vector_type(2)));
typedef f32 f32x2 __attribute__((ext_vector_type(2)));
typedef u32 u32x16 __attribute__((ext_vector_type(16)));
typedef u64 all_cells __attribute__((ext_vector_type(CELLS), aligned(8)));

template <typename T> using word_of = unsigned _BitInt(8 * sizeof(T));

/* A thread's places are macros over the kernel's arguments. At -O0 every variable and parameter has a stack
 * slot with a flat address, and the code for those would outweigh the program. */
#ifdef __HIP__
__attribute__((shared)) u64 lds[THREADS * CELLS];
#define ARGUMENT(SPACE, index) ((SPACE u64 *const IN_CONSTANT *)__builtin_amdgcn_kernarg_segment_ptr())[index]
#define BLOCK __builtin_amdgcn_workgroup_id_x()
#define ITEM __builtin_amdgcn_workitem_id_x()
#else
static u64 lds[THREADS * CELLS], *arguments[2];
static u32 thread;
#define ARGUMENT(SPACE, index) arguments[index]
#define BLOCK (thread / THREADS)
#define ITEM (thread % THREADS)
#endif

/* The block's part of each address is kept apart, so that it can stay in SGPRs. */
enum { OUTPUTS = RESULTS + 2 * CELLS };
#define BLOCK_INPUTS (ARGUMENT(IN_CONSTANT, 0) + (u64)BLOCK * (1 + THREADS) * INPUTS)
#define BLOCK_OUTPUTS (ARGUMENT(IN_GLOBAL, 1) + (u64)BLOCK * THREADS * OUTPUTS)
#define SHARED(index) BLOCK_INPUTS[index]
#define OWN(index) BLOCK_INPUTS[(1 + ITEM) * INPUTS + (index)]
#define OUTPUT(index) BLOCK_OUTPUTS[ITEM * OUTPUTS + (index)]

/* One element of the thread's cells, as a T. */
#define CELL(T, words, first, index) \
    ((T *)(words) + ((first) * u32(8 / sizeof(T)) + (u32)(index) % u32(CELLS * 8 / sizeof(T))))
#define GLOBAL_CELL(T, ...) CELL(T, BLOCK_OUTPUTS, ITEM * OUTPUTS + RESULTS, (__VA_ARGS__))
#define LDS_CELL(T, ...) CELL(T, lds, ITEM * CELLS, (__VA_ARGS__))

template <typename T> INLINE T from_bits(u64 word) {
    return *(T *)&word;
}

template <typename T>
constexpr u64 infinity = sizeof(T) == 2 ? 0x7c00 : sizeof(T) == 4 ? 0x7f800000 : 0x7ff0000000000000;
template <typename T> constexpr u64 magnitude = infinity<T> | (infinity<T> - 1);
template <typename T> constexpr u64 quiet_nan = infinity<T> | infinity<T> >> 1;

/* Which NaN comes out is up to the processor, so all are made one before their bits are used. */
template <typename T> INLINE T tidy(T value) {
    /* In integers, or the compiler would trade one NaN for the other again. */
    if constexpr (__is_floating_point(T)) {
        const u64 word = *(word_of<T> *)&value;
        return from_bits<T>((word & magnitude<T>) > infinity<T> ? quiet_nan<T> : word);
    }
    return value;
}

template <> DEVICE inline f16x2 tidy(f16x2 value) {
    return f16x2{tidy<f16>(value.x), tidy<f16>(value.y)};
}

template <> DEVICE inline f32x2 tidy(f32x2 value) {
    return f32x2{tidy<f32>(value.x), tidy<f32>(value.y)};
}

template <typename T> INLINE u64 bits(T value) {
    value = tidy(value);
    return *(word_of<T> *)&value;
}

template <typename T> INLINE T fused(T a, T b, T c) {
    return __builtin_elementwise_fma(a, b, c);
}

#ifndef __HIP__
/* A host without f16 may take the sum in f32, and round it twice. In f64 the first rounding does no harm. */
template <> inline f16 fused(f16 a, f16 b, f16 c) {
    return (f16)((f64)a * (f64)b + (f64)c);
}

template <> inline f16x2 fused(f16x2 a, f16x2 b, f16x2 c) {
    return f16x2{fused<f16>(a.x, b.x, c.x), fused<f16>(a.y, b.y, c.y)};
}
#endif

/* LLVM 22 gets a | ~b wrong in 64 bits, which codegen.or_not shows. */
template <typename T> INLINE T with_complement(T a, T b) {
    return sizeof(T) < 8 ? a | ~b : a & ~b;
}

template <typename T> INLINE T divisor(T value) {
    return value == 0 || value == (T)-1 ? (T)7 : value;
}

/* A conversion that is out of range is undefined. */
template <typename To, typename From> INLINE To to_integer(From value) {
    const f64 limit = (f64)(1UL << (8 * sizeof(To) - 1));
    return value > ((To)-1 < 0 ? -limit : -1) && value < ((To)-1 < 0 ? limit : 2 * limit) ? (To)value : (To)3;
}

template <typename T> CALLED T call(T a, T b, u32 choice) {
    return choice & 1 ? a : (T)(b + a);
}

template <typename T> CALLED T call_again(T a, T b, u32 choice) {
    T kept[3] = {a, b, call(a, b, choice)};
    return call(kept[choice % 3], b, choice >> 2);
}

/* Across a call a pointer is flat, whatever it points to. */
template <typename T> CALLED T load_flat(const T *place) {
    return *place;
}

template <typename T> CALLED T exchange_flat(T *place, T value) {
    const T old = *place;
    *place = value;
    return old;
}

template <typename T> CALLED T add_flat(T *place, T value) {
    return __atomic_fetch_add(place, value, __ATOMIC_RELAXED);
}

template <typename T> INLINE T compare_swap(T *place, T expected, T value) {
    __atomic_compare_exchange_n(place, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
}

INLINE void run_statements();

INLINE void run_thread() {
    *(IN_GLOBAL all_cells *)&OUTPUT(RESULTS) = LOAD(all_cells, OWN(0));
    ((IN_LDS all_cells *)lds)[ITEM] = LOAD(all_cells, OWN(CELLS));
    run_statements();
    *(IN_GLOBAL all_cells *)&OUTPUT(RESULTS + CELLS) = ((IN_LDS all_cells *)lds)[ITEM];
}

#ifdef __HIP__
extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 128))) void run(const IN_GLOBAL u64 *inputs,
                                                                                IN_GLOBAL u64 *outputs) {
    run_thread();
}
#else
extern "C" void run(const u64 *inputs, u64 *outputs) {
    arguments[0] = (u64 *)inputs;
    arguments[1] = outputs;
    for (thread = 0; thread < BLOCKS * THREADS; thread++)
        run_thread();
}
#endif

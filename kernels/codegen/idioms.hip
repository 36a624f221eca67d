/* The few operations that show each known fault of LLVM. A thread makes one word of another. */
#include "element.h"

/* Each access has a copy of the thread's number, as a wrong bit in a shared one only makes two threads trade
 * places. */
template <class Word> __attribute__((device, always_inline)) inline Word &own(Word *array) {
    uint32_t thread = __builtin_amdgcn_workitem_id_x();
    asm volatile("" : "+v"(thread));
    return element(array, thread);
}

/* Each half is extended to 32 bits, which are then taken as an f32. */
__attribute__((device, always_inline)) inline uint32_t sum_of_halves(uint32_t word) {
    const int32_t low = int16_t(word), high = int16_t(word >> 16);
    return __builtin_bit_cast(uint32_t, __builtin_bit_cast(float, low) + __builtin_bit_cast(float, high));
}

#define IDIOM(name, Word, ...)                                                         \
    extern "C" __attribute__((global)) void name(const Word *sources, Word *results) { \
        const Word result = __VA_ARGS__;                                               \
        own(results) = result;                                                         \
    }

IDIOM(byte_swap, uint64_t, __builtin_bswap64(own(sources)))
IDIOM(sign_extension, uint32_t, sum_of_halves(own(sources)))
/* All threads have the same operands, so they are in SGPRs until the conversion needs the vector unit. */
IDIOM(or_not, uint64_t, sources[0] | ~uint64_t(uint32_t(__builtin_bit_cast(double, sources[1]))))

#if defined(WITH_SHUFFLE) && CODEGEN_HAS_WAVE_SHUFFLE
/* clang 22 has no builtin for it. */
__attribute__((device)) uint32_t shuffle(uint32_t value, uint32_t lane) __asm("llvm.amdgcn.wave.shuffle.i32");

__attribute__((device, always_inline)) inline uint32_t word_of_named_lane(uint32_t word) {
    return shuffle(word, word % 64);
}

IDIOM(wave_shuffle, uint32_t, word_of_named_lane(own(sources)))
#endif

/* One kernel for each function of the device's maths library, in each precision. */
#define ONE(x, y) (x)
#define TWO(x, y) (x, y)

#define KERNEL(name, arguments, type, suffix)                                                                \
    extern "C" __attribute__((device)) type __ocml_##name##_##suffix arguments(type, type);                  \
    extern "C" __attribute__((global)) void name##_##suffix(const type *xs, const type *ys, type *results) { \
        const unsigned i = (__builtin_amdgcn_workgroup_id_x() * 256) + __builtin_amdgcn_workitem_id_x();     \
        [[maybe_unused]] const type x = xs[i], y = ys[i];                                                    \
        results[i] = __ocml_##name##_##suffix arguments(x, y);                                               \
    }
#define FUNCTION(name, arguments, ...) \
    KERNEL(name, arguments, float, f32) KERNEL(name, arguments, double, f64)
#include "maths.def"
